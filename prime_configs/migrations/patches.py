"""A change to a file as a unified diff that is safe to put in a log."""

import difflib
import os
import re

from prime_configs.checking.inputs.folders import SCRIPT_ENDINGS
from prime_configs.core.errors.formatting import printable
from prime_configs.core.errors.secret_spans import secret_spans
from prime_configs.core.errors.secrets import KnownSecrets, mask_spans, secrets_in
from prime_configs.loading.layers import FORMATS, Document, language_of

_WINDOW = 400


def unified_diff(old: str, new: str, file: str) -> str:
    """Both texts are valid configs or scripts. Secrets are masked, and control characters escaped."""
    if old == new:
        return ""
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", _without_secrets(text, file)) for text in (old, new))
    lines = [f"--- {printable(file)}\n", f"+++ {printable(file)}\n"]
    for hunk in _WindowedMatcher(before, after).get_grouped_opcodes():
        lines.append(f"@@ -{_range(hunk[0][1], hunk[-1][2])} +{_range(hunk[0][3], hunk[-1][4])} @@\n")
        for tag, start, end, new_start, new_end in hunk:
            lines += [("-", " ")[tag == "equal"] + line for line in before[start:end]]
            lines += ["+" + line for line in after[new_start:new_end] if tag != "equal"]
    return "".join(map(_shown_line, lines))


class _WindowedMatcher(difflib.SequenceMatcher[str]):
    """Matches a few hundred lines at a time, since difflib's time grows with the square of the changes."""

    def __init__(self, before: list[str], after: list[str]) -> None:
        super().__init__()
        self._before, self._after = before, after

    def get_matching_blocks(self) -> list[difflib.Match]:
        blocks: list[difflib.Match] = []
        old = new = 0
        while old < len(self._before) and new < len(self._after):
            window = difflib.SequenceMatcher(None, self._before[old : old + _WINDOW], self._after[new : new + _WINDOW])
            found = window.get_matching_blocks()[:-1]
            # The matches near the window's end may be wrong for what follows, so they are looked for again.
            for block in found[: (len(found) + 1) // 2]:
                if blocks and block.a == block.b == 0 and blocks[-1].a + blocks[-1].size == old:
                    blocks[-1] = blocks[-1]._replace(size=blocks[-1].size + block.size)
                else:
                    blocks.append(difflib.Match(old + block.a, new + block.b, block.size))
            old, new = (
                (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size)
                if found
                else (old + _WINDOW, new + _WINDOW)
            )
        return [*blocks, difflib.Match(len(self._before), len(self._after), 0)]


def _range(start: int, end: int) -> str:
    return str(start + 1) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _without_secrets(text: str, file: str) -> str:
    """Masked as a whole, since a value's key can stand on an earlier line."""
    language = FORMATS.get(os.path.splitext(file)[1]) or language_of(text)
    known = KnownSecrets(secrets_in(text if file.endswith(SCRIPT_ENDINGS) else Document(text, language, file).data))
    return mask_spans(text, [*secret_spans(text), *known.spans(text)])


def _shown_line(line: str) -> str:
    body = line.rstrip("\r\n")
    shown = "\t".join(map(printable, body.split("\t")))
    return shown + (line[len(body) :] or "\n\\ No newline at end of file\n")
