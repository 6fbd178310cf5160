"""What a config remembers of how it came about: what was given, and what was derived from what."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel

from prime_configs.core.call_options import FROM_LAYERS
from prime_configs.core.edits import edited_keys
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, as_path, child, lookup, starts_with
from prime_configs.core.pydantic_compat import fields_in
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import is_section
from prime_configs.core.tables import Table, Variant, as_input, origin_of

S = TypeVar("S", bound=Section)

DEEPEST_NESTING = 64


class Derivation(NamedTuple):
    """One value that was set by a rule, a followed default or a shared key."""

    owner: KeyPath
    """The path of the section that has the rule. `key` and `reads` are relative to it."""
    key: KeyPath
    value: Any
    """The value that was set, as plain data."""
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

    options = FROM_LAYERS
    has_outlines = False
    is_packed = False
    """It is a copy that was made for pickle."""

    def __init__(self, given: dict[str, Any], table: Table) -> None:
        self.given = given
        """The merged input, untouched."""
        self.table = table
        """The input after shorthands."""
        self.derivations: list[Derivation] = []
        self.drawn: dict[KeyPath, Any] = {}
        """The values that default factories gave. A factory may give another value the next time."""
        self.implied: dict[KeyPath, Any] = {}
        """Defaults of section objects in the input. They are saved, or a reload would fill in the parent's default."""
        self.outlines: dict[KeyPath, dict[str, Any]] = {}
        """For each section, what its values looked like when the config was finished."""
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
        """The derivations by which parent sections changed or replaced the section at `path`."""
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
    """Links a section to its config's record, with the section's path and its own input table."""

    record: Record
    path: KeyPath
    table: Table


def trace_of(config: Section) -> Trace | None:
    """The section's trace; None if it skipped validation, as with `model_construct`."""
    try:
        return object.__getattribute__(config, "__trace__")  # type: ignore[no-any-return]
    except AttributeError:
        return None


def set_trace(config: S, trace: Trace | None) -> S:
    object.__setattr__(config, "__trace__", trace)
    return config


def given(config: Section) -> dict[str, Any]:
    """The input that resolves to `config`. For a section, that includes what its parents filled in."""
    trace = trace_of(config)
    if trace is None:
        return {name: snapshot(value) for name, value in config if name in config.model_fields_set}
    if not trace.path:
        return completed(trace.record.standing(trace.record.given), config)

    table = _with(as_input(trace.table), _unrepeatable(config, trace))
    for derivation in trace.record.from_above(trace.path):
        target = derivation.target
        if len(target) > len(trace.path):
            _put(table, target[len(trace.path) :], snapshot(derivation.value))
        elif isinstance(replacement := lookup(derivation.value, trace.path[len(target) :]), dict):
            table = dict(snapshot(replacement))
    return _with(table, edits(config))


def given_by_own_names(config: Section, trace: Trace) -> dict[str, Any]:
    """Like `given`, but with each key under the name that its class declares, whichever spelling was used."""
    if trace.path:
        return dict(snapshot(config))
    return dict(_with(as_input(trace.table, only_written=True), _unrepeatable(config, trace), edits(config)))


def completed(
    table: dict[str, Any], config: Section, escape: Callable[[Any], Any] = lambda value: value
) -> dict[str, Any]:
    """Add to a root config's merged input what else it takes to get that config: drawn defaults, and edits.

    If `table` still has its references, pass an `escape` that keeps a value from being read as one.
    """
    if (trace := trace_of(config)) is None:
        return table
    for path, value in (*_unrepeatable(config, trace), *edits(config)):
        key = _own_spelling(trace.record, path)
        for above in (key[:depth] for depth in range(1, len(key))):
            resolved = lookup(trace.record.given, above)
            if isinstance(lookup(table, above), str) and isinstance(resolved, (dict, list)):
                _put(table, above, escape(snapshot(resolved)))  # The key lies in what a reference gave.
        _put(table, key, escape(value))
    return table


