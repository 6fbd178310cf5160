"""Imports what a `_target_` names, and reads what the installed version of it takes."""

import dataclasses
import functools
import importlib
import inspect
import sys
import types
from collections.abc import Callable, Iterable
from typing import Any, Union, get_args, get_origin, get_type_hints

from prime_configs.core.errors.formatting import listed, nearest, shortened
from prime_configs.core.schema.shapes import Shape


class BadTarget(Exception):
    def __init__(self, reason: str, hint: str | None = None) -> None:
        self.reason = reason
        """What is wrong, worded to follow the target's name in a message."""
        self.hint = hint


class Importer:
    """Imports targets by their dotted names: from `allowed_modules` only, or from anywhere if that is None."""

    def __init__(self, allowed_modules: Iterable[str] | None) -> None:
        modules = [allowed_modules] if isinstance(allowed_modules, str) else allowed_modules
        self._allowed = None if modules is None else list(modules)

    def refusal(self, name: str) -> BadTarget | None:
        """Why the dotted name must not be imported, going by the name alone."""
        if self._allows(name) and (self._allowed is None or "__" not in {part[:2] for part in name.split(".")[1:]}):
            return None
        return BadTarget("is outside the allowed modules", self._hint())

    def resolve(self, target: Any) -> Callable[..., Any]:
        found = self._import(target) if isinstance(target, str) else target
        if not callable(found):
            raise BadTarget("is not a class or a function")
        # An allowed module may have imported anything, as in `allowed.os.system`.
        home = getattr(found, "__module__", None) or "another module"
        if isinstance(target, str) and not self._allows(home):
            raise BadTarget(f"is defined in {home}, outside the allowed modules", self._hint())
        return found  # type: ignore[no-any-return]

    def _allows(self, name: str) -> bool:
        return self._allowed is None or any(f"{name}.".startswith(f"{module}.") for module in self._allowed)

    def _hint(self) -> str:
        return f"allowed are {listed(self._allowed, 'and')}" if self._allowed else "no module is allowed"

    def _import(self, name: str) -> Any:
        first, *rest = parts = name.split(".")
        if not rest or not all(part.isidentifier() for part in parts):
            raise BadTarget("is not a dotted path", "write it as package.module.Class")
        found = _module(first)
        if found is None:
            raise BadTarget(f"cannot be imported: there is no module {shortened(first)}", "install its package")
        for depth, part in enumerate(rest, 1):
            holder, above = found, ".".join(parts[:depth])
            is_module = isinstance(holder, types.ModuleType)
            if is_module and depth > 1 and self._allows(above) and not self._allows(holder.__name__):
                raise BadTarget(f"leads into {holder.__name__}, outside the allowed modules", self._hint())
            found = _attempt(functools.partial(getattr, holder, part, None))
            if found is None and is_module:
                found = _module(f"{above}.{part}")
            if found is None:
                close = nearest(part, dir(holder))
                reason = f"cannot be found: {above} ({_installed(first)}) has no {shortened(part)}"
                raise BadTarget(reason, close and f"did you mean {close}?")
        return found


def _module(name: str) -> Any:
    """The imported module, or None if it does not exist."""

    def load() -> Any:
        try:
            return importlib.import_module(name)
        except ModuleNotFoundError as error:
            if error.name != name:
                raise
            return None

    return _attempt(load)


def _attempt(load: Callable[[], Any]) -> Any:
    try:
        return load()
    except Exception as error:  # Importing runs code, which can fail in any way.
        raise BadTarget(f"cannot be imported: {type(error).__name__}: {shortened(str(error), 200)}") from error


def _installed(package: str) -> str:
    """A package's name with its installed version, such as `tunix 0.1.5`."""
    from importlib import metadata

    def version(distribution: str) -> str | None:
        return next((found.version for found in metadata.distributions(name=distribution)), None)

    if package in sys.stdlib_module_names:
        return f"Python {sys.version.split()[0]}"
    if own := version(package):
        return f"{package} {own}"
    for distribution in metadata.packages_distributions().get(package, ()):
        return f"{package}, from {distribution} {version(distribution)}"
    declared = getattr(sys.modules.get(package), "__version__", None)
    return f"{package} {declared}" if declared else f"{package}, version unknown"


