"""Rehearses a checkout's own launcher, and finds the keys behind what it refuses."""

from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shortened
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.core.provenance import trace_of
from prime_configs.core.rules import warn
from prime_configs.launch.checks.messages import FAILS, Warnings
from prime_configs.launch.facts import MissingFact
from prime_configs.launch.run import Run

if TYPE_CHECKING:
    from prime_configs.foreign.answers import Refusal, Rehearsal

_LONGEST_REASON = 600


class Launcher:
    """The program that a run's config is for. Unless it `is_here`, it finds the run's folders empty.

    Raises MissingFact if it cannot be rehearsed.
    """

    def __init__(self, run: Run, *, is_here: bool = False) -> None:
        self.run, self._is_here = run, is_here
        if run.is_built_in or lookup(run.config, "dry_run") is ABSENT:
            if not run.is_built_in and run.kind in ("rl", "sft"):
                run.gaps.note("the launcher", "this revision has no dry_run, so its launcher cannot be rehearsed")
            raise MissingFact("dry_run")
        trace: Any = trace_of(run.config)
        self.record = trace and trace.record
        if not hasattr(self.record, "accepted"):
            raise run.gaps.missing("the launcher", "the config does not come from the checkout's own loader")
        self.table: dict[str, Any] = self.record.accepted
        self.rehearsal = self.rehearse(self.table)

    def rehearse(self, table: dict[str, Any]) -> "Rehearsal":
        try:
            rehearsal: Rehearsal = self.run.config.__rehearse__(table, self._is_here)
        except ConfigError as error:
            raise self.run.gaps.missing("the launcher", error.diagnostics[0].message) from None
        return rehearsal

    def warnings(self) -> Warnings:
        """What the launcher refuses, and what breaks its job script."""
        if self.rehearsal.refusal:
            yield from self._refusal_warning(self.rehearsal.refusal)
        if script := _joined(self.rehearsal):
            from prime_configs.launch.checks.job_script import script_warnings

            yield from script_warnings(self.run, self.table, script, lambda table: _joined(self.rehearse(table)))

    def _refusal_warning(self, refusal: "Refusal") -> Warnings:
        gaps, reason = self.run.gaps, shortened(" ".join(refusal.message.split()), _LONGEST_REASON)
        if refusal.doubt and "jinja2" in refusal.doubt:
            gaps.note("the job script", "it needs Jinja2: pip install 'prime-configs[stacks]'")
        elif refusal.doubt:
            gaps.note("the launcher", f"its code {refusal.doubt}, and fails with {reason}")
        elif refusal.kind == "TemplateNotFound" and not self._is_here:
            gaps.note("the job script", f"its template is not on this machine: {reason}")
        elif not ((keys := self._keys_behind(refusal)) or self._is_here):
            gaps.note("the launcher", f"no written key is to blame, so this machine may be: {reason}")
        elif not (gaps.is_doubted and any(map(gaps.is_doubted, keys))):
            message = warn(FAILS, f"the launcher stops with {reason}", *keys)
            yield message._replace(severity="error") if self._is_here else message

    def _keys_behind(self, refusal: "Refusal") -> tuple[KeyPath, ...]:
        from prime_configs.foreign.answers import Outcome
        from prime_configs.foreign.mistakes import by_suspicion
        from prime_configs.foreign.trials import Trials

        def outcome_of(table: dict[str, Any]) -> Outcome:
            return Outcome(None, tuple(filter(None, [self.rehearse(table).refusal])))

        def persists(outcome: Outcome, left_out: KeyPath) -> bool | None:
            if not outcome.refusals:
                return False
            other, value = outcome.refusals[0], lookup(self.table, left_out)
            if (other.kind, other.raised_at) == (refusal.kind, refusal.raised_at):
                return True
            return False if isinstance(value, str) and len(value) > 2 and value in refusal.message else None

        keys = Trials(outcome_of, self.table).keys_behind(self.table, persists)
        return by_suspicion(keys, refusal.message, self.table)


def job_scripts(rehearsal: "Rehearsal") -> dict[str, str]:
    """The written files that are meant for sbatch, by their paths."""
    texts = {path: content.decode(errors="replace") for path, content in rehearsal.written.items()}
    return {path: text for path, text in texts.items() if path.endswith(".sbatch") or "\n#SBATCH" in text}


def _joined(rehearsal: "Rehearsal") -> str:
    return "\n".join(job_scripts(rehearsal).values())


def launcher_takes_it(run: Run) -> Warnings:
    return Launcher(run).warnings()
