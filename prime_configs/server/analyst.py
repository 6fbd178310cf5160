"""Answers an editor's questions about one file, on a `Checker`."""

import contextlib
import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from prime_configs.checking.checker import Checker
from prime_configs.checking.fixing import fix_all
from prime_configs.checking.inputs.dialect_files import DialectFiles
from prime_configs.checking.result import diagnostics_of
from prime_configs.checking.settings import Keywords
from prime_configs.checking.usage import UsageError
from prime_configs.checking.validation import Validation
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.foreign.process import files_read
from prime_configs.loading.formats.unsaved import stand_in
from prime_configs.loading.markers import base_files
from prime_configs.releases import Release
from prime_configs.server.cursor import in_a_config, in_a_script, mended
from prime_configs.server.keys import Keys
from prime_configs.server.process import Report, stamp
from prime_configs.server.recognising import checked_through, language_of, may_be_ours
from prime_configs.stacks.imports import Imports
from prime_configs.stacks.opening import OpenReleases

_FAILURES = (ConfigError, UsageError, OSError)


class _Releases(OpenReleases):
    """Every checkout, tree, installed prime-rl and schema is opened through this, so here trust is asked for."""

    is_trusted = was_refused = False

    def _current(self, open_anew: Callable[[str, Imports], Release], name: str, imports: Imports) -> Release:
        if not self.is_trusted:
            self.was_refused = True
            raise ConfigError.of("bad-checkout", f"{name} is not run, as the workspace is not trusted")
        return super()._current(open_anew, name, imports)


class Analyst(Checker):
    """Each question has the file's path from the working folder, and the texts of all open files."""

    _releases: _Releases

    def __init__(self, is_trusted: bool, settings: Keywords) -> None:
        super().__init__(**settings)
        self._releases = _Releases()
        self._releases.is_trusted = is_trusted

    def report(self, path: str, texts: dict[str, str]) -> Report:
        """What `validate` says of the file. If that takes trust, only what is wrong with its syntax."""
        self._releases.was_refused, start = False, time.time_ns()
        settings = (str(folder / "pyproject.toml") for folder in Path(path).absolute().parents)
        read = {path, *base_files(texts[path], path), *settings}
        with self._workspace(self._settings, texts) as workspace:
            try:
                found = self._diagnostics(workspace, path, texts[path], read)
            except _FAILURES as error:
                is_ours = may_be_ours(workspace, path, texts[path], any_yaml=self._releases.was_refused)
                found = list(diagnostics_of(error)) if is_ours else None
            if lacks_trust := self._releases.was_refused and found is not None:
                found = _syntax_errors(path) or [item for item in found or () if item.code == "syntax"]
            found = list(dict.fromkeys(map(replace, found or ())))
        stamps = {os.path.realpath(file): stamp(file) for file in {*read, *(item.file for item in found)} if file}
        now = time.time_ns()  # A file that was written during the check has to count as changed.
        stamps |= {file: None for file, then in stamps.items() if then and start < then[0] <= now}
        return Report(found, stamps | files_read(), lacks_trust)

    def _diagnostics(self, workspace: Workspace, path: str, text: str, read: set[str]) -> list[Diagnostic] | None:
        """None if the file is none of ours. What the check reads is added to `read`."""
        project = workspace.projects.of(path)
        read.add(project.pinned)
        if project.file == os.path.normpath(path):
            workspace.pin_of(project, None, workspace.dialect_of(project))
        if (launch := checked_through(workspace, path, text)) is None:
            return None
        try:
            validation = Validation(workspace, [launch])
            verdicts = list(map(validation.checked, validation.lines))
        except _FAILURES as error:
            return list(diagnostics_of(error))
        found = [note for note in validation.notes if note.code != "nothing-to-check"]
        for verdict in verdicts:
            found += [item for item in verdict.diagnostics if launch == path or _is_same(item.file, path)]
            read |= {*verdict.launch.documents, *verdict.launch.named_files}
        found += _syntax_errors(path) if launch != path else ()
        return found if found or verdicts else None

    def fixed(self, path: str, texts: dict[str, str]) -> str | None:
        """The file's text with all of its safe edits. None if there are none."""
        fixed = fix_all(
            lambda edited: self.check(path, texts=texts | dict(edited)),
            lambda file: texts[path],
            lambda item, edit: all(_is_same(change.file, path) for change in edit.changes),
        )
        return next(iter(fixed.texts.values()), None)

    def look_up(self, path: str, texts: dict[str, str], question: str, line: int, column: int) -> Any:
        """The "completions", "hover" or "definition" at a position that counts from 0. None if there is none."""
        text, language = texts[path], language_of(path)
        source = text.split("\n")[line]
        if question == "definition" and (bases := base_files(source, path)):
            return bases[0], 1
        with contextlib.suppress(*_FAILURES), self._workspace(self._settings, texts) as workspace:
            is_new = language == "toml" and not mended(text, language)[1] and not path.endswith("pyproject.toml")
            if (launch := path if is_new else checked_through(workspace, path, text)) is None:
                return None
            cursor = in_a_config(text, language, line, column) if language else in_a_script(source, column)
            if cursor and cursor.text and (question == "completions" or _syntax_errors(path)):
                stand_in(path, cursor.text)
            validation = Validation(workspace, [launch])
            # A script sets its variables before the launch that uses them.
            lines = [
                one for one in validation.lines if not (one.shell and (one.skipped or one.shell.lines[-1] <= line))
            ]
            if not lines:
                return None
            verdict = validation.judge.verdict(lines[0], partial=None)
            if question == "definition" and (file := _file_named(source, column, list(verdict.launch.documents))):
                return file, 1
            is_elsewhere = lines[0].shell and line + 1 not in lines[0].shell.lines
            if not (cursor and verdict.kind) or (is_elsewhere and not cursor.path and cursor.style != "flag"):
                return None
            layers = verdict.launch.untyped.layers
            at = next((layer.at for layer in layers if layer.document and _is_same(layer.document.file, path)), ())
            keys = Keys(verdict, cursor._replace(path=at + cursor.path))
            if question == "completions":
                return cursor.start, cursor.start + len(cursor.word), list(keys.completions())
            return keys.hover() if question == "hover" else keys.definition()
        return None


def _syntax_errors(path: str) -> list[Diagnostic]:
    return list(DialectFiles().syntax_errors(path)) if language_of(path) else []


def _is_same(file: str | None, path: str) -> bool:
    return file is not None and os.path.realpath(file) == os.path.realpath(path)


def _file_named(line: str, column: int, files: list[str]) -> str | None:
    """The one of a launch's files that the word at a column names: by its path, or as an option of a Hydra group."""
    word = next((word[0] for word in re.finditer(r"[\w./-]+", line) if word.start() <= column <= word.end()), "")
    is_a_name = word and (language_of(word) or line.lstrip().startswith("- ") or f"={word}" in line)
    pattern = rf"(^|/){re.escape(word.lstrip('./'))}(\.yaml)?$"
    return next((file for file in files if is_a_name and re.search(pattern, Path(file).as_posix())), None)
