"""Asks their classes directly, in this process. A worker does the same in its own."""

import functools
import importlib
import importlib.util
import opcode
import os
import sys
from collections.abc import Callable, Iterator
from types import FrameType, TracebackType
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, PydanticUndefinedAnnotation, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails, to_json

from prime_configs.core.errors.field_errors import MISSING_KEY, UNKNOWN_ARGUMENT, UNKNOWN_KEY
from prime_configs.core.paths import KeyPath
from prime_configs.core.tables import plain
from prime_configs.foreign.answers import ClassDescription, Outcome, Refusal, SourceLine, fingerprint
from prime_configs.foreign.description import Catalogue, declared_fields, has_fields, key_of
from prime_configs.foreign.overrides_loader import overrides_loader

_NOT_THEIRS = frozenset({"prime_configs", "pydantic", "pydantic_core", "hydra", "omegaconf"}) | sys.stdlib_module_names
_ALIKE = {UNKNOWN_ARGUMENT: UNKNOWN_KEY, "enum": "literal_error"}
"""Kinds of error that we tell as another, since a mirror has neither dataclasses nor enums."""


class NoSuchClass(LookupError):
    """A name leads to no model or dataclass. The arguments are the reason, and the names that would."""


class Refused(Exception):
    """Raised by a `build` that has worked out its refusals by itself. They are its arguments."""


def import_class(name: str) -> type:
    """The class named `module:Class` or `file.py:Class`."""
    home, _, qualified = name.rpartition(":")
    found: Any = _import_file(home) if home.endswith(".py") else importlib.import_module(home)
    choices = [key for key, value in vars(found).items() if has_fields(value)]
    for part in qualified.split("."):
        if not hasattr(found, part):
            raise NoSuchClass(f"{home} has no {qualified}", choices)
        found = getattr(found, part)
    if not has_fields(found):
        raise NoSuchClass(f"{qualified} is not a BaseConfig, a pydantic model or a dataclass", choices)
    return found  # type: ignore[no-any-return]


def _import_file(path: str) -> Any:
    """Its folder has to be on `sys.path`, as it is when Python runs the file."""
    stem = os.path.basename(path).removesuffix(".py")
    spec = importlib.util.find_spec(stem) if stem.isidentifier() else None
    if spec and spec.origin and os.path.exists(spec.origin) and os.path.samefile(spec.origin, path):
        return importlib.import_module(stem)
    spec = importlib.util.spec_from_file_location(f"_schema_{stem.replace('.', '_')}", path)
    assert spec is not None and spec.loader is not None
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def validated(cls: Any, table: dict[str, Any]) -> Any:
    """An object of a model or a dataclass. A dataclass gets its types checked, and takes no unknown key."""
    if not issubclass(cls, BaseModel):
        return _adapter(cls).validate_python([table])[0]
    # Only from JSON does a strict model take text for a path or an enum, and a list for a tuple.
    return cls.model_validate_json(to_json(table)) if cls.model_config.get("strict") else cls.model_validate(table)


