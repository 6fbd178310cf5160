"""Rehearses a launch against the real output folder, and looks for the checkpoint that it would resume from."""

import contextlib
import os
import re

from prime_configs.checking.inputs.run_folder import saved_run
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.verdict import Verdict
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.rules import warn
from prime_configs.foreign.answers import Rehearsal
from prime_configs.launch.checks import job
from prime_configs.launch.checks.launcher import Launcher
from prime_configs.launch.checks.messages import FAILS, WASTED, Warnings, warning
from prime_configs.launch.checks.runner import found_by, not_yet_said
from prime_configs.launch.facts import MissingFact
from prime_configs.launch.resuming import resume_conflicts
from prime_configs.launch.run import Run
from prime_configs.releases import Pin


def rehearsed(judge: Judge, verdict: Verdict) -> tuple[Verdict, Rehearsal]:
    """A valid launch's verdict with what happens here and now. Raises UsageError if it has no launcher to run."""
    assert verdict.release and verdict.kind
    if verdict.release.is_built_in or not verdict.release.is_prime_rl:
        raise UsageError("dry-run runs prime-rl's own launcher; name a checkout with --release PATH")
    if not hasattr(verdict.config, "dry_run"):
        raise UsageError(f"{verdict.kind} has no --dry-run in {verdict.release}, so it cannot be rehearsed")
    run, pin = Run(verdict.config, verdict.kind), Pin(verdict.release, "")
    try:
        launcher = Launcher(run, is_here=True)
    except MissingFact:
        raise ConfigError.of("schema-failed", list(run.gaps.asked_for)[-1].why) from None
    if run.is_supervised and run.job.at("eval").get() is not None and run.job.resume.get_if_known() is not None:
        run.gaps.note("what it deletes", "SFT's dry run leaves out deleting the broadcasts and rollouts of later steps")
    checks = (lambda run: launcher.warnings(), *job.CHECKS, lambda run: _resume_warnings(run, judge, pin))
    found = not_yet_said(found_by(checks, run, verdict.stack), verdict.diagnostics)
    ok = all(item.severity != "error" for item in found)
    return verdict.adding(found)._replace(ok=ok, not_checked=tuple(run.gaps.asked_for)), launcher.rehearsal


def _resume_warnings(run: Run, judge: Judge, pin: Pin) -> Warnings:
    own, given = run.job, run.job.at("resume.dir")
    if own.resume.get() is None or any(job.resumed_run_has_a_name(run)):
        return
    folder = os.path.join(own.output_dir.value, own.run_dir.get() or "")
    checkpoints = os.path.join(
        own.checkpoint_dir.get() or run.trainer.at("ckpt.output_dir").get() or folder, "checkpoints"
    )
    number = own.at("resume.step").get() or own.resume.value
    name = f"step_{number}" if isinstance(number, int) and number >= 0 else None
    if given:
        checkpoints, name = os.path.split(given.value)
        folder = os.path.dirname(checkpoints)
    steps = [step for step in _names_in(checkpoints) if re.fullmatch(r"step_\d+", step)]
    if not steps or (name and name not in steps):
        outcome = "stops as it resumes" if name else "does not resume, but starts from scratch"
        hint = f"the latest there is {max(steps, key=lambda step: int(step[5:]))}" if steps else None
        message = f"there is no {name or 'checkpoint'} in {checkpoints}, so the run {outcome}"
        yield warning(FAILS if name else WASTED, message, given or own.resume, own.run_name, hint=hint)
        return
    with contextlib.suppress(ConfigError):
        if (saved := saved_run(judge, folder, pin)) and saved.config:
            for conflict in resume_conflicts(saved.config, run.config):
                yield warn(FAILS, f"this cannot resume the run in {folder}: {conflict.reason}", conflict.path)
            return
    run.gaps.note("the saved config", f"{folder} has none that this revision reads")


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []
