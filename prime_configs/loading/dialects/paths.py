"""Reading the value at a path of a merged table whose references are not resolved yet."""

from collections.abc import Callable
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.paths import KeyPath, child, is_index
from prime_configs.loading.limits import Budget, Overspent
from prime_configs.loading.locations import Location
from prime_configs.loading.references.evaluation import Evaluator, Found
from prime_configs.loading.references.marks import has_reference
from prime_configs.loading.stack import Stack

THE_LAUNCH = "the launch"
"""What goes unchecked if a config cannot be composed here."""


def follow(
    table: dict[str, Any], path: KeyPath, stack: Stack, at: Callable[[], Location] | None = None
) -> Found | None:
    """What `path` leads to through any references, which is ABSENT if there is nothing. None if a reference fails.

    With `at`, the place that needs the value, it raises ConfigError if the reference may work where the program runs.
    """
    here = Found(table, ())
    for part in path:
        key = key_in(here.value, part)
        here = Found(child(here.value, key), None if here.path is None else (*here.path, key))
        if stack.references and here.path is not None and has_reference(here.value):
            evaluator = Evaluator(table, Budget(), stack.variables)
            try:
                target = evaluator.target(here.path, here.value)
            except Overspent:
                return None
            if at and (limit := next((one for one in evaluator.findings if one.unchecked), None)):
                raise ConfigError.of(limit.code, limit.message, hint=limit.hint, unchecked=THE_LAUNCH, **at().details())
            if target is None:
                return None
            here = target
    return here


def key_in(holder: Any, part: str | int) -> str | int:
    """`part`, as an index if `holder` is a list."""
    return int(part) if isinstance(holder, list) and is_index(str(part)) else part
