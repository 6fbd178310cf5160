"""Our cache on disk. It is bounded, and anything in it may be deleted between runs."""

import contextlib
import os

_EDITION = "v2"
"""Raised when what an earlier release left cannot be trusted. The first had bytecode that may lack its asserts."""


def cache_folder(part: str) -> str:
    """The path of one part of the cache, which need not exist yet."""
    base = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser(os.path.join("~", ".cache"))
    cache = os.environ.get("PRIME_CONFIGS_CACHE") or os.path.join(base, "prime-configs")
    return os.path.abspath(os.path.join(cache, _EDITION, part))


def mark_used(path: str) -> None:
    with contextlib.suppress(OSError):
        os.utime(path)


def trim(folder: str, most_entries: int, most_bytes: float = float("inf")) -> None:
    """Delete the files and folders in `folder` that were used longest ago, until the rest is within both bounds."""
    entries = []
    with contextlib.suppress(OSError), os.scandir(folder) as listing:
        for entry in listing:
            with contextlib.suppress(OSError):  # Another process may be trimming too.
                entries.append((entry.stat().st_mtime, entry.stat().st_size, entry.path))
    total = 0
    for count, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
        total += size
        if count > most_entries or total > most_bytes:
            delete(path)


def delete(path: str) -> None:
    import shutil

    with contextlib.suppress(OSError):
        if os.path.isdir(path):
            os.rename(path, doomed := f"{path}.{os.getpid()}.deleted")  # So that nobody finds half of it.
            shutil.rmtree(doomed)
        else:
            os.unlink(path)
