"""Judges a launch line under the settings and its project's, and words what that means for the user."""

import functools
import re
from dataclasses import replace

from prime_configs.checking.ignores import not_ignored
from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.inputs.launch_lines import LaunchLine, is_hydra_command
from prime_configs.checking.inputs.standard_input import read_config
from prime_configs.checking.projects import Project
from prime_configs.checking.usage import UsageError
from prime_configs.checking.verdict import Verdict, verdict_on
from prime_configs.checking.workspace import Workspace, checked_kind
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import nearest, shown
from prime_configs.core.paths import as_path
from prime_configs.loading.formats.unsaved import is_file
from prime_configs.loading.loader import Policy
from prime_configs.releases import RELEASES, Launch, Pin, Release

_MOST_FILES_KEPT = 100
_OPTIONS_OF_VALIDATE = ("--partial", "--strict", "--complete", "--format")
_OF_A_NAME = ("unknown-key", "old-key", "other-release")
_NAME_THE_BASE = "if this is an overlay, name its base first: @ BASE @ OVERLAY"
_NAME_OR_DECLARE_THE_BASE = f"{_NAME_THE_BASE}, or make its first line # prime-configs: base BASE"


class Judge:
    """Gives the schema's verdict on launch lines, under the settings and each config's project.

    With `takes_guesses`, a stack's verdict has a config even if only the shell knows some of its values.
    """

    def __init__(self, workspace: Workspace, *, takes_guesses: bool = False) -> None:
        self.workspace, self._takes_guesses = workspace, takes_guesses
        self._read = functools.lru_cache(_MOST_FILES_KEPT)(read_config)
        self._settings = settings = workspace.settings
        self._named: list[str] = []
        if settings.config:
            from prime_configs.checking.named_configs import find_config

            self._named = [str(find_config(name, settings.search_dir).path) for name in settings.config]

    def verdict(
        self,
        line: LaunchLine,
        *,
        release: str | Pin | None = None,
        kind: str | None = None,
        partial: bool | None = False,
    ) -> Verdict:
        """Judge one launch. `release` and `kind` take the place of those settings.

        With `partial` None, the project or the files' markers say whether they are only part of a config.
        """
        launch, kind = self._input_of(line), kind or self._settings.kind
        # A stack's launch goes by its script or the working folder, since its first file may be the stack's own.
        project = self.workspace.projects.of(line.shell.script.file if line.shell else None)
        project = project if self.workspace.stack_of(project) else self.project_of(launch)
        pin = release if isinstance(release, Pin) else self.workspace.pin_of(project, release, launch.dialect)
        policy = self.policy(project)._replace(takes_guesses=self._takes_guesses and bool(pin and pin.release.roots))
        policy = line.shell.policy(policy) if line.shell else policy
        try:
            loaded, launch = self._as_loaded(line, launch, pin, policy, kind)
        except ConfigError as refusal:
            refused = Verdict(launch, False, tuple(refusal.diagnostics), line.entry_point, *(pin or ()))
            if line.shell is None:
                self._refuse_misspelt_options(refused, line, kind)
            return refused
        launch.project, kind = project, None if pin and pin.release.roots else kind
        needs_whole = partial is False or line.entry_point is not None
        if partial is None:
            is_alone = project.partial and not launch.has_declared_base
            partial = not needs_whole and (is_alone or launch.is_marked_partial)
        policy = policy._replace(partial=partial or policy.partial)
        verdict = verdict_on(launch, loaded if line.entry_point else checked_kind(kind, pin) or loaded, pin, policy)
        if line.entry_point and launch.files and not verdict.ok and (error := _wrong_program(verdict, pin, policy)):
            return verdict._replace(diagnostics=(error,))
        if line.shell is None:
            self._refuse_misspelt_options(verdict, line, kind)
        if line.entry_point or not verdict.ok:
            verdict = with_advice_on_bases(verdict, line, needs_whole)
        return self._with_examples_of_release(verdict) if self._named and not verdict.ok else verdict

    def pinned_to(self, release: Release | None) -> Pin | None:
        """The pin that holds a further launch to the release of an earlier verdict."""
        return Pin(release, "set by --schema" if self._settings.schema else "set by --release") if release else None

    def policy(self, project: Project) -> Policy:
        return Policy(allow_keys=tuple(map(as_path, (*project.allow_key, *self._settings.allow_key))))

    def _input_of(self, line: LaunchLine, stack: Release | None = None) -> LaunchInput:
        """The line's input, on top of any named configs, and as the programs of `stack` read it."""
        settings = self._settings
        words = [*(word for path in self._named for word in ("@", path)), *line.words]
        references = settings.references or None
        project = self.workspace.projects.of(next((word for word in line.words if is_file(word)), None))
        dialect = None if line.entry_point else self.workspace.dialect_of(project)
        return LaunchInput(
            words,
            settings.env_prefix,
            settings.env_file,
            references,
            adds_bases=not line.entry_point,
            read=self._read,
            dialect=stack.dialect if stack else dialect,
            roots=stack.roots if stack else (),
            secrets=line.shell.script.secrets.texts if line.shell else (),
        )

    def _as_loaded(
        self, line: LaunchLine, launch: LaunchInput, pin: Pin | None, policy: Policy, kind: str | None
    ) -> tuple[str | None, LaunchInput]:
        """The kind that the line's program loads, and the input as that program hands it to the loader."""
        if pin and pin.release.roots:
            if line.entry_point:
                raise ConfigError.of("unknown-kind", f"{line.entry_point} is prime-rl's, and {pin.release} is not that")
            kind, own_words = pin.release.launched(checked_kind(kind, pin), Launch(line.words, {}))
            return kind, self._input_of(line._replace(words=own_words), pin.release)
        if (
            pin is None
            or not pin.release.programs
            or any(item.file for item in launch.untyped.diagnostics if item.severity == "error")
        ):
            return line.entry_point, launch
        documents = (layer.document for layer in launch.untyped.layers if layer.document and not layer.at)
        tables = {str(document.file): document.data for document in documents}
        words = line.words
        if line.shell and line.shell.notes:  # Of `-n $COUNT`, a script's reader leaves only the flag.
            pairs = zip(words, [*words[1:], "--"], strict=False)
            words = [word for word, after in pairs if not re.match(r"-[a-z] -[-a-z]", f"{word} {after}")]
        kind, words = pin.release.launched(line.entry_point, Launch(words, tables, policy.unknown_values))
        return kind, launch if list(words) == list(line.words) else self._input_of(line._replace(words=words))

    def project_of(self, launch: LaunchInput) -> Project:
        """The project whose settings apply: that of the first file which is not a named config."""
        if launch.project:
            return launch.project
        own = [file for file in launch.named_files if file not in self._named]
        return self.workspace.projects.of(own[0] if own else None)

    def as_shown(self, verdict: Verdict, line: LaunchLine) -> Verdict:
        """The verdict as the user sees it: placed in the script, if there is one, and without what is ignored."""
        launch, shell = verdict.launch, line.shell
        diagnostics = (*map(shell.located, verdict.diagnostics), *shell.notes) if shell else verdict.diagnostics
        kept = not_ignored(diagnostics, launch, line, self.project_of(launch), self._settings.ignore)
        return verdict._replace(diagnostics=tuple(kept))

    def _with_examples_of_release(self, verdict: Verdict) -> Verdict:
        """Point to the release's own version of an outdated named config, in place of the hint to migrate it."""
        from prime_configs.checking.named_configs import list_configs

        names = {config.name for config in list_configs("", self._settings.search_dir)}
        names_by_file: dict[str | None, str] = dict(zip(self._named, self._settings.config, strict=True))

        def redirected(item: Diagnostic) -> Diagnostic:
            name = f"{verdict.release}/{names_by_file.get(item.file)}"
            return replace(item, hint=f"use --config {name}") if item.code == "old-key" and name in names else item

        return verdict._replace(diagnostics=tuple(map(redirected, verdict.diagnostics)))

    def _refuse_misspelt_options(self, verdict: Verdict, line: LaunchLine, kind: str | None) -> None:
        """Raise UsageError for a flag that the config lacks, and that was more likely meant for the command."""
        unknown = [item for item in verdict.diagnostics if item.code == "unknown-key" and item.origin and not item.file]
        takes_no_flags = verdict.launch.dialect or (verdict.release and verdict.release.roots)
        stray = [item for item in verdict.diagnostics if takes_no_flags and item.code == "bad-flag"]
        for item in (*unknown, *(item for item in stray if re.match(r"--(?!config-)", item.origin or ""))):
            flag = re.split(r"[ =]", item.origin or "")[0]
            if flag in self.workspace.options:
                raise UsageError(f"write {flag} before --, as the words after it belong to the launch line")
            if flag in _OPTIONS_OF_VALIDATE:
                raise UsageError(f"{flag} is an option of validate, not of this command")
            if "." not in flag and (close := nearest(flag, self.workspace.options, 0.75)):
                raise UsageError(f"{shown(flag)} is not an option; did you mean {close}?")
        has_one_kind = verdict.release is not None and (len(verdict.release.kinds) == 1 or verdict.release.roots)
        if unknown and not verdict.launch.files and not (kind or line.entry_point or has_one_kind):
            if is_hydra_command(line.words):
                raise UsageError("this runs none of prime-rl's entry points; for a Hydra launch, pass --dialect hydra")
            raise UsageError(f"{shown(unknown[0].origin)} is not an option, and no config file is given")


