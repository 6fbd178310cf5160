"""The worker's loop. A request has a method's name, its arguments, and any new folder and variables.

A reply has the result or a Failure, then the classes and the source files that are new since the last reply.
"""

import contextlib
import faulthandler
import gc
import io
import os
import pickle
import pkgutil
import random
import sys
import tempfile
import warnings
from typing import Any

from prime_configs.foreign.answers import Event, Failure, Outcome, SourceLine
from prime_configs.foreign.classes import LocalClasses, NoSuchClass, raised_at, worded
from prime_configs.foreign.setup import Setup
from prime_configs.foreign.worker import guard, interference
from prime_configs.foreign.worker.imports import Finder, SourceLoader, modernize_typing, trim_bytecode
from prime_configs.foreign.worker.placeholders import PlaceholderModule

_LONGEST_PRINT = 2000


class _GuardedClasses(LocalClasses):
    def __init__(self, setup: Setup, scratch: str, seed: int) -> None:
        super().__init__(lambda cls, table: setup.build(cls, table, scratch))
        self._setup, self._scratch, self._seed = setup, scratch, seed
        self._random = random.Random()
        os.urandom = random._urandom = self._random.randbytes  # type: ignore[attr-defined]

    def number_of(self, name: str) -> int:
        return self.catalogue.number(self._setup.class_named(name))

    def _start_afresh(self) -> None:
        # With the same random numbers each time, two runs differ only by what was written.
        self._random.seed(self._seed)
        random.seed(self._seed)
        interference.clear()

    def call(self, function: str, *arguments: Any) -> Any:
        self._start_afresh()
        return pkgutil.resolve_name(function)(self._setup, self._scratch, *arguments)

    def validate(self, number: int, table: dict[str, Any]) -> Outcome:
        self._start_afresh()
        printed = io.StringIO()
        with (
            contextlib.redirect_stdout(printed),
            contextlib.redirect_stderr(printed),
            warnings.catch_warnings(record=True) as warned,
        ):
            warnings.simplefilter("always")
            outcome = super().validate(number, table)
        events = [*interference.events, *filter(None, map(_warning_event, warned))]
        if text := printed.getvalue().strip():
            events.append(Event("printed", text[:_LONGEST_PRINT]))
        return outcome._replace(events=tuple(events), original=None)

    def doubt_about(self, error: BaseException) -> str | None:
        return interference.doubt_about(error)

    def number_of_plugin(self, function: str, *arguments: str) -> int | None:
        cls = self._setup.plugin_class(function, *arguments)
        return None if cls is None else self.catalogue.number(cls)

    def constant(self, name: str) -> Any:
        module, _, attribute = name.partition(":")
        value = vars(sys.modules[module]).get(attribute) if module in sys.modules else None
        return value if type(value) in (dict, list, tuple) else None

    def is_base_config(self, number: int) -> bool:
        return hasattr(self.catalogue.classes[number], "__shorthands__")

    def packages(self) -> dict[str, bool]:
        modules = list(sys.modules.items())
        return {name: type(module) is PlaceholderModule for name, module in modules if "." not in name}


def _warning_event(warning: warnings.WarningMessage) -> Event | None:
    """None for a warning that is addressed to their programmers, not to the config's author."""
    if warning.category.__module__.startswith("pydantic") or issubclass(
        warning.category, (SyntaxWarning, ResourceWarning)
    ):
        return None
    is_deprecation = issubclass(warning.category, (DeprecationWarning, FutureWarning))
    at = SourceLine(warning.filename, warning.lineno)
    return Event("deprecated" if is_deprecation else "warned", str(warning.message), at)


def _move_to(folder: str | None, variables: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(variables)
    with contextlib.suppress(OSError):
        os.chdir(folder or ".")


def serve() -> None:
    # Their code gets no way to the pipes: it reads nothing, and what it prints goes to the log.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    setup, scratch, seed, patience = pickle.load(requests)
    classes = _GuardedClasses(setup, scratch, seed)
    tempfile.tempdir = os.path.dirname(scratch)  # To find it out, Python would write a file.
    modernize_typing()
    Finder(setup).install()
    guard.install()
    told = 0
    while True:
        try:
            method, arguments, surroundings = pickle.load(requests)
        except EOFError:  # The caller has gone without tidying up, as a fork does.
            with guard.lifted(), contextlib.suppress(OSError):
                os.rmdir(scratch)
            os._exit(0)  # Without waiting for their threads, or running their exit handlers.
        if surroundings:
            _move_to(*surroundings)
        faulthandler.dump_traceback_later(patience, exit=True, file=2)
        try:
            reply = getattr(classes, method)(*arguments)
        except NoSuchClass as error:
            reply = Failure(error.args[0], choices=tuple(error.args[1]))
        except (Exception, SystemExit) as error:
            missing = error.name if isinstance(error, ModuleNotFoundError) else None
            reply = Failure(worded(error), raised_at(error), classes.doubt_about(error), missing)
        new_classes = classes.described(told)
        faulthandler.cancel_dump_traceback_later()
        replies.write(pickle.dumps((reply, new_classes, SourceLoader.read), protocol=4))
        told, SourceLoader.read = told + len(new_classes), {}
        replies.flush()
        trim_bytecode()
        if method == "validate" and not gc.isenabled():  # It was off for the start, which makes next to no garbage.
            gc.freeze()
            gc.enable()
