"""The tables of old keys and changed defaults, in the order of prime-rl's history."""

import functools
import importlib
from typing import Any

from prime_configs.releases.history.defaults import ChangedDefault
from prime_configs.releases.history.draft import Draft
from prime_configs.releases.history.revisions import Revision, number
from prime_configs.releases.history.steps import Step

TABLES = {
    "0.5.1": "v0_5_1.old_keys",
    "0.8": "v0_8.old_keys",
    "0.9": "history.after_0_8",
    "0.11": "history.after_august",
}
"""For each version, the package of what leads to it from the one before."""


def table_of(version: str) -> Any:
    """The package, which has `STEPS` and `CHANGED_DEFAULTS`."""
    return importlib.import_module(f"prime_configs.releases.{TABLES[version]}")


@functools.lru_cache(maxsize=32)
def steps_to(target: Revision) -> list[Step]:
    """The steps that the target calls for, in order."""
    return [step for step in steps_on_the_way_to(target) if step.is_called_for_by(target)]


def steps_on_the_way_to(target: Revision) -> list[Step]:
    """The steps that the target may call for, as far as its version tells."""
    return [step for table in _tables(target) for step in table.STEPS]


def steps_between(source: Revision, target: Revision) -> list[Step]:
    return [step for step in steps_to(target) if not source.reached(step.milestone)]


def apply_steps(draft: Draft) -> Draft:
    for step in steps_to(draft.target):
        step.apply(draft)
    return draft


def defaults_between(source: Revision, target: Revision) -> list[ChangedDefault]:
    return [row for table in _tables(target) for row in table.CHANGED_DEFAULTS if row.lies_between(source, target)]


def _tables(target: Revision) -> list[Any]:
    """The tables that lead up to the target. Later ones are not imported."""
    tables = []
    for version in TABLES:
        tables.append(table_of(version))
        if target.version and number(target.version) <= number(version):
            break
    return tables
