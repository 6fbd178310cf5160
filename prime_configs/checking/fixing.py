"""Applies safe edits to texts until none is left, and checks each step. It writes nothing."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from prime_configs.checking.edits import spliced
from prime_configs.checking.result import Result
from prime_configs.checking.validation import Validation
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import Diagnostic, Edit
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.formats.unsaved import stand_in, with_unsaved_files
from prime_configs.loading.locations import Span

_OF_A_BROKEN_TEXT = ("syntax", "duplicate-key", "bad-reference", "cycle")

Offer = tuple[Diagnostic, Edit]


class Fixed(NamedTuple):
    texts: dict[str, str]
    """The new text of each file that changed, by the name that its diagnostics have."""
    applied: list[Offer]
    """In order. Each is located in the text as the earlier ones left it."""
    results: Sequence[Result]
    """What is left to say of the new texts."""


def fix_all(
    check: Callable[[Mapping[str, str]], Sequence[Result]],
    read: Callable[[str], str] = lambda file: read_text(file).text,
    wanted: Callable[[Diagnostic, Edit], bool] = lambda item, edit: True,
) -> Fixed:
    """Apply each safe edit that is `wanted` and makes no launch worse.

    `check` gives the results with some texts in place of their files, and `read` a file's text before any edit.
    """
    fixed, names, refused = Fixed({}, [], check({})), dict[str, str](), set[tuple[str | None, str]]()
    seen: set[int] = set()

    def name_of(edit: Edit) -> str:
        return names.setdefault(os.path.realpath(edit.changes[0].file), edit.changes[0].file)

    def is_due(item: Diagnostic, edit: Edit) -> bool:
        return edit.safe and (item.file, edit.title) not in refused and wanted(item, edit)

    while batch := _side_by_side([pair for pair in _offers(fixed.results) if is_due(*pair)], name_of):
        while True:
            by_file: dict[str, list[Edit]] = {}
            for _, edit in batch:
                by_file.setdefault(name_of(edit), []).append(edit)
            texts = fixed.texts | {f: _edited(fixed.texts.get(f) or read(f), by_file[f]) for f in by_file}
            state = hash(frozenset(texts.items()))  # Two launches may each undo the other's edit.
            if state not in seen and not _is_worse(fixed.results, results := check(texts), batch):
                seen.add(state)
                fixed = Fixed(texts, [*fixed.applied, *batch], results)
                break
            if len(batch) == 1:
                refused.add((batch[0][0].file, batch[0][1].title))
                break
            batch = batch[: len(batch) // 2]
    return fixed._replace(texts={file: text for file, text in fixed.texts.items() if text != read(file)})


def results_with(workspace: Workspace, words: Sequence[str], texts: Mapping[str, str]) -> list[Result]:
    """What `validate` gives for the words, with texts in place of some files."""
    with with_unsaved_files():
        for file, text in texts.items():
            stand_in(file, text)
        return list(Validation(workspace, words).results())


def _offers(results: Iterable[Result]) -> list[Offer]:
    return [(item, edit) for result in results for item in result.diagnostics for edit in item.edits]


def _side_by_side(offers: list[Offer], name_of: Callable[[Edit], str]) -> list[Offer]:
    """The edits that can be made at once: no two touch one line, or write the same thing in one table."""
    batch, taken = [], set[tuple[object, ...]]()
    for item, edit in offers:
        file, table = name_of(edit), (item.path or "").rpartition(".")[0]
        lines = {(file, line) for change in edit.changes for line in range(change.line, change.end_line + 1)}
        if taken.isdisjoint(needs := {*lines, (file, table, edit.changes[0].text)}):
            batch.append((item, edit))
            taken |= needs
    return batch


def _edited(text: str, edits: Sequence[Edit]) -> str:
    starts = [-1, -1, *(match.start() for match in re.finditer("\n", text))]
    changes = (change for edit in edits for change in edit.changes)
    return spliced(
        text, [(Span(starts[c.line] + c.column, starts[c.end_line] + c.end_column), c.text) for c in changes]
    )


def _is_worse(before: Sequence[Result], after: Sequence[Result], batch: list[Offer]) -> bool:
    """Whether a launch has lost by the edits. One that failed may show more mistakes, once its own are mended."""
    if [(result.script, result.line) for result in before] != [(result.script, result.line) for result in after]:
        return True
    made = {_identity(edit) for _, edit in batch}
    for old, new in zip(before, after, strict=True):
        gained = _problems(new) - _problems(old)
        if not gained:
            continue
        asked = {_identity(edit) for _, edit in _offers([old])}
        own_files = {os.path.realpath(file) for file in (*old.files, old.script) if file}
        is_a_bystander = asked.isdisjoint(made) or any(file in own_files for file, _ in made - asked)
        had_errors = any(item.severity == "error" for item in old.diagnostics)
        if is_a_bystander or not had_errors or any(code in _OF_A_BROKEN_TEXT for code, *_ in gained):
            return True
    return False


def _identity(edit: Edit) -> tuple[str, object]:
    return os.path.realpath(edit.changes[0].file), tuple(change[1:] for change in edit.changes)


def _problems(result: Result) -> Counter[tuple[str, str, str | None]]:
    return Counter((item.code, item.severity, item.path) for item in result.diagnostics if item.severity != "note")
