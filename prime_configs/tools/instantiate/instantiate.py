"""Builds objects from a config: first every call is planned and checked, and only then is any made."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar, overload

from pydantic import BaseModel, ValidationError

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import listed, nearest, shortened, shown, shown_key
from prime_configs.core.errors.secrets import mask_line
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import DEEPEST_NESTING, own_tags, trace_of, written_spelling
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.schema.type_names import expected
from prime_configs.loading.loader import raise_or_warn
from prime_configs.loading.locate import locate
from prime_configs.loading.misreads import booleans_for_numbers
from prime_configs.tools.instantiate.targets import BadTarget, Importer, Signature

TARGET = "_target_"
_HYDRA_KEYS = ("_args_", "_convert_", "_partial_", "_recursive_")

T = TypeVar("T")


@overload
def instantiate(
    config: Mapping[str, Any] | BaseModel,
    target: Callable[..., T],
    drop_unknown: bool = False,
    *,
    allowed_modules: Iterable[str] | None = None,
    **extra: Any,
) -> T: ...
@overload
def instantiate(
    config: Mapping[str, Any] | BaseModel | list[Any],
    target: str | None = None,
    drop_unknown: bool = False,
    *,
    allowed_modules: Iterable[str] | None = None,
    **extra: Any,
) -> Any: ...
def instantiate(
    config: Mapping[str, Any] | BaseModel | list[Any],
    target: Callable[..., Any] | str | None = None,
    drop_unknown: bool = False,
    *,
    allowed_modules: Iterable[str] | None = None,
    **extra: Any,
) -> Any:
    """Call `target`, or else the config's `_target_`, with its keys and `extra`. Inner `_target_`s are built first.

    This imports and runs the code that the config names. With `allowed_modules`, only what is defined in those
    modules or below them can be named, which is checked before any import.

    Raises one ConfigError for all unknown and missing arguments, and for a dataclass's values of the wrong type,
    before anything is constructed. With `drop_unknown`, unknown ones are left out, and a ConfigWarning names each.
    """
    if not isinstance(config, (Mapping, BaseModel, list)):
        raise TypeError(f"instantiate takes a table, a list or a config, not {type(config).__name__}")
    root = _read(config, ())
    if isinstance(root, _Node):
        root = root._replace(target=root.target if target is None else target)
    elif target is not None or extra:
        raise TypeError("a list has no arguments to pass; instantiate its entries one by one")

    planner = _Planner(Importer(allowed_modules), drop_unknown)
    planner.screen(root)
    if not planner.findings:
        root = planner.plan(root, extra=extra)
    raise_or_warn([_located(finding, config) for finding in planner.findings], stacklevel=2)
    return _built(root, config)


class _Node(NamedTuple):
    """A table or section of the config."""

    path: KeyPath
    target: Any
    arguments: dict[Any, Any]
    section: BaseModel | None


class _Call(NamedTuple):
    """A call that is checked, and yet to be made."""

    path: KeyPath
    signature: Signature
    arguments: dict[Any, Any]
    extra: dict[str, Any]


def _read(value: Any, path: KeyPath) -> Any:
    if len(path) > DEEPEST_NESTING:
        raise ConfigError.of("too-large", f"{shown_key(path[:4])}... is nested more than {DEEPEST_NESTING} levels deep")
    if type(value) in (list, tuple):
        return type(value)(_read(item, (*path, index)) for index, item in enumerate(value))
    section = value if isinstance(value, BaseConfig) or (isinstance(value, BaseModel) and not path) else None
    if section is None and not isinstance(value, Mapping):
        return value
    entries = dict(value if section is None else _entries(section))
    target = entries.pop(TARGET, None)
    return _Node(path, target, {key: _read(inner, (*path, key)) for key, inner in entries.items()}, section)


def _entries(section: BaseModel) -> Iterator[tuple[str, Any]]:
    """A section's keys and values. `_target_` is an alias or a plain attribute, as pydantic allows no such field."""
    yield TARGET, getattr(section, TARGET, None)
    for name, field in type(section).model_fields.items():
        if TARGET in (field.alias, field.validation_alias):
            yield TARGET, getattr(section, name)
        elif not field.exclude:
            yield name, getattr(section, name)
    yield from (section.model_extra or {}).items()


