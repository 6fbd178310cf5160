"""`prime-configs sweep`: writes a file for each point, and prints the commands that launch them; or only a table."""

import argparse
import functools
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from prime_configs.checking.hardware import gpu_and_model_config
from prime_configs.checking.inputs.launch_lines import launch_line
from prime_configs.checking.judge import Judge, with_advice_on_bases
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.failures import RefusedConfigError
from prime_configs.commands.printing.output import counted, print_diagnostics, print_json, with_progress
from prime_configs.commands.printing.terminal import terminal_page
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import printable
from prime_configs.core.paths import as_path
from prime_configs.launch.checks.runner import check_launch
from prime_configs.launch.memory import Memory
from prime_configs.loading.flags.parser import Setting, label, parse_command_line
from prime_configs.loading.stack import Stack
from prime_configs.tools.sweep.forks import side_by_side
from prime_configs.tools.sweep.open_tables import as_meant
from prime_configs.tools.sweep.points import Point, Sweep
from prime_configs.tools.sweep.sweep import Choice, Sweeper, combinations
from prime_configs.tools.sweep.table import memories_of, table_of

_VALUE_PIECE = r"""(?s)"(?:[^"\\]|\\.)*"|(?<!\w)'[^']*'|."""


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    if options.out == "":
        raise UsageError("--out is empty; is a shell variable not set?")
    judge, line = Judge(workspace), launch_line(options.words, workspace)
    if line.shell and (line.shell.lacks_files or line.shell.unknown_values):
        raise UsageError("a sweep needs the whole launch; paste it with what only the shell knows filled in")
    verdict = judge.verdict(line)
    stack = verdict.stack
    if stack is None or stack.cls is None or not stack.is_complete:
        raise RefusedConfigError(judge.as_shown(verdict, line))
    try:
        rows = combinations([_axis(word, stack) for word in options.vary], zipped=options.zip)
    except ConfigError as error:
        raise UsageError("; ".join(filter(None, (error.diagnostics[0].message, error.diagnostics[0].hint)))) from None

    project = judge.project_of(verdict.launch)
    out, home = (Path(os.path.realpath(folder)) for folder in (options.out or "sweep", project.folder))
    name = (out.relative_to(home) if home in out.parents else out).as_posix()
    hardware = gpu_and_model_config(workspace.settings, project)
    checks = functools.partial(check_launch, **hardware)
    composed = functools.partial(verdict.launch.stack, stack.cls) if stack.dialect else None
    sweeper = Sweeper(stack.cls, stack, judge.policy(project), name, composed, checks)
    result = sweeper.sweep(rows, _on_every_core)
    verdict = with_advice_on_bases(verdict._replace(diagnostics=result.diagnostics), line, needs_whole=True)
    verdict = judge.as_shown(verdict, line)
    ok = bool(result.points) and (options.skip_invalid or not result.skipped)
    if ok and options.out:
        result.write(options.out)
    memories = {} if options.out else memories_of(result, hardware)

    if options.json:
        found = _as_json(result, rows, options.out, ok, memories)
        print_json(verdict.subject | {"ok": ok, "diagnostics": [d.as_json() for d in verdict.diagnostics]} | found)
        return 0 if ok else 1
    print_diagnostics((item for item in verdict.diagnostics if item.code != "unchecked"), sys.stderr)
    if not options.out:
        page = terminal_page()
        print("\n".join(page.table(table_of(result, rows, memories, {item.code for item in verdict.diagnostics}))))
        print("", printable(f"{_totals(result)} ({verdict.description})"), "--out DIR writes the files.", sep="\n")
        return 0 if ok else 1
    if not ok:
        advice = "; --skip-invalid writes the others" * bool(result.points)
        print(f"{len(result.skipped)} of {len(rows)} points failed, so nothing is written{advice}", file=sys.stderr)
        return 1
    print("\n".join(result.launch_lines(options.out)))
    print(printable(f"# {_totals(result)} ({verdict.description})"))
    return 0


def _on_every_core(check: Callable[[int], Any], points: Sequence[int]) -> Iterator[Any]:
    for _, result in zip(with_progress(points, "checking"), side_by_side(check, points), strict=True):
        yield result


def _axis(word: str, stack: Stack) -> list[Choice]:
    """The choices that one `--vary KEY=A,B` gives, each read as `KEY=A` is on a launch line."""
    key, _, text = word.partition("=")
    values = _split_at_commas(text)
    if not (key and all(values)):
        raise UsageError(f"--vary {label([word])} has no key or an empty value; write --vary KEY=A,B")
    if stack.dialect:  # Its overrides are read, and refused, as each point is composed.
        name = key.lstrip("+~")
        settings = (Setting((f"{key}={value}",), as_path(name), value, ()) for value in values)
        return [Choice.of(stack.cls, name, setting.value, setting) for setting in settings]
    choices = []
    for value in values:
        assignment = f"{key.removeprefix('--')}={value}"
        parsed = parse_command_line(stack.cls, [assignment], references=stack.references)
        if parsed.errors or not isinstance(parsed.items[0], Setting):
            reason = parsed.errors[0].message if parsed.errors else "this does not name a key"
            raise UsageError(f"--vary {label([assignment])}: {reason}")
        choices.append(Choice.of(stack.cls, key.removeprefix("--"), value, as_meant(parsed.items[0], stack)))
    return choices


def _split_at_commas(text: str) -> list[str]:
    """Split a list of values. A comma in brackets, braces or quotes belongs to its value."""
    values, depth = [""], 0
    for piece in re.findall(_VALUE_PIECE, text):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == "," and depth <= 0:
            values.append("")
        else:
            values[-1] += piece
    return [value.strip() for value in values]


def _totals(result: Sweep[Any]) -> str:
    points = counted(len(result.points), "point") + f", {len(result.skipped)} skipped" * bool(result.skipped)
    if result.reserved_gpu_hours is None:
        return f"{points}; GPU-hours are not counted without a SLURM time limit"
    unlimited = sum(point.reserved_gpu_hours is None for point in result.points)
    hours = f"{result.reserved_gpu_hours:,.1f}".removesuffix(".0")
    return f"{points}; {hours} GPU-hours reserved" + f", besides {unlimited} without a time limit" * bool(unlimited)


def _as_json(
    result: Sweep[Any], rows: Sequence[Sequence[Choice]], folder: str | None, ok: bool, memories: dict[str, Memory]
) -> dict[str, Any]:
    masked = {(choice.key, choice.value): choice.masked for row in rows for choice in row}

    def entry(point: Point[Any]) -> dict[str, Any]:
        values = {key: masked[key, value] for key, value in point.values.items()}
        return {"name": point.name, "values": values, "reserved_gpu_hours": point.reserved_gpu_hours}

    if folder:
        written = zip(result.points, result.files(folder), result.launch_lines(folder), strict=True) if ok else ()
        points = [entry(point) | {"file": str(file), "launch": launch} for point, file, launch in written]
    else:
        points = [entry(point) | {"memory": asdict(memories[point.name])} for point in result.points]
    return {
        "points": points,
        "skipped": [entry(point) for point in result.skipped],
        "reserved_gpu_hours": result.reserved_gpu_hours if points else None,
    }
