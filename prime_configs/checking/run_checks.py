"""Adds the checks of the run to a verdict, as far as they can go, and says how far that is."""

from typing import Any

from prime_configs.checking.inputs.launch_lines import LaunchLine
from prime_configs.checking.verdict import Verdict
from prime_configs.core.errors.diagnostic import NotChecked
from prime_configs.launch.checks.cautions import CAUTIONS
from prime_configs.launch.checks.runner import CHECKS, not_yet_said, warnings_of
from prime_configs.launch.run import Run
from prime_configs.loading.loader import Policy

_OF_A_PART = "this is only part of a config; check an overlay on its base, or the launch with all of its files"
_OF_THE_SHELL = "no value that was tried for those that only the shell knows was accepted; fill them in"


def with_run_checked(verdict: Verdict, line: LaunchLine, policy: Policy, hardware: dict[str, Any]) -> Verdict:
    config, stack, is_doubted = verdict.config, verdict.stack, None
    if not (verdict.ok and stack and verdict.release and verdict.release.is_prime_rl):
        return verdict
    if verdict.partial:
        return _without_the_run(verdict, _OF_A_PART)
    if config is None:
        from prime_configs.checking.unknown_values import stand_in

        labels = line.shell.unknown_values if line.shell else ()
        unknown = [layer.at for layer in stack.layers if layer.origin in labels]
        found = stand_in(verdict.release.schema(str(verdict.kind)), stack.merged, unknown, policy.allow_keys)
        if found is None:
            return _without_the_run(verdict, _OF_THE_SHELL)
        config, is_doubted = found.config, found.is_made_up
    if (run := Run.of(config, **hardware, is_doubted=is_doubted)) is None:
        return _without_the_run(verdict, f"there are no start-up checks for {verdict.kind} configs")
    # The cautions came with the config. They run again where that lacked values, or may have lost a fact.
    is_heard = verdict.config is not None and verdict.release.is_built_in
    warnings = warnings_of(run, CHECKS if is_heard else (*CAUTIONS, *CHECKS), stack)
    return verdict.adding(not_yet_said(warnings, verdict.diagnostics))._replace(not_checked=tuple(run.gaps.asked_for))


def _without_the_run(verdict: Verdict, why: str) -> Verdict:
    return verdict._replace(not_checked=(NotChecked("the run", why),))
