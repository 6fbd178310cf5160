"""Reads a file as text, with a message that names the cause when that fails."""

import codecs
import contextlib
import os
import stat
from collections.abc import Iterator
from contextvars import ContextVar
from typing import NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.loading.formats.unsaved import unsaved_content

LARGEST_FILE = 8 * 1024 * 1024

_USUAL_SIZE = 32 * 1024
_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_SAVE_AS_UTF8 = "save it as UTF-8"

_pipes: ContextVar[dict[tuple[int, int], bytes] | None] = ContextVar("pipes", default=None)
"""What each pipe held, by its device and inode."""


class TextFile(NamedTuple):
    text: str
    """With its line ends as they are, and without the byte-order mark."""
    encoding: str
    byte_order_mark: bytes

    def replaced_by(self, text: str) -> tuple[bytes, bytes]:
        """Its content, and that of another text in the same encoding."""
        return self.byte_order_mark + self.text.encode(self.encoding), self.byte_order_mark + text.encode(self.encoding)


@contextlib.contextmanager
def pipes_remembered() -> Iterator[None]:
    """Read each pipe or device only once in this block, and give the same text whenever it is asked for.

    A second read would find it empty, or wait for ever.
    """
    outer = _pipes.get()
    token = _pipes.set({} if outer is None else outer)
    try:
        yield
    finally:
        _pipes.reset(token)


def read_text(path: str) -> TextFile:
    try:
        content = _read_once(path)
    except FileNotFoundError:
        raise ConfigError.of("unreadable-file", "there is no such file", file=path, hint=similar_file(path)) from None
    except IsADirectoryError:
        raise ConfigError.of("unreadable-file", "this is a folder, not a file", file=path) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise ConfigError.of("unreadable-file", f"the file cannot be read: {reason.lower()}", file=path) from None
    check_size(len(content), path)
    return decode(content, path)


def check_size(size: int, path: str | None) -> None:
    if size > LARGEST_FILE:
        raise ConfigError.of("too-large", f"a config may be {LARGEST_FILE >> 20} MiB at most", file=path)


def _read_once(path: str) -> bytes:
    if (unsaved := unsaved_content(path)) is not None:
        return unsaved
    pipes = _pipes.get()
    if pipes is None or stat.S_ISREG((status := os.stat(path)).st_mode):
        return _read(path)
    identity = status.st_dev, status.st_ino
    if identity not in pipes:
        pipes[identity] = _read(path)
    return pipes[identity]


def _read(path: str) -> bytes:
    """A file's bytes, up to one more than a file may have."""
    with open(path, "rb") as file:
        content = file.read(_USUAL_SIZE)  # A read allocates all that it asks for.
        return content + file.read(LARGEST_FILE + 1 - _USUAL_SIZE) if len(content) == _USUAL_SIZE else content


def decode(content: bytes, path: str) -> TextFile:
    if content.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        raise ConfigError.of("encoding", "the file is in UTF-32", file=path, hint=_SAVE_AS_UTF8)
    mark = next((mark for mark in _BYTE_ORDER_MARKS if content.startswith(mark)), b"")
    encoding, body = _BYTE_ORDER_MARKS.get(mark, "utf-8"), content[len(mark) :]
    if encoding == "utf-8" and b"\0" in body:
        sample = body[:1000]
        if (
            max(sample[0::2].count(0), sample[1::2].count(0))
            > len(sample) * 0.4
            > min(sample[0::2].count(0), sample[1::2].count(0))
        ):
            message = "the file seems to be in UTF-16, without a byte-order mark"
            raise ConfigError.of("encoding", message, file=path, hint=_SAVE_AS_UTF8)
        raise ConfigError.of("encoding", "the file is binary, not text", file=path)
    try:
        return TextFile(body.decode(encoding), encoding, mark)
    except UnicodeDecodeError as error:
        line = body[: error.start].decode(encoding, "replace").count("\n") + 1
        message = f"the file is not valid {encoding.upper()}: it has the byte 0x{body[error.start]:02X}"
        hint = f"it may be in Windows-1252 or another legacy encoding; {_SAVE_AS_UTF8}"
        raise ConfigError.of("encoding", message, file=path, line=line, hint=hint) from None


def similar_file(path: str) -> str | None:
    from prime_configs.core.errors.formatting import nearest

    folder, name = os.path.split(path)
    try:
        close = nearest(name, os.listdir(folder or "."), 0.8)
    except OSError:
        return None
    return f"did you mean {os.path.join(folder, close)}?" if close and close != name else None
