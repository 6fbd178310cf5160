"""Stops their code from using the network, starting a process or writing a file.

It guards against accidents, such as a validator that installs a package. It is no sandbox: code that means to get
past it can.
"""

import contextlib
import importlib
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, NoReturn

from prime_configs.foreign.worker import interference

_NETWORK = "connect bind sendto sendmsg getaddrinfo gethostbyname gethostbyaddr getnameinfo"
_PROCESSES = "subprocess.Popen os.system os.exec os.fork os.forkpty os.spawn os.posix_spawn os.startfile os.kill"
_FILES = "mkdir remove rename rmdir link symlink truncate chmod chown utime setxattr removexattr"
_ACTIONS = {
    **{f"socket.{name}": "use the network" for name in _NETWORK.split()},
    **dict.fromkeys(_PROCESSES.split(), "start a process"),
    **{f"os.{name}": "write a file" for name in _FILES.split()},
    "open": "write a file",
    "sqlite3.connect": "write a file",
}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_ON_THE_NAME = ("os.mkdir", "os.remove", "os.rename", "os.rmdir", "os.symlink")
"""These act on a link itself, and the other events on what it leads to."""

_is_on = False
writable: str | None = None
"""The one folder in which files may be written, if any. It has no link in its path."""


def install() -> None:
    global _is_on
    sys.addaudithook(_check)
    # multiprocessing starts its processes with this, which Python does not audit.
    with contextlib.suppress(ImportError):
        vars(importlib.import_module("_posixsubprocess"))["fork_exec"] = lambda *arguments: _check("os.fork", ())
    _is_on = True


@contextlib.contextmanager
def lifted() -> Iterator[None]:
    """For our own writes."""
    global _is_on
    was_on, _is_on = _is_on, False
    try:
        yield
    finally:
        _is_on = was_on


def is_on() -> bool:
    return _is_on


def _stays_inside(folder: str, event: str, arguments: tuple[Any, ...]) -> bool:
    paths = arguments[event == "os.symlink" : 2 if event in ("os.rename", "os.link", "os.symlink") else 1]
    places = (os.path.dirname(path) if event in _ON_THE_NAME else path for path in map(str, paths))
    return all(os.path.isabs(at) and (os.path.realpath(at) + os.sep).startswith(folder + os.sep) for at in places)


def _check(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _ACTIONS or not _is_on:
        return
    if event == "open" and (not arguments[2] & _WRITING or isinstance(arguments[0], int) or arguments[0] == os.devnull):
        return
    if event == "sqlite3.connect" and re.search(r"^:memory:$|mode=(ro|memory)\b", os.fsdecode(arguments[0])):
        return
    if event == "os.mkdir" and os.path.isdir(arguments[0]):
        return  # It fails by itself, which `exist_ok` expects.
    if writable and _ACTIONS[event] == "write a file" and _stays_inside(writable, event, arguments):
        return
    stop(_ACTIONS[event])


def stop(action: str) -> NoReturn:
    interference.record("blocked", action)
    raise PermissionError(f"prime-configs does not let this code {action}")
