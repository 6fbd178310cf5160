"""Judges a launch, and tells its kind and release from its keys where they are not given."""

import functools
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from prime_configs.checking.inputs.kind import Detection
from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.result import Result, subject_of
from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic, NotChecked
from prime_configs.core.errors.fix import Fix
from prime_configs.loading.loader import Policy, Report, resolve
from prime_configs.loading.locations import Location
from prime_configs.loading.stack import Stack
from prime_configs.releases import RELEASES, Pin, Release


class Verdict(NamedTuple):
    """A `Result` while it is being made, with the input and the config that it is about."""

    launch: LaunchInput
    ok: bool
    diagnostics: tuple[Diagnostic, ...]
    kind: str | None = None
    """None if the files cannot be read."""
    release: Release | None = None
    release_reason: str | None = None
    partial: bool = False
    config: BaseConfig | None = None
    stack: Stack | None = None
    place: Location | None = None
    """Where the launch stands in its script."""
    not_checked: tuple[NotChecked, ...] = ()
    failed_under: str | None = None
    """The option that makes it fail, although it has no error."""

    @property
    def description(self) -> str:
        """What it was judged as, in words: "rl, release 0.8: set by --release"."""
        release = f", {self.release.title}: {self.release_reason}" if self.release else ""
        return f"{'partial ' * self.partial}{self.kind}{release}"

    @property
    def subject(self) -> dict[str, Any]:
        """What was judged and as what, for JSON."""
        return subject_of(self.result())

    def adding(self, diagnostics: Iterable[Diagnostic]) -> "Verdict":
        return self._replace(diagnostics=(*self.diagnostics, *diagnostics))

    def result(self) -> Result:
        dialect = {"dialect": self.launch.dialect} if self.launch.dialect else {}
        return Result(
            ok=self.ok,
            diagnostics=self.diagnostics,
            files=tuple(self.launch.files),
            kind=self.kind,
            release=self.release.name if self.release else None,
            release_reason=self.release_reason,
            details=dialect | (self.release.details if self.release else {}),
            script=self.place.file if self.place else None,
            line=self.place.line if self.place else None,
            not_checked=self.not_checked,
        )


def verdict_on(launch: LaunchInput, kind: str | None, pin: Pin | None, policy: Policy) -> Verdict:
    """The schema's verdict on a launch. Without a pin, it is the newest release's that accepts it, or the nearest's."""
    if not launch.untyped.is_complete:
        errors = tuple(item for item in launch.untyped.diagnostics if item.file)
        if any(item.severity == "error" for item in errors):
            return Verdict(launch, False, errors, kind, *(pin or ()))

    releases = [pin.release] if pin else list(reversed(RELEASES.values()))
    detection = Detection(kind) if kind else launch.detect_kind(releases)
    file, doubt = next(iter(launch.named_files), None), detection.doubt
    doubts = [Diagnostic(doubt.severity, doubt.code, doubt.message, file=file, hint=doubt.hint)] if doubt else []
    if pin and not pin.release.is_built_in and detection.guessed_among:
        verdicts = [verdict_on(launch, guess, pin, policy) for guess in detection.guessed_among]
        if len(accepted := [verdict for verdict in verdicts if verdict.ok]) == 1:
            return accepted[0]
        return verdicts[0].adding(doubts)
    if pin and launch.is_only_files:
        pin.release.expect(detection.kind, launch.untyped.merged)
    stacks = functools.cache(lambda release: launch.stack(release.schema(detection.kind)))

    def attempt(release: Release, *, verdict_only: bool = False) -> Report[BaseConfig]:
        return resolve(release.schema(detection.kind), stacks(release), policy, verdict_only=verdict_only)

    notes = list(pin.release.caveats) if pin else []
    if pin:
        release, reason, report = pin.release, pin.reason, attempt(pin.release)
    elif accepting := next(((r, report) for r in releases if (report := attempt(r, verdict_only=True)).ok), None):
        (release, report), reason = accepting, "the newest that accepts it"
        if release is not releases[0]:
            message = f"release {releases[0]} refuses this config, so it is checked against {release}"
            hint = f"prime-configs releases shows why; pin it with --release {release}, or run prime-configs migrate"
            notes.append(Diagnostic("note", "older-release", message, file=file, hint=hint))
    else:
        release, report = min(((r, attempt(r)) for r in releases), key=lambda pair: _misfit(*pair))
        reason = "the one that it fits best"

    diagnostics = (*(with_overlay_hint(report.diagnostics) if file else report.diagnostics), *notes, *doubts)
    return Verdict(
        launch, report.ok, diagnostics, detection.kind, release, reason, policy.partial, report.config, stacks(release)
    )


def _misfit(release: Release, report: Report[BaseConfig]) -> tuple[bool, int, int]:
    """How badly a config fits a release; lower is better.

    Keys of another release count most, as one can hide many mistakes. Later ones are worst: `migrate` only moves
    forward.
    """
    errors = [item for item in report.diagnostics if item.severity == "error"]
    foreign = [item for item in errors if item.code in ("other-release", "old-key")]
    return any(item.fix and item.fix.migrate_to != release.name for item in foreign), len(foreign), len(errors)


def with_overlay_hint(diagnostics: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
    """The diagnostics, with a hint about overlays on the last error if all errors are of missing sections."""
    errors = [item for item in diagnostics if item.severity == "error"]
    if not errors or any(item.code != "missing-section" for item in errors):
        return diagnostics
    fix = Fix(needs_base=True)
    return tuple(replace(item, hint=fix.hint(), fix=fix) if item is errors[-1] else item for item in diagnostics)
