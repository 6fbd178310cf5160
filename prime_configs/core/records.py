"""What a config remembers of how it came about: what was given, and what was derived from what."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import BaseModel

from prime_configs.core.diagnostics import ConfigError
from prime_configs.core.display import shown_key
from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, as_path, child, lookup, starts_with
from prime_configs.core.shapes import is_section
from prime_configs.core.tables import Table, Variant, as_input, origin_of

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

DEEPEST_NESTING = 64


class Derivation(NamedTuple):
    """One value that was set by a rule, a followed default or a shared key."""

    owner: KeyPath
    """The section whose rule it was. `key` and `reads` are below it."""
    key: KeyPath
    value: Any
    """As plain data."""
    reads: tuple[str | KeyPath, ...]
    why: str
    copied: bool = False
    """It was copied into the input by a shorthand, and so counts as written."""

    @property
    def target(self) -> KeyPath:
        return self.owner + self.key

    @property
    def sources(self) -> list[KeyPath]:
        return [self.owner + as_path(source) for source in self.reads]


class Record:
    """The history of one root config, which all of its sections share."""

    def __init__(self, given: dict[str, Any], table: Table) -> None:
        self.given = given
        """The merged input, untouched."""
        self.table = table
        """The input after shorthands."""
        self.derivations: list[Derivation] = []
        self.drawn: dict[KeyPath, Any] = {}
        """The defaults that came from a function, which may give another the next time."""
        self.implied: dict[KeyPath, Any] = {}
        """The values that config objects in the input have without saying, and that a table would have to say."""
        self.is_finished = False
        self.superseded: list[KeyPath] = []
        """Keys of `given` that a later layer overrode under another name."""
        self.allowed_keys: tuple[KeyPath, ...] = ()
        self.loaded_from: Any = None
        """The layers, if `loading` made the input."""
        self._by_target: dict[KeyPath, int] = {}
        self._indexed = 0
        self._from_above: dict[KeyPath, tuple[int, list[Derivation]]] = {}

    def standing(self, table: dict[str, Any]) -> dict[str, Any]:
        """A copy of the merged input, without the keys that were superseded."""
        copy: dict[str, Any] = snapshot(table)
        for path in self.superseded:
            if isinstance(holder := lookup(copy, path[:-1]), dict):
                holder.pop(path[-1], None)
        return copy

    def origin(self, path: KeyPath) -> KeyPath | None:
        """Where the input for the key at `path` was written; None if nobody wrote it."""
        return origin_of(self.table, path)

    def derivation(self, path: KeyPath) -> Derivation | None:
        """The last derivation that set the key at `path`, or a section above it."""
        for index in range(self._indexed, len(self.derivations)):
            self._by_target[self.derivations[index].target] = index
        self._indexed = len(self.derivations)
        last = max((self._by_target.get(path[:depth], -1) for depth in range(1, len(path) + 1)), default=-1)
        return self.derivations[last] if last >= 0 else None

    def from_above(self, path: KeyPath) -> list[Derivation]:
        """What the rules of its parents have set in, or in place of, the section at `path`."""
        # A rule may copy one section into thousands of entries, so only what is new since the last time is read.
        seen, found = self._from_above.get(path, (0, []))
        found = found + [
            step
            for step in self.derivations[seen:]
            if len(step.owner) < len(path)
            and not step.copied
            and (step.owner + step.key)[: len(path)] == path[: len(step.owner) + len(step.key)]
        ]
        self._from_above[path] = len(self.derivations), found
        return found


class Trace(NamedTuple):
    """A section's place in its record."""

    record: Record
    path: KeyPath
    table: Table


def trace_of(config: BaseConfig) -> Trace | None:
    """None for a config that skipped validation, as with `model_construct`."""
    try:
        return object.__getattribute__(config, "__trace__")  # type: ignore[no-any-return]
    except AttributeError:
        return None


