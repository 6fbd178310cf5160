"""The whole check: finds the launches that words name, and gives each its verdict and its warnings."""

import functools
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from prime_configs.checking.hardware import gpu_and_model_config
from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.inputs.launch_lines import LaunchLine, launch_lines, split_paths
from prime_configs.checking.inputs.standard_input import standing_in_for
from prime_configs.checking.inputs.targets import Targets
from prime_configs.checking.judge import Judge
from prime_configs.checking.result import Result, failure
from prime_configs.checking.run_checks import with_run_checked
from prime_configs.checking.settings import YIELDING_OPTIONS, with_options
from prime_configs.checking.verdict import Verdict
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic, Edit, NotChecked, with_edits
from prime_configs.core.errors.hints import replacements_in
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.formats.unsaved import is_file
from prime_configs.loading.markers import is_marked_partial

_MOST_WITH_EDITS = 100  # Each takes a pass over its file.
_OWN_FILES = Path(__file__).resolve().parents[1]
_OF_COMPOSING = ("bad-reference", "bad-include", "bad-flag", "unreadable-file")


class Validation:
    """One run of `validate`. Raises ConfigError or UsageError, here or later, if it cannot go on at all."""

    def __init__(self, workspace: Workspace, words: Sequence[str]) -> None:
        workspace.settings, rest = with_options(workspace.settings, words, _options_among(words, workspace))
        self.own_words = set(words) - set(rest)
        """Those that were taken for the command's options, as the schema has no such key."""
        self._workspace, self.judge = workspace, Judge(workspace, takes_guesses=True)
        found = list(self._found_in(rest))
        self.lines = [item for item in found if isinstance(item, LaunchLine)]
        """The launches to check."""
        self.notes = [item for item in found if isinstance(item, Diagnostic)]
        """What there is to say of the paths that gave no launch."""
        self.failures = [failure([note]) for note in self.notes if note.severity == "error"]

    def results(self) -> Iterator[Result]:
        yield from self.failures
        yield from (self.checked(line).result() for line in self.lines)

    def checked(self, line: LaunchLine) -> Verdict:
        """The schema's verdict on a launch, with the warnings about its flags and about its run."""
        settings, shell = self._workspace.settings, line.shell
        unknown_values = shell.unknown_values if shell else set()
        verdict = _with_our_limits_excused(self._schemas_verdict(line))
        verdict = verdict.adding(item for item in _flag_warnings(verdict) if item.origin not in unknown_values)
        project = self.judge.project_of(verdict.launch)
        verdict = with_run_checked(verdict, line, self.judge.policy(project), gpu_and_model_config(settings, project))
        left_out = (
            *_said_to_be_unchecked((*verdict.diagnostics, *(shell.notes if shell else ()))),
            *verdict.not_checked,
        )
        verdict = self.judge.as_shown(verdict, line)._replace(
            not_checked=tuple(dict.fromkeys(left_out)), place=shell.place if shell and shell.script.file else None
        )
        if verdict.diagnostics:
            find = functools.partial(self._edits, verdict, line)
            first = (with_edits(item, find) for item in verdict.diagnostics[:_MOST_WITH_EDITS])
            verdict = verdict._replace(diagnostics=(*first, *verdict.diagnostics[_MOST_WITH_EDITS:]))
        has_warnings = any(item.severity == "warning" for item in verdict.diagnostics)
        for option, fails in (("strict", has_warnings), ("complete", verdict.not_checked)):
            is_on = getattr(project if getattr(settings, option) is None else settings, option)
            if verdict.ok and is_on and fails:
                return verdict._replace(ok=False, failed_under=f"--{option}")
        return verdict

    def _edits(self, verdict: Verdict, line: LaunchLine, item: Diagnostic) -> tuple[Edit, ...]:
        if not replacements_in(item.hint):
            return ()

        from prime_configs.checking.edits import edits_of

        edits = edits_of(item, verdict, line.shell)
        return tuple(edit for edit in edits if self._is_the_users(edit.changes[0].file, verdict, line))

    def _is_the_users(self, file: str, verdict: Verdict, line: LaunchLine) -> bool:
        """Whether a file may be edited. One that is only reached through another may be excluded, or the stack's."""
        real, release = Path(os.path.realpath(file)), verdict.release
        is_installed = real.is_relative_to(_OWN_FILES) or {"site-packages", "dist-packages"} & set(real.parts)
        if is_installed or (release and any(map(release.gives_defaults, (file, str(real))))):
            return False
        is_named = file == line.shell.script.file if line.shell else file in verdict.launch.named_files
        is_theirs = release and any(real.is_relative_to(os.path.realpath(root)) for root in release.roots)
        return is_named or not (is_theirs or self._workspace.is_excluded(file, within=True))

    def _found_in(self, words: Sequence[str]) -> Iterable[LaunchLine | Diagnostic]:
        workspace, settings = self._workspace, self._workspace.settings
        if settings.stdin_filename is not None:
            words = standing_in_for(settings.stdin_filename, words)
        paths, rest = split_paths(words, workspace)
        if paths:
            return Targets(workspace).of(paths, rest)
        if rest or (settings.names_a_config and not settings.changed):
            return launch_lines(rest, workspace)
        return Targets(workspace).of_the_project()

    def _schemas_verdict(self, line: LaunchLine) -> Verdict:
        """The judge's verdict. A script may launch a program that the release lacks, and that is only noted."""
        if line.skipped:
            return Verdict(LaunchInput([]), line.skipped.severity != "error", (line.skipped,))
        try:
            return self._whole_if_it_is(self.judge.verdict(line, partial=self._workspace.settings.partial), line)
        except ConfigError as error:
            if not (line.entry_point and error.diagnostics[0].code == "unknown-kind"):
                raise
        message = f"this launch is not checked, as the release has no entry point {line.entry_point}"
        hint = "pin a checkout that has it: --release PATH"
        if not (line.shell and line.shell.script.file):
            raise ConfigError.of("unknown-kind", message, hint=hint)
        note = Diagnostic("note", "skipped", message, hint=hint, unchecked="the launch")
        return Verdict(LaunchInput(line.words), True, (note,))

    def _whole_if_it_is(self, verdict: Verdict, line: LaunchLine) -> Verdict:
        """Judge an overlay as a whole config if only its base is marked as partial, and the merge lacks nothing."""
        launch = verdict.launch
        if not (verdict.partial and self._workspace.settings.partial is None and launch.is_marked_partial):
            return verdict
        if is_marked_partial(launch.documents[launch.named_files[-1]].text):
            return verdict
        whole = self.judge.verdict(line, partial=False)
        return verdict if any(item.code in ("missing-key", "missing-section") for item in whole.diagnostics) else whole