def _wrong_program(refused: Verdict, pin: Pin | None, policy: Policy) -> Diagnostic | None:
    """The error for a launch such as `uv run rl @ sft.toml`, whose words another entry point would accept."""
    detection = refused.launch.detect_kind([pin.release] if pin else list(RELEASES.values()))
    if detection.kind == refused.kind or detection.guessed_among:
        return None
    if not any(item.code in _OF_A_NAME and item.file for item in refused.diagnostics):
        return None
    if not verdict_on(refused.launch, detection.kind, pin, policy._replace(partial=False)).ok:
        return None
    message = f"the launch runs {refused.kind}, but its config is one for {detection.kind}"
    return Diagnostic("error", "wrong-kind", message, hint=f"run {detection.kind}, or name another file")


def with_advice_on_bases(verdict: Verdict, line: LaunchLine, needs_whole: bool) -> Verdict:
    """The verdict with what to do about an overlay that is judged or launched without its base."""
    from prime_configs.checking.overlays import bases_left_out, leading_with_the_base

    hint = _NAME_THE_BASE if line.entry_point else _NAME_OR_DECLARE_THE_BASE if needs_whole else None
    left_out = bases_left_out(verdict.launch) if line.entry_point and not verdict.partial else ()
    return verdict._replace(diagnostics=(*leading_with_the_base(verdict.diagnostics, verdict.launch, hint), *left_out))
