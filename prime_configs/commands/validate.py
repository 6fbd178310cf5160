"""`prime-configs validate`: prints the verdict on each file, folder, script and launch line as it comes."""

import argparse
import sys
from collections.abc import Sequence
from typing import Any

from prime_configs.checking.inputs.standard_input import STANDARD_INPUT, with_standard_input
from prime_configs.checking.usage import UsageError
from prime_configs.checking.validation import Validation
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.output import (
    annotation,
    clear_progress,
    counted,
    print_diagnostics,
    print_diff,
    print_json,
    verdict_line,
    with_progress,
)
from prime_configs.commands.printing.streams import print_workflow_command
from prime_configs.core.errors.diagnostic import MOST_PRINTED, Diagnostic
from prime_configs.core.errors.formatting import printable


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    validation = Validation(workspace, options.words)
    fixed = _fix(validation.own_words, options, workspace) if validation.own_words & {"--fix", "--diff"} else {}
    is_pending = bool(fixed.get("fixed")) and "--diff" in validation.own_words
    if is_pending and not options.json:
        return 1
    validation = Validation(workspace, options.words) if fixed else validation
    lines = validation.lines
    _print(validation.notes, options.format or workspace.projects.of(None).format, to_stderr=options.json)

    results, failed = [result.as_json() for result in validation.failures], 0
    told: set[Diagnostic] = set()  # A mistake in a base is printed once, however many overlays stand on it.
    for verdict in map(validation.checked, with_progress(lines, "checking")):
        failed += not verdict.ok
        if options.json:
            results.append(verdict.result().as_json())
        else:
            clear_progress(lines)
            news = [item for item in verdict.diagnostics if item not in told]
            told.update(item for item in news if item.line)
            _print(news, options.format or validation.judge.project_of(verdict.launch).format)
            print(f"{printable(str(verdict.place))}: " * bool(verdict.place) + verdict_line(verdict))
            for what, why in verdict.not_checked if verdict.failed_under == "--complete" else ():
                print(printable(f"  not checked: {what}: {why}"))

    ok = not (failed or validation.failures or is_pending)
    if options.json:
        print_json({"ok": ok, "results": results} | fixed)
    elif len(lines) > 1:
        print(f"{counted(len(lines), 'config')} checked: {len(lines) - failed} ok, {failed} failed")
    return 0 if ok else 1


def _fix(own_words: set[str], options: argparse.Namespace, workspace: Workspace) -> dict[str, Any]:
    from prime_configs.commands.fix import fix

    if STANDARD_INPUT in with_standard_input(options.words) or workspace.settings.stdin_filename:
        raise UsageError("--fix and --diff take files, not standard input; --json gives the edits for that")
    fixed = fix(workspace, options.words, writes="--diff" not in own_words)
    if not options.json and "--diff" in own_words:
        print_diff(fixed["diff"])
    elif not options.json:
        for edit in fixed["fixed"]:
            print(printable("{file}:{line}: fixed: {title}".format(**edit)))
    return fixed


def _print(diagnostics: Sequence[Diagnostic], form: str, *, to_stderr: bool = False) -> None:
    if form == "github" and not to_stderr:
        for item in sorted(diagnostics, key=lambda item: item.severity != "error")[:MOST_PRINTED]:
            print_workflow_command(annotation(item))
    else:
        print_diagnostics(diagnostics, sys.stderr if to_stderr else None)
