"""Lets their code believe that it writes and deletes files, while only a folder of ours changes.

What it writes goes to a copy of the path below that folder, and what it deletes is only hidden from it. The guard
stays on, and stops any way of writing that is not redirected here.
"""

import builtins
import contextlib
import errno
import functools
import glob
import io
import os
import pathlib
import shutil
import tempfile
import types
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from prime_configs.foreign.worker import guard

_MOST_LINKS = 40
_active: "Redirection | None" = None


class Redirection:
    """The files as their code sees them. A place is an absolute path without links, and has a copy below `folder`."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._hidden: set[str] = set()
        self._copies: dict[str, str] = {}
        self.heeds_permissions = True
        self.deleted: list[str] = []
        """The real files and folders that would be gone."""

    def written(self) -> dict[str, bytes]:
        """The content of each file that would be written, by its place."""
        with guard.lifted():
            copies = {place: pathlib.Path(copy) for place, copy in self._copies.items() if not os.path.islink(copy)}
            return {place: copy.read_bytes() for place, copy in copies.items() if copy.is_file()}

    def empty(self, path: str) -> None:
        """Make a folder look as if it were there, and held nothing."""
        self._hidden.add(place := self._place(path))
        os.makedirs(self._copy(place), exist_ok=True)

    def _copy(self, place: str) -> str:
        drive, rest = os.path.splitdrive(place)
        return os.path.join(self._folder, drive.strip(":\\"), rest.lstrip(os.sep))

    def _is_real(self, place: str) -> bool:
        return not any((place + os.sep).startswith(top + os.sep) for top in self._hidden) and os.path.lexists(place)

    def _seen(self, place: str) -> str:
        copy = self._copy(place)
        return place if not os.path.lexists(copy) and self._is_real(place) else copy

    def _place(self, path: Any, follows: bool = True) -> str:
        place, *parts = pathlib.PurePath(os.getcwd(), os.fsdecode(path)).parts
        links = 0
        while parts:
            place = os.path.normpath(os.path.join(place, parts.pop(0)))
            if (parts or follows) and os.path.islink(seen := self._seen(place)):
                if (links := links + 1) > _MOST_LINKS:
                    raise _error(errno.ELOOP)
                place, *parts = pathlib.PurePath(os.path.dirname(place), os.readlink(seen), *parts).parts
        return place

    def _to_write(self, place: str) -> str:
        """The copy of a place, ready to be changed: its folder is there, and it has what the real file holds."""
        copy, seen, folder = self._copy(place), self._seen(place), os.path.dirname(place)
        if not os.path.isdir(self._seen(folder)):
            raise _error(errno.ENOTDIR if os.path.lexists(self._seen(folder)) else errno.ENOENT)
        if self.heeds_permissions and self._is_real(folder) and not os.access(folder, os.W_OK):
            raise _error(errno.EACCES)
        os.makedirs(copy if _is_folder(seen) else os.path.dirname(copy), exist_ok=True)
        if seen == place and not os.path.lexists(copy):
            shutil.copyfile(place, copy, follow_symlinks=False)
        self._copies[place] = copy
        return copy

    def _forget(self, place: str) -> None:
        self.deleted += [place] * self._is_real(place)
        self._hidden.add(place)
        with guard.lifted(), contextlib.suppress(FileNotFoundError):
            copy = self._copy(place)
            shutil.rmtree(copy) if _is_folder(copy) else os.unlink(copy)

    def read(self, real: Any, path: Any, *more: Any, **options: Any) -> Any:
        follows = real.__name__ not in ("lstat", "readlink") and options.get("follow_symlinks", True)
        return real(self._seen(self._place(path, follows)), *more, **options)

    def change(self, real: Any, path: Any, *more: Any, **options: Any) -> Any:
        return real(self._to_write(self._place(path)), *more, **options)

    def open(self, real: Any, path: Any, *more: Any, **options: Any) -> Any:
        mode = more[0] if more else options.get("mode" if real.__module__ in ("io", "_io") else "flags", "r")
        writes = mode & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) if isinstance(mode, int) else set(mode) & set("wax+")
        return (self.change if writes else self.read)(real, path, *more, **options)

    def mkdir(self, real: Any, path: Any, *more: Any, **options: Any) -> None:
        if os.path.lexists(self._seen(place := self._place(path, follows=False))):
            raise _error(errno.EEXIST)
        real(self._to_write(place))

    def symlink(self, real: Any, target: Any, path: Any, *more: Any, **options: Any) -> None:
        real(target, self._to_write(self._place(path, follows=False)))

    def rename(self, real: Any, source: Any, target: Any, **options: Any) -> None:
        old, new = self._place(source, follows=False), self._place(target, follows=False)
        if _is_folder(self._seen(old)):  # It may be too large to copy.
            guard.stop("move a folder")
        real(self._to_write(old), self._to_write(new))
        if old != new:
            self._forget(old)

    def delete(self, real: Any, path: Any, ignore_errors: bool = False, *more: Any, **options: Any) -> None:
        seen = self._seen(place := self._place(path, follows=False))
        is_a_folder = _is_folder(seen)
        with contextlib.suppress(*[OSError] * ignore_errors):
            os.lstat(seen)
            if is_a_folder != (real.__name__ in ("rmdir", "rmtree")):
                raise _error(errno.EISDIR if is_a_folder else errno.ENOTDIR)
            if real.__name__ == "rmdir" and self.listdir(os.listdir, place):
                raise _error(errno.ENOTEMPTY)
            self._forget(place)

    def listdir(self, real: Any, path: Any) -> list[str]:
        names = real(seen := self._seen(place := self._place(path)))
        names += real(place) if seen != place and self._is_real(place) else []
        return sorted({name for name in names if os.path.lexists(self._seen(os.path.join(place, name)))})

    def scandir(self, real: Any, path: Any) -> "_Listing":
        return _Listing(_Entry, [os.path.join(path, name) for name in self.listdir(os.listdir, path)])


class _Listing(map, contextlib.AbstractContextManager):  # type: ignore[type-arg]
    def close(self, *failure: object) -> None:
        pass

    __exit__ = close


class _Entry:
    """Stands for an `os.DirEntry`, which cannot be made by hand."""

    def __init__(self, path: str) -> None:
        self.path, self.name = path, os.path.basename(path)

    def __fspath__(self) -> str:
        return self.path

    def __getattr__(self, name: str) -> Any:
        def ask(follow_symlinks: bool = True) -> Any:
            path = pathlib.Path(self.path)
            if not follow_symlinks and path.is_symlink():
                return path.lstat() if name == "stat" else False
            return name != "is_junction" and getattr(path, name)()

        return ask


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _error(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def _redirecting(real: Any, method: Callable[..., Any]) -> Any:
    @functools.wraps(real)
    def call(*arguments: Any, **options: Any) -> Any:
        global _active
        files, path = _active, arguments[method is Redirection.symlink] if arguments else None
        is_a_path = isinstance(path, (str, os.PathLike)) and os.fspath(path) not in ("", os.devnull)
        if not (files and is_a_path and guard.is_on()) or any(options[key] for key in options if "dir_fd" in key):
            return real(*arguments, **options)
        _active = None  # The method itself needs the real files.
        try:
            return method(files, real, *arguments, **options)
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) if error.errno else error from None
        finally:
            _active = files

    return call


@functools.cache
def _install() -> None:
    """Replace the functions for good, as a module that imports one by name keeps it."""
    methods = {
        Redirection.read: "stat lstat readlink access",
        Redirection.change: "chmod utime",
        Redirection.delete: "remove unlink rmdir rmtree",
        Redirection.rename: "rename replace",
        **{getattr(Redirection, name): name for name in ("open", "mkdir", "symlink", "listdir", "scandir")},
    }
    # pathlib keeps the functions of its own in Python 3.10, and glob in 3.13.
    keepers = [getattr(pathlib, "_NormalAccessor", None), getattr(glob, "_StringGlobber", None)]
    for method, names in methods.items():
        for holder in (os, io, builtins, shutil, *filter(None, keepers)):
            for name in names.split():
                real = getattr(holder, name, None)
                if isinstance(real, types.BuiltinFunctionType) or (real and holder not in keepers):
                    wrapper = _redirecting(real, method)
                    setattr(holder, name, staticmethod(wrapper) if holder in keepers else wrapper)


@contextlib.contextmanager
def redirected(scratch: str, emptied: Iterable[str] = ()) -> Iterator[Redirection]:
    """Redirect the file operations of this block to a folder in `scratch`, which is removed after it.

    The `emptied` folders look empty. A move of a whole folder is refused.
    """
    global _active
    _install()
    with guard.lifted():
        folder = os.path.realpath(tempfile.mkdtemp(dir=scratch))
    try:
        files, guard.writable = Redirection(folder), folder
        for path in emptied:
            with contextlib.suppress(OSError, ValueError):  # Their code will run into that itself.
                files.empty(path)
        _active = files
        yield files
    finally:
        _active = guard.writable = None
        with guard.lifted():
            shutil.rmtree(folder, ignore_errors=True)
