"""Compares three or more configs: one row for each key that differs."""

from collections.abc import Iterator, Sequence
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import ABSENT, lookup
from prime_configs.tools.diff.diff import diff
from prime_configs.tools.diff.saved_runs import unsaved_keys
from prime_configs.tools.explain.explain import explain
from prime_configs.tools.pages import Page

Rows = dict[str, list[dict[str, Any] | None]]


def differing_keys(configs: Sequence[BaseConfig], *, everything: bool) -> Rows:
    """For each cause, and with `everything` each effect, a config's masked `value`; None where it lacks the key."""
    base = min(configs, key=lambda config: len(unsaved_keys(config)))  # It has the most keys to compare the others by.
    diffs = [[] if config is base else diff(base, config) for config in configs]
    columns = [{c.path: c for top in found for c in (*top.effects, *top.incidental, top)} for found in diffs]
    shown = (c for found in diffs for top in found for c in (top, *(*top.effects, *top.incidental) * everything))
    heads = {change.path: change.before for change in shown}
    for top in (top for found in diffs for top in found if top.kind == "schema"):
        heads |= {change.path: change.before for change in top.effects}  # They have no other cause to stand for them.
    rows: Rows = {path: [] for path in heads}
    for config, column in zip(configs, columns, strict=True):
        unsaved = unsaved_keys(config)
        for path, before in heads.items():
            origin = column[path].after if path in column else None if path.partition(".")[0] in unsaved else before
            if origin and unsaved and path not in column and lookup(config, path) is not ABSENT:
                origin = explain(config, path).origin  # A run's random name counts as the same, and is not.
            rows[path].append({"value": origin.value} if origin else None)
    return rows


def table_lines(rows: Rows, names: list[str], page: Page) -> Iterator[str]:
    lines = [[path or "the schema", *(page.worded(c["value"]) if c else "-" for c in rows[path])] for path in rows]
    yield from ("", *page.table([["key", *names], *lines])) if rows else ()
