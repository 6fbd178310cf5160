"""A section's pydantic model validators. The engine calls them itself, so that they take their turn among its steps.

"before" and "wrap" validators run ahead of the shorthands. "after" validators run last, and see derived values.
"""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pydantic_core import SchemaValidator

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig


def take_over_model_validators(cls: type[BaseConfig], engine: str) -> None:
    """Move all model validators but the one named `engine` from pydantic's list to the class's own."""
    declared = cls.__pydantic_decorators__.model_validators
    if len(declared) > 1:
        modes = {name: declared.pop(name).info.mode for name in list(declared) if name != engine}
        cls.__model_validators__ = modes  # type: ignore[attr-defined]
        if cls.__pydantic_complete__:
            cls.model_rebuild(force=True)


class ModelValidators:
    def __init__(self, cls: type[BaseConfig]) -> None:
        declared = [vars(base).get("__model_validators__", {}) for base in reversed(cls.__mro__)]
        modes = {name: mode for own in declared for name, mode in own.items()}
        self.before, self.wrap, self.after = (
            [_step(getattr(cls, name), mode) for name in modes if modes[name] == mode]
            for mode in ("before", "wrap", "after")
        )
        self.read_input = bool(self.before or self.wrap)

    def around(self, build: Callable[[Any], Any], data: Any, context: Any) -> Any:
        """Take `data` through the "before" and "wrap" validators to `build`. Raises ValidationError."""
        innermost = {"type": "function-plain", "function": {"type": "no-info", "function": build}}
        return _run(innermost, self.before + self.wrap, data, context)

    def check(self, config: BaseConfig, context: Any) -> None:
        """Run the "after" validators. If they return another object, `config` takes its values."""
        result = _run({"type": "any"}, self.after, config, context)
        if result is not config and isinstance(result, type(config)):
            config.__dict__.update(result.__dict__)
            config.__pydantic_fields_set__.update(result.__pydantic_fields_set__)


def _step(function: Callable[..., Any], mode: str) -> dict[str, Any]:
    parameters = list(inspect.signature(function).parameters.values())[2 if mode == "wrap" else 1 :]
    takes_info = any(p.default is p.empty and p.kind <= p.POSITIONAL_OR_KEYWORD for p in parameters)
    return {
        "type": f"function-{mode}",
        "function": {"type": "with-info" if takes_info else "no-info", "function": function},
    }


def _run(schema: Any, steps: list[dict[str, Any]], value: Any, context: Any) -> Any:
    for step in steps:
        schema = step | {"schema": schema}
    return SchemaValidator(schema).validate_python(value, context=context)
