"""Reading the value at a path of a merged table whose references are not resolved yet."""

from typing import Any

from prime_configs.core.paths import KeyPath, child, is_index
from prime_configs.loading.limits import Budget, Overspent
from prime_configs.loading.references.evaluation import Evaluator, Found
from prime_configs.loading.references.marks import has_reference
from prime_configs.loading.stack import Stack


def follow(table: dict[str, Any], path: KeyPath, stack: Stack) -> Found | None:
    """What `path` leads to through any references, which is ABSENT if there is nothing. None if a reference fails."""
    here = Found(table, ())
    for part in path:
        key = key_in(here.value, part)
        here = Found(child(here.value, key), None if here.path is None else (*here.path, key))
        if stack.references and here.path is not None and has_reference(here.value):
            try:
                target = Evaluator(table, Budget(), stack.variables).target(here.path, here.value)
            except Overspent:
                return None
            if target is None:
                return None
            here = target
    return here


def key_in(holder: Any, part: str | int) -> str | int:
    """`part`, as an index if `holder` is a list."""
    return int(part) if isinstance(holder, list) and is_index(str(part)) else part
