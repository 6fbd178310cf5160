"""Mirrors: a `BaseConfig` class for each of theirs, with the same fields and none of the behaviour."""

import datetime
import functools
import os
import typing
import warnings
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NoReturn, Union

from pydantic import AliasChoices, ConfigDict, Field, SecretStr, SerializationInfo, model_serializer

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.finding import Finding
from prime_configs.core.locks import lock_per_process
from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, child
from prime_configs.core.provenance import Record, Trace, trace_of
from prime_configs.core.pydantic_compat import new_section
from prime_configs.core.schema.saved_none import keys_saved_as_none
from prime_configs.core.schema.shapes import is_section, tags_of
from prime_configs.core.tables import NONE, Table, plain
from prime_configs.foreign.answers import Event, FieldDescription, Instance, Oracle, PathText, SecretText, TypeInfo
from prime_configs.foreign.record import ForeignRecord
from prime_configs.foreign.resolution import ForeignResolution, StandIn

_PLAIN_TYPES: dict[str, Any] = {"any": Any, "none": None, "bool": bool, "int": int, "float": float}
_PLAIN_TYPES |= {"str": str, "path": Path, "secret": SecretStr, "duration": datetime.timedelta}


class Mirror(BaseConfig):
    # Without a docstring, which its subclasses would show as their own.
    model_config = ConfigDict(protected_namespaces=())

    if TYPE_CHECKING:
        __mirrors__: ClassVar["Mirrors"]
        __number__: ClassVar[int]

    __resolution__ = ForeignResolution
    __reads_none_itself__ = False
    """Their code takes the text "None" for None. Otherwise that is done for it, where a key's type allows None."""
    __infers_words__ = False
    """A flag's `3` is a number and its `true` a boolean, also for a key that takes text too."""
    __has_omegaconf_flags__ = False
    """Their program reads its `key=value` words with OmegaConf."""

    @classmethod
    def __describe__(cls, name: str) -> str:
        return cls.__mirrors__.docstrings(cls.__number__).get(name, "")

    @classmethod
    def __stand_ins__(cls, event: Event, table: dict[str, Any]) -> list[StandIn]:
        """Override on a root class, to say where in `table` the thing is named that a "stand-in" event replaced."""
        return []

    @classmethod
    def __cautions__(cls, config: Any, table: dict[str, Any], is_whole: bool) -> Iterable[Finding]:
        """Override on a root class, for warnings of our own about a `table` that their code accepts.

        It is not whole if it is an overlay, or if keys that failed were taken out.
        """
        return ()

    def __unsaved__(self) -> Collection[str]:
        trace = trace_of(self)
        return trace.record.unsaved.get(trace.path, ()) if trace and isinstance(trace.record, ForeignRecord) else ()

    # A field may hold a subclass of its type, such as a plugin's, so each value is dumped as what it is.
    @model_serializer(mode="plain")
    def _keep_none(self, info: SerializationInfo):  # type: ignore[no-untyped-def,override]
        fields, unsaved = type(self).model_fields, self.__unsaved__()
        dumped = {
            name: value
            for name, value in self
            if name not in unsaved
            and not (name in fields and fields[name].exclude)
            and not (info.exclude_none and value is None)
            and not (info.exclude_unset and name not in self.model_fields_set)
            and not (info.exclude_defaults and name in fields and value == fields[name].default)
        }
        nulls = keys_saved_as_none(self, info) if info.exclude_none else ()
        return dumped | {name: NONE for name in nulls if name not in unsaved}

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"{type(self).__name__} mirrors a foreign class, so it cannot be pickled; save it with dumps")


