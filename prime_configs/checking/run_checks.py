"""Adds the checks of the run to a verdict, as far as they can go, and says how far that is."""

from typing import TYPE_CHECKING, Any

from prime_configs.checking.inputs.launch_lines import LaunchLine
from prime_configs.checking.verdict import Verdict
from prime_configs.core.errors.diagnostic import NotChecked
from prime_configs.core.paths import starts_with
from prime_configs.core.provenance import trace_of
from prime_configs.launch.checks.runner import not_yet_said, warnings_of
from prime_configs.loading.loader import Policy

if TYPE_CHECKING:
    from prime_configs.checking.unknown_values import StandIn

_OF_A_RULE = ("conflict", "schema-failed")
_OF_A_PART = "this is only part of a config; check an overlay on its base, or the launch with all of its files"
_OF_THE_SHELL = "the config needs values that only the shell knows, and no guess fits; give the variables defaults"


def with_run_checked(verdict: Verdict, line: LaunchLine, policy: Policy, hardware: dict[str, Any]) -> Verdict:
    if stand_in := _stand_in(verdict, line, policy):
        # A rule that was broken only by the default in an unknown value's place is no mistake.
        verdict = verdict._replace(ok=True, diagnostics=tuple(d for d in verdict.diagnostics if d.severity != "error"))
    if not (verdict.ok and verdict.release and verdict.release.starts_runs and verdict.kind):
        return verdict
    if (config := stand_in.config if stand_in else verdict.config) is None:
        return _without_the_run(verdict, _OF_A_PART if verdict.partial else _OF_THE_SHELL)
    made_up = stand_in.made_up if stand_in else getattr((trace := trace_of(config)) and trace.record, "made_up", ())
    is_doubted = (lambda path: any(starts_with(path, key) for key in made_up)) if made_up else None
    if (run := verdict.release.run_of(verdict.kind, config, **hardware, is_doubted=is_doubted)) is None:
        what = "the run" if verdict.release.is_prime_rl else "the run's sizes"
        return _without_the_run(verdict, f"there are no start-up checks for {verdict.kind} configs", what)
    # The cautions came with the config. They run again where that lacked values, or may have lost a fact.
    warnings = warnings_of(run, verdict.stack, with_cautions=bool(stand_in) or not run.is_built_in)
    return verdict.adding(not_yet_said(warnings, verdict.diagnostics))._replace(not_checked=tuple(run.gaps.asked_for))


def _stand_in(verdict: Verdict, line: LaunchLine, policy: Policy) -> "StandIn | None":
    """For a whole launch with values that only the shell knows, a config with guesses in their place."""
    stack, labels = verdict.stack, line.shell.unknown_values if line.shell else ()
    has_wrong_keys = any(item.severity == "error" and item.code not in _OF_A_RULE for item in verdict.diagnostics)
    if stack and stack.roots:  # A stack's own code has had defaults in their place.
        return None
    if not (labels and stack and stack.cls) or verdict.config is not None or verdict.partial or has_wrong_keys:
        return None
    is_needed = not verdict.ok or (verdict.release and verdict.release.starts_runs)
    if not is_needed or any(item.severity == "error" for item in stack.diagnostics):
        return None

    from prime_configs.checking.unknown_values import stand_in

    unknown = [layer.at for layer in stack.layers if layer.origin in labels]
    return stand_in(stack.cls, stack.merged, unknown, policy.allow_keys)


def _without_the_run(verdict: Verdict, why: str, what: str = "the run") -> Verdict:
    return verdict._replace(not_checked=(NotChecked(what, why),))
