"""Turns their classes and objects into the plain records of `answers`."""

import collections.abc
import contextlib
import dataclasses
import datetime
import functools
import inspect
import sys
import types
import typing
from collections.abc import Iterable, Iterator
from enum import Enum
from pathlib import PurePath
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, RootModel, SecretStr
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from prime_configs.core.paths import SCALARS
from prime_configs.core.pydantic_compat import fields_with_serializers, pydantic_dataclass
from prime_configs.foreign.answers import ClassDescription, FieldDescription, Instance, PathText, SecretText, TypeInfo

_SIMPLE: dict[Any, Any] = {type(None): "none", None: "none", bool: "bool", int: "int", float: "float", str: "str"}
_SIMPLE |= {SecretStr: "secret", datetime.timedelta: "duration"}
_LISTS = (list, tuple, set, frozenset, collections.abc.Sequence)
_TABLES = (dict, collections.abc.Mapping, collections.abc.MutableMapping)
_BOUNDS = ("ge", "gt", "le", "lt", "min_length", "max_length", "allow_inf_nan")
_DEEPEST = 100
_DEEPEST_ALIAS = 10
"""A type alias or a RootModel may hold itself."""


def has_fields(cls: object) -> bool:
    """Whether it is a pydantic model or a dataclass."""
    is_class = isinstance(cls, type) and get_origin(cls) is None
    return is_class and (dataclasses.is_dataclass(cls) or BaseModel in getattr(cls, "__mro__", ()))


_has_fields = functools.cache(has_fields)
_serialized = functools.cache(fields_with_serializers)


def declared_fields(cls: Any) -> dict[str, FieldInfo]:
    """The fields that a config can set."""
    if issubclass(cls, BaseModel):
        if any("ForwardRef(" in repr(field.annotation) for field in cls.model_fields.values() if _may_be_quoted(field)):
            cls.model_rebuild(raise_errors=False)
        return dict(cls.model_fields)
    if declared := pydantic_dataclass(cls):
        return {name: field for name, field in declared.fields.items() if field.init is not False}
    # `dataclasses.fields` would leave out each InitVar.
    arguments = inspect.signature(cls).parameters.keys() | {field.name for field in dataclasses.fields(cls)}
    fields = (field for field in cls.__dataclass_fields__.values() if field.init and field.name in arguments)
    return {field.name: _field_info(field, _evaluated(cls, field)) for field in fields}


def _options(cls: Any) -> dict[str, Any]:
    """pydantic's options for a class. A plain dataclass takes no unknown key."""
    if issubclass(cls, BaseModel):
        return dict(cls.model_config)
    return dict(declared.options) if (declared := pydantic_dataclass(cls)) else {"extra": "forbid"}


@functools.cache
def _spellings(cls: type) -> dict[str, list[str]]:
    """For each field with an alias: the keys that set it. The first is the one that we call it by."""
    options, found = _options(cls), {}
    takes_names = options.get("validate_by_name") or options.get("populate_by_name")
    for name, field in declared_fields(cls).items():
        choices = getattr(field.validation_alias, "choices", [field.validation_alias])
        if words := [word for word in choices if isinstance(word, str)]:
            found[name] = list(dict.fromkeys([name, *words] if takes_names or name in words else words))
    return found


def key_of(cls: type, name: str) -> str:
    """What a config calls a field."""
    return _spellings(cls).get(name, [name])[0]


def _may_be_quoted(field: FieldInfo) -> bool:
    return not isinstance(field.annotation, type)


def _field_info(field: "dataclasses.Field[Any]", annotation: Any) -> FieldInfo:
    return FieldInfo.from_annotated_attribute(
        annotation, field.default if isinstance(field.default, FieldInfo) else field
    )


def _evaluated(cls: type, field: "dataclasses.Field[Any]") -> Any:
    """The field's type. Each is evaluated alone, since some name what only a type checker imports."""
    owner = next((base for base in cls.__mro__ if field.name in getattr(base, "__annotations__", ())), cls)
    names = vars(sys.modules[owner.__module__]) if owner.__module__ in sys.modules else {}
    holder = types.SimpleNamespace(__annotations__={"value": field.type})
    try:
        annotation = typing.get_type_hints(holder, names, {cls.__name__: cls}, include_extras=True)["value"]
    except (NameError, TypeError, AttributeError, SyntaxError):
        return Any
    return annotation.type if isinstance(annotation, dataclasses.InitVar) else annotation


