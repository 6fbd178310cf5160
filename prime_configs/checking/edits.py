"""Turns the replacements that hints name into changes of the files and scripts that hold the old text."""

import difflib
import functools
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

from prime_configs.checking.verdict import Verdict
from prime_configs.core.errors.diagnostic import Change, ConfigError, Diagnostic, Edit
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.errors.hints import Replacement, replacements_in
from prime_configs.core.paths import (
    ABSENT,
    KeyPath,
    dotted,
    leaves,
    lookup,
    same,
    shared_depth,
    starts_with,
    with_value,
)
from prime_configs.loading.formats.toml_scanner import scan
from prime_configs.loading.layers import Document
from prime_configs.loading.locations import Lines, Span
from prime_configs.loading.toml_edit.editor import edit

if TYPE_CHECKING:
    from prime_configs.checking.inputs.scripts import ScriptLaunch
    from prime_configs.loading.shell.variables import Word

Splice = tuple[Span, str]
"""A part of a text, and what takes its place."""

_SETTING = r"(--no-|--|[+~]*(?=[^=]*=)|~)([\w./\[\]-]+)(?==|$)"
_LONGEST_REWRITTEN = 32 * 1024  # Each move reads and writes the whole file.
_scanned = functools.lru_cache(maxsize=1)(scan)


def edits_of(item: Diagnostic, verdict: Verdict, shell: "ScriptLaunch | None") -> Iterator[Edit]:
    """An edit for each replacement that can be made where its key or value is written."""
    stack = verdict.stack or verdict.launch.untyped
    for one in replacements_in(item.hint):
        key = one.old if one.is_of_a_key else one.at
        layer, written = (None, key)
        if key and lookup(stack.merged, key) is not ABSENT:
            layer, written = stack.layer_of(key), stack.written_at(key)
        document = layer.document if layer and len(written) > len(layer.at) else None
        if not (key or item.origin):
            document = verdict.launch.documents.get(item.file or "")
        if document:
            text, file = document.text, document.file
            splices = _in_document(document, layer.at if layer else (), one.written_at(written), item)
        elif shell:
            text, file = shell.script.text, shell.script.file
            splices = _in_script(shell, one, item, stack.merged)
        else:
            continue
        if file and splices:
            lines = Lines(text, file)
            changes = (Change(file, *lines.position(a), *lines.position(b), new) for (a, b), new in sorted(splices))
            old, new = (shown_key(side) if one.is_of_a_key else shown(side, key) for side in one[:2])
            yield Edit(stack.secrets.mask(f"Change {old} to {new}"), one.safe, tuple(changes))


def _in_document(document: Document, at: KeyPath, one: Replacement, item: Diagnostic) -> list[Splice]:
    """The changes to a file that is merged in at the key `at`."""
    if one.is_of_a_key:
        is_within = starts_with(one.new[:-1], at) and "*" not in one.new
        return _key_changed(document, one.old[len(at) :], one.new[len(at) :]) if is_within else []
    if not one.at:
        line = re.compile(rf"(?:.*\n){{{(item.line or 1) - 1}}}(.*)").match(document.text)
        return _value_changed(document.text, Span(*line.span(1)), one) if line and item.line else []
    path = one.at[len(at) :]
    value = lookup(document.data, path)
    if isinstance(value, list) and one.old in value:
        path, value = (*path, value.index(one.old)), one.old
    spans = document.key_spans.get(path)
    is_there = one.old in value if isinstance(value, str) and isinstance(one.old, str) else value == one.old
    return _value_changed(document.text, spans.value, one) if spans and is_there else []


def _value_changed(text: str, span: Span, one: Replacement) -> list[Splice]:
    """Replace a number, or a word that stands only once in the span. A new word keeps the old one's quotes."""
    old = re.escape(one.old) if isinstance(one.old, str) else r"[\w.+-]+"
    new, old = (one.new, old) if isinstance(one.new, str) else (shown(one.new), rf"([\"']?){old}\1")
    found = list(re.compile(rf"(?<![\w*&-]){old}(?![\w-])").finditer(text, *span))
    return [(Span(*found[0].span()), new)] if len(found) == 1 and re.fullmatch(r"[\w./@+-]+", new) else []


def _key_changed(document: Document, old: KeyPath, new: KeyPath) -> list[Splice]:
    """Rename a key where it stands, or else move it. Nothing is put onto a key that the file has."""
    data, value = document.data, lookup(document.data, old)
    is_renamed, wanted = old[:-1] == new[:-1], with_value(data, old, ABSENT)
    if is_renamed and lookup(data, new) is ABSENT:
        return _renamed(document, old, str(new[-1]))
    for path, leaf in leaves(value, new) if isinstance(value, dict) else [(new, value)]:
        steps = pairwise(lookup(wanted, path[:depth]) for depth in range(len(path) + 1))
        for part, (holder, inner) in zip(path, steps, strict=True):
            fits = inner is not ABSENT if isinstance(part, int) else holder is ABSENT or isinstance(holder, dict)
            if not fits:
                return []
        if lookup(wanted, path) is not ABSENT:
            return []
        wanted = with_value(wanted, path, leaf)
    splices = _renamed(document, old, str(new[-1])) if is_renamed else _moved(document, old, new, wanted)
    try:
        edited = Document(spliced(document.text, splices), document.language, None)
    except ConfigError:
        return []
    return splices if same(edited.data, wanted) else []


