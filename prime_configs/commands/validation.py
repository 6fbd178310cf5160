"""Checks each config that `validate` is given, and prints the verdicts."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace

from prime_configs.commands.failures import failed_result
from prime_configs.commands.judging import Judge, launch_line, split_paths
from prime_configs.commands.output import (
    annotation,
    clear_progress,
    counted,
    print_diagnostics,
    print_json,
    verdict_line,
    with_progress,
)
from prime_configs.core.diagnostics import MOST_PRINTED, Diagnostic
from prime_configs.releases.choosing import Verdict


def validate(options: argparse.Namespace) -> int:
    judge = Judge(options)
    paths, rest = split_paths(options.words)
    found = list(_files_and_notes(paths))
    notes = [item for item in found if isinstance(item, Diagnostic)]
    lines = [["@", item, *rest] for item in found if isinstance(item, str)] if paths else [launch_line(rest, options)]
    _print(notes, options.format or judge.projects.of(None).format, to_stderr=options.json)

    results, failed = [failed_result([note]) for note in notes if note.severity == "error"], 0
    for line in with_progress(lines, "checking"):
        verdict = _checked(judge, line, options)
        failed += not verdict.ok
        if options.json:
            results.append(verdict.as_json())
        else:
            clear_progress(lines)
            _print(verdict.diagnostics, options.format or judge.project_of(verdict.launch).format)
            print(verdict_line(verdict))

    ok = not failed and all(note.severity != "error" for note in notes)
    if options.json:
        print_json({"ok": ok, "results": results})
    elif len(lines) > 1:
        print(f"{counted(len(lines), 'config')} checked: {len(lines) - failed} ok, {failed} failed")
    return 0 if ok else 1


def _files_and_notes(paths: list[str]) -> Iterator[str | Diagnostic]:
    for path in dict.fromkeys(paths):
        if os.path.isdir(path):
            from prime_configs.releases.discovery import configs_in

            yield from configs_in(path)
        else:
            yield path


def _checked(judge: Judge, line: list[str], options: argparse.Namespace) -> Verdict:
    verdict = judge.verdict(line, partial=options.partial)
    if verdict.stack is not None and any(item.words[0] != "@" for item in verdict.stack.command_line.items):
        from prime_configs.releases.launch_line import launch_line_warnings

        verdict = replace(verdict, diagnostics=(*verdict.diagnostics, *launch_line_warnings(verdict.stack)))
    verdict = judge.without_ignored(verdict)
    strict = judge.project_of(verdict.launch).strict if options.strict is None else options.strict
    if strict and any(item.severity == "warning" for item in verdict.diagnostics):
        return replace(verdict, ok=False)
    return verdict


def _print(diagnostics: Sequence[Diagnostic], form: str, *, to_stderr: bool = False) -> None:
    if form == "github" and not to_stderr:
        for item in sorted(diagnostics, key=lambda item: item.severity != "error")[:MOST_PRINTED]:
            print(annotation(item))
    else:
        print_diagnostics(diagnostics, sys.stderr if to_stderr else None)
