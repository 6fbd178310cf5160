"""Texts that stand in for files, such as an editor's buffers. Such a file need not exist, though its folder does."""

import contextlib
import os
from collections.abc import Iterator
from contextvars import ContextVar

_contents: ContextVar[dict[str, bytes] | None] = ContextVar("unsaved", default=None)
"""By the real path of each file."""


@contextlib.contextmanager
def with_unsaved_files() -> Iterator[None]:
    """Open a block in which `stand_in` may be called. Other threads do not see its texts."""
    token = _contents.set({})
    try:
        yield
    finally:
        _contents.reset(token)


def stand_in(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Have `content` read in place of the file at `path`, until the block ends."""
    contents = _contents.get()
    assert contents is not None
    contents[os.path.realpath(path)] = content.encode(errors="surrogatepass") if isinstance(content, str) else content


def unsaved_content(path: str) -> bytes | None:
    contents = _contents.get()
    return contents.get(os.path.realpath(path)) if contents and "\0" not in path else None


def unsaved_names_in(folder: str) -> set[str]:
    if not (contents := _contents.get()):
        return set()
    real = os.path.realpath(folder)
    return {name for parent, name in map(os.path.split, contents) if parent == real}


def is_file(path: str) -> bool:
    """Like `os.path.isfile`, with the unsaved files."""
    return os.path.isfile(path) or unsaved_content(path) is not None


def exists(path: str) -> bool:
    """Like `os.path.exists`, with the unsaved files."""
    return os.path.exists(path) or unsaved_content(path) is not None