class Catalogue:
    """Numbers the classes that it meets, and describes each once."""

    def __init__(self) -> None:
        self.classes: list[type] = []
        self._numbers: dict[type, int] = {}
        self._descriptions: list[ClassDescription] = []

    def number(self, cls: type) -> int:
        if cls not in self._numbers:
            self._numbers[cls] = len(self.classes)
            self.classes.append(cls)
        return self._numbers[cls]

    def described(self, start: int) -> list[ClassDescription]:
        while len(self._descriptions) < len(self.classes):  # Describing one class meets others.
            self._descriptions.append(self._class(self.classes[len(self._descriptions)]))
        return self._descriptions[start:]

    def value(self, value: Any, depth: int = 0) -> Any:
        """`value` as scalars, lists, dicts and Instances."""
        cls: type = type(value)
        if cls in SCALARS or cls in (datetime.date, datetime.time, datetime.datetime):
            return value
        if depth > _DEEPEST:
            return None
        if _has_fields(cls):
            return self.value(value.root, depth + 1) if RootModel in cls.__mro__ else self.instance(value, depth)
        if isinstance(value, collections.abc.Mapping):
            return {str(self._key(key)): self.value(inner, depth + 1) for key, inner in value.items()}
        if isinstance(value, (list, tuple, set, frozenset)):
            items = value if isinstance(value, (list, tuple)) else sorted(value, key=repr)
            return [self.value(item, depth + 1) for item in items]
        if isinstance(value, Enum):
            return self.value(value.value, depth + 1)
        if isinstance(value, PurePath):
            return PathText(value.as_posix())
        if isinstance(value, SecretStr):
            return SecretText(value.get_secret_value())
        try:
            return to_jsonable_python(value, fallback=_name_of)
        except (ValueError, TypeError):
            return _name_of(value)

    def instance(self, value: Any, depth: int = 0) -> Instance:
        if isinstance(value, BaseModel):
            fields, written = type(value).model_fields, frozenset(value.model_fields_set)
            values = {name: inner for name, inner in vars(value).items() if name in fields}
            values |= value.model_extra or {}
        else:
            values = {field.name: getattr(value, field.name, None) for field in dataclasses.fields(value)}
            written = frozenset(f.name for f in dataclasses.fields(value) if _departs(f, values[f.name]))
            if _options(type(value)).get("extra") == "allow":
                values |= getattr(value, "__dict__", {})
        cls: type = type(value)
        values = {name: held if type(held) in SCALARS else self.value(held, depth + 1) for name, held in values.items()}
        for name in _serialized(cls) & values.keys() if issubclass(cls, BaseModel) else ():
            with contextlib.suppress(Exception):  # A serializer may need a real package. Then all keys are saved.
                values[name] = _as_saved(values[name], value.model_dump(include={name}, warnings=False)[name])
        if _spellings(cls):
            values = {key_of(cls, name): held for name, held in values.items()}
            written = frozenset(key_of(cls, name) for name in written)
        return Instance(self.number(cls), values, written)

    def _key(self, key: Any) -> Any:
        plain = self.value(key)
        return plain if type(plain) in SCALARS else str(plain)

    def _class(self, cls: type) -> ClassDescription:
        extra, spellings = _options(cls).get("extra") or "ignore", _spellings(cls)
        fields = tuple(self._field(field, *spellings.get(name, [name])) for name, field in declared_fields(cls).items())
        doc = vars(cls).get("__doc__")
        is_generated = dataclasses.is_dataclass(cls) and str(doc).startswith(f"{cls.__name__}(")
        return ClassDescription(cls.__name__, cls.__module__, None if is_generated else doc, extra, fields)

    def _field(self, field: FieldInfo, name: str, *aliases: str) -> FieldDescription:
        factory: Any = field.default_factory
        try:
            default = None if field.is_required() else self.value(factory() if factory else field.default)
        except Exception:  # A factory may need the other keys, or something that only a real run has.
            default = None
        kind = self._type(field.annotation, [field])
        if kind.form == "base" and isinstance(default, Instance):  # Its subclass has the keys that are usually there.
            kind = kind._replace(arguments=(default.cls,))
        return FieldDescription(name, kind, field.is_required(), default, aliases, bool(field.exclude))

    def _type(self, annotation: Any, metadata: Iterable[Any] = (), depth: int = 0) -> TypeInfo:
        annotation = getattr(annotation, "__supertype__", annotation)
        if type(annotation).__name__ == "TypeAliasType" and depth < _DEEPEST_ALIAS:
            return self._type(annotation.__value__, metadata, depth + 1)
        if get_origin(annotation) is Annotated:
            return self._type(get_args(annotation)[0], [*get_args(annotation)[1:], *metadata], depth)
        kind = self._bare_type(annotation, depth)
        constraints = dict([*kind.constraints, *_constraints(metadata)])
        kind = _as_base(kind) if constraints.pop("holds_subclasses", False) else kind
        return kind._replace(constraints=tuple(constraints.items()))

    def _bare_type(self, annotation: Any, depth: int) -> TypeInfo:
        origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
        if origin is Literal:
            return TypeInfo("literal", tuple(self._key(choice) for choice in arguments))
        parts = tuple(self._type(part, (), depth + 1) for part in arguments if part is not ...)
        if origin in (Union, types.UnionType):
            return TypeInfo("union", parts)
        if origin in _LISTS:
            return TypeInfo("list", (TypeInfo("union", parts),) if len(parts) > 1 else parts)
        if origin in _TABLES:
            return TypeInfo("dict", parts[1:])
        if origin in (Any, object) or not isinstance(origin, type):
            return TypeInfo("none" if origin is None else "any")
        if issubclass(origin, RootModel):
            root = declared_fields(origin)["root"]
            return self._type(root.annotation, [root], depth + 1) if depth < _DEEPEST_ALIAS else TypeInfo("any")
        if has_fields(origin):
            return TypeInfo("class", (self.number(origin),))
        if issubclass(origin, Enum) and len(origin):
            return TypeInfo("literal", tuple(self._key(member) for member in origin))
        form: Any = "path" if issubclass(origin, PurePath) else _SIMPLE.get(origin)
        return TypeInfo(form) if form else TypeInfo("other", (origin.__name__,))


