"""Standard input, which `-` stands for in place of a file."""

import functools
import os
import re
import sys
from collections.abc import Sequence
from typing import TextIO

from prime_configs.checking.usage import UsageError
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.loading.formats.text_files import LARGEST_FILE, check_size, decode
from prime_configs.loading.formats.unsaved import stand_in, unsaved_content
from prime_configs.loading.layers import Document, language_of

STANDARD_INPUT = "<stdin>"


def read_config(path: str) -> Document:
    """A file, or standard input in the format that its text shows."""
    if path != STANDARD_INPUT:
        return Document.read(path)
    text = standard_input()
    return Document(text, language_of(text), path)


def standard_input() -> str:
    """The text of standard input, however often it is asked for. Raises ConfigError."""
    return decode(_content(STANDARD_INPUT), STANDARD_INPUT).text


def with_standard_input(words: Sequence[str], name: str = STANDARD_INPUT) -> list[str]:
    """The words with `name` for each `-` that stands where a file does: before the first flag, or after an @."""
    first_flag = next((at for at, word in enumerate(words) if re.match(r"--\w", word)), len(words))
    return [
        name if word == "-" and (at < first_flag or words[at - 1] == "@") else word for at, word in enumerate(words)
    ]


def standing_in_for(file: str, words: Sequence[str]) -> list[str]:
    """Have standard input read in place of `file`, and return the words with that file for their `-`."""
    if not file or os.path.isdir(file):
        raise UsageError("--stdin-filename takes the path of a file")
    if STANDARD_INPUT not in with_standard_input(words := words or ["-"]):
        raise UsageError("--stdin-filename says where the text of - belongs, so write - in place of the file")
    stand_in(file, _content(file))
    return with_standard_input(words, file)


def _content(name: str) -> bytes:
    if (content := unsaved_content("-")) is None:
        content = _content_of(sys.stdin) if sys.stdin else b""
    check_size(len(content), name)
    if not content.strip():  # The command before the pipe has probably failed.
        raise ConfigError.of("nothing-to-check", "standard input is empty", file=name)
    return content


@functools.lru_cache(maxsize=1)
def _content_of(stream: TextIO) -> bytes:
    if hasattr(stream, "buffer"):
        return stream.buffer.read(LARGEST_FILE + 1)
    return stream.read(LARGEST_FILE + 1).encode()
