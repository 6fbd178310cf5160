"""`prime-configs migrate`: migrates files and launch lines, and reports what became of each."""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence

from prime_configs.checking.inputs.launch_lines import split_paths
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.migrate_text import print_report
from prime_configs.commands.printing.output import print_diagnostics, print_json, with_progress
from prime_configs.core.errors.formatting import nearest, shown
from prime_configs.migrations.batch import Batch, Request


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    if options.write and options.check:
        raise UsageError("--check changes nothing, so it does not go with --write")
    if workspace.stack_of():
        raise UsageError("migrate knows only the history of prime-rl's keys; validate --fix mends what it can")
    request = Request(options.to, options.written_for, options.keep_defaults, options.write)
    batch = Batch(workspace, request, lambda chains: with_progress(chains, "migrating"))
    paths, rest = split_paths(options.words, workspace)
    if rest:
        _refuse_misspelt_options(rest, options, is_on_a_launch_line=not paths)
        batch.migrate_launch_line(options.words)
    elif paths:
        batch.migrate_files(paths)
    else:
        raise UsageError("name a file or folder, or give a launch line: @ base.toml @ overlay.toml")
    # Nothing is printed before this, so a reader that goes away cannot stop a batch halfway.
    if options.write:
        batch.write()

    results = list(batch.results.values())
    outcomes = Counter(result.outcome for result in results)
    ok = not (outcomes["failed"] or outcomes["manual"] or (options.check and outcomes["migrated"]))
    print_diagnostics(batch.skipped, sys.stderr if options.json else None)
    if options.json:
        print_json({"ok": ok, "results": [result.as_json(options.to) for result in results]})
    else:
        is_one_config = len(set(batch.families.values())) <= 1
        details = options.verbose or is_one_config if options.details is None else options.details
        print_report(results, options, details=details)
    return 0 if ok else 1


def _refuse_misspelt_options(words: Sequence[str], options: argparse.Namespace, *, is_on_a_launch_line: bool) -> None:
    for flag in (word.partition("=")[0] for word in words if word.startswith("--")):
        close = None if "." in flag else nearest(flag, options.own_options, 0.75)
        if close or not is_on_a_launch_line:
            advice = f"did you mean {close}?" if close else "on a launch line, write @ before each file"
            raise UsageError(f"{shown(flag)} is not understood; {advice}")
