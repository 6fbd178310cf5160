"""A section's pydantic model validators. The engine calls them itself, so that they take their turn among its steps.

"before" and "wrap" validators run ahead of the shorthands. "after" validators run last, and see derived values.
"""

from collections.abc import Callable
from typing import Any

from prime_configs.core.pydantic_compat import run_validators, validator_step
from prime_configs.core.schema.section import Section


class ModelValidators:
    def __init__(self, cls: type[Section]) -> None:
        declared = [vars(base).get("__model_validators__", {}) for base in reversed(cls.__mro__)]
        modes = {name: mode for own in declared for name, mode in own.items()}
        self.before, self.wrap, self.after = (
            [validator_step(getattr(cls, name), mode) for name in modes if modes[name] == mode]
            for mode in ("before", "wrap", "after")
        )
        self.read_input = bool(self.before or self.wrap)

    def around(self, build: Callable[[Any], Any], data: Any, context: Any) -> Any:
        """Take `data` through the "before" and "wrap" validators to `build`. Raises ValidationError."""
        return run_validators(self.before + self.wrap, build, data, context)

    def on_object(self, handler: Callable[[Any], Any], section: Section, context: Any) -> Any:
        """Run the validators that pydantic runs on a finished object or an assignment. Raises ValidationError."""
        steps = (self.wrap if section.model_config.get("validate_assignment") else []) + self.after
        return run_validators(steps, handler, section, context) if steps else handler(section)

    def check(self, section: Section, context: Any) -> None:
        """Run the "after" validators. If they return another object, `section` takes its values."""
        result = run_validators(self.after, lambda same: same, section, context)
        if result is not None and type(result) is not type(section):
            cls = type(section).__name__
            raise TypeError(f'an "after" validator of {cls} must return a {cls}; choose a class in a "wrap" validator')
        if result is not section and result is not None:
            section.__dict__.update(result.__dict__)
            section.model_fields_set.update(result.model_fields_set)
