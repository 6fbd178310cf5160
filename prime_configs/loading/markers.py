"""Comments that are addressed to us: `# prime-configs: partial`, `base FILE` and `ignore CODE`.

`partial` and `base` count among the comments at the top of a file. An `ignore` counts for its own line; alone on a
line, for the next one; and alone among the comments at the top, for the whole file.
"""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic, Severity
from prime_configs.core.errors.formatting import nearest, shown
from prime_configs.loading.formats.unsaved import is_file
from prime_configs.loading.layers import Document
from prime_configs.loading.locations import Lines, Span

_MARKER = r"(?m)#[ \t]*prime-configs:[ \t]*(\w*)([^\r\n]*)"
_COMMENT_LINES = r"(?:[ \t]*(?:#.*|\r)?(?:\n|\Z))*"
_OPEN_STRING = r"""(?:[^"'#]|"(?:[^"\\]|\\.)*"|'[^']*')*"(?:[^"\\]|\\.)+"""
_WORDS = ("partial", "base", "ignore")
_LONGEST_CHAIN = 64


class Marker(NamedTuple):
    word: str
    argument: str
    span: Span
    is_at_top: bool

    @property
    def codes(self) -> list[str]:
        """The codes of an `ignore`, which commas or blanks part."""
        return self.argument.replace(",", " ").split()


def markers_in(text: str) -> Iterator[Marker]:
    if "prime-configs:" not in text:
        return
    top = _end_of_comments(text, 0)
    for found in re.finditer(_MARKER, text):
        if re.fullmatch(_OPEN_STRING, text[max(0, found.start() - 500) : found.start()].rpartition("\n")[2]):
            continue
        argument = re.split(r"(?<=\s)#", found[2])[0].strip()
        yield Marker(found[1], argument, Span(*found.span()), found.start() < top)


def is_marked_partial(text: str) -> bool:
    return any(marker.word == "partial" and marker.is_at_top for marker in markers_in(text))


def declares_base(text: str) -> bool:
    return bool(_base_markers(text))


def base_files(text: str, file: str | None) -> list[str]:
    """The files that a text itself names as its bases, as paths from the working folder. Nothing is read."""
    return [_base_path(marker, file) for marker in _base_markers(text) if marker.argument]


def bases_of(overlay: Document, read: Callable[[str], Document] = Document.read) -> list[Document]:
    """Every file that `overlay` stands on, each once, weakest first.

    Raises ConfigError for a base that cannot be read, and for bases that form a circle.
    """
    found: dict[str, Document] = {}

    def visit(document: Document, above: dict[str, str]) -> None:
        for marker in _base_markers(document.text):
            path = _base_path(marker, document.file)
            real = os.path.realpath(path) if is_file(path) else None
            if not marker.argument:
                problem = "base needs a file after it", "write # prime-configs: base ../rl.toml"
            elif real is None:
                problem = f"the base {path} is not a file", "a base's path starts at the folder of the overlay"
            elif real in above:
                circle = [*list(above.values())[list(above).index(real) :], path]
                problem = f"the bases form a circle: {' -> '.join(circle)}", "delete one of their base lines"
            elif len(above) > _LONGEST_CHAIN:
                problem = f"a chain may have {_LONGEST_CHAIN} bases at most", "merge some of them"
            else:
                if real not in found:
                    base = read(path)
                    visit(base, above | {real: path})
                    found[real] = base
                continue
            raise ConfigError([_about(marker, Lines(document.text, document.file), "error", *problem)])

    if declares_base(overlay.text):
        visit(overlay, {os.path.realpath(overlay.file): overlay.file} if overlay.file else {})
    return list(found.values())


def with_bases(files: Sequence[str], read: Callable[[str], Document] = Document.read) -> list[str]:
    """`files`, and the bases that they declare but do not include, each as far to the front as its own bases allow.

    Raises ConfigError as `bases_of` does. A file of `files` that cannot be read is passed over.
    """
    ordered = list(files)
    for file in files:
        try:
            overlay = read(file)
        except ConfigError:
            continue
        position = 0
        for base in (str(base.file) for base in bases_of(overlay, read)):
            present, real = list(map(os.path.realpath, ordered)), os.path.realpath(base)
            if real in present:
                position = max(position, present.index(real) + 1)
            else:
                position = min(position, ordered.index(file))
                ordered.insert(position, base)
                position += 1
    return ordered


def ignored_codes(text: str) -> dict[int | None, set[str]]:
    """The codes that a text silences, by line. Under None are those for the whole file."""
    ignored: dict[int | None, set[str]] = {}
    line, counted_to = 1, 0
    for marker in markers_in(text):
        if marker.word == "ignore":
            start = text.rfind("\n", 0, marker.span.start) + 1
            line, counted_to = line + text.count("\n", counted_to, start), start
            meant = line + text.count("\n", start, _end_of_comments(text, start))
            ignored.setdefault(None if marker.is_at_top else meant, set()).update(marker.codes)
    return ignored


def marker_warnings(text: str, file: str | None) -> Iterator[Diagnostic]:
    """A warning for each marker that has no effect."""
    from prime_configs.core.errors.codes import CODES

    lines = functools.cache(lambda: Lines(text, file))
    for marker in markers_in(text):
        problems = []
        if marker.word not in _WORDS:
            close = nearest(marker.word, _WORDS, 0.6)
            hint = f"did you mean {close}?" if close else "the markers are partial, base FILE and ignore CODE"
            problems.append((f"there is no marker {shown(marker.word)}", hint))
        elif marker.word != "ignore":
            problems += [(f"{marker.word} has no effect here", "move it to the first line")] * (not marker.is_at_top)
        elif not marker.codes:
            problems.append(("ignore needs a code after it", "a warning's code is in its brackets: warning[CODE]"))
        else:
            for code in (code for code in marker.codes if code not in CODES):
                close = nearest(code, CODES, 0.6)
                hint = f"did you mean {close}?" if close else "put a second # before a comment"
                problems.append((f"there is no code {shown(code)} to ignore", hint))
        for problem in problems:
            yield _about(marker, lines(), "warning", *problem)


def _end_of_comments(text: str, start: int) -> int:
    """Where the comments and blank lines that begin at `start` end."""
    comments = re.compile(_COMMENT_LINES).match(text, start)
    return comments.end() if comments else start


def _base_markers(text: str) -> list[Marker]:
    return [marker for marker in markers_in(text) if marker.word == "base" and marker.is_at_top]


def _base_path(marker: Marker, file: str | None) -> str:
    if file and os.path.exists(file) and not os.path.isfile(file):
        file = None  # A pipe is in no folder, so its bases are found from the working folder.
    if file and os.path.islink(file):
        file = os.path.relpath(os.path.realpath(file))
    path = os.path.join(os.path.dirname(file or ""), marker.argument.strip("\"'").replace("\0", ""))
    short = os.path.normpath(path)
    # After a linked folder, `..` does not lead to where the text says.
    return short if os.path.realpath(short) == os.path.realpath(path) else path


def _about(marker: Marker, lines: Lines, severity: Severity, message: str, hint: str) -> Diagnostic:
    return Diagnostic(severity, "bad-marker", message, hint=hint, **lines.location(marker.span).details())
