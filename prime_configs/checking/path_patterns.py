"""The file patterns of `exclude` and `per-file-ignores`, which are read as ruff reads its own."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase


def matches(pattern: str, path: str, root: str) -> bool:
    """Whether the pattern fits the name of `path`, or its whole path from the folder `root`. `*` crosses slashes."""
    name, relative = os.path.basename(os.path.abspath(path)), os.path.relpath(path, root or ".").replace(os.sep, "/")
    for plain in _alternatives(pattern.rstrip("/")):
        anchored = os.path.relpath(plain, root or ".") if os.path.isabs(plain) else plain.removeprefix("./")
        if fnmatchcase(name, plain) or fnmatchcase(relative, anchored):
            return True
    return False


def covers(pattern: str, path: str, root: str) -> bool:
    """Whether the pattern matches `path`, or a folder between it and `root`."""
    parts = os.path.relpath(path, root or ".").split(os.sep)
    depths = [len(parts)] if parts[0] == os.pardir else range(1, len(parts) + 1)
    return any(matches(pattern, os.path.join(root, *parts[:depth]), root) for depth in depths)


def _alternatives(pattern: str) -> Iterator[str]:
    """The plain patterns that one stands for: `{a,b}` is either, and `**/` may be no folder at all."""
    choice = re.search(r"\{([^{}]*,[^{}]*)\}|\*\*/", pattern)
    if choice is None:
        yield pattern
        return
    for option in choice[1].split(",") if choice[1] else ("", "*/"):
        yield from (pattern[: choice.start()] + option + rest for rest in _alternatives(pattern[choice.end() :]))