class _Unimported(type):
    """For a name in an annotation that only a type checker imports. Its key takes any value."""

    def __getattr__(cls, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return cls

    def __getitem__(cls, parameters: Any) -> Any:
        return cls

    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> dict[str, str]:
        return {"type": "any"}


@functools.cache
def _adapter(cls: Any) -> TypeAdapter[Any]:
    entry: Any = Annotated[cls, BeforeValidator(loader)] if (loader := overrides_loader(cls)) else cls
    # pydantic takes no options for a dataclass itself, but passes those of a list on to it.
    adapter = TypeAdapter(list[entry], config=ConfigDict(extra="forbid", arbitrary_types_allowed=True))
    unimported: dict[str, type] = {}
    while not adapter.pydantic_complete:
        try:
            adapter.rebuild(_types_namespace=unimported)
        except PydanticUndefinedAnnotation as error:
            name = str(error.name)
            if name in unimported or "<locals>" in cls.__qualname__:  # There it may be a class beside this one.
                raise TypeError(f"{name} is in a quoted annotation, but not at the top of its module") from None
            unimported[name] = _Unimported(name, (), {})
    return adapter


class LocalClasses:
    """An Oracle for classes that can be imported here. `build` makes an object from a class and a table."""

    def __init__(self, build: Callable[[type, dict[str, Any]], Any] = validated) -> None:
        self.catalogue = Catalogue()
        self._build = build

    def number_of(self, name: str) -> int:
        return self.catalogue.number(import_class(name))

    def described(self, start: int) -> list[ClassDescription]:
        return self.catalogue.described(start)

    def docstrings(self, number: int) -> dict[str, str]:
        from prime_configs.core.schema.descriptions import docstring_of

        cls = self.catalogue.classes[number]
        fields = declared_fields(cls).items()
        return {key_of(cls, name): field.description or docstring_of(cls, name) for name, field in fields}

    def declaration(self, number: int, key: str) -> tuple[str, int] | None:
        from prime_configs.core.schema.descriptions import declaration_of

        cls = self.catalogue.classes[number]
        return declaration_of(cls, next((name for name in declared_fields(cls) if key_of(cls, name) == key), key))

    def validate(self, number: int, table: dict[str, Any]) -> Outcome:
        cls = self.catalogue.classes[number]
        try:
            built = self._build(cls, plain(table))  # Their validators may edit what they are given.
        except Refused as refused:
            numbered = (one._replace(holder=one.holder and self.catalogue.number(one.holder)) for one in refused.args)
            return Outcome(None, tuple(numbered))
        except (Exception, SystemExit) as error:
            return Outcome(None, tuple(self._refusals(error, is_listed=not issubclass(cls, BaseModel))))
        return Outcome(self.catalogue.instance(built), original=built)

    def doubt_about(self, error: BaseException) -> str | None:
        """What was done to the code that raised `error`. In the caller's own process, nothing is."""
        return None

    def _refusals(self, error: BaseException, *, is_listed: bool) -> Iterator[Refusal]:
        # A loader may wrap pydantic's error in one of its own.
        inner = next((cause for cause in causes_of(error) if isinstance(cause, ValidationError)), None)
        if inner is None:
            yield self._with_origin(Refusal("exception", (), worded(error)), error)
            return
        for details in inner.errors(include_url=False):
            refusal = refusal_of(details, details["loc"][is_listed:])
            if isinstance(raised := details.get("ctx", {}).get("error"), BaseException):
                refusal = self._with_origin(refusal._replace(message=str(raised) or "an assertion fails"), raised)
            yield refusal

    def _with_origin(self, refusal: Refusal, error: BaseException) -> Refusal:
        doubt = self.doubt_about(error)
        return refusal._replace(raised_at=raised_at(error), doubt=doubt, is_accident=is_accident(error))


def is_accident(error: BaseException) -> bool:
    """Whether an error comes from anything but a `raise` or an `assert`."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    return last is not None and opcode.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] != "RAISE_VARARGS"


def refusal_of(details: ErrorDetails, location: KeyPath) -> Refusal:
    kind, value = details["type"], details["input"]
    if kind == MISSING_KEY and isinstance(value, list):  # It stands for a tuple.
        return Refusal("too_short", location[:-1], "it needs more entries", fingerprint(value))
    return Refusal(_ALIKE.get(kind, kind), location, details["msg"], fingerprint(value))


def causes_of(error: BaseException | None) -> Iterator[BaseException]:
    """The error, and those that it was raised from."""
    while error is not None:
        yield error
        error = error.__cause__


def worded(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"it ends the process: {error.code}" if isinstance(error.code, str) else "it ends the process"
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def is_theirs(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] not in _NOT_THEIRS


def their_frames(traceback: TracebackType | None) -> Iterator[tuple[FrameType, int]]:
    """Each frame of their code with its line, outermost first."""
    while traceback is not None:
        if is_theirs(traceback.tb_frame):
            yield traceback.tb_frame, traceback.tb_lineno
        traceback = traceback.tb_next


def raised_at(error: BaseException) -> SourceLine | None:
    if isinstance(error, SyntaxError) and error.filename:
        return SourceLine(error.filename, error.lineno or 1)
    lines = [SourceLine(frame.f_code.co_filename, line) for frame, line in their_frames(error.__traceback__)]
    return lines[-1] if lines else None
