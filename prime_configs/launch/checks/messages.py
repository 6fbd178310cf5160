"""What the checks share: ways to say what a check applies to, and to word its warnings."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from prime_configs.core.errors.formatting import listed
from prime_configs.core.errors.hints import Replacement, offering
from prime_configs.core.paths import as_path, dotted
from prime_configs.core.rules import RuleMessage, warn
from prime_configs.launch.facts import Fact, MissingFact, Part
from prime_configs.launch.run import Run

T = TypeVar("T")

Warnings = Iterator[RuleMessage]
Check = Callable[[Run], Iterable[RuleMessage]]
"""It ends at the first fact that it lacks, so two things that can be told apart are two checks."""

FAILS, WASTED = "fails-at-launch", "wasted-run"
MOST_WAYS = 1024
"""The largest parallel size that a hint offers."""
_VALUE = r'[1-9]\d*(?![\w.])|"\w+"|true|false'


def for_each(items: Callable[[Run], Iterable[T]]) -> Callable[[Callable[[T, Run], Warnings]], Check]:
    """Make a check of a function of one item, such as a source. What one item lacks does not stop the others."""

    def make(function: Callable[[T, Run], Warnings]) -> Check:
        def check(run: Run) -> Warnings:
            for item in items(run):
                try:
                    yield from function(item, run)
                except MissingFact:
                    continue

        return check

    return make


def on_keys(keys: str) -> Callable[[Callable[[Fact[Any], Part, Run], Warnings]], Check]:
    """Make a check of a function of one written key and its section.

    `keys` are the ends of dotted paths, parted by blanks. A path starts with its config's kind, and has no indices.
    """
    endings = tuple(f".{key}" for key in keys.split())
    names = dict.fromkeys(ending.rpartition(".")[2] for ending in endings)

    def written(run: Run) -> Iterator[tuple[Part, str]]:
        for name in names:
            for path in run.sections_with.get(name, ()):
                if ".".join(("", run.kind, *(part for part in path if isinstance(part, str)), name)).endswith(endings):
                    yield Part(run.config, path, run.gaps), name

    return lambda function: for_each(written)(lambda item, run: function(item[0].at(item[1]), item[0], run))


def only_if(condition: Callable[[Run], object], check: Check) -> Check:
    return lambda run: check(run) if condition(run) else ()


def for_kind(kind: str, *checks: Check) -> tuple[Check, ...]:
    return tuple(only_if(lambda run: run.kind == kind, check) for check in checks)


def header(fact: Fact[Any]) -> str:
    """The TOML header of a section, without its brackets."""
    return dotted(tuple(part for part in as_path(fact.key) if isinstance(part, str)))


def warning(code: str, message: str, *facts: Fact[Any], hint: str | None = None) -> RuleMessage:
    """A warning that names the keys of these facts, and points at the first one that is written.

    A hint in the form "set KEY to 2 or 4" offers those values as edits. "it" stands for the first key.
    """
    known = {fact.key: fact for fact in facts if fact.key and fact.is_known}
    ways = re.findall(rf"(?:set|or) (\S+) to ({_VALUE})(?: or ({_VALUE}))?", hint or "")
    offers = (
        Replacement(fact.value, json.loads(value), at=as_path(fact.key))
        for key, *values in ways
        for value in filter(None, values)
        if (fact := known.get(facts[0].key if key == "it" else key)) is not None and fact.get_if_known() is not None
    )
    return warn(code, message, *known, hint=hint and offering(hint, offers))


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
