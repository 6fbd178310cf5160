"""The engine's working copy of its input: tables that remember the path at which each key was written."""

from collections.abc import Callable
from typing import Any

from prime_configs.core.paths import ABSENT, KeyPath

NONE = "None"
"""How TOML, which has no null, says None."""


class _Keys(dict[Any, Any]):
    cls: Any = None
    """The class to build, where that is not the one that the schema names."""
    original: Any = None
    """The section object that these keys were read from. ABSENT if there was one, but it is no longer at hand."""

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) if self.original is None else vars(self) | {"original": ABSENT}


class Variant(_Keys):
    """The keys of a section object that was passed as a value. Its class may be a subclass of the declared one."""

    @staticmethod
    def of(cls: Any, entries: dict[Any, Any], original: Any = None) -> "Variant":
        variant = Variant(entries)
        variant.cls, variant.original = cls, original
        return variant


class Table(_Keys):
    """A table being resolved. However shorthands move its keys, `origin` finds them in the merged input."""

    source: KeyPath | None = None
    """This table's path in the input; None if it is a default, or was created to hold a moved key."""
    handover: Callable[..., Any] | None = None
    """Set while pydantic holds this table. Given the class and pydantic's handler, it builds the section."""
    _moved: dict[Any, KeyPath | None] | None = None

    def origin(self, key: Any) -> KeyPath | None:
        """Where `key` was written in the merged input; None if nobody wrote it."""
        if self._moved is not None and key in self._moved:
            return self._moved[key]
        return (*self.source, key) if self.source is not None and key in self else None

    def written(self) -> set[str]:
        if self._moved is None:
            return set() if self.source is None else set(self)
        return {key for key in self if self.origin(key) is not None}

    def place(self, key: Any, value: Any, origin: KeyPath | None) -> None:
        """Set a key whose value was written at `origin`, or is a default if that is None."""
        if self._moved is None:
            self._moved = {}
        self[key] = value
        self._moved[key] = origin

    def take(self, key: Any) -> tuple[Any, KeyPath | None]:
        """Remove a key, and return its value and origin."""
        origin = self.origin(key)
        if self._moved is not None:
            self._moved.pop(key, None)
        return self.pop(key), origin

    def become(self, data: dict[Any, Any]) -> None:
        """Take the keys and values of `data`. Those that stay keep their origins."""
        for key in self.keys() - data.keys():
            self.take(key)
        for key, value in data.items():
            current = self.get(key)
            if isinstance(current, Table) and type(value) is dict:
                current.become(value)
            elif not (isinstance(current, list) and current == value):
                self[key] = value  # First, so that a new key has an origin.
                self[key] = tracked(value, self.origin(key))

    def find(self, path: KeyPath) -> "Table | None":
        """The table at `path`, if there is one."""
        table: Any = self
        for part in path:
            table = table.get(part)
            if not isinstance(table, Table):
                return None
        return table  # type: ignore[no-any-return]

    def reach(self, path: KeyPath, origin: KeyPath | None) -> "Table | None":
        """The table at `path`, created if need be on behalf of `origin`; None if something else is in the way."""
        table = self
        for part in path:
            if part not in table:
                table.place(part, Table(), origin)
            table = table[part]
            if not isinstance(table, Table):
                return None
        return table


def tracked(value: Any, source: KeyPath | None) -> Any:
    """A deep copy of plain data in which every dict is a Table."""
    if isinstance(value, dict):
        table = Table(value)
        table.source = source
        if isinstance(value, Variant):
            table.cls, table.original = value.cls, value.original
        for key, inner in value.items():
            if isinstance(inner, (dict, list)):
                table[key] = tracked(inner, None if source is None else (*source, key))
        return table
    if isinstance(value, list):
        return [tracked(item, None if source is None else (*source, index)) for index, item in enumerate(value)]
    return value


def duplicate(value: Any) -> Any:
    """A deep copy of tracked data that has the same origins."""
    if isinstance(value, Table):
        table = Table()
        table.source, table.cls, table.original = value.source, value.cls, value.original
        for key, inner in value.items():
            table.place(key, duplicate(inner), value.origin(key))
        return table
    return [duplicate(item) for item in value] if isinstance(value, list) else value


def plain(value: Any) -> Any:
    """A deep copy made of ordinary dicts and lists."""
    if isinstance(value, dict):
        return {key: plain(inner) for key, inner in value.items()}
    return [plain(item) for item in value] if isinstance(value, list) else value


def as_input(value: Any, *, only_written: bool = False) -> Any:
    """Like `plain`, but a table that stands for a config object still does."""
    if not isinstance(value, Table):
        return [as_input(item, only_written=only_written) for item in value] if isinstance(value, list) else value
    kept = (key for key in value if not only_written or value.origin(key) is not None)
    entries = {key: as_input(value[key], only_written=only_written) for key in kept}
    return Variant.of(value.cls, entries, value.original) if value.cls or value.original is not None else entries


def origin_of(root: Table, path: KeyPath) -> KeyPath | None:
    """Where the value that ended up at `path` was written; None if nobody wrote it."""
    holder: Any = root
    origin = root.source
    for part in path:
        if isinstance(holder, Table) and part in holder:
            origin = holder.origin(part)
        elif isinstance(holder, list) and isinstance(part, int) and part < len(holder):
            origin = None if origin is None else (*origin, part)
        else:
            return None
        holder = holder[part]
    return origin
