"""Starts a worker, and asks it. Their imports then touch neither the caller's modules nor another worker's."""

import contextlib
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import weakref
from subprocess import PIPE
from typing import IO, Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import nearest, shortened
from prime_configs.core.locks import lock_per_process
from prime_configs.foreign.answers import ClassDescription, Failure, Outcome, SourceLine
from prime_configs.foreign.setup import Setup

Request = tuple[str, tuple[Any, ...]]

_PATIENCE = 30.0
_MOST_RUNNING = 8
_started: list["Worker"] = []
_SEED = int.from_bytes(os.urandom(8), "big")
"""Every worker draws the same random numbers, so that a random run name is no difference between two configs."""

# Nothing is imported from the working folder. The package is loaded from its own, since
# putting that on the path would bring along all that is beside it.
_START = """\
import sys
sys.path[:] = filter(None, sys.path)
import gc, importlib.util, os, signal
gc.disable()
signal.signal(signal.SIGINT, signal.SIG_IGN)
spec = importlib.util.spec_from_file_location("prime_configs", os.path.join(sys.argv.pop(), "__init__.py"))
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
importlib.import_module(sys.argv.pop()).serve()
"""


def command_for(module: str, python: str | None = None) -> list[str]:
    """The command that runs the function `serve` of one of our modules."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    # Their code reads its own files in the default encoding, which is UTF-8 where it runs for real.
    return [python or sys.executable, "-X", "utf8", "-c", _START, module, package]


def files_read() -> dict[str, tuple[int, int]]:
    """The source files that the latest workers have read, as `Worker.files` has them."""
    return {path: state for worker in _started for path, state in worker.files.items()}


class _Process:
    """One run of a worker. It ends when this object goes, or with the caller."""

    def __init__(self, setup: Setup, patience: float) -> None:
        self.owner = os.getpid()
        self._scratch = tempfile.mkdtemp(prefix="prime-configs-")  # A TemporaryDirectory would be removed by a fork.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        command = command_for("prime_configs.foreign.worker.main", setup.python)
        variables = os.environ | {"PYTHONOPTIMIZE": ""}  # Some of their rules are asserts.
        self._popen = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=self._log, env=variables)
        self.stop = weakref.finalize(self, _stop, self._popen, self._log, self._scratch, self.owner)
        self._surroundings = _surroundings()
        self._write((setup, self._scratch, _SEED, patience))

    def send(self, request: Request) -> None:
        """Send a request, with the working folder and the variables if they have changed: validators may read them."""
        before, self._surroundings = self._surroundings, _surroundings()
        self._write((*request, self._surroundings if self._surroundings != before else None))

    def _write(self, message: Any) -> None:
        assert self._popen.stdin is not None
        with contextlib.suppress(OSError):  # If it has ended, `receive` finds out.
            self._popen.stdin.write(pickle.dumps(message, protocol=4))
            self._popen.stdin.flush()

    def receive(self) -> Any:
        """The next reply. Raises EOFError, with the end of what it printed, if the process has ended."""
        assert self._popen.stdout is not None
        try:
            return pickle.load(self._popen.stdout)
        except (EOFError, pickle.UnpicklingError):
            self._log.seek(max(self._log.seek(0, os.SEEK_END) - 100_000, 0))
            raise EOFError(self._log.read().decode(errors="replace")) from None


def _surroundings() -> tuple[str | None, dict[str, str]]:
    try:
        return os.getcwd(), dict(os.environ)
    except OSError:
        return None, dict(os.environ)


def _stop(popen: "subprocess.Popen[bytes]", log: IO[bytes], scratch: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child leaves its parent's worker alone.
        with contextlib.suppress(OSError), log, popen:
            popen.kill()
        shutil.rmtree(scratch, ignore_errors=True)


class Worker:
    """An Oracle in another process. Its methods raise ConfigError if their code cannot be asked.

    `subject` names their code in messages. A worker that has ended is started again for the next question.
    """

    def __init__(self, setup: Setup, subject: str) -> None:
        self.setup, self._subject = setup, subject
        self._patience = patience()
        self._lock = lock_per_process()
        self._process: _Process | None = None
        self._introductions: list[Request] = []
        """The requests that made the worker meet classes. A new process repeats them, to number those alike."""
        self._sent_ahead: Request | None = None
        """A request that was sent before it was asked, and whose reply has not been read."""
        self._classes: list[ClassDescription] = []
        self.files: dict[str, tuple[int, int]] = {}
        """Each source file of theirs that it has read, with the time of its last change and its size."""

    def number_of(self, name: str) -> int:
        return int(self._ask("number_of", name))

    def described(self, start: int) -> list[ClassDescription]:
        return self._classes[start:]

    def docstrings(self, number: int) -> dict[str, str]:
        return dict(self._ask("docstrings", number))

    def declaration(self, number: int, key: str) -> tuple[str, int] | None:
        place: tuple[str, int] | None = self._ask("declaration", number, key)
        return place

    def validate(self, number: int, table: dict[str, Any]) -> Outcome:
        outcome: Outcome = self._ask("validate", number, table)
        return outcome

    def number_of_plugin(self, function: str, *arguments: str) -> int | None:
        number: int | None = self._ask("number_of_plugin", function, *arguments)
        return number

    def call(self, function: str, *arguments: Any) -> Any:
        """Run our `module:function` in the worker. It gets the setup and the scratch folder, then the arguments."""
        return self._ask("call", function, *arguments)

    def constant(self, name: str) -> Any:
        """The plain data at `module:NAME` in their code; None if that module has not been imported, or lacks it."""
        return self._ask("constant", name)

    def is_base_config(self, number: int) -> bool:
        return bool(self._ask("is_base_config", number))

    def packages(self) -> dict[str, bool]:
        """Each package that has been imported, and whether it is a placeholder."""
        return dict(self._ask("packages"))

    @property
    def is_outdated(self) -> bool:
        """Whether a file of theirs has changed since it was imported."""
        try:
            return any(_state(path) != state for path, state in self.files.items())
        except OSError:
            return True

    def start_importing(self, name: str) -> None:
        """Have a class imported while the caller does something else. `number_of` tells how that went."""
        with self._lock():
            if self._process is None:
                self._send_ahead(("number_of", (name,)))

    def start_validating(self, number: int, table: dict[str, Any]) -> None:
        """Have a table judged while the caller does something else. `validate` of an equal one gets that outcome."""
        with self._lock():
            if self._sent_ahead is None:
                self._send_ahead(("validate", (number, table)))

    def stop(self) -> None:
        """End its process, once it has answered any question that is under way."""
        with self._lock():
            if self._process is not None:
                self._process.stop()
            self._process = None

    def _send_ahead(self, request: Request) -> None:
        self._running().send(request)
        self._sent_ahead = request

    def _ask(self, method: str, *arguments: Any) -> Any:
        with self._lock():
            try:
                process, request = self._running(), (method, arguments)
                ahead, self._sent_ahead = self._sent_ahead, None
                if ahead != request:
                    if ahead is not None:
                        self._receive(process, ahead)
                    process.send(request)
                reply = self._receive(process, request)
            except BaseException as error:  # Even after Ctrl-C, a reply that is still to come must not be read.
                self.stop()
                if isinstance(error, EOFError):
                    raise self._ended(str(error)) from None
                raise
        if isinstance(reply, Failure):
            raise self._failed(reply, arguments)
        return reply

    def _receive(self, process: _Process, request: Request) -> Any:
        reply, classes, files = process.receive()
        if classes:
            self._classes += classes
            self._introductions.append(request)
        self.files = self.files | files  # Not in place, as another thread may be going through them.
        return reply

    def _running(self) -> _Process:
        if self._process is None or self._process.owner != os.getpid():
            if self.is_outdated:
                raise _error(f"{self._subject} has changed since it was read", None, "ask for its schema again")
            self._make_room()
            self._process, self._sent_ahead = _Process(self.setup, self._patience), None
            for request in self._introductions:
                self._process.send(request)
                self._process.receive()
        return self._process

    def _make_room(self) -> None:
        """Stop the idle workers that started longest ago. Mirrors keep theirs alive, so they would pile up."""
        _started[:] = [*(worker for worker in _started if worker is not self and worker._process), self]
        for worker in _started[:-_MOST_RUNNING]:
            if worker._lock().acquire(blocking=False):
                worker.stop()
                worker._lock().release()

    def _failed(self, failure: Failure, arguments: tuple[Any, ...]) -> ConfigError:
        hint = "mend that line" if failure.at else None
        if failure.doubt:
            hint = f"that code {failure.doubt}"
            if "placeholder" in failure.doubt:
                hint += "; install that package" + ", and pass --real-imports" * (not self.setup.real_imports)
        elif failure.missing_module and not failure.at:
            hint = f"name the folder that holds {failure.missing_module.partition('.')[0]} with --import-path"
        elif close := nearest(str(arguments[0]).rpartition(":")[2], failure.choices, 0.5):
            hint = f"did you mean {close}?"
        elif failure.at and (needed := self.setup.newer_python_needed()):
            hint = (
                f"mend that line; if it is right, it is written for Python {needed}: install prime-configs under that"
            )
        return _error(f"{self._subject} cannot be imported: {shortened(failure.reason, 400)}", failure.at, hint)

    def _ended(self, log: str) -> ConfigError:
        _, hung, stack = log.rpartition("Timeout (")
        if not hung:
            last = log.strip().rpartition("\n")[2]
            message = f"{self._subject} ended its process" + (
                f", after printing: {shortened(last, 300)}" if last else ""
            )
            return _error(message, None, "find the code that exits or crashes; a validator has to raise ValueError")
        lines = (SourceLine(file, int(line)) for file, line in re.findall(r'File "(.*)", line (\d+)', stack))
        at = next((line for line in lines if line.file.startswith((*self.setup.paths, *self.setup.installed))), None)
        hint = "see what that line waits for; if it only needs longer, set PRIME_CONFIGS_TIMEOUT to more seconds"
        return _error(f"{self._subject} gave no answer in {self._patience:g} seconds", at, hint)


def _error(message: str, at: SourceLine | None, hint: str | None) -> ConfigError:
    return ConfigError.of("schema-failed", message, file=at and at.file, line=at and at.line, hint=hint)


def _state(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_mtime_ns, status.st_size


def patience() -> float:
    """How many seconds their code may take for one answer."""
    text = os.environ.get("PRIME_CONFIGS_TIMEOUT") or str(_PATIENCE)
    if not re.fullmatch(r"\d{1,6}(\.\d+)?", text) or not float(text):
        raise ConfigError.of("bad-value", "this must be a number of seconds", origin="PRIME_CONFIGS_TIMEOUT")
    return float(text)
