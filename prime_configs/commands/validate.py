"""`prime-configs validate`: checks files, folders, scripts and launch lines, and prints a verdict on each."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace

from prime_configs.commands.configs import Judge
from prime_configs.commands.failures import failed_result
from prime_configs.commands.hardware import gpu_and_model_config
from prime_configs.commands.launch_lines import LaunchLine, launch_lines, split_paths
from prime_configs.commands.output import (
    annotation,
    clear_progress,
    counted,
    print_diagnostics,
    print_json,
    verdict_line,
    with_progress,
)
from prime_configs.commands.streams import print_workflow_command
from prime_configs.commands.targets import Targets
from prime_configs.core.errors.diagnostic import MOST_PRINTED, ConfigError, Diagnostic
from prime_configs.core.errors.formatting import printable
from prime_configs.launch.checks.runner import check_launch, not_yet_said
from prime_configs.releases.detect.launch import Launch
from prime_configs.releases.detect.release import Verdict


def run(options: argparse.Namespace) -> int:
    judge = Judge(options)
    paths, rest = split_paths(options.words, options)
    found = list(Targets(options, judge.projects).of(paths, rest) if paths else launch_lines(rest, options))
    notes = [item for item in found if isinstance(item, Diagnostic)]
    lines = [item for item in found if isinstance(item, LaunchLine)]
    _print(notes, options.format or judge.projects.of(None).format, to_stderr=options.json)

    results, failed = [failed_result([note]) for note in notes if note.severity == "error"], 0
    told: set[Diagnostic] = set()  # A mistake in a base is printed once, however many overlays stand on it.
    for line in with_progress(lines, "checking"):
        verdict = _checked(judge, line, options)
        failed += not verdict.ok
        place = line.shell.place if line.shell and line.shell.script.file else None
        if options.json:
            results.append(verdict.as_json() | ({"script": place.file, "line": place.line} if place else {}))
        else:
            clear_progress(lines)
            news = [item for item in verdict.diagnostics if item not in told]
            told.update(item for item in news if item.line)
            _print(news, options.format or judge.project_of(verdict.launch).format)
            print(f"{printable(str(place))}: " * bool(place) + verdict_line(verdict))

    ok = not failed and all(note.severity != "error" for note in notes)
    if options.json:
        print_json({"ok": ok, "results": results})
    elif len(lines) > 1:
        print(f"{counted(len(lines), 'config')} checked: {len(lines) - failed} ok, {failed} failed")
    return 0 if ok else 1


def _checked(judge: Judge, line: LaunchLine, options: argparse.Namespace) -> Verdict:
    try:
        verdict = judge.verdict(line, partial=options.partial)
    except ConfigError as error:
        if not (line.entry_point and error.diagnostics[0].code == "unknown-kind"):
            raise
        message = f"this launch is not checked, as the release has no entry point {line.entry_point}"
        hint = "pin a checkout that has it: --release PATH"
        if not (line.shell and line.shell.script.file):
            raise ConfigError.of("unknown-kind", message, hint=hint) from None
        verdict = Verdict(Launch(line.words), True, (Diagnostic("note", "skipped", message, hint=hint),))
    if (
        verdict.stack
        and not verdict.stack.dialect
        and any(item.words[0] != "@" for item in verdict.stack.command_line.items)
    ):
        from prime_configs.releases.flag_warnings import launch_line_warnings

        unknown = line.shell.unknown_values if line.shell else set()
        warnings = (item for item in launch_line_warnings(verdict.stack) if item.origin not in unknown)
        verdict = replace(verdict, diagnostics=(*verdict.diagnostics, *warnings))
    project = judge.project_of(verdict.launch)
    hardware = gpu_and_model_config(options, project)
    if verdict.config is not None and not verdict.partial and not (line.shell and line.shell.unknown_values):
        start_up = not_yet_said(check_launch(verdict.config, **hardware), verdict.diagnostics)
        verdict = replace(verdict, diagnostics=(*verdict.diagnostics, *start_up))
    verdict = judge.as_shown(verdict, line)
    strict = project.strict if options.strict is None else options.strict
    if strict and any(item.severity == "warning" for item in verdict.diagnostics):
        return replace(verdict, ok=False)
    return verdict


def _print(diagnostics: Sequence[Diagnostic], form: str, *, to_stderr: bool = False) -> None:
    if form == "github" and not to_stderr:
        for item in sorted(diagnostics, key=lambda item: item.severity != "error")[:MOST_PRINTED]:
            print_workflow_command(annotation(item))
    else:
        print_diagnostics(diagnostics, sys.stderr if to_stderr else None)
