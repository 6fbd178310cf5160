"""Judges a launch line when its kind, or its release, still has to be told from its keys."""

import functools
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import Diagnostic
from prime_configs.loading.command_line import RootFile, Setting
from prime_configs.loading.key_lookup import find_targets
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import Policy, Report, gather, resolve
from prime_configs.loading.stack import Stack
from prime_configs.releases import KINDS, RELEASES, schema_for
from prime_configs.releases.kinds import Detection, detect_kind

OVERLAY_HINT = "if this is an overlay, pass --partial, or make its first line: # prime-configs: partial"


class Pin(NamedTuple):
    release: str
    reason: str


class Launch:
    """A launch line, whose files are read once however many schemas it is tried against."""

    def __init__(
        self,
        words: Sequence[str],
        env_prefix: str | None = None,
        env_file: str | None = None,
        references: bool | None = None,
    ) -> None:
        self.words = list(words)
        self._env_prefix, self._env_file, self._references = env_prefix, env_file, references
        self._documents: dict[str, Document] = {}

    def stack(self, cls: type[BaseConfig]) -> Stack:
        stack = Stack(cls, self._read)
        return gather(
            stack, (), self.words, env_prefix=self._env_prefix, env_file=self._env_file, references=self._references
        )

    @functools.cached_property
    def untyped(self) -> Stack:
        """The merged keys, as far as they can be told without a schema."""
        return gather(Stack(None, self._read), (), self.words)

    @property
    def files(self) -> list[str]:
        return [item.file for item in self.untyped.command_line.items if item.file is not None]

    @property
    def is_marked_partial(self) -> bool:
        """Whether there are files, and the first lines of each say that it is an overlay."""
        return bool(self._documents) and all(is_marked_partial(file.text) for file in self._documents.values())

    def detect_kind(self, releases: Sequence[str]) -> Detection:
        items = self.untyped.command_line.items
        # In `--dry-run @ rl.toml`, only a schema can tell that the file is not the flag's.
        switches = {item.words[0] for item in items if isinstance(item, Setting) and _is_switch(item, releases)}
        words = [word for word in self.words if word not in switches]
        stack = gather(Stack(None, self._read), (), words) if switches else self.untyped
        name = next((item.file for item in stack.command_line.items if isinstance(item, RootFile)), "")
        return detect_kind(stack.merged, name, releases)

    def _read(self, path: str) -> Document:
        if path not in self._documents:
            self._documents[path] = Document.read(path)
        return self._documents[path]


def is_marked_partial(text: str) -> bool:
    return bool(re.match(r"(#:schema .*\n)?#\s*prime-configs:\s*partial\b", text))


def _is_switch(setting: Setting, releases: Sequence[str]) -> bool:
    schemas = (schema_for(kind, release) for release in releases for kind in KINDS) if setting.file else ()
    return any(target.shape.scalars == [bool] for cls in schemas for target in find_targets(cls, setting.path))


@dataclass(frozen=True)
class Verdict:
    launch: Launch
    ok: bool
    diagnostics: tuple[Diagnostic, ...]
    kind: str | None = None
    """None if the files cannot be read."""
    release: str | None = None
    release_reason: str | None = None
    partial: bool = False
    config: BaseConfig | None = None
    stack: Stack | None = None

    @property
    def description(self) -> str:
        return f"{'partial ' * self.partial}{self.kind}, release {self.release}: {self.release_reason}"

    @property
    def subject(self) -> dict[str, Any]:
        """What was judged and as what, for JSON."""
        return {
            "files": self.launch.files,
            "kind": self.kind,
            "release": self.release,
            "release_reason": self.release_reason,
        }

    def as_json(self) -> dict[str, Any]:
        return self.subject | {"ok": self.ok, "diagnostics": [item.as_json() for item in self.diagnostics]}


def judge(launch: Launch, kind: str | None, pin: Pin | None, policy: Policy) -> Verdict:
    """Without a pin, the release is the newest that accepts the config, or else the one that it fits best."""
    if not launch.untyped.is_complete:
        errors = tuple(item for item in launch.untyped.diagnostics if item.file)
        if errors:
            return Verdict(launch, False, errors, kind, *(pin or ()))

    releases = [pin.release] if pin else list(reversed(RELEASES))
    detection = Detection(kind) if kind else launch.detect_kind(releases)
    stacks = functools.cache(lambda release: launch.stack(schema_for(detection.kind, release)))

    def attempt(release: str, *, verdict_only: bool = False) -> Report[BaseConfig]:
        return resolve(schema_for(detection.kind, release), stacks(release), policy, verdict_only=verdict_only)

    notes = []
    file = next(iter(launch.files), None)
    if pin:
        release, reason, report = pin.release, pin.reason, attempt(pin.release)
    elif accepting := next(((r, report) for r in releases if (report := attempt(r, verdict_only=True)).ok), None):
        (release, report), reason = accepting, "the newest that accepts it"
        if release != releases[0]:
            message = f"release {releases[0]} refuses this config, so it is checked against {release}"
            hint = f"prime-configs releases shows why; pin it with --release {release}, or run prime-configs migrate"
            notes.append(Diagnostic("note", "older-release", message, file=file, hint=hint))
    else:
        release, report = min(((r, attempt(r)) for r in releases), key=lambda pair: _misfit(pair[1]))
        reason = "the one that it fits best"
    if doubt := detection.doubt:
        notes.append(Diagnostic(doubt.severity, doubt.code, doubt.message, file=file, hint=doubt.hint))

    diagnostics = (*map(_with_file_in_hint, with_overlay_hint(report.diagnostics)), *notes)
    return Verdict(
        launch, report.ok, diagnostics, detection.kind, release, reason, policy.partial, report.config, stacks(release)
    )


def _with_file_in_hint(item: Diagnostic) -> Diagnostic:
    """A schema does not know its file, so the commands that it suggests say FILE."""
    if item.file and item.hint and "migrate FILE" in item.hint:
        return replace(item, hint=item.hint.replace("migrate FILE", f"migrate {shlex.quote(item.file)}"))
    return item


def _misfit(report: Report[BaseConfig]) -> tuple[int, int]:
    """Keys of another release weigh most, as one of them can hide any number of mistakes below it."""
    codes = [item.code for item in report.diagnostics if item.severity == "error"]
    return sum(code in ("other-release", "old-key") for code in codes), len(codes)


def with_overlay_hint(diagnostics: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
    errors = [item for item in diagnostics if item.severity == "error"]
    if not errors or any(item.code != "missing-section" for item in errors):
        return diagnostics
    return tuple(replace(item, hint=OVERLAY_HINT) if item is errors[-1] else item for item in diagnostics)
