"""What `prime-configs migrate` prints: first what needs a decision, then what changes the run, each said once."""

import argparse
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from prime_configs.commands.printing.output import counted, paint, print_diagnostics, print_diff
from prime_configs.core.errors.diagnostic import MOST_PRINTED, Diagnostic
from prime_configs.core.errors.formatting import listed, printable, some_of
from prime_configs.core.errors.secrets import mask_line
from prime_configs.migrations.file_result import FileResult

_MOST_NAMED = 3


def print_report(results: Sequence[FileResult], options: argparse.Namespace, *, details: bool) -> None:
    """Print what became of the files. `details` adds each diff, the harmless changes and every file of a list."""
    migrations = [result.migration for result in results if result.migration]
    changes = [item for migration in migrations for item in migration.changes]
    errors = [
        item for result in results for item in (*(result.migration.manual if result.migration else ()), *result.errors)
    ]
    _print_once("To decide", errors, names_all=True)
    if not options.check:
        _print_once("Changes the run", [item for item in changes if item.severity == "warning"], names_all=details)
        _print_defaults(results, options, names_all=details)
        _print_once("Not checked", [item for item in changes if item.code == "unchecked"], names_all=details)
        for result in results if details else ():
            _print_details(result, with_diff=not result.written)
    unlisted = ["unchanged"] if options.write or options.check else ["unchanged", "migrated"]
    for result in results:
        if details or result.outcome not in unlisted or (result.outcome == "migrated" and not result.file):
            print(_summary(result, options))
    if len(results) > 1 or not details:
        print(_totals(results, options))
    if not (details or options.check) and any(result.outcome in ("migrated", "manual") for result in results):
        print("--details adds the diffs, and the changes that leave the run as it was")


def _print_once(title: str, diagnostics: Iterable[Diagnostic], *, names_all: bool) -> None:
    """Print diagnostics under a title. Of those that differ only in place, value or list entry, the first is shown."""
    groups: dict[object, list[Diagnostic]] = {}
    for item in diagnostics:
        gist = item.message.partition(": ")[2] if item.severity == "warning" else _any_entry(item.message)
        groups.setdefault((item.code, (item.path or "").rpartition(".")[2], gist, item.hint), []).append(item)
    if groups:
        print(paint(f"{title}:", "bold"))
    per_file: Counter[str | None] = Counter()
    for first, *others in groups.values():
        per_file[first.file] += 1
        if per_file[first.file] > MOST_PRINTED:
            continue
        print_diagnostics([first])
        if places := list(
            dict.fromkeys(f"{item.file}:{item.line}" if item.line else str(item.place) for item in others)
        ):
            print(f"  also: {_names(places, names_all=names_all)}")
    if more := sum(max(count - MOST_PRINTED, 0) for count in per_file.values()):
        print(f"... and {more} more; --json lists them all")
    print(end="\n" * bool(groups))


def _print_defaults(results: Sequence[FileResult], options: argparse.Namespace, *, names_all: bool) -> None:
    """Print the changed defaults, the commonest first, grouped by the files that rely on them."""
    relying = [(result.name, result.migration) for result in results if result.migration and result.migration.defaults]
    found: dict[tuple[str, str], dict[str, str]] = {}
    for name, migration in relying:
        for item in migration.defaults:
            keys, _, story = item.message.partition(": ")
            found.setdefault((_first_key(keys).rpartition(".")[2], story), {})[name] = keys
    by_files: dict[tuple[str, ...], list[str]] = {}
    for (_, story), keys_by_file in sorted(found.items(), key=lambda pair: -len(pair[1])):
        first, *others = dict.fromkeys(keys_by_file.values())
        by_files.setdefault(tuple(keys_by_file), []).append(f"{_first_key(first) if others else first}: {story}")
    if not by_files:
        return
    print(paint("Changed defaults:", "bold"))
    for files, lines in by_files.items():
        print_diagnostics(Diagnostic("note", "changed-default", line) for line in lines)
        if len(results) > 1:
            print(f"  in: {_names(files, names_all=names_all)}")
    if options.written_for is None:
        versions = listed(sorted({str(migration.written_for) for _, migration in relying}))
        print(f"  hint: --from VERSION narrows these, which start at the oldest that the keys allow: {versions}")
    if not options.keep_defaults:
        print("  hint: --keep-defaults writes the old value wherever that restores the old run")
    print()


def _first_key(keys: str) -> str:
    return _any_entry(re.split(r",? ", keys)[0])


def _print_details(result: FileResult, *, with_diff: bool) -> None:
    print_diff(result.diff() if with_diff else "")
    changes = result.migration.changes if result.migration else ()
    print_diagnostics(replace(item, excerpt=None) for item in changes if item.code in ("rewritten", "removed"))


def _any_entry(text: str) -> str:
    return re.sub(r"(?<=[a-z]\.)\d+\b", "*", text)


def _names(names: Sequence[str], *, names_all: bool) -> str:
    return some_of([*map(printable, names)], len(names) if names_all else _MOST_NAMED)


def _summary(result: FileResult, options: argparse.Namespace) -> str:
    migration = result.migration
    if migration is None or result.errors:
        return f"{result.name}: {paint('failed', 'error')}"
    if migration.manual:
        outcome = paint(f"{len(migration.manual)} to do by hand", "error") + ", so not written" * options.write
    elif result.outcome == "unchanged":
        outcome = paint("nothing to change", "ok")
    elif not result.file:
        return f"flags: {paint('replace them', 'warning')} with {printable(mask_line(migration.text))}"
    elif result.waits_for is not None:
        outcome = f"not written, as it goes together with {printable(result.waits_for) or 'the flags'}"
    else:
        outcome = paint("migrated", "ok") if result.written else "would change; --write applies it"
    return f"{result.name}: {outcome} ({migration.kind}, to release {options.to})"


def _totals(results: Sequence[FileResult], options: argparse.Namespace) -> str:
    def word(result: FileResult) -> str:
        is_pending = result.outcome == "migrated" and not result.written
        return ("held back" if options.write else "to migrate") if is_pending else result.outcome

    files = [result for result in results if result.file]
    return f"{counted(len(files), 'file')}: " + ", ".join(
        f"{n} {outcome}" for outcome, n in Counter(map(word, files)).items()
    )
