"""Migrates each file that `migrate` is given, and prints what came of it."""

import argparse
import os
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from prime_configs.commands.main import UsageError
from prime_configs.commands.output import clear_progress, counted, paint, print_diagnostics, print_json, with_progress
from prime_configs.commands.project import Projects
from prime_configs.core.diagnostics import ConfigError, Diagnostic
from prime_configs.core.display import printable
from prime_configs.core.paths import as_path
from prime_configs.loading.atomic import write_atomically
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import Policy
from prime_configs.loading.text_files import read_text
from prime_configs.migrations.migration import Migration, find_source, migrate_document
from prime_configs.migrations.patches import unified_diff
from prime_configs.releases.choosing import is_marked_partial, with_overlay_hint

_DIFF_STYLES = {"+": "ok", "-": "error", "@": "note"}


@dataclass(frozen=True)
class _Result:
    file: str
    migration: Migration | None = None
    """None if the file cannot be read."""
    old_text: str = ""
    errors: tuple[Diagnostic, ...] = ()
    """Why it cannot be read or written."""
    written: bool = False

    @property
    def outcome(self) -> str:
        if self.migration is None or self.errors:
            return "failed"
        if self.migration.manual:
            return "manual"
        return "unchanged" if self.migration.text == self.old_text else "migrated"

    def diff(self) -> str:
        return unified_diff(self.old_text, self.migration.text, self.file) if self.migration else ""

    def as_json(self, release: str) -> dict[str, Any]:
        found = self.migration
        groups = (found.changes, found.manual, found.defaults) if found else ((), (), ())
        lists = zip(("changes", "manual", "defaults", "errors"), (*groups, self.errors), strict=True)
        return {
            "file": self.file,
            "kind": found and found.kind,
            "release": release,
            "outcome": self.outcome,
            "written": self.written,
            "diff": self.diff(),
            **{name: [item.as_json() for item in items] for name, items in lists},
        }


def migrate_files(options: argparse.Namespace) -> int:
    if options.write and options.check:
        raise UsageError("--check changes nothing, so it does not go with --write")
    try:
        find_source(options.written_for, options.to)
    except ConfigError as error:
        raise UsageError(f"--from: {error.diagnostics[0].message}") from None

    projects, results = Projects(), []
    found = list(_files(options.paths, notes_to_stderr=options.json))
    for item in with_progress(found, "migrating"):
        results.append(_migrated(item, options, projects) if isinstance(item, str) else item)
        if not options.json:
            clear_progress(found)
            _print(results[-1], options)

    outcomes = Counter(result.outcome for result in results)
    ok = not (outcomes["failed"] or outcomes["manual"] or (options.check and outcomes["migrated"]))
    if options.json:
        print_json({"ok": ok, "results": [result.as_json(options.to) for result in results]})
    elif len(results) > 1:
        words = {"migrated": "migrated" if options.write else "to migrate"}
        counts = (f"{count} {words.get(outcome, outcome)}" for outcome, count in outcomes.items())
        print(f"{counted(len(results), 'file')}: {', '.join(counts)}")
    return 0 if ok else 1


def _files(paths: list[str], *, notes_to_stderr: bool) -> Iterator[str | _Result]:
    """Each file to migrate, and a failure for each folder that cannot be searched."""
    for path in dict.fromkeys(paths):
        if not os.path.isdir(path):
            yield path
            continue

        from prime_configs.releases.discovery import configs_in

        for item in configs_in(path):
            if isinstance(item, str):
                yield from [item] * item.endswith(".toml")
            elif item.severity == "error":
                yield _Result(item.file or path, errors=(item,))
            else:
                print_diagnostics([item], sys.stderr if notes_to_stderr else None)


def _migrated(path: str, options: argparse.Namespace, projects: Projects) -> _Result:
    project = projects.of(path)
    try:
        file = read_text(path)
        if not path.endswith(".toml"):
            raise ConfigError.of("unreadable-file", "only a TOML file, ending in .toml, can be migrated", file=path)
        document = Document(file.text, "toml", path)
    except ConfigError as error:
        return _Result(path, errors=error.diagnostics)

    partial = project.partial or is_marked_partial(file.text) if options.partial is None else options.partial
    policy = Policy(partial=partial, allow_keys=tuple(map(as_path, (*project.allow_key, *options.allow_key))))
    migration = migrate_document(document, options.to, options.kind, options.written_for, policy)
    manual = tuple(map(_with_own_option, with_overlay_hint(migration.manual)))
    result = _Result(path, replace(migration, manual=manual), file.text)
    if not options.write or result.outcome != "migrated":
        return result
    try:
        write_atomically(path, file.byte_order_mark + migration.text.encode(file.encoding))
    except OSError as error:
        message = f"the file cannot be replaced: {(error.strerror or str(error)).lower()}"
        return replace(result, errors=(Diagnostic("error", "unwritable-file", message, file=path),))
    return replace(result, written=True)


def _with_own_option(item: Diagnostic) -> Diagnostic:
    """Here the release is named by --to."""
    if item.code == "other-release" and item.hint:
        return replace(item, hint=item.hint.replace("--release", "--to"))
    return item


def _print(result: _Result, options: argparse.Namespace) -> None:
    """What needs most attention comes last, where a terminal leaves it in view."""
    migration = result.migration
    if migration and not options.check:
        if not options.write:
            for line in result.diff().split("\n")[:-1]:
                print(paint(line, _DIFF_STYLES[line[0]]) if line[0] in _DIFF_STYLES else line)
        notes = [item for item in migration.changes if item.severity == "note"]
        for group in (notes, migration.defaults):
            print_diagnostics(replace(item, excerpt=None) for item in group)
        if migration.defaults and options.written_for is None:
            print("  hint: --from VERSION leaves out the defaults that changed up to the version that you ran")
        print_diagnostics(item for item in migration.changes if item.severity == "warning")
    print_diagnostics((*(migration.manual if migration else ()), *result.errors))
    print(_summary(result, options))


def _summary(result: _Result, options: argparse.Namespace) -> str:
    name, migration = printable(result.file), result.migration
    if migration is None or result.errors:
        return f"{name}: {paint('failed', 'error')}"
    if migration.manual:
        outcome = paint(f"{len(migration.manual)} to do by hand", "error") + ", so not written" * options.write
    elif result.outcome == "unchanged":
        outcome = paint("nothing to change", "ok")
    else:
        outcome = paint("migrated", "ok") if result.written else "would change; --write applies it"
    return f"{name}: {outcome} ({migration.kind}, to release {options.to})"
