"""Prints diagnostics, verdicts, JSON and progress."""

import contextlib
import json
import math
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TextIO, TypeVar

from prime_configs.commands.printing.streams import inert
from prime_configs.core.errors.diagnostic import MOST_PRINTED, ConfigWarning, Diagnostic
from prime_configs.core.errors.formatting import printable

if TYPE_CHECKING:
    from prime_configs.checking.verdict import Verdict

T = TypeVar("T")

_STYLES = {"error": "1;31", "warning": "1;33", "note": "1;36", "ok": "1;32", "bold": "1", "dim": "2"}
_DIFF_STYLES = {"+": "ok", "-": "error", "@": "note"}
_MANY = 10
_MOST_NAMED = 3


def paint(text: str, style: str, stream: TextIO | None = None) -> str:
    """`text` in colour, if `stream` (by default stdout) is a terminal that wants it."""
    wanted = (stream or sys.stdout).isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if wanted else text


def print_diagnostics(diagnostics: Iterable[Diagnostic], stream: TextIO | None = None) -> None:
    """Prints errors, then warnings, then notes, up to `MOST_PRINTED` in all."""
    ordered = sorted(diagnostics, key=lambda item: ("error", "warning", "note").index(item.severity))
    for item in ordered[:MOST_PRINTED]:
        label = f"{item.severity}[{item.code}]"
        text = inert(str(item)).replace(label, paint(label, item.severity, stream), 1)
        print(re.sub(r"(?m)\^+$", paint(r"\g<0>", item.severity, stream), text), file=stream)
    if len(ordered) > MOST_PRINTED:
        print(f"... and {len(ordered) - MOST_PRINTED} more; --json lists them all", file=stream)


@contextlib.contextmanager
def config_warnings_printed() -> Iterator[None]:
    """Print each ConfigWarning that is issued in this block to stderr, like any other diagnostic."""
    show_other = warnings.showwarning

    def show(message: Any, *details: Any) -> None:
        if isinstance(message, ConfigWarning):
            print_diagnostics([message.diagnostic], sys.stderr)
        else:
            show_other(message, *details)

    with warnings.catch_warnings():
        warnings.simplefilter("always", ConfigWarning)
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def verdict_line(verdict: "Verdict", stream: TextIO | None = None) -> str:
    severities = [item.severity for item in verdict.diagnostics]
    counts = [counted(severities.count(word), word) for word in ("error", "warning") if word in severities]
    outcome = ", ".join([paint("ok", "ok", stream) if verdict.ok else paint("failed", "error", stream), *counts])
    if verdict.failed_under:
        outcome += f" under {verdict.failed_under}"
    name = printable(" + ".join(verdict.launch.files) or "command line")
    line = f"{name}: {outcome} ({verdict.description})" if verdict.kind else f"{name}: {outcome}"
    if not (names := list(dict.fromkeys(item.what for item in verdict.not_checked))):
        return line
    more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return f"{line}; not checked: {printable(', '.join(names[:_MOST_NAMED]))}{more}"


def print_diff(diff: str) -> None:
    for line in diff.split("\n")[:-1]:
        print(paint(line, _DIFF_STYLES[line[0]]) if line[0] in _DIFF_STYLES else line)


def print_json(data: Any) -> None:
    print(json.dumps(_finite(data), indent=2, default=str))


def _finite(value: Any) -> Any:
    """The value with text in place of inf and nan, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _finite(inner) for key, inner in value.items()}
    if isinstance(value, (list, tuple)):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def annotation(item: Diagnostic) -> str:
    """A diagnostic as a GitHub Actions workflow command."""

    def escaped(text: object, also: str = "") -> str:
        return "".join(f"%{ord(c):02X}" if c in f"%\n{also}" else c for c in str(text))

    head, *rest = str(item).split("\n")
    lines = [head.partition(f"[{item.code}]: ")[2] if item.file else head, *rest[2 * bool(item.excerpt) :]]
    file = item.file and printable(item.file)
    properties = {"file": file, "line": item.line, "col": item.column, "title": item.code}
    where = ",".join(f"{name}={escaped(value, ':,')}" for name, value in properties.items() if value is not None)
    message = escaped("\n".join(line.strip() for line in lines))
    return f"::{'notice' if item.severity == 'note' else item.severity} {where}::{message}"


def with_progress(items: Sequence[T], verb: str) -> Iterator[T]:
    """Yields each item, and shows a counter if stderr is a terminal. Call `clear_progress` before printing."""
    try:
        for done, item in enumerate(items):
            if len(items) >= _MANY and sys.stderr.isatty():
                print(f"\r{verb} {done + 1}/{len(items)}", end="", file=sys.stderr, flush=True)
            yield item
    finally:
        clear_progress(items)


def clear_progress(items: Sequence[object]) -> None:
    if len(items) >= _MANY and sys.stderr.isatty():
        print(f"\r{' ' * 40}\r", end="", file=sys.stderr, flush=True)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
