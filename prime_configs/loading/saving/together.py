"""Replaces several files, all or none.

A journal lists the files, and each other folder gets one that names it. Then the new and the old content of each file
are put beside it, and the new ones are renamed. While one of those is left, the write can be undone; after a SIGKILL,
by the next run.
"""

import contextlib
import errno
import glob
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import IO

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.loading.saving.atomic import create_like, replaceable, warn_of_split_link


def write_together(contents: Mapping[str, tuple[bytes, bytes]]) -> None:
    """Replace each file's old content with its new one, as `write_atomically` would.

    Raises OSError with the path of the file that kept them all as they were, such as one that has other content by now.
    Before reading the old contents, call `undo_unfinished_writes` for their folders.
    """
    if not (files := {path: Path(path).resolve() for path in contents}):
        return
    path = next(iter(files))
    journal = files[path].with_name(f".prime-configs-{os.urandom(8).hex()}.undo")
    checksums = {os.path.relpath(files[p], journal.parent): sha256(new).hexdigest() for p, (_, new) in contents.items()}
    with _signals_raised():
        try:
            with _locked(journal, "x") as listing:
                json.dump(checksums, listing)
                listing.flush()
                for index, (path, file) in enumerate(files.items()):
                    if not (pointer := file.with_name(journal.name)).exists():
                        pointer.write_text(json.dumps(os.path.relpath(journal, file.parent)))
                    for copy, content in zip(_copies(journal, index, file), reversed(contents[path]), strict=True):
                        create_like(replaceable(path), copy, content)
                for index, (path, file) in enumerate(files.items()):
                    if file.read_bytes() != contents[path][0]:
                        raise OSError(errno.EBUSY, "It was changed after it was read")
                    warn_of_split_link(path, file.stat())
                    os.replace(_copies(journal, index, file)[0], file)
        except OSError as error:
            raise OSError(error.errno, error.strerror, path) from None
        finally:
            with contextlib.suppress(OSError):  # The journal then stays, for the next run.
                _settle(journal)


def undo_unfinished_writes(folder: str, *, only_look: bool = False) -> int:
    """Undo and count the cut-off writes to a folder. Raises ConfigError for one that stays, as with `only_look`."""
    for journal in (journals := glob.glob(f"{glob.escape(os.path.realpath(folder))}/.prime-configs-*.undo")):
        try:
            if only_look:
                raise OSError(errno.EBUSY, "run the command that wrote them again; it starts by undoing that write")
            _settle(Path(journal))
        except OSError as error:
            message = "a write was cut short, so only some of the files that belong together may be changed"
            raise ConfigError.of("unwritable-file", message, file=journal, hint=error.strerror) from None
    return len(journals)


def _settle(journal: Path, *, may_point: bool = True) -> None:
    """Wait for a write to end, undo it unless it was completed, and delete what it left."""
    # A journal that is cut off is from before the first rename.
    with contextlib.suppress(FileNotFoundError, json.JSONDecodeError):
        with _locked(journal, "r+") as listing:
            if isinstance(listed := json.load(listing), dict):
                _restore(journal, {(journal.parent / name).resolve(): checksum for name, checksum in listed.items()})
        # What is settled is deleted, so a pointer counts only if it leads to a journal.
        if (
            may_point
            and isinstance(listed, str)
            and (target := (journal.parent / listed).resolve()).name == journal.name
        ):
            _settle(target, may_point=False)
    journal.unlink(missing_ok=True)


def _restore(journal: Path, checksums: dict[Path, str]) -> None:
    """Every step leaves a state from which this can start again."""
    files = [(file, *_copies(journal, index, file)) for index, file in enumerate(checksums)]
    is_complete = not any(new.exists() for _, new, _ in files)
    for file, new, old in () if is_complete else files:
        if old.exists() and not new.exists():
            now = file.read_bytes() if file.exists() else None
            if now is None or (sha256(now).hexdigest() != checksums[file] and now != old.read_bytes()):
                raise OSError(errno.EBUSY, f"{file} was edited since; put {old} in its place, or delete that")
            os.replace(old, file)
    pointers = {file.with_name(journal.name) for file in checksums} - {journal}
    for leftover in (*(old for _, _, old in files), *(new for _, new, _ in files), *pointers):
        leftover.unlink(missing_ok=True)


def _copies(journal: Path, index: int, file: Path) -> tuple[Path, Path]:
    return file.with_name(f"{journal.stem}.{index}.new"), file.with_name(f"{journal.stem}.{index}.old")


@contextlib.contextmanager
def _locked(journal: Path, mode: str) -> Iterator[IO[str]]:
    with journal.open(mode) as file:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # Lustre may be mounted without locks.
                fcntl.flock(file, fcntl.LOCK_EX)
        yield file


@contextlib.contextmanager
def _signals_raised() -> Iterator[None]:
    """Make `kill` and a closed terminal raise KeyboardInterrupt, as Ctrl-C does."""
    is_allowed = threading.current_thread() is threading.main_thread()
    with contextlib.ExitStack() as handlers:
        for number in signal.Signals if is_allowed else ():
            if number.name in ("SIGTERM", "SIGHUP", "SIGQUIT") and signal.getsignal(number) is signal.SIG_DFL:
                handlers.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield
