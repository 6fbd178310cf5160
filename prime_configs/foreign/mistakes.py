"""Finds all the independent mistakes in a table that their code refuses: take out what failed, and ask again."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from prime_configs.core.errors.field_errors import MISSING_KEY, MISSING_TAG, UNKNOWN_KEY, UNKNOWN_TAG
from prime_configs.core.errors.formatting import nearest
from prime_configs.core.paths import ABSENT, KeyPath, has_tables, lookup, starts_with, with_value
from prime_configs.foreign.answers import Outcome, Refusal
from prime_configs.foreign.refusals import Alternatives, WrittenKeys
from prime_configs.foreign.trials import Trials, without

SELECTORS = ("id", "name", "type")
"""Keys that commonly choose a table's class, and so decide which other keys it has."""


class BrokenRule(NamedTuple):
    refusal: Refusal
    table: KeyPath
    """The written table that is nearest to the rule's own."""
    causes: tuple[KeyPath, ...]
    """The written keys that it rests on, the likeliest culprit first."""


class Mistakes:
    """What is wrong with `table`, whose first outcome is given.

    `is_excused` tells the unknown keys that are no mistake. With `partial`, the table is an overlay, so nothing is
    missing and no rule can be judged. The `untrusted` keys are known to be wrong, and were reported already.
    """

    def __init__(
        self,
        table: dict[str, Any],
        outcome: Outcome,
        trials: Trials,
        *,
        is_excused: Callable[[KeyPath, Outcome], bool],
        partial: bool,
        untrusted: Iterable[KeyPath],
    ) -> None:
        self.keys: dict[KeyPath, Refusal] = {}
        """The keys that are unknown, missing or of a bad value."""
        self.rules: list[BrokenRule] = []
        self.doubted: list[BrokenRule] = []
        """Rules that may have failed only because of a placeholder or the guard, and that could be got past."""
        self.unchecked: list[KeyPath] = []
        """The keys that were taken out although they may be right."""
        self.table, self.outcome = table, outcome
        """What was left in the end, and its outcome."""
        self._trials, self._is_excused, self._partial = trials, is_excused, partial
        self._written, self._untrusted = table, tuple(untrusted)
        self._removed: set[KeyPath] = set(self._untrusted)
        self._unselected: set[KeyPath] = {key[:-1] for key in self._removed if key[-1] in SELECTORS}
        """The tables that lost what chooses their class."""
        self._fillers: dict[KeyPath, Iterator[Any]] = {}
        self._blamed: set[KeyPath] = set()
        self._stuck: set[Refusal] = set()
        self._alternatives = Alternatives()
        while self.outcome.instance is None and (self._mend_keys() or self._mend_a_rule()):
            pass

    def forget_echoes_of(self, typo: KeyPath, meant: KeyPath, value: Any) -> None:
        """Keep only the other mistakes that are still there with `meant = value` in place of the key `typo`."""
        table = with_value(without(self._written, typo), meant, value)
        if (outcome := self._trials.run(table)) is None:
            return

        def is_excused(path: KeyPath, outcome: Outcome) -> bool:  # The key may name a plugin that is not there.
            return starts_with(path, meant[:-1]) and any(event.kind == "stand-in" for event in outcome.events)

        again = Mistakes(
            table, outcome, self._trials, is_excused=is_excused, partial=self._partial, untrusted=self._untrusted
        )
        if not self._trials.is_spent:
            lines = {rule.refusal.raised_at for rule in again.rules}
            self.keys = {path: refusal for path, refusal in self.keys.items() if path == typo or path in again.keys}
            self.rules = [rule for rule in self.rules if rule.refusal.raised_at in lines]

    def _mend_keys(self) -> bool:
        """Note and take out each key that fails by itself. False if there is none, or no run is left."""
        written = WrittenKeys(self.table)
        heard = self._alternatives.heard(self.table, self.outcome.refusals)
        located = [(written.key_of(refusal), refusal) for refusal in heard if not refusal.doubt]
        found = {path: refusal for path, refusal in reversed(located) if path}
        # Each alternative of a union complains. The one that got furthest into the value was meant.
        passed_through = {path[:depth] for path in found for depth in range(len(path))}
        table, leaving = self.table, []
        for path, refusal in reversed(found.items()):
            if path in passed_through:
                continue
            if refusal.kind == UNKNOWN_KEY and self._is_excused(path, self.outcome):
                self.unchecked.append(path)
            elif not (self._is_echo(path, refusal) or (self._partial and refusal.kind in (MISSING_KEY, MISSING_TAG))):
                self.keys.setdefault(path, refusal)
            if refusal.kind != MISSING_KEY and path not in self._fillers:
                leaving.append(path)
            elif (filler := self._filler_for(path, refusal)) is not ABSENT:
                table = with_value(table, path, filler)
                self._removed.add(path)
            else:  # The key cannot be done without, so its whole table has to go.
                leaving.append(path[:-1])
        leaving = list(filter(None, map(enclosing_key, leaving)))
        self._stuck.update(refusal for path, refusal in located if path)
        for path in set(leaving).difference(self.unchecked):  # Their classes lack an excused key, so none misses it.
            self._removed.add(path)
            if path[-1] in SELECTORS or (isinstance(held := lookup(table, path), dict) and "id" in held):
                self._unselected.add(path[:-1])
        return self._go_on(without(table, *leaving))

    def _filler_for(self, path: KeyPath, refusal: Refusal) -> Any:
        """The next value to try for a required key, so that validation gets past it; ABSENT if there is none."""
        fillers = self._fillers.setdefault(path, iter([{}, "1", []]))
        choice = re.search(r"'([^']*)'", refusal.message) if refusal.kind == "literal_error" else None
        return choice[1] if choice and choice[1] != refusal.value else next(fillers, ABSENT)

    def _is_echo(self, path: KeyPath, refusal: Refusal) -> bool:
        """Whether it only comes of something that was taken out or filled in."""
        if any(path[:depth] in self._removed for depth in range(1, len(path) + 1)):
            return True
        if refusal.kind in (MISSING_TAG, UNKNOWN_TAG):
            return path in self._unselected
        is_a_plugins = any((*path[:depth], "id") in self._removed for depth in range(len(path)))
        return refusal.kind == UNKNOWN_KEY and (path[:-1] in self._unselected or is_a_plugins)

    def _mend_a_rule(self) -> bool:
        """Note the rules that fail, up to the first that can be got past by taking out a key. False if none can."""
        written = WrittenKeys(self.table)
        heard = self._alternatives.heard(self.table, self.outcome.refusals)
        waiting = [(refusal, written.table_of(refusal)) for refusal in heard if refusal not in self._stuck]
        for position, (refusal, table) in enumerate(waiting, 1):
            self._stuck.add(refusal)
            outcomes = self._outcomes_without(refusal)
            keys = by_suspicion(outcomes, refusal.message, self.table)
            # Taking out the rule's whole table gets past it too, but says nothing of the cause.
            below = [key for key in keys if not starts_with(table, key)]
            rule = BrokenRule(
                refusal, table, tuple([key for key in below if _is_proven(key, outcomes[key], refusal)] or below)
            )
            if refusal.reads is not None:
                rule = rule._replace(causes=tuple(key for key, _ in refusal.reads))
            ways_out = [key for key in below or keys if _same_rule(outcomes[key], refusal) is None]
            way_out = min(ways_out, key=lambda key: len(outcomes[key].refusals), default=None)
            if refusal.doubt and way_out and way_out in below:
                self.doubted.append(rule)
                self.unchecked.append(way_out)
            else:
                self._note(rule)
            if way_out:
                for other, place in waiting[position:]:
                    if starts_with(place, way_out):
                        self._note(BrokenRule(other, place, ()))
                self._removed.add(way_out)
                self._unselected.update([way_out[:-1]] if way_out[-1] in SELECTORS else ())
                self.table, self.outcome = without(self.table, way_out), outcomes[way_out]
                return True
        return False

    def _note(self, rule: BrokenRule) -> None:
        if not (self._partial or self._follows_from_a_removal(rule)):
            self.rules.append(rule)
            self._blamed.update(rule.causes)

    def _outcomes_without(self, refusal: Refusal) -> dict[KeyPath, Outcome]:
        """For each key that the refusal rests on: the outcome without it."""
        if self._trials.is_spent:
            return {}
        if refusal.reads is not None:
            written = (key for key, _ in refusal.reads if lookup(self.table, key) is not ABSENT)
            return {key: outcome for key in written if (outcome := self._trials.run(without(self.table, key)))}
        before, evidence = set(self.outcome.refusals), f"{refusal.message} {refusal.raised_at}".replace("_", "-")

        def persists(outcome: Outcome, left_out: KeyPath) -> bool | None:
            if same := _same_rule(outcome, refusal):
                return same.message == refusal.message
            value = lookup(self.table, left_out)
            is_quoted = isinstance(value, str) and len(value) > 2 and value.replace("_", "-") in evidence
            if is_quoted or (not isinstance(value, (dict, list)) and is_named(left_out, refusal.message)):
                return False
            new = (other for other in outcome.refusals if other not in before)
            return None if any(_hides(other, refusal, left_out) for other in new) else False

        return self._trials.keys_behind(self.table, persists)

    def _follows_from_a_removal(self, rule: BrokenRule) -> bool:
        if not self._removed:
            return False
        if not (self._blamed.isdisjoint(rule.causes) and self._removed.isdisjoint(rule.causes)):
            return True
        if rule.refusal.reads:  # It comes of a removal if it rests on defaults alone, or on what was taken out.
            written = [value for key in rule.causes if (value := lookup(self.table, key)) is not ABSENT]
            names = [str(key[-1]) for key in rule.causes]
            is_misspelt = any(nearest(str(key[-1]), names, 0.85) for key in self._removed - self._blamed)
            return not written or is_misspelt or any(key[0] in written for key in self._removed)
        values = (lookup(self.table, key) for key in rule.causes)
        if all(has_tables(value) or value == [] for value in values):  # It misses something.
            return any(starts_with(key, rule.table) for key in self._removed.difference(self.unchecked))
        return any(is_named(key, rule.refusal.message) for key in self._removed)

    def _go_on(self, table: dict[str, Any]) -> bool:
        if table == self.table or (outcome := self._trials.run(table)) is None:
            return False
        self.table, self.outcome = table, outcome
        return True


