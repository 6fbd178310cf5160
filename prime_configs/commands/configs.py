"""Judges the config that a command is given, under its options and its project's settings."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from prime_configs.commands.failures import RefusedConfigError
from prime_configs.commands.ignores import not_ignored
from prime_configs.commands.launch_lines import LaunchLine, is_hydra_command, launch_line
from prime_configs.commands.output import print_diagnostics
from prime_configs.commands.pins import checked_kind, dialect_of, pins_of
from prime_configs.commands.project import Project
from prime_configs.commands.standard_input import read_config
from prime_configs.commands.usage import UsageError
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import nearest, shown
from prime_configs.core.paths import as_path
from prime_configs.loading.loader import Policy
from prime_configs.releases import RELEASES, Pin, kinds_of
from prime_configs.releases.detect.launch import Launch
from prime_configs.releases.detect.release import Verdict, judge

_OPTIONS_OF_VALIDATE = ("--partial", "--strict", "--format")
_FOR_VALIDATE_ONLY = ("unchecked", "missing-value")  # Notes that most launches have.
_OF_A_NAME = ("unknown-key", "old-key", "other-release")
_NAME_THE_BASE = "if this is an overlay, name its base first: @ BASE @ OVERLAY"
_NAME_OR_DECLARE_THE_BASE = f"{_NAME_THE_BASE}, or make its first line # prime-configs: base BASE"


class Judge:
    """Judges configs under one command's options."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.pins = pins_of(options)
        self.projects = self.pins.projects
        self._options = options
        self._named: list[str] = []
        if options.config:
            from prime_configs.tools.named_configs import find_config

            self._named = [str(find_config(name, options.search_dir).path) for name in options.config]

    def verdict(self, line: LaunchLine, *, release: str | None = None, partial: bool | None = False) -> Verdict:
        """With `partial` None, the project or the files' markers say whether they are only part of a config."""
        options, launch = self._options, self._launch(line)
        project = self.project_of(launch)
        pin = self.pins.of(project, release, launch.dialect)
        needs_whole = partial is False or line.entry_point is not None
        if partial is None:
            is_alone = project.partial and not launch.has_declared_base
            partial = not needs_whole and (is_alone or launch.is_marked_partial)
        policy = self.policy(project)._replace(partial=partial)
        policy = line.shell.policy(policy) if line.shell else policy
        verdict = judge(launch, line.entry_point or checked_kind(options.kind, pin), pin, policy)
        if line.entry_point and launch.files and not verdict.ok and (error := _wrong_program(verdict, pin, policy)):
            return replace(verdict, diagnostics=(error,))
        if line.shell is None:
            self._refuse_misspelt_options(verdict, line)
        if line.entry_point or not verdict.ok:
            verdict = with_advice_on_bases(verdict, line, needs_whole)
        return self._with_examples_of_release(verdict) if self._named and not verdict.ok else verdict

    def policy(self, project: Project) -> Policy:
        return Policy(allow_keys=tuple(map(as_path, (*project.allow_key, *self._options.allow_key))))

    def _launch(self, line: LaunchLine) -> Launch:
        """The line, on top of any named configs."""
        options = self._options
        words = [*(word for path in self._named for word in ("@", path)), *line.words]
        references = options.references or None
        project = self.projects.of(next((word for word in line.words if os.path.isfile(word)), None))
        dialect = None if line.entry_point else dialect_of(options, project)
        return Launch(
            words,
            options.env_prefix,
            options.env_file,
            references,
            adds_bases=not line.entry_point,
            read=read_config,
            dialect=dialect,
            secrets=line.shell.script.secrets.texts if line.shell else (),
        )

    def project_of(self, launch: Launch) -> Project:
        own = [file for file in launch.named_files if file not in self._named]
        return self.projects.of(own[0] if own else None)

    def as_shown(self, verdict: Verdict, line: LaunchLine) -> Verdict:
        """With each diagnostic at its place in the script, if there is one, and without those that are ignored."""
        launch, shell = verdict.launch, line.shell
        diagnostics = (*map(shell.located, verdict.diagnostics), *shell.notes) if shell else verdict.diagnostics
        kept = not_ignored(diagnostics, launch, line, self.project_of(launch), self._options.ignore)
        return replace(verdict, diagnostics=tuple(kept))

    def _with_examples_of_release(self, verdict: Verdict) -> Verdict:
        """A named config is not to be migrated in place if the release has its own under that name."""
        from prime_configs.tools.named_configs import list_configs

        names = {config.name for config in list_configs("", self._options.search_dir)}
        names_by_file: dict[str | None, str] = dict(zip(self._named, self._options.config, strict=True))

        def redirected(item: Diagnostic) -> Diagnostic:
            name = f"{verdict.release}/{names_by_file.get(item.file)}"
            return replace(item, hint=f"use --config {name}") if item.code == "old-key" and name in names else item

        return replace(verdict, diagnostics=tuple(map(redirected, verdict.diagnostics)))

    def _refuse_misspelt_options(self, verdict: Verdict, line: LaunchLine) -> None:
        """A flag that the config lacks may have been meant for the command."""
        unknown = [item for item in verdict.diagnostics if item.code == "unknown-key" and item.origin and not item.file]
        stray = verdict.launch.untyped.command_line.errors if verdict.launch.dialect else []
        for item in (*unknown, *(item for item in stray if re.match(r"--(?!config-)", item.origin or ""))):
            flag = re.split(r"[ =]", item.origin or "")[0]
            if flag in self._options.own_options:
                raise UsageError(f"write {flag} before --, as the words after it belong to the launch line")
            if flag in _OPTIONS_OF_VALIDATE:
                raise UsageError(f"{flag} is an option of validate, not of this command")
            if "." not in flag and (close := nearest(flag, self._options.own_options, 0.75)):
                raise UsageError(f"{shown(flag)} is not an option; did you mean {close}?")
        has_one_kind = len(kinds_of(verdict.release or "")) == 1
        if unknown and not verdict.launch.files and not (self._options.kind or line.entry_point or has_one_kind):
            if is_hydra_command(line.words):
                raise UsageError("this runs none of prime-rl's entry points; for a Hydra launch, pass --dialect hydra")
            raise UsageError(f"{shown(unknown[0].origin)} is not an option, and no config file is given")


