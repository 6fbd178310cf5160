"""What we learn from their code, as plain records that can cross from one process to another."""

import os
from typing import Any, Literal, NamedTuple, Protocol

from prime_configs.core.paths import SCALARS, KeyPath

Scalar = Literal["none", "bool", "int", "float", "str", "path", "secret", "duration"]


class Instance(NamedTuple):
    """An object of one of their classes, inside a value."""

    cls: int
    """The class's number, which is its index among the described classes."""
    values: dict[str, Any]
    written: frozenset[str]
    unsaved: frozenset[str] = frozenset()
    """The unwritten keys that their serializers leave out. Once written, such a key may override something."""


class PathText(str):
    """A path. `pathlib`'s pickles do not open in every version of Python."""

    __slots__ = ()


class SecretText(str):
    """The text of a `SecretStr`."""

    __slots__ = ()


class TypeInfo(NamedTuple):
    """A type annotation."""

    form: Scalar | Literal["any", "other", "literal", "class", "base", "list", "dict", "union"]
    """A "base" is a class in whose place a subclass with more keys may stand, such as a plugin's. An "other" is a type
    that only their code can read, such as a URL."""
    arguments: tuple[Any, ...] = ()
    """The choices of a literal, the number of a class, the name of an other, or else the TypeInfo of each part."""
    constraints: tuple[tuple[str, Any], ...] = ()
    """Arguments of pydantic's `Field`: bounds, and a union's discriminator."""


class FieldDescription(NamedTuple):
    name: str
    type: TypeInfo
    required: bool
    default: Any
    aliases: tuple[str, ...] = ()
    is_excluded: bool = False
    """`model_dump` leaves it out."""


class ClassDescription(NamedTuple):
    name: str
    module: str
    doc: str | None
    extra: str
    """What becomes of an unknown key: "allow", "ignore" or "forbid"."""
    fields: tuple[FieldDescription, ...]


class SourceLine(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def near(self) -> "SourceLine":
        """The same, relative to the working folder where that is shorter."""
        try:
            return self._replace(file=min(self.file, os.path.relpath(self.file), key=len))
        except (OSError, ValueError):
            return self


class Refusal(NamedTuple):
    """One reason why their code does not accept a table."""

    kind: str
    """pydantic's name for it, or "exception" for anything else that was raised."""
    location: KeyPath
    """As pydantic gives it, with the labels of unions among the keys."""
    message: str
    value: Any = None
    """The `fingerprint` of the refused value, or of the table that lacks a key."""
    raised_at: SourceLine | None = None
    doubt: str | None = None
    """What we did to the code that raised it, if anything. Without us, it might have accepted."""
    is_accident: bool = False
    """No `raise` of theirs made it, so its words are not meant for the config's author."""
    reads: tuple[tuple[KeyPath, Any], ...] | None = None
    """The keys that the failing code read, each with its `fingerprint`. None if only trials can tell."""
    meant: str | None = None
    """The hint that names the accepted text which is nearest to the value of the first of those."""
    holder: Any = None
    """The number of the class of the key's table, where the root's fields do not lead to it."""


def fingerprint(value: Any) -> Any:
    """Enough of plain data to recognise it, in a form that can be hashed. None for anything else."""
    if isinstance(value, dict):
        return frozenset(map(str, value))
    if isinstance(value, list):
        return tuple(map(fingerprint, value))
    return value if type(value) in SCALARS else None


class Event(NamedTuple):
    """Something that happened while their code ran, apart from its answer."""

    kind: Literal[
        "placeholder", "untyped", "blocked", "stand-in", "printed", "warned", "deprecated", "unchecked", "argument"
    ]
    subject: str
    at: SourceLine | None = None
    detail: Any = None


class Outcome(NamedTuple):
    """What their code makes of one table."""

    instance: Instance | None
    """None if it is refused."""
    refusals: tuple[Refusal, ...] = ()
    events: tuple[Event, ...] = ()
    original: Any = None
    """Their own object. It never leaves the process that made it."""


class Rehearsal(NamedTuple):
    """What a program of theirs did to the files, as far as it got. Paths are absolute, and have no links."""

    written: dict[str, bytes]
    deleted: tuple[str, ...]
    refusal: Refusal | None


class Failure(NamedTuple):
    """Why their code cannot be asked at all, as when it does not import."""

    reason: str
    at: SourceLine | None = None
    doubt: str | None = None
    """What we did to the code that failed, if anything."""
    missing_module: str | None = None
    choices: tuple[str, ...] = ()
    """For a class that is not there: those that are."""


class Oracle(Protocol):
    """Their classes, wherever those run. A class is named as `module:Class` or `file.py:Class`."""

    def number_of(self, name: str) -> int:
        """Import a class, and describe it and those that it holds."""

    def described(self, start: int) -> list[ClassDescription]:
        """The classes from number `start` on."""

    def docstrings(self, number: int) -> dict[str, str]:
        """The descriptions of a class's fields."""

    def declaration(self, number: int, key: str) -> tuple[str, int] | None:
        """The file and the line of a class's field."""

    def validate(self, number: int, table: dict[str, Any]) -> Outcome: ...
