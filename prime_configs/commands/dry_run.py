"""`prime-configs dry-run`: says what a checkout's launcher would write, delete and submit, here and now."""

import argparse
import os
import sys

from prime_configs.checking.dry_run import rehearsed
from prime_configs.checking.inputs.launch_lines import launch_line
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.accepted import accepted
from prime_configs.commands.printing.output import print_diagnostics, print_json, verdict_line
from prime_configs.core.errors.formatting import listed, printable, shown
from prime_configs.launch.checks.launcher import job_scripts


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    judge, line = Judge(workspace), launch_line(options.words, workspace)
    before = accepted(judge, line)
    verdict, rehearsal = rehearsed(judge, before)
    verdict = judge.as_shown(verdict, line._replace(shell=None))
    written = {_as_typed(path): content.decode(errors="replace") for path, content in rehearsal.written.items()}
    submits = not (rehearsal.refusal or getattr(verdict.config, "dry_run", False))
    actions = {
        "delete": list(map(_as_typed, rehearsal.deleted)),
        "write": list(written),
        "submit": list(map(_as_typed, job_scripts(rehearsal))) * submits,
    }
    named = [path for path in written if f"/{path}".endswith(f"/{options.show}")] if options.show else []
    text = written[named[0]] if len(named) == 1 else None
    stream = sys.stderr if options.show or options.json else sys.stdout
    print_diagnostics([item for item in verdict.diagnostics if item not in before.diagnostics], stream)
    for action, paths in actions.items() if stream is sys.stdout else ():
        print("".join(f"would {action} {printable(path)}\n" for path in paths), end="")
    print(verdict_line(verdict, stream), file=stream)
    for what, why in verdict.not_checked:
        print(printable(f"  not checked: {what}: {why}"), file=stream)
    if options.show and text is None and not rehearsal.refusal:
        raise UsageError(
            f"--show takes {listed(named or written) if written else 'no file'}, not {shown(options.show)}"
        )
    ok = verdict.ok and not (options.show and text is None)
    if options.json:
        print_json({"ok": ok, "results": [verdict.result().as_json() | actions | {"text": text}]})
    elif text is not None:
        print(text, end="")
    return 0 if ok else 1


def _as_typed(path: str) -> str:
    return path.removeprefix(os.path.join(os.path.realpath("."), "")).replace(os.sep, "/")