def _same_rule(outcome: Outcome, refusal: Refusal) -> Refusal | None:
    alike = (other for other in outcome.refusals if (other.location, other.kind) == (refusal.location, refusal.kind))
    keys = dict(refusal.reads or ()).keys()  # One line may judge many tables.
    alike = (other for other in alike if not (keys and other.reads and keys.isdisjoint(dict(other.reads))))
    return next((other for other in alike if other.raised_at == refusal.raised_at), None)


def _is_proven(key: KeyPath, outcome: Outcome, refusal: Refusal) -> bool:
    """Where leaving a key out only brings up another refusal, that one may merely have come first."""
    return not outcome.refusals or _same_rule(outcome, refusal) is not None or is_named(key, refusal.message)


def _hides(new: Refusal, refusal: Refusal, left_out: KeyPath) -> bool:
    """Whether `new` comes of leaving a key out, and stops validation before the rule of `refusal` has its turn."""
    if len(new.location) > len(refusal.location):
        is_near = new.location[0] == left_out[0] and new.kind != UNKNOWN_KEY
        return is_near or (len(left_out) > 1 and set(left_out[:-1]) <= set(new.location))
    is_beside = new.location == refusal.location and new.raised_at and refusal.raised_at
    return bool(is_beside and new.raised_at[0] == refusal.raised_at[0] and new.raised_at < refusal.raised_at)  # type: ignore[index,operator]


def enclosing_key(path: KeyPath) -> KeyPath:
    """An entry of a list cannot be taken out alone, as the later ones would move."""
    while path and isinstance(path[-1], int):
        path = path[:-1]
    return path


def is_named(key: KeyPath, message: str) -> bool:
    return _mention_of(key, message) is not None


def _mention_of(key: KeyPath, message: str) -> re.Match[str] | None:
    words = re.escape(str(key[-1])).replace("_", "[_ -]")
    return re.search(rf"(?<![a-z_]){words}(?![a-z_])", message, re.IGNORECASE)


def by_suspicion(keys: Iterable[KeyPath], message: str, table: dict[str, Any]) -> tuple[KeyPath, ...]:
    """Values before tables, and those that `message` names first, in its order."""

    def rank(key: KeyPath) -> tuple[bool, int]:
        value, mention = lookup(table, key), _mention_of(key, message)
        return value is ABSENT or isinstance(value, dict), mention.start() if mention else len(message)

    return tuple(sorted(keys, key=rank))
