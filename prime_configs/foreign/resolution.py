"""From a merged table to a mirror's config, by asking their code. It stands in for the engine's `Resolution`."""

import functools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.finding import Finding
from prime_configs.core.paths import ABSENT, KeyPath, leaves, lookup, matches
from prime_configs.core.provenance import Derivation
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.tables import NONE, plain
from prime_configs.foreign.answers import Instance, Outcome
from prime_configs.foreign.changes import changes, part_of
from prime_configs.foreign.near_misses import near_misses
from prime_configs.foreign.record import ForeignRecord, derivations, respell
from prime_configs.foreign.trials import Trials


class StandIn(NamedTuple):
    """Something that a config names and their code cannot find, such as a plugin."""

    finding: Finding
    has_key: Callable[[KeyPath], bool]
    """Whether an unknown key may be one of its own, and so cannot be judged."""


class ForeignResolution:
    """Takes the options of `Resolution`, and has its attributes."""

    is_undecided = False
    """Their code gave neither a config nor a refusal."""

    def __init__(
        self,
        cls: Any,
        table: dict[str, Any],
        *,
        partial: bool = False,
        verdict_only: bool = False,
        allowed_keys: Iterable[KeyPath] = (),
        unsettled: Iterable[KeyPath] = (),
        **unused: Any,
    ) -> None:
        self.record = ForeignRecord(table)
        self.record.allowed_keys = tuple(allowed_keys)
        self.root: Any = ABSENT
        self.findings: list[Finding] = []
        self._cls = cls
        self._stand_ins: dict[Any, list[StandIn]] = {}
        self.accepted: dict[str, Any] = _as_data(cls, table)
        """The table that their code took in the end, which lacks the keys that failed or went unchecked."""
        try:
            self._judge(partial, list(unsettled))
        except ConfigError as error:
            self.findings = [_as_finding(error)]
        self.record.is_finished = True
        is_whole = self.root is not ABSENT and not partial
        self.ok = all(f.severity != "error" for f in self.findings) and (is_whole or partial or self.is_undecided)
        self.config = self.root if self.ok and is_whole else None

    def _validate(self, table: dict[str, Any]) -> Outcome:
        outcome: Outcome = self._cls.__mirrors__.oracle.validate(self._cls.__number__, table)
        return outcome

    def _judge(self, partial: bool, unsettled: list[KeyPath]) -> None:
        written = self.accepted
        outcome, trials, mistakes = self._validate(written), Trials(self._validate, written), None
        self._note_stand_ins(outcome)
        if outcome.instance is None:
            from prime_configs.foreign.mistakes import Mistakes

            mistakes = Mistakes(
                written, outcome, trials, is_excused=self._is_excused, partial=partial, untrusted=unsettled
            )
            self.accepted, outcome = mistakes.table, mistakes.outcome
        self._note_stand_ins(outcome)
        if (result := outcome.instance) is not None:
            for path in mistakes.unchecked if mistakes else ():
                if not self._is_allowed(path):
                    _put(result, path, lookup(written, path))
            self._build(result)
            self.record.original, self.record.accepted = outcome.original, self.accepted

        is_sound = result is not None and not partial and not (mistakes and (mistakes.keys or mistakes.rules))
        differing = list(changes(self.accepted, result)) if is_sound else []
        if mistakes or differing or any(event.kind != "stand-in" for event in outcome.events):
            from prime_configs.foreign.messages import Messages

            messages = Messages(self._cls, self.record, self.root, self.accepted, trials)
            self.findings += messages.mistakes(mistakes, partial=partial) if mistakes else ()
            self.findings += [*messages.changes(differing), *(messages.events(outcome.events) if is_sound else ())]
        if result is not None:
            ours = list(self._cls.__cautions__(self.root, self.accepted, is_sound and not unsettled))
            said = {finding.path for finding in ours}  # Their own warning of the same key would say it twice.
            self.findings = [f for f in self.findings if f.code != "schema-warning" or f.path not in said] + ours
            self.findings += near_misses(self.root, self.accepted)
        self.findings += dict.fromkeys(found.finding for group in self._stand_ins.values() for found in group)

    def _build(self, result: Instance) -> None:
        mirrors, record = self._cls.__mirrors__, self.record
        self.root = mirrors.section(self._cls, result, record, (), record.table)
        respell(record.table, self.root)
        record.find_derivations = functools.partial(self._derivations, result)

    def _derivations(self, result: Instance) -> list[Derivation]:
        from prime_configs.foreign.dependencies import dependencies

        checked = self._validate(self.accepted).instance or result  # Without the unchecked keys, like the trials.
        return list(derivations(self.record, self.root, result, dependencies(self._validate, self.accepted, checked)))

    def _is_excused(self, path: KeyPath, outcome: Outcome) -> bool:
        return self._is_allowed(path) or any(found.has_key(path) for found in self._note_stand_ins(outcome))

    def _is_allowed(self, path: KeyPath) -> bool:
        return any(matches(path, allowed) for allowed in self.record.allowed_keys)

    def _note_stand_ins(self, outcome: Outcome) -> Iterator[StandIn]:
        for event in outcome.events:
            if event.kind == "stand-in" and event not in self._stand_ins:
                self._stand_ins[event] = self._cls.__stand_ins__(event, self.record.given)
        return (found for group in self._stand_ins.values() for found in group)


def _as_data(cls: Any, table: dict[str, Any]) -> dict[str, Any]:
    copy: dict[str, Any] = plain(table)
    for path in () if cls.__reads_none_itself__ else [path for path, value in leaves(copy) if value == NONE]:
        if any(target.shape.nullable and not target.undeclared for target in find_targets(cls, path, table)):
            lookup(copy, path[:-1])[path[-1]] = None
    return copy


def _put(result: Instance, path: KeyPath, value: Any) -> None:
    holder = part_of(result, path[:-1])
    if isinstance(holder, (Instance, dict)):
        (holder.values if isinstance(holder, Instance) else holder)[str(path[-1])] = value


def _as_finding(error: ConfigError) -> Finding:
    """Their code hung or crashed on this table."""
    cause = error.diagnostics[0]
    message = f"{cause.message}, at {cause.place}" if cause.place else cause.message
    return Finding("error", cause.code, message, (), cause.hint)
