"""Keeps the diagnostics of the open files up to date. It runs no check itself, so it never stalls the editor."""

import asyncio
import contextlib
import os
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from prime_configs.checking.settings import Keywords
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.server.process import AnalystProcess, Report, stamp
from prime_configs.server.texts import Texts

_SECONDS_BETWEEN_LOOKS = 1
_HOW_TO_TRUST = (
    "prime-configs checks only the syntax here, as the rest would run this project's code. To allow that, open its "
    "folder as a trusted workspace, set initializationOptions.trusted, or start the server with --trust."
)


class Session:
    """With `trusts_all`, any file's project may run its code. With `is_trusted`, those in the workspace's folders."""

    def __init__(self, editor: LanguageServer, trusts_all: bool, settings: Keywords) -> None:
        self._editor, self._trusts_all, self._settings = editor, trusts_all, settings
        self.is_trusted = self._has_told_of_trust = False
        self.files: dict[str, tuple[str, str]] = {}
        """For each open file's URI, its path and its text."""
        self._reports: dict[str, tuple[Report, Texts]] = {}
        self._analysts: dict[tuple[str, bool], AnalystProcess] = {}
        self._due: dict[str, AnalystProcess] = {}
        """The files to check, the most urgent last."""
        self._checks: dict[AnalystProcess, asyncio.Task[None]] = {}
        self._watching: asyncio.Task[None] | None = None

    def changed(self, uri: str, text: str | None) -> None:
        """Check a file again, and then the open files that stand on it. Its text is None once it is closed."""
        if (path := to_fs_path(uri)) is None:
            return
        if text is not None:
            self.files[uri] = path, text
        elif self.files.pop(uri, None) and self._reports.pop(uri, None):
            self._editor.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, []))
        real = os.path.realpath(path)
        users = [other for other in self.files if other not in self._reports or real in self._reports[other][0].stamps]
        self.check_soon(*users, uri)
        self._watching = self._watching or asyncio.create_task(self._watch())

    def check_soon(self, *uris: str) -> None:
        for uri in filter(self.files.__contains__, uris):
            self._due.pop(uri, None)
            self._due[uri] = analyst = self._analyst_of(uri)
            if analyst not in self._checks or self._checks[analyst].done():
                self._checks[analyst] = asyncio.create_task(self._check_what_is_due(analyst))

    async def latest(self, uri: str) -> tuple[Report, Texts] | None:
        """A file's report, once the checks that are due have been made."""
        if uri in self.files and (checks := self._checks.get(self._analyst_of(uri))):
            await asyncio.shield(checks)
        return self._reports.get(uri)

    async def ask(self, uri: str, method: str, *arguments: Any) -> tuple[Any, Texts]:
        """What the analyst says of an open file, and the texts that it went by. None if it crashed or hung."""
        analyst = self._analyst_of(uri)
        texts = Texts(dict(self.files), analyst.folder, self._editor.workspace.position_codec)
        path = texts.files[uri][0]
        with contextlib.suppress(ValueError):  # On another drive, it has no relative path.
            path = os.path.relpath(path, analyst.folder)
        path = path if path[0].isalnum() and "=" not in path else os.path.join(".", path)  # Not to be read as a flag.
        given = dict(texts.files.values()) | {path: texts.files[uri][1]}
        return await asyncio.wrap_future(analyst.queue.submit(analyst.ask, method, path, given, *arguments)), texts

    def close(self) -> None:
        for analyst in self._analysts.values():
            analyst.close()

    def _analyst_of(self, uri: str) -> AnalystProcess:
        """That of the innermost folder with the file in it, which is the working folder of its checks."""
        path, workspace = Path(self.files[uri][0]), self._editor.workspace
        folders = [to_fs_path(folder.uri) for folder in workspace.folders.values()] or [workspace.root_path]
        known = [folder for folder in folders if folder and os.path.isdir(folder)]
        own = max(filter(path.is_relative_to, known), key=len, default=None)
        key = own or next(iter(known), os.getcwd()), self._trusts_all or (self.is_trusted and own is not None)
        return self._analysts.setdefault(key, AnalystProcess(*key, self._settings))

    async def _check_what_is_due(self, analyst: AnalystProcess) -> None:
        while uri := next((uri for uri in reversed(self._due) if self._due[uri] is analyst), None):
            del self._due[uri]
            if uri not in self.files:
                continue
            version = self._editor.workspace.get_text_document(uri).version
            report, texts = await self.ask(uri, "report")
            if uri in self._due or uri not in self.files:
                continue  # It has been edited or closed since.
            if report is None:
                failure = Diagnostic("error", "schema-failed", "the check crashed or hung", hint="see the server's log")
                known = self._reports[uri][0].stamps if uri in self._reports else ()
                report = Report([failure], {file: stamp(file) for file in known})
            self._reports[uri] = report, texts
            found = [texts.diagnostic(item, texts.files[uri][0]) for item in report.diagnostics]
            self._editor.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, found, version))
            if report.lacks_trust and not self._has_told_of_trust:
                self._has_told_of_trust = True
                self._editor.window_show_message(types.ShowMessageParams(types.MessageType.Info, _HOW_TO_TRUST))

    async def _watch(self) -> None:
        """Look for changes on disk. An editor tells of none outside its workspace, where a checkout usually is."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            if all(task.done() for task in self._checks.values()):
                stamps = {uri: report.stamps.items() for uri, (report, _) in self._reports.items()}
                changed = {(file, then) for file, then in set().union(*stamps.values()) if stamp(file) != then}
                self.check_soon(*(uri for uri in stamps if changed & stamps[uri]))
