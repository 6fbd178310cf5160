"""Locks that a fork does not inherit. The thread that holds one is not in the fork, so it would never be released."""

import os
import threading
from collections.abc import Callable


def lock_per_process() -> "Callable[[], threading.RLock]":
    """A function that gives the calling process its own lock, which is always the same one."""
    locks: dict[int, threading.RLock] = {}
    return lambda: locks.setdefault(os.getpid(), threading.RLock())
