"""Rewrites of a section's input, which run before its keys are checked.

A shorthand is a callable in a section's `__shorthands__`. It edits the engine's own copy of the table.
"""

from collections.abc import Callable
from typing import Any, Literal, Protocol

from prime_configs.core.errors.finding import Finding, Mention, mention_leaves
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import KeyPath, as_path
from prime_configs.core.tables import Table


class Rewriting(Protocol):
    """What a shorthand can tell the resolution that it runs in. Keys are paths below the shorthand's section."""

    def report(self, finding: Finding) -> None: ...

    def unsettle(self, key: KeyPath) -> None:
        """Keep rules from trusting this key, after reporting an error that concerns it."""

    def copied(self, key: KeyPath, value: Any, source: KeyPath, why: str) -> None:
        """Record that `key` was filled in from `source`."""

    def is_from_flag(self, origin: KeyPath) -> bool:
        """Whether the value written at `origin` was typed as a word, which has no quotes to mark it as text."""

    def strength(self, origin: KeyPath) -> int:
        """The rank of the layer that wrote the value at `origin`. A later layer has a higher one."""

    def supersede(self, origin: KeyPath) -> None:
        """Leave the overridden key at `origin` out of a saved config, which has no layers to show that it lost."""


Shorthand = Callable[[Table, Rewriting], None]


def dropped(value: Any, origin: KeyPath, why: str, *, by: Mention | None = None, hint: str | None = None) -> Finding:
    """The warning for a written value that goes unused."""
    mentions = mention_leaves(value, origin) + ((by,) if by else ())
    return Finding("warning", "dropped", f"{shown_key(origin)} is dropped: {why}", origin, hint, mentions)


class Moved:
    """A key that is read as another: one that was renamed or moved, or with `deprecated=False` an alias.

    `both` settles what happens when both are written: an "error", or the "old", the "new" or the "later" one
    wins, or their tables "merge" with the old one winning. With "layer", the one in the later layer wins, and
    both in one layer is an error.
    """

    def __init__(
        self,
        old: str | KeyPath,
        new: str | KeyPath,
        *,
        deprecated: bool = True,
        both: Literal["error", "old", "new", "later", "layer", "merge"] = "error",
    ) -> None:
        self.old, self.new = as_path(old), as_path(new)
        self.deprecated = deprecated
        self.both = both

    def __call__(self, table: Table, rewriting: Rewriting) -> None:
        holder = table.find(self.old[:-1]) if self.old[0] in table else None
        if holder is None or self.old[-1] not in holder:
            return
        new_is_later = self.both == "later" and _comes_later(table, self.new, self.old)
        value, origin = holder.take(self.old[-1])
        written_as = origin or self.old
        target = table.reach(self.new[:-1], origin)
        if target is None:
            return  # What is in the way is an error of its own.

        if self.new[-1] not in target:
            target.place(self.new[-1], value, origin)
        elif not self._wins(value, written_as, target, rewriting, new_is_later=new_is_later):
            return
        if self.deprecated:
            new_spelling = shown_key((*written_as[: -len(self.old)], *self.new))
            message = f"{shown_key(written_as)} is deprecated, and read as {new_spelling}"
            rewriting.report(Finding("warning", "deprecated", message, written_as, f"write {new_spelling}"))

    def _wins(self, value: Any, origin: KeyPath, target: Table, rewriting: Rewriting, *, new_is_later: bool) -> bool:
        """Settle the old key's `value` against the new key, which is in `target`."""
        name = self.new[-1]
        other = _mention(target, name)
        lead = rewriting.strength(origin) - rewriting.strength(other.path)
        if self.both == "error" or (self.both == "layer" and lead == 0):
            rewriting.report(_both_spellings(value, origin, other))
            rewriting.unsettle(self.new)
            return False

        loses = new_is_later or self.both == "new" or (self.both == "layer" and lead < 0)
        # A saved config has no layers, and puts its tables after its other keys.
        if self.both == "layer" or (self.both == "later" and isinstance(value, dict) != isinstance(target[name], dict)):
            rewriting.supersede(origin if loses else other.path)
        if not loses:
            _replace(target, name, value, origin, rewriting, merge=self.both == "merge")
        elif lead >= 0 or isinstance(value, (dict, list)):  # Otherwise a later layer overrides it, as layers do.
            rewriting.report(_loses(value, origin, other))
        return not loses


class Removed:
    """A key that no longer exists. It is ignored, with a warning that gives `why`."""

    def __init__(self, key: str, why: str) -> None:
        self.key = as_path(key)
        self.why = why

    def __call__(self, table: Table, rewriting: Rewriting) -> None:
        holder = table.find(self.key[:-1])
        if holder is not None and self.key[-1] in holder:
            written_as = holder.take(self.key[-1])[1] or self.key
            message = f"{shown_key(written_as)} was removed, and is ignored: {self.why}"
            rewriting.report(Finding("warning", "deprecated", message, written_as, "delete it"))


def _comes_later(table: Any, path: KeyPath, other: KeyPath) -> bool:
    """Whether `path` is written after `other`, going by the table in which they part ways."""
    for part, other_part in zip(path, other, strict=False):
        if part != other_part:
            order = list(table)
            return part in table and order.index(part) > order.index(other_part)
        table = table[part]
    return False


def _replace(target: Table, name: Any, value: Any, origin: KeyPath, rewriting: Rewriting, *, merge: bool) -> None:
    earlier = target.get(name)
    if merge and isinstance(value, Table) and isinstance(earlier, Table):
        for key, inner in value.items():
            _replace(earlier, key, inner, value.origin(key) or origin, rewriting, merge=True)
        return
    loser = target.origin(name) if earlier != value else None
    if loser and (isinstance(earlier, dict) or rewriting.strength(loser) >= rewriting.strength(origin)):
        rewriting.report(_loses(earlier, loser, Mention(origin, shown(value, origin))))
    target.place(name, value, origin)


def _mention(table: Table, name: Any) -> Mention:
    origin = table.origin(name) or (name,)
    return Mention(origin, shown(table[name], origin))


def _loses(value: Any, origin: KeyPath, winner: Mention) -> Finding:
    other = shown_key(winner.path)
    return dropped(value, origin, f"{other} is another spelling of it, and wins", by=winner, hint=f"use only {other}")


def _both_spellings(value: Any, origin: KeyPath, other: Mention) -> Finding:
    message = f"{shown_key(origin)} and {shown_key(other.path)} are the same key, and both are written"
    mentions = (Mention(origin, shown(value, origin)), other)
    return Finding("error", "duplicate-key", message, origin, f"keep only {shown_key(other.path)}", mentions)
