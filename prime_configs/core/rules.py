"""What a rule can yield: derived values, errors and warnings.

A rule is a function listed in a section's `__rules__`. It reads the section, and yields what `derive`, `reject`
and `warn` return. Keys are dotted paths below that section. A rule that reads a value which failed validation
stops there without a word, so that one mistake gives one error.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from prime_configs.core.errors.diagnostic import Severity
from prime_configs.core.paths import KeyPath


class Unsettled(Exception):
    """Raised by reading a key that has no trustworthy value, because of an error that is already reported."""


class Assignment(NamedTuple):
    key: str | KeyPath
    value: Any
    sources: tuple[str | KeyPath, ...]
    why: str
    quiet: bool
    hint: str | None


class RuleMessage(NamedTuple):
    severity: Severity
    code: str
    message: str
    keys: tuple[str | KeyPath, ...]
    hint: str | None
    unchecked: str | None = None


class UnknownKey(NamedTuple):
    """Reports a key as unknown, in a section that takes undeclared keys with `extra="allow"`."""

    key: KeyPath
    hint: str | None = None


Outcome = Assignment | RuleMessage | UnknownKey
Outcomes = Iterator[Outcome]
Rule = Callable[[Any], Iterable[Outcome]]
_R = TypeVar("_R", bound=Rule)


def derive(
    key: str | KeyPath, value: Any, *sources: str | KeyPath, why: str, quiet: bool = False, hint: str | None = None
) -> Assignment:
    """Set `key`, from the keys in `sources`. The value is not validated.

    If that changes something written, the user is warned with `why` and `hint`. Pass `quiet` where the
    written value asked for it, as "auto" does.
    """
    return Assignment(key, value, sources, why, quiet, hint)


def reject(message: str, *keys: str | KeyPath, hint: str | None = None, code: str = "conflict") -> RuleMessage:
    """An error about `keys`, each shown with its value and location. Later rules that read the first are skipped."""
    return RuleMessage("error", code, message, keys, hint)


def warn(code: str, message: str, *keys: str | KeyPath, hint: str | None = None) -> RuleMessage:
    """A warning about `keys`, each shown with its value and location."""
    return RuleMessage("warning", code, message, keys, hint)


def sets(*keys: str) -> Callable[[_R], _R]:
    """Declare what a rule derives (`*` stands for each list entry).

    If the rule cannot run, or rejects the config, later rules that read these keys are skipped too.
    """

    def declare(rule: _R) -> _R:
        rule.sets = keys  # type: ignore[attr-defined]
        return rule

    return declare
