import asyncio
import sys
from pathlib import Path

import pytest_asyncio
import pytest_lsp
from checkouts.conftest import clone  # noqa: F401
from lsprotocol import types

PATIENCE = 120


class Editor:
    """An editor with the working folder open. A `|` in a text stands for the cursor."""

    def __init__(self):
        self.client, self.texts, self._versions = pytest_lsp.make_test_lsp_client(), {}, 0

    async def start(self, *options, trusted=True, encoding="utf-16"):
        await self.client.start_io(sys.executable, "-m", "prime_configs", "server", *options)
        capabilities = pytest_lsp.client_capabilities("visual-studio-code")
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        folders = [types.WorkspaceFolder(Path.cwd().as_uri(), "project")]
        await self.client.initialize_session(
            types.InitializeParams(capabilities, workspace_folders=folders, initialization_options={"trusted": trusted})
        )

    def type(self, name, text):
        uri, self._versions = uri_of(name), self._versions + 1
        self.client.diagnostics.pop(uri, None)
        if name in self.texts:
            document = types.VersionedTextDocumentIdentifier(self._versions, uri)
            change = types.TextDocumentContentChangeWholeDocument(text)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "plaintext", self._versions, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(
            types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(uri_of(name)))
        )

    async def shows(self, name, *codes, text=None):
        """Waits until the file has errors and warnings of these codes and no others, and returns them."""
        if text is not None:
            self.type(name, text)
        for _ in range(PATIENCE * 50):
            published = self.client.diagnostics.get(uri_of(name))
            found = [item for item in published or () if item.severity != types.DiagnosticSeverity.Information]
            if published is not None and sorted(item.code for item in found) == sorted(codes):
                return found
            assert published is None or text is None, found
            await asyncio.sleep(0.02)
        raise AssertionError(published)

    async def _at_the_cursor(self, request, params, name, text):
        before = text[: text.index("|")]
        self.type(name, text.replace("|", "", 1))
        position = types.Position(before.count("\n"), len(before.rpartition("\n")[2].encode("utf-16-le")) // 2)
        return await request(params(text_document=types.TextDocumentIdentifier(uri_of(name)), position=position))

    async def completions(self, name, text):
        items = await self._at_the_cursor(
            self.client.text_document_completion_async, types.CompletionParams, name, text
        )
        return {item.label: item for item in items or ()}

    async def hover(self, name, text):
        found = await self._at_the_cursor(self.client.text_document_hover_async, types.HoverParams, name, text)
        return found and found.contents.value

    async def definition(self, name, text):
        """The name of the file that it leads to, and the line there."""
        place = await self._at_the_cursor(
            self.client.text_document_definition_async, types.DefinitionParams, name, text
        )
        path = place and Path(place.uri.removeprefix("file://"))
        return place and (path.name, path.read_text().splitlines()[place.range.start.line].strip())

    async def actions(self, name, line, only=None):
        """For each action's title, the file's text once it is applied."""
        span = types.Range(types.Position(line, 0), types.Position(line, 0))
        params = types.CodeActionParams(
            types.TextDocumentIdentifier(uri_of(name)), span, types.CodeActionContext([], only)
        )
        actions = await self.client.text_document_code_action_async(params)
        return {action.title: applied(self.texts[name], *action.edit.changes[uri_of(name)]) for action in actions}


def uri_of(name):
    return Path(name).resolve().as_uri()


def applied(text, *edits):
    """The text after edits whose positions count UTF-16 units."""
    units = text.encode("utf-16-le")

    def offset(position):
        above = text.split("\n")[: position.line]
        return sum(len(line.encode("utf-16-le")) + 2 for line in above) + 2 * position.character

    for edit in sorted(edits, key=lambda edit: -offset(edit.range.start)):
        units = units[: offset(edit.range.start)] + edit.new_text.encode("utf-16-le") + units[offset(edit.range.end) :]
    return units.decode("utf-16-le")


@pytest_asyncio.fixture
async def editor(write):
    editor = Editor()
    yield editor
    await asyncio.wait_for(editor.client.shutdown_session(), 20)
    await editor.client.stop()
