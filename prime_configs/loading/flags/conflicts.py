"""Settles flags that cancel or contradict each other, before any is merged over the files."""

from collections import defaultdict
from collections.abc import Iterable

from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import KeyPath
from prime_configs.core.tables import NONE
from prime_configs.loading.flags.parser import Setting
from prime_configs.loading.references.marks import has_reference, is_missing


def without_cancelled(settings: Iterable[Setting], *, references: bool) -> tuple[list[Setting], list[Diagnostic]]:
    """The flags that still count, and any errors. In `--no-x --x.key 1`, the second cancels the first."""
    standing: dict[int, Setting] = {}
    errors = []
    single_values: defaultdict[KeyPath, list[int]] = defaultdict(list)
    keys_below: defaultdict[KeyPath, list[int]] = defaultdict(list)

    for number, setting in enumerate(settings):
        path, value = setting.path, setting.value
        if references and is_missing(value):
            standing[number] = setting  # It replaces nothing, and is in nobody's way.
            continue
        above = [path[:depth] for depth in range(1, len(path))]
        last_above = (standing.get(single_values[table][-1]) for table in above if single_values[table])
        if blocker := next((other for other in last_above if other and other.value not in (NONE, "null")), None):
            message = f"{shown_key(blocker.path)} was given a value by {blocker.label}, so it has no keys"
            errors.append(Diagnostic("error", "bad-flag", message, origin=setting.label))
            continue

        cancelled = [other for table in above for other in single_values.pop(table, ())]
        cancelled += (single_values if isinstance(value, dict) else keys_below).pop(path, ())
        if references and has_reference(value):
            cancelled += single_values.pop(path, ())  # It may lead to a table, which later flags can add to.
        elif not isinstance(value, (dict, list)):
            single_values[path].append(number)
        for other in cancelled:
            standing.pop(other, None)
        standing[number] = setting
        for table in above:
            keys_below[table].append(number)
    return list(standing.values()), errors