class Signature:
    """What a target takes. `default` makes an instance of a dataclass that the arguments are merged onto."""

    def __init__(self, target: Callable[..., Any], default: Callable[[], Any] | None = None) -> None:
        self._target, self._default = target, default
        self.is_dataclass = dataclasses.is_dataclass(target)
        """Whether the target is a dataclass, whose arguments are checked against its annotations."""
        try:
            declared = list(inspect.signature(target).parameters.values())
        except (TypeError, ValueError):  # Some classes written in C do not tell.
            declared = [inspect.Parameter("any", inspect.Parameter.VAR_KEYWORD)]
        self._takes_any = any(p.kind is p.VAR_KEYWORD for p in declared)
        self.parameters = {p.name: p for p in declared if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        self.required = [] if default else [name for name, p in self.parameters.items() if p.default is p.empty]

    @functools.cached_property
    def description(self) -> str:
        named = self._target.func if isinstance(self._target, functools.partial) else self._target
        module = getattr(named, "__module__", None) or "builtins"
        name = getattr(named, "__qualname__", type(named).__qualname__).rpartition("<locals>.")[2]
        return f"{module}.{name} ({_installed(module.partition('.')[0])})"

    def takes(self, name: Any) -> bool:
        return isinstance(name, str) and (self._takes_any or name in self.parameters)

    def call(self, arguments: dict[str, Any]) -> Any:
        if self._default and type(default := self._default()) is self._target:
            return dataclasses.replace(default, **arguments)
        by_position = [p for p in self.parameters.values() if p.kind is p.POSITIONAL_ONLY]
        values = [arguments.pop(p.name, p.default) for p in by_position]
        return self._target(*values, **arguments)

    def asks_for(self, name: str, value: Any) -> bool:
        """Whether the parameter is annotated with the class of `value`."""
        return any(kind is not object and kind in type(value).__mro__ for kind in self._alternatives(name))

    def of_dataclass_at(self, name: str) -> "Signature | None":
        """The signature of the dataclass that a field holds, unless the field could also hold a dict."""
        kinds = [kind for kind in self._alternatives(name) if kind is not type(None)]
        if len(kinds) != 1 or not (isinstance(kinds[0], type) and dataclasses.is_dataclass(kinds[0])):
            return None
        field = getattr(self._target, "__dataclass_fields__", {}).get(name)
        if field and field.default_factory not in (dataclasses.MISSING, kinds[0]):
            return Signature(kinds[0], field.default_factory)
        return Signature(kinds[0], (lambda: field.default) if field and type(field.default) is kinds[0] else None)

    def plain_shape_at(self, name: str, value: Any) -> Shape | None:
        """The parameter's shape, if it is made of scalars and lists, and `value` is not just its default."""
        if name not in self._hints or name not in self.parameters or value is self.parameters[name].default:
            return None
        shape = inner = Shape(self._hints[name])
        while inner.item and not (inner.opaque or inner.entry):
            inner = inner.item
        return None if inner.opaque or inner.entry or shape.nested else shape

    def _alternatives(self, name: str) -> tuple[Any, ...]:
        hint = self._hints.get(name)
        return get_args(hint) if get_origin(hint) in (Union, types.UnionType) else (hint,)

    @functools.cached_property
    def _hints(self) -> dict[str, Any]:
        """The parameters' types. Each is evaluated alone, as some name what only a type checker imports."""
        module = sys.modules.get(getattr(self._target, "__module__", ""))
        hints: dict[str, Any] = {}
        for name, parameter in self.parameters.items():
            annotated = types.SimpleNamespace(__annotations__={name: parameter.annotation})
            try:
                hints |= get_type_hints(annotated, vars(module) if module else {})
            except (NameError, TypeError, AttributeError, SyntaxError):
                continue
        return hints
