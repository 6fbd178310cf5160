"""Runs a stack's start-up code step by step, and tells its refusals from the failures that we caused."""

import contextlib
import linecache
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any
from unittest import mock

from pydantic import BaseModel, ValidationError

from prime_configs.core.errors.field_errors import UNKNOWN_KEY
from prime_configs.core.errors.formatting import listed, nearest, shortened, shown_key
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import KeyPath, leaves, lookup, starts_with
from prime_configs.foreign.answers import Event, Refusal, SourceLine, fingerprint
from prime_configs.foreign.classes import Refused, causes_of, is_accident, raised_at, refusal_of, worded
from prime_configs.foreign.mistakes import is_named
from prime_configs.foreign.worker import interference
from prime_configs.foreign.worker.placeholders import placeholder
from prime_configs.stacks.common.evidence import Evidence
from prime_configs.stacks.common.fields import declarations, type_refusals
from prime_configs.stacks.common.question import Question

_OF_THIS_MACHINE = (ImportError, OSError, RecursionError, NotImplementedError)


class AnyKeys(BaseModel, extra="allow"):
    """A config that is only composed."""


class Reached(BaseException):
    """Ends their code where it would need a cluster. Their `except Exception` does not catch it."""


class Steps:
    """The steps of one launch. Each is tried whatever became of the others, so one run finds independent mistakes."""

    def __init__(self, question: Question, cls: type) -> None:
        self.values = question.table
        """The config as their code has it, in which the keys of a failure are looked for."""
        self.refusals: list[Refusal] = []
        self._question, self._cls = question, cls
        self.events: list[Event] = []

    def check_types(self) -> bool:
        """Hold the written values against their fields, which a dataclass does not do. False if one does not fit."""
        known = [path for path in self._question.written if not self._is_unknown(path)]
        self.refusals += type_refusals(self._cls, self.values, known)
        return not self.refusals

    def run(
        self,
        what: str,
        action: Callable[..., Any],
        *,
        at: KeyPath = (),
        answers: Iterable[Sequence[Any]] = ((),),
        breaks_off: bool = False,
    ) -> Any:
        """Call `action`, which judges `what`, and note its failure. Returns its result, or None.

        `at` is the key or table that it is about. `answers` are made-up arguments for what only the cluster knows: a
        refusal counts only if it is the same for all. With `breaks_off`, it is bound to fail on a placeholder at last.
        """
        failures = []
        for arguments in answers:
            try:
                return self._with_variables(lambda: action(*arguments))  # noqa: B023
            except Reached:
                return None
            except (Exception, SystemExit) as error:
                failures.append(error)
        refusals = list(self._refusals(failures[0], at))
        if len(set(map(str, failures))) > 1:
            refusals = [one._replace(doubt=one.raised_at and "depends on the cluster") for one in refusals]
        self.refusals += [one for one in refusals if not one.doubt]
        for one in refusals if not breaks_off else ():
            if one.doubt:
                self.leave_out(what, f"their code {one.doubt} ({shortened(one.message, 200)})", one.raised_at)
        return None

    def leave_out(self, what: str, why: str, at: SourceLine | None = None) -> None:
        self.events.append(Event("unchecked", what, at, why))

    def finish(self, *, has_result: bool) -> None:
        """Raises Refused unless the launch is accepted."""
        interference.events[:] = self.events  # Start-up code calls placeholders all the time, mostly to log.
        if self.refusals or not has_result:
            raise Refused(*dict.fromkeys(self.refusals))

    def _with_variables(self, action: Callable[[], Any]) -> Any:
        """Call `action`, and again with a made-up value if it fails for want of a variable."""
        try:
            return action()
        except Exception as error:
            if not (name := Evidence(error).unset_variable):
                raise
        self.leave_out(f"${name}", "the run needs a variable that only the cluster's environment may have")
        with _variable(name):
            return self._with_variables(action)

    def _refusals(self, error: BaseException, at: KeyPath) -> Iterator[Refusal]:
        invalid = next((cause for cause in causes_of(error) if isinstance(cause, ValidationError)), None)
        if invalid is None:
            yield from self._blamed(list(causes_of(error))[-1], at)
            return
        errors = invalid.errors(include_url=False)
        for details in errors:
            refusal, raised = refusal_of(details, (*at, *details["loc"])), details.get("ctx", {}).get("error")
            if refusal.kind == "literal_error" and str(details["loc"][-1]).startswith("literal["):
                union = (one for one in errors if one["loc"][:-1] == details["loc"][:-1])  # Each names its own choice.
                choices = filter(None, (one.get("ctx", {}).get("expected") for one in union))
                refusal = refusal._replace(message=f"Input should be {listed(choices)}")
            if isinstance(raised, BaseException) and not details["loc"]:
                yield from self._blamed(raised, at)
            else:
                if isinstance(raised, BaseException):
                    message, reads = str(raised) or refusal.message, () if at else None  # It is about that table.
                    refusal = refusal._replace(message=message, raised_at=raised_at(raised), reads=reads)
                yield refusal._replace(doubt="lacks a value" if self._is_unknown(refusal.location) else None)

    def _blamed(self, error: BaseException, at: KeyPath) -> Iterator[Refusal]:
        """The refusal for an error, with the keys that its code read."""
        by_accident, written = is_accident(error), self._question.written
        message = worded(error) if by_accident or not str(error) else str(error).partition("\n    full_key:")[0]
        if isinstance(error, AssertionError) and not str(error) and (line := raised_at(error)):
            message = f"this fails: {linecache.getline(*line).strip()}"
        named = [(path, cls) for path, cls, field in declarations(self._cls, self.values, at) if field is None]
        if unknown := [(path, cls) for path, cls in named if f"'{path[-1]}'" in message]:
            for path, cls in unknown:
                yield Refusal(UNKNOWN_KEY, path, message, fingerprint(lookup(self.values, path)), holder=cls)
            return

        evidence = Evidence(error)
        keys = sorted(self._keys_in(evidence, message, at), key=lambda key: (not written.get(key), key not in written))
        values = {key: lookup(self.values, key) for key in keys}
        doubt = None
        if any(map(self._is_unknown, keys)):
            doubt = f"needs the value of {shown_key(next(filter(self._is_unknown, keys)))}"
        elif evidence.has_placeholder or isinstance(error, _OF_THIS_MACHINE):
            doubt = "needs a package or a file that is not here"
        elif not keys or (by_accident and written.keys().isdisjoint(keys)):
            doubt = "fails here, on nothing that the launch sets"
        meant = None
        for key in (key for key in keys if key in written and isinstance(values[key], str)):
            if values[key] not in evidence.choices:
                quoted = set(re.findall(r"'([\w.+-]+)'", message)) - {values[key], *key}
                if close := nearest(values[key], choices := [*evidence.choices, *sorted(quoted)], 0.75):
                    meant, values = did_you_mean(values[key], close, choices), {key: values[key]} | values
                    break
        reads = tuple((key, fingerprint(value)) for key, value in values.items())
        kind = "exception" if by_accident and not meant else "value_error"
        yield Refusal(kind, (), message, None, raised_at(error), doubt, by_accident, reads, meant)

    def _keys_in(self, evidence: Evidence, message: str, at: KeyPath) -> list[KeyPath]:
        """The key behind each name that the failing code read; or else the written keys that its message tells of."""
        written, found = self._question.written, []
        values = dict(leaves(self.values))
        if evidence.key:  # A table that was copied to be built has forgotten where it stood.
            return [next((path for path in values if path == (*at, *evidence.key)), evidence.key)]
        for names, value in evidence.reads:
            namesakes = [path for path in values if path[-1:] == names[-1:]]
            equal = [path for path in namesakes if str(values[path]) == str(value) or values[path] == value]

            def fit(path: KeyPath, names: KeyPath = names) -> tuple[int, bool, int, bool]:
                in_message = sum(is_named((part,), message) for part in path)
                return len(set(names) & set(path)), starts_with(path, at), in_message, path in written

            if candidates := equal or namesakes * (len(namesakes) == 1 and len(names) > 1):
                found.append(max(candidates, key=fit))
        found += [at] * (at in values)
        quoted = [path for path in written if isinstance(values.get(path), str) and f"'{values[path]}'" in message]
        return list(dict.fromkeys(found)) or [path for path in written if is_named(path, message)] or quoted

    def _is_unknown(self, path: KeyPath) -> bool:
        return any(starts_with(path, key) for key in self._question.unknown)


def stop(*given: Any, **options: Any) -> None:
    raise Reached


def up_to_a_library(function: Callable[..., Any], *arguments: Any) -> None:
    """Call a function that picks a library by name, until it imports one. Its own modules are placeholders."""
    own = function.__module__.partition(".")[0] + "."
    with mock.patch("builtins.__import__", lambda name, *_: (placeholder if name.startswith(own) else stop)(name)):
        function(*arguments)


@contextlib.contextmanager
def _variable(name: str) -> Iterator[None]:
    os.environ[name] = "placeholder"
    try:
        yield
    finally:
        del os.environ[name]