def _with_our_limits_excused(verdict: Verdict) -> Verdict:
    """The verdict with a note in place of each error that only says what a dialect cannot follow."""

    def excused(item: Diagnostic) -> Diagnostic:
        if not (item.severity == "error" and item.unchecked and item.code in _OF_COMPOSING):
            return item
        message = f"{item.message}, so {'it' if item.unchecked == item.path else item.unchecked} is not checked"
        return replace(item, severity="note", code="unchecked", message=message)

    if (diagnostics := tuple(map(excused, verdict.diagnostics))) == verdict.diagnostics:
        return verdict
    if any(item.unchecked == "the launch" for item in diagnostics):  # Any other error may follow from that.
        diagnostics = tuple(item for item in diagnostics if item.severity != "error")
    return verdict._replace(ok=all(item.severity != "error" for item in diagnostics), diagnostics=diagnostics)


def _said_to_be_unchecked(diagnostics: Iterable[Diagnostic]) -> Iterator[NotChecked]:
    for item in diagnostics:
        if item.unchecked:
            yield NotChecked(item.unchecked, "; ".join(filter(None, (item.message, item.hint))))


def _flag_warnings(verdict: Verdict) -> Iterator[Diagnostic]:
    stack = verdict.stack
    if stack and not (stack.dialect or stack.roots) and any(item.words[0] != "@" for item in stack.command_line.items):
        from prime_configs.stacks.prime_rl.flag_warnings import launch_line_warnings

        yield from launch_line_warnings(stack)


def _options_among(words: Sequence[str], workspace: Workspace) -> list[str]:
    """The yielding options that the words have, and that the user's schema has no key for."""
    names = [word.partition("=")[0] for word in words]
    if not (present := [option for option in YIELDING_OPTIONS if option in names]):
        return []
    pin = workspace.pin_of(workspace.projects.of(next(filter(is_file, words), None)))
    schemas = (
        [pin.release.schema(kind) for kind in pin.release.kinds]
        if pin and not (pin.release.is_prime_rl or pin.release.roots)
        else []
    )

    def is_a_key(option: str) -> bool:
        name = option[2:].removeprefix("no-").replace("-", "_")
        targets = (target for cls in schemas for target in find_targets(cls, [name]))
        return any(not target.undeclared for target in targets)

    return [option for option in present if not is_a_key(option)]
