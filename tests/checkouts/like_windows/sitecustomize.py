"""Makes each Python that starts with this folder on its path like Windows, in its modules and its paths."""

import os
import pathlib
import signal
import sys

MISSING = {"_crypt", "_curses", "fcntl", "grp", "pwd", "readline", "resource", "syslog", "termios"}


class Without:
    """A finder that does not find the modules which Windows lacks."""

    def __init__(self, finder):
        self._finder = finder

    def find_spec(self, name, *more):
        return None if name in MISSING else self._finder.find_spec(name, *more)

    def __getattr__(self, name):
        return getattr(self._finder, name)


sys.meta_path[:] = map(Without, sys.meta_path)
for name in MISSING:
    sys.modules.pop(name, None)
for module, names in ((signal, "SIGHUP SIGALRM SIGUSR1"), (os, "killpg getpgid setsid")):
    for name in names.split():
        delattr(module, name)

# A path prints with backslashes, and still opens.
with_slashes = pathlib.PurePath.__str__
pathlib.PosixPath.__fspath__ = pathlib.PosixPath.as_posix = with_slashes
pathlib.PosixPath.__str__ = lambda path: with_slashes(path).replace("/", "\\")
