"""What `validate` checks for its paths: files, the contents of folders, and what stands on a changed file."""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from prime_configs.checking.inputs.changes import concerns_all_of, is_code_or_settings, withheld_by_pre_commit
from prime_configs.checking.inputs.dialect_files import DialectFiles
from prime_configs.checking.inputs.folders import SCRIPT_ENDINGS, configs_in, files_in
from prime_configs.checking.inputs.launch_lines import LaunchLine, launches_in
from prime_configs.checking.inputs.standard_input import STANDARD_INPUT
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.formats.unsaved import is_file
from prime_configs.loading.layers import FORMATS, Document
from prime_configs.loading.markers import bases_of, declares_base
from prime_configs.releases import Release


class Targets:
    """Finds the launches that paths stand for."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._projects = workspace, workspace.projects
        self._done: set[Path] = set()
        """Under `--changed`, the files and folders that have given their launches."""
        self._yaml = DialectFiles()

    def of(self, paths: Sequence[str], flags: Sequence[str]) -> Iterator[LaunchLine | Diagnostic]:
        """Each launch to check, with `flags` added, and a diagnostic for each path that gives none."""
        if self._workspace.settings.changed:
            yield from self._of_changed(paths, flags)
            return
        for path in dict.fromkeys(paths):
            is_folder = os.path.isdir(path)
            yield from self._in_folder(path, flags) if is_folder else self._in_file(path, flags, may_be_empty=False)

    def of_the_project(self) -> Iterator[LaunchLine | Diagnostic]:
        """All that is in the working folder's project, without a note that its own settings are no config."""
        if self._workspace.settings.changed and os.environ.get("PRE_COMMIT"):
            return self._of_changed((), ())
        folder = self._projects.of(None).folder or "."
        own_settings = os.path.join(folder, "pyproject.toml")
        found = self._in_folder(folder, ())
        return (item for item in found if not (isinstance(item, Diagnostic) and item.file == own_settings))

    def _of_changed(self, paths: Sequence[str], flags: Sequence[str]) -> Iterator[LaunchLine | Diagnostic]:
        """The changed paths, all of each project whose settings or code are among them, and what else uses them."""
        workspace, changed = self._workspace, [*paths, *withheld_by_pre_commit()]
        files = list(map(os.path.normpath, files_in(".", self._is_left_out))) if changed else []
        projects = map(self._projects.of, (None, *(path for path in files if path.endswith("pyproject.toml"))))
        causes = {one.folder: {path for path in changed if concerns_all_of(one, path, workspace)} for one in projects}
        for path in dict.fromkeys(paths):
            is_a_cause = any(path in found for found in causes.values())
            if not (is_a_cause or is_code_or_settings(path) or workspace.is_excluded(path, within=True)):
                yield from self._in_changed(path, flags)
                self._done.add(Path(os.path.realpath(path)))
        for folder in (folder or "." for folder in causes if causes[folder]):
            if not self._is_done(folder):
                yield from self._in_changed(folder, flags)
                self._done.add(Path(os.path.realpath(folder)))
        yield from (line.adding(flags) for line in self._standing_on(changed, files))

    def _in_changed(self, path: str, flags: Sequence[str]) -> Iterable[LaunchLine | Diagnostic]:
        if os.path.isdir(path):
            found = self._in_folder(path, flags)
            return (item for item in found if getattr(item, "code", "") not in ("skipped", "nothing-to-check"))
        if not (os.path.lexists(path) or is_file(path) or path == STANDARD_INPUT):
            return [Diagnostic("note", "skipped", "this file is gone, so only what used it is checked", file=path)]
        if _is_yaml(path) and (stack := self._workspace.stack_of(self._projects.of(path))) and not _is_for(stack, path):
            return self._yaml.syntax_errors(path)
        return self._yaml.syntax_errors(path) if self._is_part(path) else self._in_file(path, flags, may_be_empty=True)

    def _is_done(self, path: str) -> bool:
        real = Path(os.path.realpath(path)) if self._done else Path()
        return not self._done.isdisjoint([real, *real.parents])

    def _is_left_out(self, path: str) -> bool:
        return self._is_done(path) or self._workspace.is_left_out_of_a_search(path)

    def _in_folder(self, folder: str, flags: Sequence[str]) -> Iterator[LaunchLine | Diagnostic]:
        scripts = (path for path in files_in(folder, self._is_left_out) if _is_script(path))
        launches = [item for path in scripts for item in self._in_file(path, flags, may_be_empty=True)]
        for item in self._configs_in(folder):
            if isinstance(item, str):
                yield LaunchLine(["@", item, *flags])
            elif not (launches and item.code == "nothing-to-check"):
                yield item
        yield from launches

    def _in_file(self, path: str, flags: Sequence[str], *, may_be_empty: bool) -> Sequence[LaunchLine | Diagnostic]:
        try:
            lines = self._launches_in(path)
        except ConfigError as error:
            return error.diagnostics
        if lines is None:
            return [LaunchLine(["@", path, *flags])]
        if lines or may_be_empty:
            return [line.adding(flags) for line in lines]
        hint = "a launch is a command such as uv run rl @ rl.toml"
        if self._workspace.stack_of(self._projects.of(path)):
            hint = "a launch runs one of the stack's Python programs, as python -m MODULE KEY=VALUE does"
        elif self._dialect(path) == "hydra":
            hint = "a launch runs a program with @hydra.main in it, which has to be found from the working folder"
        elif cls := self._workspace.own_class_of(self._projects.of(path)):
            hint = f"a launch runs a program with {cls}.from_... or cli({cls}) in it, found from the working folder"
        return [Diagnostic("error", "nothing-to-check", "there is no launch in this script", file=path, hint=hint)]

    def _launches_in(self, path: str) -> list[LaunchLine] | None:
        return launches_in(path, self._workspace, self._projects.of(path))

    def _configs_in(self, folder: str) -> Iterator[str | Diagnostic]:
        project = self._projects.of(os.path.join(folder, "*"))
        stack = self._workspace.stack_of(project)
        if not (stack or self._workspace.dialect_of(project)):
            pin = self._workspace.pin_of(project)
            yield from configs_in(folder, self._is_left_out, pin.release if pin else None)
            return
        paths = [path for path in files_in(folder, self._is_left_out) if _is_yaml(path)]
        paths = [path for path in paths if not stack or self._is_part(path) or _is_for(stack, path)]
        for path in paths:
            yield from self._yaml.syntax_errors(path) if self._is_part(path) else [path]
        if all(map(self._is_part, paths)):
            hint = "these are options of a config group; check the config that includes them" if paths else None
            yield Diagnostic("error", "nothing-to-check", "there is no config in this folder", file=folder, hint=hint)

    def _dialect(self, path: str) -> Dialect | None:
        return self._workspace.dialect_of(self._projects.of(path))

    def _is_part(self, path: str) -> bool:
        """Whether this is an option of a Hydra group, which is checked through the configs that include it."""
        return _is_yaml(path) and self._dialect(path) == "hydra" and self._yaml.is_in_a_group(path)

    def _standing_on(self, changed: Sequence[str], files: list[str]) -> Iterator[LaunchLine]:
        """The overlays and launches in `files` that use one of the changed files, and are not done yet."""
        wanted = set(map(os.path.realpath, changed))
        for path in files:
            if not (path.endswith((*FORMATS, *SCRIPT_ENDINGS)) and is_file(path)):
                continue
            if path.endswith(".json") or self._is_done(path):
                continue
            with contextlib.suppress(ConfigError):  # What is wrong with it has nothing to do with this change.
                if dialect := self._dialect(path):
                    is_config = _is_yaml(path) and not self._is_part(path)
                    lines = [LaunchLine(["@", path])] if is_config else self._launches_in(path) or []
                    yield from (line for line in lines if wanted & self._yaml.read_by(tuple(line.words), dialect))
                elif _is_script(path):
                    lines = self._launches_in(path) or []
                    yield from (line for line in lines if wanted & {_real(word) for word in line.words})
                elif declares_base(read_text(path).text) and _may_stand_on(Document.read(path), wanted):
                    yield LaunchLine(["@", path])


def _may_stand_on(overlay: Document, changed: set[str]) -> bool:
    try:
        return any(_real(str(base.file)) in changed for base in bases_of(overlay))
    except ConfigError:
        return True  # The change may have renamed or broken its base.


def _is_for(stack: Release, path: str) -> bool:
    try:
        return stack.is_a_config(read_text(path).text)
    except ConfigError:
        return True  # Its verdict says why it cannot be read.


def _is_yaml(path: str) -> bool:
    return path.endswith((".yaml", ".yml")) and is_file(path)


def _is_script(path: str) -> bool:
    return path.endswith(SCRIPT_ENDINGS) and is_file(path)


def _real(word: str) -> str:
    return os.path.realpath(word.removeprefix("@"))
