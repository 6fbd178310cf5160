"""The keys that one layer needs so that, on the migrated layers below it, it gives their migrated merge."""

from collections.abc import Iterator, Sequence
from typing import Any

from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, leaves, lookup, same, shared_depth, with_value
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.tables import NONE, Table, plain
from prime_configs.loading.layers import Layer
from prime_configs.loading.stack import Stack
from prime_configs.releases.history.draft import Draft, described
from prime_configs.releases.history.keys import DraftKey


class Overlay:
    """An overlay's own part of the migrated merge `draft`: its layers from the index `first` on.

    `below` is the merge of the other layers, each as it was migrated.
    """

    def __init__(self, draft: Draft, first: int, below: dict[str, Any], allow_keys: tuple[KeyPath, ...]) -> None:
        self._draft, self._first, self._below, self._allow_keys = draft, first, below, allow_keys
        self._unwanted: list[KeyPath] = []
        """The keys of `below` that the merge lacks. No layer can remove a key, so each needs its default written."""
        self.notes: list[Finding] = []
        self.table = self._difference(draft.table, below, ())

    def unproven(self) -> Iterator[Finding]:
        """Writes what undoes the unwanted keys. Yields an error for each if the layers then mean something else."""
        wanted = resolved_values(self._draft, self._draft.table, self._allow_keys) if self._unwanted else None
        resets = [reset for path in self._unwanted for reset in self._resets(path, lookup(wanted, path))]
        # What a rule makes of "None" is better left to that rule, as it may be a random name.
        unset = [(path, NONE if self._is_unset_by_default(path) else value) for path, value in resets]
        for values in (unset, resets) if wanted is not None else ():
            table = merged(self.table, *(with_value({}, path, value) for path, value in values))
            if same(wanted, resolved_values(self._draft, merged(self._below, table), self._allow_keys)):
                self.table = table
                self.notes += [self._note(*reset, "the base's value would win otherwise") for reset in values]
                return
        for path in self._unwanted:
            message = f"the base's {shown_key(path)} has to go for this overlay, and an overlay cannot remove a key"
            hint = "move its old keys from the base to the overlays that use them, and migrate again"
            yield Finding("error", "manual", message, self._cause(path), hint)

    def _difference(self, table: Table, below: dict[str, Any], path: KeyPath) -> dict[str, Any]:
        self._unwanted += [(*path, name) for name in below if name not in table]
        own: dict[str, Any] = {}
        for name, value in table.items():
            under, is_own = below.get(name, ABSENT), self._is_own(table.origin(name))
            if isinstance(value, Table) and isinstance(under, dict):
                inner = self._difference(value, under, (*path, name))
                own |= {name: inner} if inner or is_own else {}
            elif is_own or not same(value, under):
                own[name] = plain(value)
                if not is_own and under is not ABSENT:
                    self.notes.append(self._note((*path, name), value, "the base's no longer fits this overlay"))
        return own

    def _is_own(self, origin: KeyPath | None) -> bool:
        if origin is None:
            return False
        cause = self._draft.written_key(origin)
        # Such as a kept default, which an overlay need not repeat.
        is_added_for_a_table = cause != origin and isinstance(lookup(self._draft.original, cause), dict)
        return not is_added_for_a_table and max(self._draft.writers(origin), default=0) >= self._first

    def _resets(self, path: KeyPath, value: Any) -> Iterator[tuple[KeyPath, Any]]:
        under = lookup(self._below, path)
        if isinstance(value, dict) and isinstance(under, dict):
            for name in under:
                yield from self._resets((*path, name), value.get(name, ABSENT))
        elif value is not ABSENT:
            yield path, _for_toml(value)

    def _is_unset_by_default(self, path: KeyPath) -> bool:
        targets = find_targets(self._draft.target.schema(self._draft.kind), path, self._below)
        return any(target.trail and target.trail[-1].field.default is None for target in targets)

    def _note(self, path: KeyPath, value: Any, reason: str) -> Finding:
        return Finding("note", "rewritten", f"{described(path, value)} is added: {reason}", self._cause(path))

    def _cause(self, path: KeyPath) -> KeyPath:
        """The overlay's key to point at: of those that changed, or else of all, the one nearest to `path`."""
        changed = [change.cause for change in self._draft.changes.values() if self._is_own(change.cause)]
        own = changed or [
            (*layer.at, *key) for layer in self._draft.layers[self._first :] for key, _ in leaves(layer.value)
        ]
        near = DraftKey(self._draft, path).written_at
        return max(own, key=lambda key: shared_depth(key, near), default=())


def resolved_values(draft: Draft, table: dict[str, Any], allow_keys: tuple[KeyPath, ...]) -> Any:
    """Every value that the draft's target gives `table`; None if it refuses it, or the draft is partial."""
    if draft.partial:
        return None
    config = resolve_table(draft.target.schema(draft.kind), plain(table), allowed_keys=allow_keys).config
    return None if config is None else config.model_dump(mode="json")


def merged(*tables: dict[str, Any]) -> dict[str, Any]:
    return merge_of([*map(Layer, tables)])


def _for_toml(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _for_toml(inner) for name, inner in value.items()}
    return [_for_toml(item) for item in value] if isinstance(value, list) else NONE if value is None else value


def merge_of(layers: Sequence[Layer]) -> dict[str, Any]:
    stack = Stack(None)
    stack.add(*layers)
    return stack.merged
