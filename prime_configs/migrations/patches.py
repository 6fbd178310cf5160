"""A migration as a unified diff that is safe to put in a log."""

import difflib
import re

from prime_configs.core.display import printable
from prime_configs.core.masking import MASK, mask_line, masked
from prime_configs.loading.toml_scanner import scan


def unified_diff(old: str, new: str, file: str) -> str:
    """Both texts are valid TOML. Secrets are masked, and control characters escaped."""
    if old == new:
        return ""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", _without_secrets(text)) for text in (old, new))
    return "".join(map(_shown_line, difflib.unified_diff(before, after, printable(file), printable(file))))


def _without_secrets(text: str) -> str:
    """With as many lines. A line alone may not tell: its key can stand above it, or in its table's header."""
    kept, position = [], 0
    for entry in scan(text):
        value = text[entry.value.start : entry.value.end]
        if value[0] not in "[{" and value not in ("true", "false") and masked("", entry.path) == MASK:
            kept += [text[position : entry.value.start], f'"{MASK}"', *re.findall(r"\r?\n", value)]
            position = entry.value.end
    return "".join([*kept, text[position:]])


def _shown_line(line: str) -> str:
    body = line.rstrip("\r\n")
    shown = "\t".join(map(printable, mask_line(body).split("\t")))
    return shown + (line[len(body) :] or "\n\\ No newline at end of file\n")
