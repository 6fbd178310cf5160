"""Runs computations that need each other's results: each once, without recursion, and detecting cycles."""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple

from prime_configs.core.paths import KeyPath

_LONGEST_RING = 40


class Task(NamedTuple):
    """One computation for the value at `path`."""

    work: Callable[[KeyPath, Any], "Steps"]
    path: KeyPath
    value: Any


Steps = Generator[Task, Any, Any]
"""Yields each task that it needs, and is sent that task's result."""


class Failed(Exception):
    """Raised in a task that needs one which failed. The cause has been reported where it arose."""


_FAILURE = object()


class Scheduler:
    def __init__(self, on_ring: Callable[[list[KeyPath], bool], None]) -> None:
        """`on_ring` is called for a cycle, with its first paths and whether those are all of them."""
        self._on_ring = on_ring
        self._results: dict[Any, Any] = {}

    def run(self, first: Steps) -> Any:
        """The result of `first`, which may raise Failed."""
        running: list[tuple[Any, Steps]] = [(None, first)]
        heights: dict[Any, int] = {}
        result: Any = None
        while running:
            name, steps = running[-1]
            try:
                task = steps.throw(Failed()) if result is _FAILURE else steps.send(result)
            except (StopIteration, Failed) as end:
                result = self._results[name] = end.value if isinstance(end, StopIteration) else _FAILURE
                running.pop()
                continue
            name = task.work, task.path
            if name in self._results:
                result = self._results[name]
            elif name in heights:
                ring = running[heights[name] : heights[name] + _LONGEST_RING]
                self._on_ring([path for (_, path), _ in ring], ring[-1] is running[-1])
                result = _FAILURE
            else:
                heights[name], result = len(running), None
                running.append((name, task.work(task.path, task.value)))
        if result is _FAILURE:
            raise Failed
        return result
