"""One value of a config together with its key, whichever revision of prime-rl the config is for."""

from collections.abc import Callable
from pathlib import PurePath
from typing import Any, Generic, TypeVar

from prime_configs.core.paths import ABSENT, lookup

T = TypeVar("T")

LARGEST_SIZE = 10**9


class MissingFact(Exception):
    """Raised by reading a fact that the config does not have. Whatever needs that fact is skipped."""


def if_known(compute: Callable[[], T]) -> T | None:
    """The result, or None if it needs a fact that is missing."""
    try:
        return compute()
    except MissingFact:
        return None


class Fact(Generic[T]):
    """A value, and the dotted key that holds it. It is true if the value is there and is true."""

    __slots__ = ("_value", "key")

    def __init__(self, key: str, value: T | None) -> None:
        self.key = key
        """Empty if the config has no such key. A key that is set to None still has its name here."""
        self._value = value

    def get(self) -> T | None:
        return self._value

    @property
    def value(self) -> T:
        if self._value is None:
            raise MissingFact(self.key)
        return self._value

    @property
    def size(self) -> int:
        """The value as a count that is safe to divide by."""
        if type(self._value) is not int or not 0 < self._value <= LARGEST_SIZE:
            raise MissingFact(self.key)
        return self._value

    def __bool__(self) -> bool:
        return bool(self._value)

    def __repr__(self) -> str:
        return f"Fact({self.key!r}, {self._value!r})"


class Part:
    """A section of a config, whose attributes are facts. If the section is not there, every fact is missing."""

    def __init__(self, config: object, key: str | None) -> None:
        section = ABSENT if key is None else lookup(config, key)
        self.section: Any = None if section is ABSENT else section
        self.prefix = f"{key}." if key else ""

    def __bool__(self) -> bool:
        return self.section is not None


class At(Generic[T]):
    """Declares a fact of a `Part`: its type, and the keys under which revisions have kept it.

    The first key that holds a value of that type counts. A path is read as text.
    """

    def __init__(self, kind: type[T], *keys: str) -> None:
        self._kinds = (int, float) if kind is float else kind
        self._keys = keys

    def __set_name__(self, owner: type[Part], name: str) -> None:
        self._name = name

    def __get__(self, part: Part, owner: type[Part]) -> Fact[T]:
        fact = vars(part)[self._name] = self._read(part)  # From now on, Python finds it there.
        return fact

    def _read(self, part: Part) -> Fact[T]:
        unset = ""
        for key in self._keys:
            value = lookup(part.section, key)
            if isinstance(value, PurePath):
                value = str(value)
            if value is not ABSENT and value is not None and isinstance(value, self._kinds):
                return Fact(part.prefix + key, value)  # type: ignore[arg-type]
            if value is not ABSENT:
                unset = unset or part.prefix + key
        return Fact(unset, None)
