"""Standard input, which `-` stands for in place of a file."""

import functools
import sys
from typing import TextIO

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.loading.formats.text_files import LARGEST_FILE, check_size, decode
from prime_configs.loading.layers import Document, language_of

STANDARD_INPUT = "<stdin>"


def read_config(path: str) -> Document:
    """A file, or standard input in the format that its text shows."""
    if path != STANDARD_INPUT:
        return Document.read(path)
    text = standard_input()
    return Document(text, language_of(text), path)


def standard_input() -> str:
    """Its text, however often it is asked for. Raises ConfigError."""
    content = _content_of(sys.stdin) if sys.stdin else b""
    check_size(len(content), STANDARD_INPUT)
    if not content.strip():  # The command before the pipe has probably failed.
        raise ConfigError.of("nothing-to-check", "standard input is empty", file=STANDARD_INPUT)
    return decode(content, STANDARD_INPUT).text


@functools.lru_cache(maxsize=1)
def _content_of(stream: TextIO) -> bytes:
    if hasattr(stream, "buffer"):
        return stream.buffer.read(LARGEST_FILE + 1)
    return stream.read(LARGEST_FILE + 1).encode()
