"""Puts our diagnostics and edits into the protocol's terms."""

import difflib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls.workspace import PositionCodec

from prime_configs.core.errors.diagnostic import Change, Diagnostic
from prime_configs.loading.markers import markers_in

_SEVERITIES = {"error": 1, "warning": 2, "note": 3}


class Texts:
    """The open files as they were at one moment, by their URIs. Our paths start from `folder`."""

    def __init__(self, files: dict[str, tuple[str, str]], folder: str, codec: PositionCodec) -> None:
        self.files, self._folder, self._codec = files, folder, codec
        """For each URI, the file's path and its text."""

    def uri_of(self, file: str) -> str:
        """The URI under which the editor has a file open, or else that of its path."""
        path = os.path.join(self._folder, file)
        same = (uri for uri, (other, _) in self.files.items() if os.path.realpath(other) == os.path.realpath(path))
        return next(same, Path(os.path.abspath(path)).as_uri())

    def lines(self, file: str) -> list[str]:
        """A file's lines. Unlike pygls, we end none at a form feed or U+2028, and nor does an editor."""
        if (uri := self.uri_of(file)) in self.files:
            return self.files[uri][1].split("\n")
        try:  # Reading a pipe or a device might never end.
            path = Path(self._folder, file)
            return path.read_text("utf-8-sig", "replace").split("\n") if path.is_file() else [""]
        except OSError:
            return [""]

    def range_of(self, file: str, line: int, column: int, end_line: int, end_column: int) -> types.Range:
        """Our positions count characters from 1, and the editor's count its own units from 0."""
        lines = self.lines(file)
        end = (len(lines) - 1, len(lines[-1]) + 1)
        rows = (min((line - 1, column), end), min((end_line - 1, end_column), end))
        units = self._codec.client_num_units
        return types.Range(*(types.Position(row, units(lines[row].rstrip("\r")[: at - 1])) for row, at in rows))

    def diagnostic(self, item: Diagnostic, path: str) -> types.Diagnostic:
        """A diagnostic for the open file at `path`. One in another file is shown where this one names that."""
        message = "\n".join([item.message, *item.related, *([f"hint: {item.hint}"] if item.hint else [])])
        line, related = item.line or 1, None
        span = self.range_of(item.file or path, line, item.column or 1, item.end_line or line, item.end_column or 999)
        if item.file and self.uri_of(item.file) != self.uri_of(path):
            related = [types.DiagnosticRelatedInformation(types.Location(self.uri_of(item.file), span), item.message)]
            naming = (number for number, text in enumerate(self.lines(path), 1) if Path(item.file).stem in text)
            span, message = self.range_of(path, line := next(naming, 1), 1, line, 999), f"{item.place}: {message}"
        severity = types.DiagnosticSeverity(_SEVERITIES[item.severity])
        return types.Diagnostic(span, message, severity, item.code, source="prime-configs", related_information=related)

    def edit(self, *changes: Change) -> types.WorkspaceEdit:
        edits: dict[str, list[types.TextEdit]] = {}
        for change in changes:
            edits.setdefault(self.uri_of(change.file), []).append(
                types.TextEdit(self.range_of(*change[:5]), change.text)
            )
        return types.WorkspaceEdit(dict(edits))

    def rewrite(self, path: str, text: str) -> types.WorkspaceEdit:
        """The edit that gives an open file a new text. It spares the lines that stay, so the cursor does too."""
        old, new = (re.findall(r".*\n|.+", whole) for whole in ("\n".join(self.lines(path)), text))
        steps = (step[1:] for step in difflib.SequenceMatcher(None, old, new).get_opcodes() if step[0] != "equal")
        return self.edit(*(Change(path, a + 1, 1, b + 1, 1, "".join(new[c:d])) for a, b, c, d in steps))

    def quick_fixes(self, item: Diagnostic, path: str) -> Iterator[types.CodeAction]:
        """Its edits and, unless it is an error, a comment that silences it."""
        shown, kind = [self.diagnostic(item, path)], types.CodeActionKind.QuickFix
        for edit in item.edits:
            yield types.CodeAction(edit.title, kind, shown, edit.safe, edit=self.edit(*edit.changes))
        if item.severity != "error" and item.file and item.line and not item.file.endswith(".json"):
            comment = self.edit(_ignoring(item.code, item.file, self.lines(item.file), item.line))
            yield types.CodeAction(f"Ignore {item.code} on this line", kind, shown, edit=comment)


def _ignoring(code: str, file: str, lines: list[str], number: int) -> Change:
    """Add a code to a line's `ignore` comment, or add the comment."""
    while number < len(lines) and lines[number - 1].rstrip("\r").endswith("\\"):  # It counts for the whole command.
        number += 1
    line = lines[number - 1].rstrip()
    if marker := next((marker for marker in markers_in(line) if marker.word == "ignore"), None):
        at = line.index("ignore", marker.span.start) + len("ignore") + 1
        return Change(file, number, at, number, at, f" {code},")
    if re.search(r"\"\"\"|'''|\s[|>]-?$", line):  # A long text may start here, so the comment goes above.
        return Change(file, number, 1, number, 1, f"# prime-configs: ignore {code}\n")
    return Change(file, number, len(line) + 1, number, len(line) + 1, f"  # prime-configs: ignore {code}")
