"""Replaces a file in one step, so that a crash leaves either the old content or the new."""

import contextlib
import errno
import os
import stat
import warnings

from prime_configs.core.errors.diagnostic import ConfigWarning, Diagnostic


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Writes through a symlink. A file that exists keeps its mode and, as far as the system allows, its owner.

    Raises OSError, also for a read-only file and for anything but a regular file. Issues a ConfigWarning if the file
    has other hard links, since they keep the old content.
    """
    old = replaceable(path)
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        create_like(old, temporary, content)
        os.replace(temporary, target)
    except BaseException as error:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        if isinstance(error, OSError):
            raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
        raise
    warn_of_split_link(path, old)


def create_like(old: os.stat_result | None, path: str | os.PathLike[str], content: bytes) -> None:
    """Write a new file to the disk, with the mode and the owner of the file that it is to replace."""
    with open(path, "xb") as file:
        if old:
            # Only root may give a file away, but anyone may give it to a group of theirs.
            for owner, group in ((-1, old.st_gid), (old.st_uid, -1)) if hasattr(os, "chown") else ():
                with contextlib.suppress(OSError):
                    os.chown(path, owner, group)
            os.chmod(path, stat.S_IMODE(old.st_mode))
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def warn_of_split_link(path: str | os.PathLike[str], old: os.stat_result | None) -> None:
    if old and old.st_nlink > 1:
        message = "this file was a hard link, and is now a file of its own; its other names keep the old content"
        hint = "link them again with ln -f, or use symbolic links, which are written through"
        warning = Diagnostic("warning", "split-link", message, file=os.fspath(path), hint=hint)
        warnings.warn(ConfigWarning(warning), stacklevel=4)


def replaceable(path: str | os.PathLike[str]) -> os.stat_result | None:
    """The status of the file at `path`, or None if there is none yet. Raises OSError if it must not be replaced."""
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(status.st_mode):
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), os.fspath(path))
    if not stat.S_ISREG(status.st_mode):
        raise OSError(errno.EINVAL, "It is a pipe, socket or device, not a regular file", os.fspath(path))
    # A rename needs only the folder's permission, and root may write to anything. The mode still says what was meant.
    if not (status.st_mode & 0o222 and os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, "It has no write permission", os.fspath(path))
    return status