def _renamed(document: Document, old: KeyPath, name: str) -> list[Splice]:
    """A change for each place that spells the key, as every header below a TOML table does."""
    spans = [document.key_spans[old].key] if old in document.key_spans else []
    if document.language == "toml":
        spans = []
        for entry in _scanned(document.text):
            named = [depth for depth, part in enumerate(entry.path, 1) if isinstance(part, str)]
            keys = zip(reversed(named), reversed(entry.keys), strict=False)
            spans += [span for depth, span in keys if entry.path[:depth] == old]
    inner = (Span(a + 1, b - 1) if document.text[a] in "\"'" else Span(a, b) for a, b in spans)
    return [(span, name) for span in inner] if dotted((name,)) == name else []


def _moved(document: Document, old: KeyPath, new: KeyPath, wanted: dict[str, Any]) -> list[Splice]:
    if document.language != "toml" or len(document.text) > _LONGEST_REWRITTEN:
        return []
    places = {path: new + path[len(old) :] if starts_with(path, old) else path for path in document.key_spans}
    text = edit(document.text, document.data, wanted, {(): (), **places})
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", each) for each in (document.text, text))
    starts = [0, *accumulate(map(len, before))]
    steps = difflib.SequenceMatcher(None, before, after).get_opcodes()
    return [(Span(starts[a], starts[b]), "".join(after[c:d])) for tag, a, b, c, d in steps if tag != "equal"]


def _in_script(shell: "ScriptLaunch", one: Replacement, item: Diagnostic, merged: dict[str, Any]) -> list[Splice]:
    """The changes to a launch's flags and overrides."""
    words, text = shell.sources, shell.script.text
    heads = [(at, head) for at, word in enumerate(words) if (head := re.match(_SETTING, word.text))]
    paths = [_parts(head[2]) for _, head in heads]
    if not one.is_of_a_key:
        wanted = _parts(dotted(one.at) or (item.origin or "").lstrip("+").partition("=")[0])
        setters = [index for index, path in enumerate(paths) if wanted in (path, (*path, wanted[-1]))]
        if not setters:
            return []
        (at, head), ends = heads[setters[-1]], [*(at for at, _ in heads), len(words)]
        values = [(word, (word is words[at]) * head.end()) for word in words[at : ends[setters[-1] + 1]]]
        found = [(word, *s) for word, start in values for s in _value_changed(word.text, Span(start, 1 << 30), one)]
        return _in_word(text, *found[0]) if len(found) == 1 else []
    old, new = _parts(dotted(one.old)), tuple(map(str, one.new))
    splices = []
    for (at, head), path in zip(heads, paths, strict=True):
        if starts_with(path, old):
            if new + path[len(old) :] in paths or "*" in new or "[" in head[2]:
                return []
            has_dashes = head[1].startswith("--") and ("-" in head[2] or "_" not in head[2])
            parts, kept = head[2].split("."), shared_depth(old[:-1], new[:-1])
            span = Span(head.start(2) + sum(len(part) + 1 for part in parts[:kept]), head.start(2))
            span = span._replace(end=head.start(2) + len(".".join(parts[: len(old)])))
            if not (found_here := _in_word(text, words[at], span, ".".join(new[kept:]).replace("_", "_-"[has_dashes]))):
                return []
            # Hydra's + adds a key, and refuses one that is there.
            is_there = head[1] == "+" and lookup(merged, new + path[len(old) :]) not in (ABSENT, None)
            splices += found_here + (_in_word(text, words[at], Span(0, 1), "") if is_there else [])
    return list(dict.fromkeys(splices))


def _parts(key: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\[(\d+)\]", r".\1", key).replace("-", "_").split("."))


def _in_word(script: str, word: "Word", span: Span, new: str) -> list[Splice]:
    """Replace a part of a word where that is written, which may be in an assignment. It has to be in one piece."""
    offsets = [item.offset for item in word.characters[span.start : span.end]]
    written = Span(offsets[0], offsets[0] + len(offsets))
    is_whole = offsets == list(range(*written)) and script[slice(*written)] == word.text[slice(*span)]
    return [(written, new)] if is_whole else []


def spliced(text: str, splices: Sequence[Splice]) -> str:
    """The text with the changes made, which must not overlap."""
    pieces, done = [], 0
    for (start, end), new in sorted(splices):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]