def edits(value: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """The path and the input of each value that a program has changed since its config was finished."""
    if isinstance(value, (list, dict)):
        for part, inner in enumerate(value) if isinstance(value, list) else value.items():
            yield from edits(inner, (*path, part)) if type(inner) not in SCALARS else ()
    elif is_section(type(value)):
        edited = edited_keys(value)
        for name, inner in value:
            within = [] if name in edited or type(inner) in SCALARS else list(edits(inner, (*path, name)))
            if name in edited or (within and name not in value.model_fields_set):
                yield (*path, name), _own_input(inner)  # Once a key is written, its default adds nothing for sure.
            else:
                yield from within


def _own_input(value: Any) -> Any:
    """Like `snapshot`, but without what the rules of its parents have set in a section, as they will set it again."""
    if isinstance(value, list):
        return [_own_input(item) for item in value]
    if isinstance(value, dict):
        return {key: _own_input(inner) for key, inner in value.items()}
    if not is_section(type(value)) or (trace := trace_of(value)) is None or not trace.path:
        return snapshot(value)
    table = _with(as_input(trace.table), _unrepeatable(value, trace), edits(value))
    return Variant.of(type(value), own_tags(value) | table, ABSENT)


def _with(table: dict[str, Any], *changes: Iterable[tuple[KeyPath, Any]]) -> dict[str, Any]:
    for path, value in itertools.chain(*changes):
        _put(table, path, value)
    return table


def _own_spelling(record: Record, path: KeyPath) -> KeyPath:
    """Like `written_spelling`, but never by way of a key that a shorthand only copied or moved into a table."""
    shared = [step.sources[0] for step in record.derivations if step.copied]
    for depth in range(len(path), 0, -1):
        origin = record.origin(path[:depth])
        if origin is not None and depth == len(path):
            return origin
        is_table = origin is not None and isinstance(lookup(record.given, origin), (dict, list))
        if origin and is_table and not any(starts_with(source, origin) for source in shared):
            return origin + path[depth:]
    return path


def _unrepeatable(config: Section, trace: Trace) -> Iterator[tuple[KeyPath, Any]]:
    """The unwritten values that the same input would not give a second time, such as a random id."""
    record = trace.record
    for path, value in (record.drawn | record.implied).items():
        if not starts_with(path[:-1], trace.path) or record.derivation(path) is not None:
            continue
        key = path[len(trace.path) :]
        field: Any = fields_in(lookup(config, key[:-1])).get(key[-1])
        if path in record.implied or (field and field.default_factory and snapshot(field.default_factory()) != value):
            yield key, snapshot(value)


def written_spelling(record: Record, path: KeyPath) -> KeyPath:
    """`path` as the user spelled it, with aliases and old names, as far as they wrote it."""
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
    """A deep copy of a caller's data as plain tables and lists. A section object becomes the table of its input."""
    if type(value) in SCALARS:
        return value
    if len(path) > DEEPEST_NESTING:
        message = f"{shown_key(path[:4])}... is nested more than {DEEPEST_NESTING} levels deep"
        raise ConfigError.of("too-large", message)
    if type(value) is list:
        return [v if type(v) in SCALARS else snapshot(v, (*path, index)) for index, v in enumerate(value)]
    if type(value) is dict or isinstance(value, Mapping):
        table = {key: v if type(v) in SCALARS else snapshot(v, (*path, key)) for key, v in value.items()}
        return Variant.of(value.cls, table, value.original) if isinstance(value, Variant) else table
    if isinstance(value, list) or type(value) is tuple:
        return snapshot(list(value), path)
    if isinstance(value, BaseModel) and is_section(type(value)):
        return Variant.of(type(value), own_tags(value) | given(value), value)  # type: ignore[arg-type]
    return value


def own_tags(config: BaseModel) -> dict[str, Any]:
    """The keys that have one possible value, such as a union's tag. A table needs them to pick the same class."""
    return {
        name: field.default
        for name, field in fields_in(config).items()
        if getattr(field.annotation, "__args__", None) == (field.default,)
    }
