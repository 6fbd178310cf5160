"""A key of a draft, through which a step reads and edits it."""

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.paths import ABSENT, KeyPath, as_path, leaves, lookup, same
from prime_configs.core.tables import NONE, Table, origin_of, plain, tracked
from prime_configs.releases.history.draft import Change, Draft, KeyId, Question, described
from prime_configs.releases.history.revisions import Milestone
from prime_configs.releases.history.scopes import Scope

_SWITCH_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "on", "1"), True),
    **dict.fromkeys(("false", "f", "no", "n", "off", "0"), False),
}
_NAME_THE_BASE = "or migrate this file together with its old base, named in a first line: # prime-configs: base FILE"


@dataclass(frozen=True)
class DraftKey:
    """One key of a draft, which may be absent. `key["a.b"]` is a key below it, and `DraftKey(draft)` the whole.

    An edit that would replace a different value asks instead. One that changes the run says how, in `effect`.
    """

    draft: Draft
    path: KeyPath = ()

    def __getitem__(self, key: str | KeyPath) -> "DraftKey":
        return DraftKey(self.draft, (*self.path, *as_path(key)))

    @property
    def top(self) -> "DraftKey":
        return DraftKey(self.draft)

    @property
    def value(self) -> Any:
        return lookup(self.draft.table, self.path)

    @property
    def exists(self) -> bool:
        return self.value is not ABSENT

    @property
    def is_set(self) -> bool:
        return self.exists and self.value != NONE

    @property
    def is_missing(self) -> bool:
        """Whether it is absent, and no base can supply it. None can inside a list, which is replaced whole."""
        return not self.exists and (not self.draft.partial or self.is_in_list)

    @property
    def is_table(self) -> bool:
        return isinstance(self.value, dict)

    @property
    def is_in_list(self) -> bool:
        return any(isinstance(part, int) for part in self.path)

    @property
    def number(self) -> float | None:
        """Its value as a number, or None. prime-rl also reads one that stands in quotes."""
        value = self.value
        for kind in (int, float) if isinstance(value, str) else ():
            with contextlib.suppress(ValueError):
                return kind(value) if math.isfinite(float(value)) else None
        return value if type(value) in (int, float) else None

    @property
    def id(self) -> KeyId:
        for depth in range(len(self.path), 0, -1):
            if (origin := origin_of(self.draft.table, self.path[:depth])) is not None:
                return KeyId(origin, self.path[depth:])
        return KeyId((), self.path)

    @property
    def was_written(self) -> bool:
        """Whether the config had it before any step."""
        return lookup(self.draft.original, self.id.path) is not ABSENT

    @property
    def written_at(self) -> KeyPath:
        """The written key to point at: this one, else the first that was moved into it, else a table above."""
        own = self.id
        inside = (self[path].id for path, _ in leaves(self.value)) if own.rest else ()
        return self.draft.written_key(next((key.origin for key in inside if not key.rest), own.origin))

    @property
    def overrides(self) -> bool:
        """Whether a base may have another value for it, which would win if this one were just removed."""
        writers = self.draft.writers(self.written_at)
        is_reusable = any(map(self.draft.fits_other_bases, writers))
        return not self.is_in_list and (self._lacks_base() or len(writers) > 1 or is_reusable)

    def holds(self, *values: Any) -> bool:
        """Whether its value is one of these. As for prime-rl, `0` and `"no"` count as false too."""
        own = self.value
        as_switch = _SWITCH_WORDS.get(str(own).lower()) if isinstance(own, (int, str)) else None
        return any(as_switch is value if isinstance(value, bool) else same(own, value) for value in values)

    def get(self, default: Any) -> Any:
        return self.value if self.exists else default

    def target_has(self, change: Milestone) -> bool:
        return self.draft.target.reached(change)

    def children(self) -> list["DraftKey"]:
        return [self[(key,)] for key in self.value] if self.is_table else []

    def matching(self, pattern: str | KeyPath) -> Iterator["DraftKey"]:
        """The keys that `pattern` names below this one, absent or not. `*` is each entry of a list."""
        path = as_path(pattern)
        if "*" not in path:
            yield self[path]
            return
        star = path.index("*")
        entries = self[path[:star]]
        for index in range(len(entries.value)) if isinstance(entries.value, list) else ():
            yield from entries[(index,)].matching(path[star + 1 :])

    def sections(self, scope: Scope) -> list["DraftKey"]:
        """The tables of the config that are in `scope`."""
        paths = (section.path for section in scope if section.kind == self.draft.kind)
        return [key for path in paths for key in self.top.matching(path) if key.is_table]

    def envs(self) -> list["DraftKey"]:
        """The entries of `train` or `eval`, under either name of the list."""
        return [entry for name in ("env.*", "source.*") for entry in self.matching(name) if entry.is_table]

    def remove(self, effect: str | None = None, *, reason: str | None = None) -> None:
        """Remove the key. `effect` is what that does to the run, and `reason` why it does nothing."""
        if not self.exists or (not (key := self.id).rest and self.draft.has_question_within(key)):
            return
        was_emptied = self.holds({}) and not same(lookup(self.draft.original, key.origin), {})
        if effect or not was_emptied:
            change = self._record(key, effect)
            change.is_removal, change.reason = True, reason
        self._take()

    def remove_if_empty(self) -> None:
        if self.holds({}):
            self.remove()

    def switch_off(self, new: "DraftKey", neutral: Any) -> None:
        """Remove a value that changes nothing. Where a base could then win, write `neutral` at `new` instead."""
        if self.exists and (self.overrides or new._rank < self._rank):
            self.move_to(new, neutral)
        else:
            self.remove()

    def move_to(self, new: "DraftKey", value: Any = ABSENT, effect: str | None = None) -> None:
        """Move a key, perhaps giving it another value. A table merges into one that is there."""
        if not self.exists:
            return
        key, holder = self.id, lookup(self.draft.table, self.path[:-1])
        old, origin = self._take()
        moved = old if value is ABSENT else tracked(value, None)
        if not new._give_way(moved, key.origin):
            return
        if obstacle := new._obstacle_to(moved):
            holder.place(self.path[-1], old, origin)
            self._ask_which(obstacle)
        else:
            new._merge(moved, origin)
            if origin is not None:
                new._record(key, effect)

    def add(self, value: Any, effect: str | None = None, *, because: "DraftKey") -> None:
        """Write a value on account of another key."""
        origin = self.draft.new_origin(because.written_at)
        added = tracked(plain(value), origin)
        if not self._give_way(added, origin):
            return
        if obstacle := self._obstacle_to(added):
            because._ask_which(obstacle)
        elif not self.holds(value):
            self._merge(added, origin)
            self._record(self.id, effect)

    def replace(self, value: Any, effect: str | None = None) -> None:
        """Give a key that exists another value."""
        if not same(self.value, value):
            holder, name = lookup(self.draft.table, self.path[:-1]), self.path[-1]
            holder.place(name, tracked(value, None), holder.origin(name))
            self._record(self.id, effect)

    def ask(self, advice: str, problem: str = "cannot be migrated", *, because: "DraftKey | None" = None) -> None:
        """Leave this key to a person. `because` is the key to point at if this one is absent."""
        cause = (because if because and not self.exists else self).written_at
        self.draft.ask(self.id, Question(cause, f"{self._as_written()} {problem}", advice))

    def ask_without_base(self, advice: str) -> bool:
        """Leave this key to a person if it is there, and its base's old keys are unknown. Returns whether it was."""
        if needs_base := self.exists and self._lacks_base():
            self.ask(f"{advice}; {_NAME_THE_BASE}", "has a successor that depends on the base")
        return needs_base

    def warn(self, problem: str, advice: str) -> None:
        """Say that the run will not start, although the target accepts this key."""
        message = f"{self._as_written()} {problem}"
        self.draft.warnings.append(Finding("warning", "fails-at-launch", message, self.written_at, advice))

    def _lacks_base(self) -> bool:
        return self.draft.partial or (self.draft.on_newer_base and self._rank > 0)

    @property
    def _rank(self) -> float:
        """The index of the last layer that has it; infinite if it is absent."""
        return max(self.draft.writers(self.written_at), default=0) if self.exists else float("inf")

    def _give_way(self, value: Any, origin: KeyPath) -> bool:
        """Where two layers spell one key differently, drop the earlier one's. False if that is all of `value`."""
        if len(self.draft.layers) < 2:
            return True
        if not self.exists:
            return DraftKey(self.draft, self.path[:-1])._give_way(Table(), origin)
        if self.is_table and isinstance(value, Table):
            for name in list(value):
                if not self[(name,)]._give_way(value[name], value.origin(name) or origin):
                    value.take(name)
            return True
        own, other = self._rank, max(self.draft.writers(origin), default=0)
        if own < other:
            self._take()
        return own <= other

    def _ask_which(self, obstacle: "DraftKey") -> None:
        self.ask("keep the one that you mean, and delete the other", f"clashes with {obstacle._as_written()}")

    def _as_written(self) -> str:
        key = self.id
        path, value = (
            (key.origin, lookup(self.draft.original, key.origin)) if key.is_written else (self.path, self.value)
        )
        return described(path, value)

    def _record(self, key: KeyId, effect: str | None) -> Change:
        change = self.draft.changes.setdefault(key, Change(self.path, self.draft.written_key(key.origin)))
        change.path = self.path
        if effect and effect not in change.effects:
            change.effects.append(effect)
        return change

    def _take(self) -> tuple[Any, KeyPath | None]:
        holder: Table = lookup(self.draft.table, self.path[:-1])
        return holder.take(self.path[-1])

    def _obstacle_to(self, value: Any) -> "DraftKey | None":
        """The key that writing `value` here would overwrite, if any."""
        if not self.exists:
            parent = DraftKey(self.draft, self.path[:-1])
            return None if parent.is_table else parent._obstacle_to({})
        if self.is_table and isinstance(value, dict):
            return next(filter(None, (self[(key,)]._obstacle_to(inner) for key, inner in value.items())), None)
        return None if self.holds(value) else self

    def _merge(self, value: Any, origin: KeyPath | None) -> None:
        if self.is_table:
            for key, inner in value.items():
                self[(key,)]._merge(inner, value.origin(key))
        elif not self.exists:
            parent, name = DraftKey(self.draft, self.path[:-1]), self.path[-1]
            parent._merge(Table(), None)
            parent.value.place(name, value, origin)
