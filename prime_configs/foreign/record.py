"""The record of a config that their code resolved. Its derivations are found by trial, when someone first asks."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from prime_configs.core.errors.formatting import listed, shown_key
from prime_configs.core.errors.secrets import MASK
from prime_configs.core.paths import ABSENT, KeyPath, child, lookup, values_of
from prime_configs.core.provenance import Derivation, Record
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.shapes import is_section
from prime_configs.core.tables import Table, tracked
from prime_configs.foreign.answers import Instance, SecretText
from prime_configs.foreign.changes import is_kept, part_of

_MOST_NAMED = 4


class ForeignRecord(Record):
    def __init__(self, given: dict[str, Any]) -> None:
        super().__init__(given, tracked(given, ()))
        self.original: Any = None
        """Their own object, if it was made in this process."""
        self.accepted = given
        """The table that their code took, which lacks the keys that went unchecked."""
        self.unsaved: dict[KeyPath, frozenset[str]] = {}
        """For a section: the keys that their serializers leave out."""
        self.made_up: frozenset[KeyPath] = frozenset()
        """The keys that their code got a stand-in for, as their values are not known."""
        self.find_derivations: Callable[[], list[Derivation]] | None = None

    @property
    def derivations(self) -> list[Derivation]:
        if self.find_derivations is not None:
            self._derivations, self.find_derivations = self.find_derivations(), None
        return self._derivations

    @derivations.setter
    def derivations(self, derivations: list[Derivation]) -> None:
        self._derivations = derivations


def respell(table: Any, config: Any) -> None:
    """Give each key of `table` that is written under an alias the name that it has in `config`."""
    cls: Any = type(config)
    if isinstance(table, Table) and is_section(cls):
        for move in fields_of(cls).moves:
            if move.old[0] in table:
                table.place(move.new[0], *table.take(move.old[0]))
    if isinstance(table, (dict, list)):
        for part in list(table) if isinstance(table, dict) else range(len(table)):
            respell(table[part], child(config, part))


def derivations(
    record: Record, config: Any, result: Instance, depends_on: dict[KeyPath, list[KeyPath]]
) -> Iterator[Derivation]:
    """A derivation for each value that is neither as it was written nor its default, or that follows a key."""
    own_paths = {origin: path for path, origin in _origins(record.table, ())}
    for path, default in _keys(config, (), ABSENT):
        value, written = part_of(result, path), lookup(record.table, path)
        if value is ABSENT:  # Their object does not keep it.
            continue
        sources = [own_paths.get(key, key) for key in depends_on.get(path, ())]
        is_table = isinstance(value, (Instance, dict)) and bool(value)
        if written is not ABSENT and (is_table or (is_kept(written, value) and written != "auto") or written == value):
            continue
        sources = [source for source in sources if source[: len(path)] != path[: len(source)]]
        if sources or (not is_table and default is not ABSENT and lookup(config, path) != default):
            names = [*map(shown_key, sources[:_MOST_NAMED]), *["more"] * (len(sources) > _MOST_NAMED)]
            why = f"it changes with {listed(names, 'and')}" if sources else "a validator sets it"
            yield Derivation((), path, _plain(value), tuple(sources), why)


def _keys(value: Any, path: KeyPath, default: Any) -> Iterator[tuple[KeyPath, Any]]:
    """Each key below `value`, with its default: that of a section above it, or else its own."""
    fields = type(value).model_fields if is_section(type(value)) else {}
    for part in _parts_of(value):
        inner = child(default, part) if type(default) is type(value) else ABSENT
        if inner is ABSENT and part in fields and not fields[part].is_required():
            inner = fields[part].default
        is_list_of_sections = isinstance(held := child(value, part), list) and any(is_section(type(i)) for i in held)
        yield from [((*path, part), inner)] * (not is_list_of_sections)
        yield from _keys(held, (*path, part), inner)


def _parts_of(value: Any) -> Iterable[str | int]:
    """The keys of a section or table, or the indices of a list of sections."""
    if is_section(type(value)):
        return values_of(value)
    if isinstance(value, list):
        return range(len(value)) if any(is_section(type(item)) for item in value) else ()
    return value if isinstance(value, dict) else ()


def _origins(value: Any, path: KeyPath) -> Iterator[tuple[KeyPath, KeyPath | None]]:
    for part in value if isinstance(value, Table) else range(len(value)) if isinstance(value, list) else ():
        if isinstance(value, Table):
            yield (*path, part), value.origin(part)
        yield from _origins(value[part], (*path, part))


def _plain(value: Any) -> Any:
    if isinstance(value, (Instance, dict)):
        return {key: _plain(inner) for key, inner in (value.values if isinstance(value, Instance) else value).items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return MASK if isinstance(value, SecretText) else value
