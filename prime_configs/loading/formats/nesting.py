"""Refuses deeply nested text before a parser spends time or stack on it."""

import re
from itertools import accumulate

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.provenance import DEEPEST_NESTING

# A parser gets through this much text at once, however it is nested.
_SMALL = 16 * 1024
_STRINGS_AND_COMMENTS = (
    rb'''"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*(?:"{3,5})?|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'''
    rb"""'''[\s\S]*?(?:'{3,5}|\Z)|'[^'\n]*'?|#[^\n]*"""
)


def too_deep(file: str | None) -> ConfigError:
    return ConfigError.of("too-large", f"tables and lists may be nested {DEEPEST_NESTING} levels at most", file=file)


def check_nesting(text: str, file: str | None) -> None:
    """Raises ConfigError if the brackets in TOML or JSON text are nested too deeply."""
    if len(text) <= _SMALL:
        return
    code = re.sub(_STRINGS_AND_COMMENTS, b"", text.encode(errors="replace"))
    brackets = _only(b"[]{}", code)
    steps = memoryview(brackets.translate(bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff"))).cast("b")
    if b"." * DEEPEST_NESTING in _only(b".,=\n", code) or DEEPEST_NESTING + 2 in accumulate(steps):
        raise too_deep(file)


def _only(kept: bytes, code: bytes) -> bytes:
    return code.translate(None, bytes(byte for byte in range(256) if byte not in kept))