def _as_saved(value: Any, dump: Any) -> Any:
    """An Instance that knows which keys its `dump` leaves out, at any depth. Any other value stays as it is."""
    if not (isinstance(value, Instance) and isinstance(dump, dict)):
        return value
    values = {key: _as_saved(inner, dump.get(key)) for key, inner in value.values.items()}
    return value._replace(values=values, unsaved=frozenset(values.keys() - dump.keys() - value.written))


def _as_base(kind: TypeInfo) -> TypeInfo:
    if kind.form in ("union", "list", "dict"):
        return kind._replace(arguments=tuple(map(_as_base, kind.arguments)))
    return kind._replace(form="base") if kind.form == "class" else kind


def _constraints(metadata: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    for item in metadata:
        if type(item).__name__ == "SerializeAsAny":  # Nobody asks for that unless a validator picks a subclass.
            yield "holds_subclasses", True
        if isinstance(tag := getattr(item, "discriminator", None), str):
            yield "discriminator", tag
        if isinstance(item, FieldInfo):
            yield from _constraints([item.discriminator, *item.metadata])
        else:
            yield from (
                (name, bound) for name in _BOUNDS if type(bound := getattr(item, name, None)) in (int, float, bool)
            )


def _departs(field: "dataclasses.Field[Any]", value: Any) -> bool:
    """A dataclass does not remember what it was given, so a plain value counts if it is not the default."""
    return type(value) in SCALARS and value != field.default


def _name_of(value: Any) -> str:
    """For a value that is not data, such as a function. Its `repr` might hold an address, which varies."""
    named = value if hasattr(value, "__qualname__") else type(value)
    return f"{named.__module__}.{named.__qualname__}"