def given(config: BaseConfig) -> dict[str, Any]:
    """The input that resolves to `config`. For a section, that includes what its parents filled in."""
    trace = trace_of(config)
    if trace is None:
        return {name: snapshot(value) for name, value in config if name in config.model_fields_set}
    if not trace.path:
        return _with_unrepeatable(trace.record.standing(trace.record.given), config, trace)

    table = _with_unrepeatable(as_input(trace.table), config, trace)
    for derivation in trace.record.from_above(trace.path):
        target = derivation.target
        if len(target) > len(trace.path):
            _put(table, target[len(trace.path) :], snapshot(derivation.value))
        elif isinstance(replacement := lookup(derivation.value, trace.path[len(target) :]), dict):
            table = dict(snapshot(replacement))
    return table


def given_by_own_names(config: BaseConfig, trace: Trace) -> dict[str, Any]:
    """Like `given`, but with each key under the name that its class declares, whichever spelling was used."""
    if trace.path:
        return dict(snapshot(config))
    table = _with_unrepeatable(as_input(trace.table, only_written=True), config, trace)
    return dict(table)


def _with_unrepeatable(table: dict[str, Any], config: BaseConfig, trace: Trace) -> dict[str, Any]:
    """Add the unwritten values that `table` would not resolve to a second time, such as a random id."""
    record = trace.record
    for path, value in (record.drawn | record.implied).items():
        if not starts_with(path[:-1], trace.path) or record.derivation(path) is not None:
            continue
        key = path[len(trace.path) :]
        field = getattr(type(lookup(config, key[:-1])), "__pydantic_fields__", {}).get(key[-1])
        if path in record.implied or (field and field.default_factory and snapshot(field.default_factory()) != value):
            _put(table, key if trace.path else written_spelling(record, path), snapshot(value))
    return table


def written_spelling(record: Record, path: KeyPath) -> KeyPath:
    """`path`, with as much of it as was written spelled the way that it was."""
    for depth in range(len(path), 0, -1):
        if (origin := record.origin(path[:depth])) is not None:
            return origin + path[depth:]
    return path


def _put(holder: Any, path: KeyPath, value: Any) -> None:
    """Set a value in plain data, creating the tables and list entries that were left to their defaults."""
    for part, following in zip(path, (*path[1:], ABSENT), strict=True):
        if isinstance(holder, list):
            holder.extend({} for _ in range(len(holder), int(part) + 1))
        if following is ABSENT:
            holder[part] = value
        elif not isinstance(child(holder, part), (dict, list)):
            holder[part] = [] if isinstance(following, int) else {}
        holder = holder[part]


def snapshot(value: Any, path: KeyPath = ()) -> Any:
    """A deep copy of a caller's data as plain tables and lists, in which a config stands for its input."""
    if type(value) in SCALARS:
        return value
    if len(path) > DEEPEST_NESTING:
        message = f"{shown_key(path[:4])}... is nested more than {DEEPEST_NESTING} levels deep"
        raise ConfigError.of("too-large", message)
    if type(value) is list:
        return [v if type(v) in SCALARS else snapshot(v, (*path, index)) for index, v in enumerate(value)]
    if type(value) is dict or isinstance(value, Mapping):
        table = {key: v if type(v) in SCALARS else snapshot(v, (*path, key)) for key, v in value.items()}
        return Variant.of(value.cls, table) if isinstance(value, Variant) else table
    if isinstance(value, list) or type(value) is tuple:
        return snapshot(list(value), path)
    if isinstance(value, BaseModel) and is_section(type(value)):
        return Variant.of(type(value), own_tags(value) | given(value))  # type: ignore[arg-type]
    return value


def own_tags(config: BaseModel) -> dict[str, Any]:
    """The keys that can have just one value. An object's class implies them, but a table has to say them."""
    return {
        name: field.default
        for name, field in type(config).__pydantic_fields__.items()
        if getattr(field.annotation, "__args__", None) == (field.default,)
    }