def _wrong_program(refused: Verdict, pin: Pin | None, policy: Policy) -> Diagnostic | None:
    """The error for a launch such as `uv run rl @ sft.toml`, whose words another entry point would accept."""
    detection = refused.launch.detect_kind([pin.release] if pin else list(RELEASES))
    if detection.kind == refused.kind or detection.guessed_among:
        return None
    if not any(item.code in _OF_A_NAME and item.file for item in refused.diagnostics):
        return None
    if not judge(refused.launch, detection.kind, pin, policy._replace(partial=False)).ok:
        return None
    message = f"the launch runs {refused.kind}, but its config is one for {detection.kind}"
    return Diagnostic("error", "wrong-kind", message, hint=f"run {detection.kind}, or name another file")


def with_advice_on_bases(verdict: Verdict, line: LaunchLine, needs_whole: bool) -> Verdict:
    from prime_configs.releases.detect.overlays import bases_left_out, leading_with_the_base

    hint = _NAME_THE_BASE if line.entry_point else _NAME_OR_DECLARE_THE_BASE if needs_whole else None
    left_out = bases_left_out(verdict.launch) if line.entry_point and not verdict.partial else ()
    return replace(verdict, diagnostics=(*leading_with_the_base(verdict.diagnostics, verdict.launch, hint), *left_out))


def accepted(
    options: argparse.Namespace,
    words: Sequence[str] | None = None,
    release: str | None = None,
    already_told: Sequence[Diagnostic] = (),
) -> Verdict:
    """The verdict on a command's config, with its warnings printed. Raises ConfigError if it is not valid."""
    judge = Judge(options)
    line = launch_line(options.words if words is None else words, options)
    verdict = judge.as_shown(judge.verdict(line, release=release), line)
    if not verdict.ok:
        raise RefusedConfigError(verdict)
    told = set(already_told)
    print_diagnostics(
        (d for d in verdict.diagnostics if d.code not in _FOR_VALIDATE_ONLY and d not in told), sys.stderr
    )
    if verdict.config is None:
        raise UsageError("this command needs the whole launch; paste it with what only the shell knows filled in")
    return verdict
