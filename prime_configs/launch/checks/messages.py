"""What the checks share for wording their warnings."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from prime_configs.core.errors.formatting import listed
from prime_configs.core.rules import RuleMessage, warn
from prime_configs.launch.facts import Fact

Warnings = Iterator[RuleMessage]

FAILS, WASTED = "fails-at-launch", "wasted-run"
MOST_WAYS = 1024
"""The largest parallel size that a hint offers."""


def warning(code: str, message: str, *facts: Fact[Any], hint: str | None = None) -> RuleMessage:
    """A warning that names the keys of these facts, and points at the first one that is written."""
    return warn(code, message, *(fact.key for fact in facts if fact.key), hint=hint)


def nearest_working(current: int, works: Callable[[int], object], among: Iterable[int] | None = None) -> str:
    """The closest value below and the closest above that work, as "2 or 4". Empty if there is none."""
    working = [value for value in among or range(1, MOST_WAYS + 1) if works(value)]
    below, above = [value for value in working if value < current], [value for value in working if value > current]
    return listed(map(str, below[-1:] + above[:1])) if below or above else ""


def nearest_multiples(current: int, factor: int) -> str:
    below = current // factor * factor
    return listed(str(value) for value in (below, below + factor) if value)


def gpus(count: int) -> str:
    return f"{count} GPU{'s' * (count != 1)}"