class _Planner:
    def __init__(self, importer: Importer, drop_unknown: bool) -> None:
        self.findings: list[Finding] = []
        self._importer = importer
        self._drop_unknown = drop_unknown

    def screen(self, value: Any) -> None:
        """Refuse each target outside the allowed modules, before anything is imported."""
        if isinstance(value, _Node):
            if isinstance(value.target, str) and (refusal := self._importer.refusal(value.target)):
                self._bad_target(value, refusal)
            self.screen(list(value.arguments.values()))
        elif type(value) in (list, tuple):
            for item in value:
                self.screen(item)

    def plan(self, value: Any, *, extra: dict[str, Any] | None = None) -> Any:
        """`value` as plain data with a _Call for each target."""
        if not isinstance(value, _Node):
            return type(value)(map(self.plan, value)) if type(value) in (list, tuple) else value
        extra = extra or {}
        if value.target is not None:
            try:
                return self._call(value, Signature(self._importer.resolve(value.target)), extra)
            except BadTarget as problem:
                self._bad_target(value, problem)
        elif extra:
            message = f"there is nothing to pass {listed(extra, 'and')} to"
            self._error("bad-target", message, value.path, f"give a target, or add {TARGET} to the config")
        return {name: self.plan(inner) for name, inner in value.arguments.items()}

    def _call(self, node: _Node, signature: Signature, extra: dict[str, Any]) -> _Call:
        # A section's tag chose its class, and is no argument unless the target asks for it.
        tags = own_tags(node.section).keys() - signature.parameters.keys() if node.section else set()
        given = {name: value for name, value in node.arguments.items() if name not in tags and name not in extra}
        unknown = [name for name in (*given, *extra) if name in _HYDRA_KEYS or not signature.takes(name)]
        missing = [name for name in signature.required if name not in given and name not in extra]
        for name in unknown:
            self._unknown((*node.path, name), signature, {*given, *extra})
        for name in missing:
            message = f"{shown_key((*node.path, name))} is missing, and required by {signature.description}"
            self._error("missing-argument", message, (*node.path, name), "set it, or pass it to instantiate")

        arguments = {
            name: self._argument(value, (*node.path, name), signature)
            for name, value in given.items()
            if name not in unknown
        }
        return _Call(node.path, signature, arguments, {name: extra[name] for name in extra if name not in unknown})

    def _argument(self, value: Any, path: KeyPath, signature: Signature) -> Any:
        name = str(path[-1])
        if isinstance(value, _Node) and value.target is None:
            if value.section is not None and signature.asks_for(name, value.section):
                return value.section
            if signature.is_dataclass and (inner := signature.of_dataclass_at(name)):
                return self._call(value, inner, {})
        planned = self.plan(value)
        if signature.is_dataclass and not _holds_call(planned) and (shape := signature.plain_shape_at(name, planned)):
            self.findings += booleans_for_numbers(planned, lambda inner: _shapes_below(shape, inner[len(path) :]), path)
            try:
                return shape.convert(planned)
            except ValidationError:
                message = f"{shown_key(path)} must be {expected(shape)}, not {shown(planned, path)}"
                self._error("bad-value", f"{message}, for {signature.description}", path)
        return planned

    def _unknown(self, path: KeyPath, signature: Signature, given: set[str]) -> None:
        key, name = shown_key(path), str(path[-1])
        unset = [other for other in signature.parameters if other not in given]
        close = nearest(name, unset, 0.6) or nearest(name, signature.parameters, 0.85)
        suggestion = f"did you mean {close}?" if close else None
        if path[-1] in _HYDRA_KEYS:
            self._error("bad-target", f"{key} is Hydra's, and is not supported", path, f"only {TARGET} is read")
        elif self._drop_unknown:
            message = f"{key} is dropped: it is not an argument of {signature.description}"
            self.findings.append(Finding("warning", "dropped", message, path, suggestion))
        else:
            remedies = "delete it, install a version that has it, or pass drop_unknown=True"
            is_sure = close and nearest(name, [close], 0.85)
            hint = suggestion if is_sure else f"{suggestion} If not, {remedies}" if close else remedies
            self._error("unknown-argument", f"{key} is not an argument of {signature.description}", path, hint)

    def _bad_target(self, node: _Node, problem: BadTarget) -> None:
        path = (*node.path, TARGET)
        self._error("bad-target", f"{shown_key(path)} = {shown(node.target)} {problem.reason}", path, problem.hint)

    def _error(self, code: str, message: str, path: KeyPath, hint: str | None = None) -> None:
        self.findings.append(Finding("error", code, message, path, hint))


def _shapes_below(shape: Shape, indexes: KeyPath) -> list[Shape]:
    """The shape of the list item at `indexes`, if `shape` has one."""
    if not indexes:
        return [shape]
    return _shapes_below(shape.item, indexes[1:]) if shape.item else []


def _holds_call(value: Any) -> bool:
    return isinstance(value, _Call) or (isinstance(value, list) and any(map(_holds_call, value)))


def _built(value: Any, config: Any) -> Any:
    if type(value) is dict:
        return {name: _built(inner, config) for name, inner in value.items()}
    if not isinstance(value, _Call):
        return type(value)(_built(item, config) for item in value) if type(value) in (list, tuple) else value
    arguments = _built(value.arguments, config) | value.extra
    try:
        return value.signature.call(arguments)
    except (ValueError, TypeError, AssertionError) as error:
        subject = shown_key(value.path) or "the config"
        message = f"{subject} is refused by {value.signature.description}: {shortened(mask_line(str(error)), 400)}"
        raise ConfigError([_located(Finding("error", "bad-value", message, value.path), config)]) from error


def _located(finding: Finding, config: Any) -> Diagnostic:
    """The finding as a diagnostic, with its file and line if the config was loaded from files."""
    trace = trace_of(config) if isinstance(config, BaseConfig) else None
    if trace is None or trace.record.loaded_from is None:
        path = shown_key(finding.path) or None
        return Diagnostic(finding.severity, finding.code, finding.message, path, hint=finding.hint)
    written = written_spelling(trace.record, trace.path + finding.path)
    return locate(finding._replace(path=written), trace.record.loaded_from.stack)
