"""From a command's options and words to a verdict on a config."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from dataclasses import replace

from prime_configs.commands.codes import CODES
from prime_configs.commands.failures import RefusedConfigError
from prime_configs.commands.main import UsageError
from prime_configs.commands.output import print_diagnostics
from prime_configs.commands.project import Project, Projects
from prime_configs.core.diagnostics import Diagnostic
from prime_configs.core.display import nearest, shown
from prime_configs.core.paths import as_path
from prime_configs.loading.layers import FORMATS
from prime_configs.loading.loader import Policy
from prime_configs.releases.choosing import OVERLAY_HINT, Launch, Verdict, judge

_OPTIONS_OF_VALIDATE = ("--partial", "--strict", "--format")


def split_paths(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """The bare paths that the words start with, and the launch line after them."""

    def is_path(word: str) -> bool:
        is_assignment = re.match(r"[+~]?[\w.\[\]-]+=", word)
        is_deletion = re.fullmatch(r"~[\w.]+", word) and not word.endswith(tuple(FORMATS))
        return not (word.startswith(("@", "--")) or ((is_assignment or is_deletion) and not os.path.lexists(word)))

    count = next((index for index, word in enumerate(words) if not is_path(word)), len(words))
    if stray := next((word for word in words[:count] if re.match(r"-\w", word) and not os.path.lexists(word)), None):
        raise UsageError(f"{shown(stray)} is not an option; options start with two dashes")
    if "" in words[:count]:
        raise UsageError("a path is empty; is a shell variable not set?")
    if list(words[:2]) == ["uv", "run"] and not os.path.lexists("uv"):
        raise UsageError(f"leave out {shown(' '.join(words[:count]))}: a launch line starts at its first @ or flag")
    rest = list(words[count:])
    if "--" in rest:
        rest.remove("--")
        if count == 0 and words[0] == "--":
            return split_paths(rest)
    return list(words[:count]), rest


class Judge:
    """Judges configs under one command's options."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.projects = Projects()
        self._options = options
        self._named: list[str] = []
        if options.config:
            from prime_configs.tools.named_configs import find_config

            self._named = [str(find_config(name, options.search_dir).path) for name in options.config]

    def launch(self, words: Sequence[str]) -> Launch:
        """`words` is a launch line, on top of any named configs."""
        named = [word for path in self._named for word in ("@", path)]
        options = self._options
        return Launch([*named, *words], options.env_prefix, options.env_file, options.references or None)

    def verdict(self, words: Sequence[str], *, release: str | None = None, partial: bool | None = False) -> Verdict:
        """With `partial` None, the project or the files' first lines say whether they are an overlay."""
        launch = self.launch(words)
        project = self.project_of(launch)
        pin = self.projects.pin(release or self._options.release, project)
        if partial is None:
            partial = project.partial or launch.is_marked_partial
        allowed = tuple(map(as_path, (*project.allow_key, *self._options.allow_key)))
        verdict = judge(launch, self._options.kind, pin, Policy(partial=partial, allow_keys=allowed))
        self._refuse_misspelt_options(verdict)
        return self._with_examples_of_release(verdict) if self._named and not verdict.ok else verdict

    def project_of(self, launch: Launch) -> Project:
        own = [file for file in launch.files if file not in self._named]
        return self.projects.of(own[0] if own else None)

    def without_ignored(self, verdict: Verdict) -> Verdict:
        ignored = (*self.project_of(verdict.launch).ignore, *self._options.ignore)
        for code in ignored:
            if code not in CODES:
                close = nearest(code, CODES, 0.6)
                raise UsageError(
                    f"there is no code {shown(code)} to ignore" + (f"; did you mean {close}?" if close else "")
                )
        kept = (item for item in verdict.diagnostics if item.severity == "error" or item.code not in ignored)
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

    def _refuse_misspelt_options(self, verdict: Verdict) -> None:
        """A flag that the config lacks may have been meant for the command."""
        unknown = [item for item in verdict.diagnostics if item.code == "unknown-key" and item.origin and not item.file]
        for item in unknown:
            flag = re.split(r"[ =]", item.origin or "")[0]
            if flag in self._options.own_options:
                raise UsageError(f"write {flag} before --, as the words after it belong to the launch line")
            if flag in _OPTIONS_OF_VALIDATE:
                raise UsageError(f"{flag} is an option of validate, not of this command")
            if "." not in flag and (close := nearest(flag, self._options.own_options, 0.75)):
                raise UsageError(f"{shown(flag)} is not an option; did you mean {close}?")
        if unknown and not verdict.launch.files and self._options.kind is None:
            raise UsageError(f"{shown(unknown[0].origin)} is not an option, and no config file is given")


def launch_line(words: Sequence[str], options: argparse.Namespace) -> list[str]:
    """The one config that `words` name, with an @ before a bare file."""
    paths, rest = split_paths(words)
    if len(paths) > 1:
        raise UsageError(
            f"this takes one config; to merge several files, write @ before each: @ {shown(paths[0])[1:-1]} @ ..."
        )
    if not (paths or rest or options.config or options.kind):
        raise UsageError(f"name a config: a {'/'.join(FORMATS)} file, a launch line, or --config NAME")
    return ["@", paths[0], *rest] if paths else rest


def accepted(
    options: argparse.Namespace,
    words: Sequence[str] | None = None,
    release: str | None = None,
    already_told: Sequence[Diagnostic] = (),
) -> Verdict:
    """The verdict on a command's config, with its warnings printed. Raises ConfigError if it is not valid."""
    judge = Judge(options)
    line = launch_line(options.words if words is None else words, options)
    verdict = judge.without_ignored(judge.verdict(line, release=release))
    if not verdict.ok:
        raise RefusedConfigError(_asking_for_a_base(verdict))
    told = set(already_told)
    print_diagnostics((d for d in verdict.diagnostics if d.code != "unchecked" and d not in told), sys.stderr)
    return verdict


def _asking_for_a_base(verdict: Verdict) -> Verdict:
    """Only `validate` can judge an overlay alone; the other commands need a whole config."""
    base_hint = "if this is an overlay, name its base first: @ BASE @ OVERLAY; validate --partial checks it alone"
    is_marked = verdict.launch.is_marked_partial
    diagnostics = (
        replace(item, hint=base_hint)
        if item.hint == OVERLAY_HINT or (is_marked and item.code == "missing-section")
        else item
        for item in verdict.diagnostics
    )
    return replace(verdict, diagnostics=tuple(diagnostics))
