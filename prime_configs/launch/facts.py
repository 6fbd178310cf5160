"""One value of a config together with its key, whichever revision the config is for. None is ever assumed."""

from collections.abc import Callable, Sequence
from pathlib import PurePath
from typing import Any, Generic, NoReturn, TypeVar

from prime_configs.core.errors.diagnostic import NotChecked
from prime_configs.core.paths import ABSENT, KeyPath, as_path, child, dotted, is_model
from prime_configs.core.provenance import trace_of
from prime_configs.core.pydantic_compat import fields_in

T = TypeVar("T")

LARGEST_SIZE = 10**9
_LEFT_OUT = object()
_LOST = "this revision has moved, removed or retyped the key; a later prime-configs may know where it went"


class MissingFact(Exception):
    """Raised by reading a fact that the config does not have. Whatever needs that fact is skipped."""


def if_known(compute: Callable[[], T]) -> T | None:
    """The result, or None if it needs a fact that is missing."""
    try:
        return compute()
    except MissingFact:
        return None


class Gaps:
    """Tells which facts of a config cannot be known, and keeps those that a check has asked for."""

    def __init__(
        self,
        is_doubted: Callable[[KeyPath], bool] | None = None,
        lost_key: Callable[[Sequence[str]], str | None] | None = None,
    ) -> None:
        self.is_doubted = is_doubted
        """Whether the value at a path may be another in the real run."""
        self.lost_key = lost_key
        """Given the places of a fact that is at none of them, the one that this revision ought to have."""
        self.asked_for: dict[NotChecked, None] = {}

    def note(self, what: str, why: str) -> None:
        self.asked_for[NotChecked(what, why)] = None

    def missing(self, what: str, why: str) -> MissingFact:
        """Note that something goes unchecked, and return the error that ends the check."""
        self.note(what, why)
        return MissingFact(what)


class Fact(Generic[T]):
    """A value, and the dotted key that holds it. It is true if the value is there and is true."""

    __slots__ = ("_holder", "_value", "key")
    is_known = True

    def __init__(self, key: str, value: T | None, holder: object = None) -> None:
        self.key = key
        """Empty if the config has no such key. A key that is set to None still has its name here."""
        self._value, self._holder = value, holder

    def get(self) -> T | None:
        return self._value

    def get_if_known(self) -> T | None:
        """Like `get`, for where None is no claim: it is also the answer for a fact that cannot be known."""
        return if_known(self.get)

    @property
    def value(self) -> T:
        if (value := self.get()) is None:
            raise MissingFact(self.key)
        return value

    @property
    def size(self) -> int:
        """The value as a count that is safe to divide by."""
        if type(value := self.get()) is not int or not 0 < value <= LARGEST_SIZE:
            raise MissingFact(self.key)
        return value

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def written(self) -> Any:
        """What its section's input has for it, or ABSENT."""
        self.get()  # Of a fact that cannot be known, neither can this.
        holder: Any = self._holder
        trace = trace_of(holder) if is_model(holder) else None
        return child(trace.table if trace else holder, self.name)

    @property
    def is_written(self) -> bool:
        return self.written is not ABSENT

    @property
    def is_default(self) -> bool:
        value, holder = self.get(), self._holder
        default = fields_in(holder)[self.name].default
        return bool(value == (default.as_posix() if isinstance(default, PurePath) else default))

    def __bool__(self) -> bool:
        return bool(self.get())

    def __repr__(self) -> str:
        return f"Fact({self.key!r}, {self._value!r})"


class _Unknown(Fact[Any]):
    """A fact that can be named, but not read. With `gaps`, it is one that the revision has lost."""

    __slots__ = ("_gaps", "_last_key")
    is_known = False

    def __init__(self, key: str, gaps: Gaps | None = None) -> None:
        super().__init__("" if gaps else key, None)
        self._gaps, self._last_key = gaps, key

    def get(self) -> NoReturn:
        raise self._gaps.missing(self._last_key, _LOST) if self._gaps else MissingFact(self._last_key)


class Part:
    """A section of a config, whose attributes are facts. If the section is not there, every fact is None."""

    def __init__(self, config: object, key: str | KeyPath | None, gaps: Gaps | None = None) -> None:
        self._gaps = gaps or Gaps()
        self.path = as_path(key or ())
        self.prefix = f"{key if isinstance(key, str) else dotted(self.path)}." if key else ""
        section = ABSENT if key is None else _walk(config, self.path)[1]
        self._is_unknown = section is _LEFT_OUT or (bool(key) and self._is_doubted(()))
        self.section: Any = None if section is ABSENT or self._is_unknown else section

    def __bool__(self) -> bool:
        if self._is_unknown:
            raise MissingFact(self.prefix)
        return self.section is not None

    def at(self, key: str) -> Fact[Any]:
        """A key that matters only where it exists, and so needs no place in a table of facts."""
        return self.read((key,), object, is_expected=False)

    def read(self, keys: Sequence[str], kinds: Any, *, is_expected: bool = True) -> Fact[Any]:
        """The first of the keys that holds a value of one of these types. A path is read as text."""
        if self.section is None:
            return _Unknown(self.prefix + keys[0]) if self._is_unknown else Fact("", None)
        unset: Fact[Any] | None = None
        unknown = retyped = None
        for key in keys:
            holder, value = _walk(self.section, path := as_path(key))
            if value is _LEFT_OUT or self._is_doubted(path):
                unknown = unknown or key
            elif value is None:
                unset = Fact(self.prefix + key, None, holder) if unset is None else unset
            elif value is not ABSENT:
                value = value.as_posix() if isinstance(value, PurePath) else value
                if isinstance(value, kinds):
                    return Fact(self.prefix + key, value, holder)
                retyped = self.prefix + key
        if unset is not None or unknown:
            return _Unknown(f"{self.prefix}{unknown}") if unset is None else unset
        find_lost = self._gaps.lost_key if is_expected else None
        lost = (find_lost and find_lost([self.prefix + key for key in keys])) or retyped
        return _Unknown(lost, self._gaps) if lost else Fact("", None)

    def _is_doubted(self, path: KeyPath) -> bool:
        return self._gaps.is_doubted is not None and self._gaps.is_doubted(self.path + path)


def _walk(value: Any, path: KeyPath) -> tuple[Any, Any]:
    """What holds the key at `path`, and its value. The engine leaves out one that failed, or that an overlay lacks."""
    holder = None
    for part in path:
        holder, value = value, child(value, part)
        if value is ABSENT:
            return holder, _LEFT_OUT if is_model(holder) and part in fields_in(holder) else ABSENT
    return holder, value


class At(Generic[T]):
    """Declares a fact of a `Part`: its type, and the keys under which revisions have kept it."""

    def __init__(self, kind: type[T], *keys: str) -> None:
        self._kinds = (int, float) if kind is float else kind
        self.keys = keys

    def __set_name__(self, owner: type[Part], name: str) -> None:
        self._name = name

    def __get__(self, part: Part, owner: type[Part]) -> Fact[T]:
        fact = vars(part)[self._name] = part.read(self.keys, self._kinds)  # From now on, Python finds it there.
        return fact