class Mirrors:
    """The mirrors of one oracle's classes, each made when it is first needed."""

    def __init__(self, oracle: Oracle) -> None:
        self.oracle = oracle
        self.docstrings = functools.cache(oracle.docstrings)
        self.plugin_ids: Callable[[], Iterable[str]] = tuple
        """Lists the ids that a root's `__plugin_sections__` may know."""
        self._open = functools.cache(lambda number: self.subclass(number, model_config={"extra": "allow"}))
        self._made: dict[int, type[Mirror]] = {}
        self._under_way: dict[int, set[int]] = {}
        self._lock = lock_per_process()

    @property
    def _making(self) -> set[int]:
        """The classes that this process is making. A fork will never finish those of another thread."""
        return self._under_way.setdefault(os.getpid(), set())

    def subclass(self, number: int, **attributes: Any) -> type[Mirror]:
        """A subclass of a mirror, such as one with the options and hooks of a root class."""
        cls = self.of(number)
        return _subclass(cls.__name__, cls, {"__module__": cls.__module__, "__doc__": cls.__doc__, **attributes})

    def of(self, number: int) -> type[Mirror]:
        with self._lock():
            if number not in self._made:
                self._making.add(number)
                self._made[number] = self._make(number)
                self._making.remove(number)
            return self._made[number]

    def value(self, value: Any, record: Record | None = None, path: KeyPath = (), written: Any = None) -> Any:
        """Their value with mirrors for its Instances. `written` is what stands at `path` in the record's table."""
        if type(value) in SCALARS:
            return value
        if isinstance(value, Instance):
            return self.section(self.of(value.cls), value, record, path, written)
        if isinstance(value, dict):
            return {
                key: inner if type(inner) in SCALARS else self.value(inner, record, (*path, key), child(written, key))
                for key, inner in value.items()
            }
        if isinstance(value, list):
            return [self.value(item, record, (*path, at), child(written, at)) for at, item in enumerate(value)]
        if isinstance(value, SecretText):
            return SecretStr(str(value))
        return Path(value) if isinstance(value, PathText) else value

    def section(self, cls: type[Mirror], of: Instance, record: Record | None, path: KeyPath, written: Any) -> Mirror:
        values, fields = self.value(of.values, record, path, written), cls.model_fields
        extras = {name: values.pop(name) for name in list(values) if name not in fields}
        for name in [name for name in fields if name not in values]:  # Their object does not keep an InitVar.
            default = None if fields[name].is_required() else fields[name].default
            values[name] = default if (given := child(written, name)) is ABSENT else plain(given)
        if of.unsaved and isinstance(record, ForeignRecord):
            record.unsaved[path] = of.unsaved
        trace = record and Trace(record, path, written if isinstance(written, Table) else Table())
        return new_section(cls, values, set(of.written), trace, extras or None)

    def _make(self, number: int) -> type[Mirror]:
        theirs = self.oracle.described(number)[0]
        fields = [field for field in theirs.fields if _is_field_name(field.name)]
        namespace = {
            "__module__": theirs.module,
            "__doc__": theirs.doc,
            "__annotations__": {field.name: self._annotation(field.type) for field in fields},
            "__mirrors__": self,
            "__number__": number,
            "model_config": {"extra": theirs.extra if len(fields) == len(theirs.fields) else "allow"},
        }
        return _subclass(theirs.name, Mirror, namespace | {field.name: self._field(field) for field in fields})

    def _field(self, field: FieldDescription) -> Any:
        options: dict[str, Any] = {"exclude": field.is_excluded or None}
        if field.aliases:
            options["validation_alias"] = AliasChoices(field.name, *field.aliases)
        if field.required:
            return Field(**options)
        if self._making.isdisjoint(_classes_in(field.default)):
            return Field(self.value(field.default), **options)
        return Field(None, **options)

    def _annotation(self, info: TypeInfo) -> Any:
        annotation = self._bare_annotation(info)
        constraints = dict(info.constraints)
        if "discriminator" in constraints and not _has_tags(annotation, constraints["discriminator"]):
            del constraints["discriminator"]
        return Annotated[annotation, Field(**constraints)] if constraints else annotation

    def _bare_annotation(self, info: TypeInfo) -> Any:
        if info.form == "literal":
            return Literal[info.arguments]
        if info.form == "other":
            return typing.NewType(info.arguments[0], object)
        if info.form in ("class", "base"):
            if info.arguments[0] in self._making:  # A class that holds itself is an open table from there on.
                return dict[str, Any]
            return self.of(info.arguments[0]) if info.form == "class" else self._open(info.arguments[0])
        parts = tuple(map(self._annotation, info.arguments)) or (Any,)
        generic: Any = {"list": list, "dict": dict, "union": Union}.get(info.form)
        if generic is None:
            return _PLAIN_TYPES[info.form]
        return generic[(str, *parts) if generic is dict else parts]


def _is_field_name(name: str) -> bool:
    """Whether pydantic takes this name for a field. A mirror holds any other key like an undeclared one."""
    return not (name.startswith("_") or name == "Config" or (name.startswith("model_") and name in dir(Mirror)))


def _subclass(name: str, base: type[Mirror], namespace: dict[str, Any]) -> type[Mirror]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # That a field such as `schema` shadows a method is their affair.
        cls: type[Mirror] = type(base)(name, (base,), namespace)  # type: ignore[misc]
    return cls


def _has_tags(annotation: Any, tag: str) -> bool:
    options = getattr(annotation, "__args__", (annotation,))
    return all(not is_section(option) or tags_of(option, tag) for option in options)


def _classes_in(value: Any) -> list[int]:
    if isinstance(value, Instance):
        return [value.cls, *_classes_in(value.values)]
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return [number for item in inner for number in _classes_in(item)]
