"""Standard output and error while a command runs: always there, in UTF-8, and free of commands to GitHub Actions."""

import contextlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, TextIO, cast

# GitHub's runner obeys a line that starts with "::" after any blanks, and its older "##[" anywhere in a line.
_LEADING_COLONS = re.compile(r"(?:^|(?<=[\r\n]))([^\S\r\n]*):(?=:)")


def inert(text: str) -> str:
    """`text` with each workflow command escaped, in a way that a JSON or TOML string reads back unchanged."""
    text = text.replace("##[", "#\\u0023[")
    return _LEADING_COLONS.sub(r"\1:\\", text) if "::" in text else text


class _InertStream:
    def __init__(self, stream: TextIO) -> None:
        self.unescaped = stream

    def write(self, text: str) -> int:
        self.unescaped.write(inert(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unescaped, name)


def print_workflow_command(line: str) -> None:
    """The one way to print a line that GitHub Actions is meant to obey."""
    print(line, file=getattr(sys.stdout, "unescaped", sys.stdout))


@contextlib.contextmanager
def guarded_output() -> Iterator[None]:
    """Make stdout and stderr safe to print to in this block, even if the shell has closed one (`>&-`)."""
    with contextlib.ExitStack() as stack:
        for stream, redirect in ((sys.stdout, contextlib.redirect_stdout), (sys.stderr, contextlib.redirect_stderr)):
            stream = stream or stack.enter_context(open(os.devnull, "w"))
            if hasattr(stream, "reconfigure"):
                # TOML in a pipe has to be UTF-8 under any locale, and a terminal may lack a key's characters.
                stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
            stack.enter_context(redirect(cast(TextIO, _InertStream(stream))))
        yield
