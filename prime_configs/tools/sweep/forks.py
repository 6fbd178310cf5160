"""Shares many independent computations among forks of this process, one for each core."""

import contextlib
import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, NoReturn, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_LEAST_SHARE = 50  # A fork has to start its own worker for a checkout, which takes as long as some dozen points.
_MOST_PROCESSES = 8


def side_by_side(compute: Callable[[T], R], items: Sequence[T]) -> Iterator[R]:
    """Like `map`. What a fork does not deliver is computed here, so an error is raised as it would be without forks."""
    count = max(1, min(_usable_cores(), len(items) // _LEAST_SHARE, _MOST_PROCESSES))
    forks: dict[int, tuple[int, IO[bytes]]] = {}
    try:
        for share in range(1, count):
            with contextlib.suppress(OSError):  # A login node may limit the number of processes.
                forks[share] = _fork(compute, items[share::count], [pipe for _, pipe in forks.values()])
        for at, item in enumerate(items):
            delivered = _next_result(forks[at % count][1]) if at % count in forks else []
            yield delivered[0] if delivered else compute(item)
    finally:
        for process, pipe in forks.values():
            pipe.close()  # A fork that is still at work ends at its next write.
            with contextlib.suppress(ChildProcessError):
                os.waitpid(process, 0)


def _usable_cores() -> int:
    """One where forking is not safe: on other systems, and beside another thread."""
    if sys.platform == "linux" and threading.active_count() == 1:
        return len(os.sched_getaffinity(0))
    return 1


def _fork(compute: Callable[[T], R], items: Sequence[T], other_pipes: list[IO[bytes]]) -> tuple[int, IO[bytes]]:
    reading, writing = os.pipe()
    pipe = os.fdopen(reading, "rb")
    with os.fdopen(writing, "wb") as results:
        if (process := os.fork()) == 0:
            _deliver(map(compute, items), results, [pipe, *other_pipes])
    return process, pipe


def _deliver(computed: Iterator[Any], results: IO[bytes], not_its_own: list[IO[bytes]]) -> NoReturn:
    try:
        for pipe in not_its_own:
            pipe.close()
        for result in computed:
            results.write(pickle.dumps(result))
            results.flush()
    finally:
        os._exit(0)  # Without the exit handlers and the unwritten output, which are the parent's.


def _next_result(pipe: IO[bytes]) -> list[Any]:
    """The result in a list, which is empty if the fork has ended."""
    try:
        return [pickle.load(pipe)]
    except (EOFError, pickle.UnpicklingError):
        return []
