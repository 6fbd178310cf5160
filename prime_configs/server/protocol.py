"""The protocol's notifications and requests."""

import bisect
import os
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from prime_configs import __version__
from prime_configs.checking.settings import Keywords
from prime_configs.server.session import Session
from prime_configs.server.texts import Texts

_QUICK_FIX, _FIX_ALL = "quickfix", "source.fixAll.prime-configs"


def serve(trusts_all: bool, settings: Keywords) -> None:
    """Serve an editor on standard input and output, until it leaves."""
    editor = LanguageServer("prime-configs", __version__, types.TextDocumentSyncKind.Full)
    session = Session(editor, trusts_all, settings)
    _follow_changes(editor, session)
    _offer_actions(editor, session)
    _look_up_keys(editor, session)
    try:
        editor.start_io(stdout=os.fdopen(os.dup(1), "wb"))  # It closes the stream that it is given.
    finally:
        session.close()


def _follow_changes(editor: LanguageServer, session: Session) -> None:
    @editor.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        options = params.initialization_options
        session.is_trusted = isinstance(options, dict) and options.get("trusted") is True

    @editor.feature(types.TEXT_DOCUMENT_DID_OPEN)
    @editor.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def edited(params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
        session.changed(params.text_document.uri, editor.workspace.get_text_document(params.text_document.uri).source)

    @editor.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        session.changed(params.text_document.uri, None)

    @editor.feature(types.TEXT_DOCUMENT_DID_SAVE)
    @editor.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    @editor.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def check_all(params: object) -> None:
        session.check_soon(*session.files)


def _offer_actions(editor: LanguageServer, session: Session) -> None:
    @editor.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([_QUICK_FIX, _FIX_ALL]))
    async def actions(params: types.CodeActionParams) -> list[types.CodeAction]:
        uri, only, found = params.text_document.uri, tuple(params.context.only or ()), list[types.CodeAction]()
        if (latest := await session.latest(uri)) is None:
            return []
        (report, texts), path = latest, session.files[uri][0]
        for item in report.diagnostics if _QUICK_FIX.startswith(only or "") else ():
            span = texts.diagnostic(item, path).range
            if span.start.line <= params.range.end.line and params.range.start.line <= span.end.line:
                found += texts.quick_fixes(item, path)
        # An editor asks by itself at each move of the cursor, and fixing all takes several checks.
        is_asked_for = only or params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
        if is_asked_for and _FIX_ALL.startswith(only or "") and any(item.edits for item in report.diagnostics):
            text, texts = await session.ask(uri, "fixed")
            found += (
                [types.CodeAction("Fix all that is safe", _FIX_ALL, edit=texts.rewrite(path, text))] if text else []
            )
        return found


def _look_up_keys(editor: LanguageServer, session: Session) -> None:
    async def look_up(question: str, params: Any) -> tuple[Any, Texts | None]:
        uri, position = params.text_document.uri, params.position
        if uri not in session.files or not (lines := session.files[uri][1].split("\n")[position.line :]):
            return None, None
        line, units = lines[0].rstrip("\r"), editor.workspace.position_codec.client_num_units
        column = bisect.bisect_left(range(len(line)), position.character, key=lambda at: units(line[:at]))
        return await session.ask(uri, "look_up", question, position.line, column)

    @editor.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(list('.="[-')))
    async def completions(params: types.CompletionParams) -> list[types.CompletionItem]:
        found, texts = await look_up("completions", params)
        if not (found and texts):
            return []
        (start, end, items), line = found, params.position.line + 1
        span = texts.range_of(texts.files[params.text_document.uri][0], line, start + 1, line, end + 1)
        kinds = {True: types.CompletionItemKind.Property, False: types.CompletionItemKind.EnumMember}
        return [
            types.CompletionItem(
                text, kind=kinds[is_key], detail=facts, documentation=about, text_edit=types.TextEdit(span, text)
            )
            for text, is_key, facts, about in items
        ]

    @editor.feature(types.TEXT_DOCUMENT_HOVER)
    async def hover(params: types.HoverParams) -> types.Hover | None:
        text, _ = await look_up("hover", params)
        return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text)) if text else None

    @editor.feature(types.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: types.DefinitionParams) -> types.Location | None:
        place, texts = await look_up("definition", params)
        if not (place and texts):
            return None
        start = types.Position(place[1] - 1, 0)
        return types.Location(texts.uri_of(place[0]), types.Range(start, start))
