"""Runs the analyst in a process of its own, so that no code of a workspace can stall or end the server."""

import contextlib
import os
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from prime_configs.checking.settings import Keywords
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.foreign.process import command_for


class Report(NamedTuple):
    """What there is to say of one file."""

    diagnostics: list[Diagnostic]
    stamps: dict[str, tuple[int, int] | None]
    """Each file that it rests on, with its `stamp` then."""
    lacks_trust: bool = False


def stamp(path: str) -> tuple[int, int] | None:
    """What changes when a file does. None if it is not there."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


class AnalystProcess:
    """The analyst of one folder. One that has ended is replaced, which also frees the classes of outdated code."""

    def __init__(self, folder: str, is_trusted: bool, settings: Keywords) -> None:
        self.folder, self._start = folder, (folder, is_trusted, settings)
        self.queue = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[bytes] | None = None
        self._is_closed = False

    def ask(self, *question: Any) -> Any:
        """The answer of one of its methods. None if it ends first, and a new process does too."""
        for _ in range(2):
            if self._is_closed:
                break
            messages = [question] if self._process else [self._start, question]
            # It starts outside the workspace, where a relative entry of PYTHONPATH would find modules.
            command, pipe = command_for("prime_configs.server.serving"), subprocess.PIPE
            process = self._process = self._process or subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=os.sep)
            assert process.stdin and process.stdout
            try:
                process.stdin.write(b"".join(map(pickle.dumps, messages)))
                process.stdin.flush()
                return pickle.load(process.stdout)
            except (EOFError, OSError, pickle.UnpicklingError):
                self._process = None
                with contextlib.suppress(OSError), process:
                    process.kill()
        return None

    def close(self) -> None:
        """End it, even amid a check."""
        self._is_closed = True
        self.queue.shutdown(wait=False, cancel_futures=True)
        if process := self._process:
            process.terminate()
