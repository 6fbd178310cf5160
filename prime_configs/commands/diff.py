"""`prime-configs diff`: prints the differences of two configs by cause, or those of more as a table."""

import argparse
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from prime_configs.checking.inputs.launch_lines import is_pasted, quoted_lines, split_paths
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.verdict import Verdict
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.options.parsers import SIDES_HELP
from prime_configs.commands.printing.accepted import accepted_or_saved
from prime_configs.commands.printing.output import counted, print_json
from prime_configs.commands.printing.terminal import terminal_page
from prime_configs.launch.resuming import ResumeConflict, resume_conflicts
from prime_configs.loading.flags.parser import label
from prime_configs.tools.diff.diff import Change, diff
from prime_configs.tools.diff.saved_runs import not_compared, unsaved_keys
from prime_configs.tools.diff.table import differing_keys, table_lines
from prime_configs.tools.diff.text import change_lines
from prime_configs.tools.pages import Page


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    sides, extra = _sides(options.words, workspace)
    is_altered = extra or options.release_a or options.release_b
    if len(sides) > 2 and is_altered:
        raise UsageError(f"flags, --release-a and --release-b go with two configs, not {len(sides)}\n{SIDES_HELP}")
    if len(sides) < 2 and not is_altered:
        raise UsageError(f"this compares two configs or more\n{SIDES_HELP}")
    judge = Judge(workspace)
    a = accepted_or_saved(judge, sides[0] if sides else [], options.release_a)
    release, kind = options.release_b, None
    if len(sides) < 2:  # The same config again, so it is not to be taken for something else.
        release, kind = release or (None if options.release_a and not extra else judge.pinned_to(a.release)), a.kind
    verdicts = [a]
    for side in sides[1:] or sides or [[]]:
        told = [item for verdict in verdicts for item in verdict.diagnostics]
        verdicts.append(accepted_or_saved(judge, [*side, *extra], release, kind, told))
    configs = [verdict.config for verdict in verdicts if verdict.config is not None]
    conflicts = [resume_conflicts(configs[0], config) for config in configs[1:]]
    unsaved = not_compared(configs)
    names = [chr(ord("A") + at) if at < 26 else str(at + 1) for at in range(len(configs))]
    page = terminal_page(has_null=a.launch.dialect is not None)
    listed_conflicts = [list(map(asdict, found)) for found in conflicts]
    if len(configs) == 2:
        changes = diff(*configs)
        found: dict[str, Any] = {"a": a.subject, "b": verdicts[1].subject, "same": not changes}
        found |= {"changes": list(map(asdict, changes)), "resume_conflicts": listed_conflicts[0]}
        lines, totals = _change_lines(changes, page, options.all), _totals(changes, options.all)
    else:
        rows = differing_keys(configs, everything=options.all)
        found = {"configs": [verdict.subject for verdict in verdicts], "same": not rows}
        found |= {"keys": rows, "resume_conflicts": [[], *listed_conflicts]}
        lines = table_lines(rows, names, page)
        totals = f"They differ in {counted(len(rows), 'key')}." if rows else "No differences: all are the same run."
    if options.json:
        print_json(found | {"not_compared": unsaved})
    else:
        end = ["", totals, *page.prose(f"Not compared with a run's folder: {', '.join(unsaved)}." * bool(unsaved))]
        print("\n".join((*_titles(names, verdicts, page), *lines, *_resuming(names[1:], conflicts, page), *end)))
    return int(options.exit_code and not found["same"])


def _sides(words: Sequence[str], workspace: Workspace) -> tuple[list[list[str]], list[str]]:
    """The launch line of each side that is given, and the words to add to the second."""
    end = words.index("--") if "--" in words else len(words)
    own, extra = list(words[:end]), list(words[end + 1 :])
    if extra and (own[:1] == ["@"] or is_pasted(own, workspace)):
        return [own], extra
    sides: list[list[str]] = []
    is_one_command = is_pasted(own, workspace)

    def is_a_side(word: str) -> bool:
        return bool(quoted_lines(word, workspace) or re.match(r"@\S", word) or split_paths([word], workspace)[0])

    while own and not is_one_command and is_a_side(own[0]):
        sides.append([own.pop(0)])
    if own and not sides:
        raise UsageError(f"it is not clear where one side ends\n{SIDES_HELP}")
    return sides, own + extra


def _titles(names: list[str], verdicts: list[Verdict], page: Page) -> Iterator[str]:
    for name, verdict in zip(names, verdicts, strict=True):
        stack = verdict.stack
        line = " ".join(stack.secrets.mask(label(item.words)) for item in stack.command_line.items) if stack else ""
        title = line.removeprefix("@ ") if len(verdict.launch.words) == 2 else line
        if verdict.config is not None and unsaved_keys(verdict.config):
            title = os.path.dirname(verdict.launch.files[0])
        assert verdict.release is not None
        yield from page.row(f"{name}: {title}", f"{verdict.kind}, {verdict.release.title}", style="bold")


def _change_lines(changes: list[Change], page: Page, everything: bool) -> Iterator[str]:
    for index, change in enumerate(changes):
        stands_apart = index == 0 or any(other.effects or other.incidental for other in (change, changes[index - 1]))
        yield from [""] * stands_apart
        yield from change_lines(change, page, everything=everything)


def _resuming(names: list[str], conflicts: list[list[ResumeConflict]], page: Page) -> Iterator[str]:
    for name, found in zip(names, conflicts, strict=True):
        yield from ("", page.paint(f"{name} cannot resume from the checkpoints of A:", "warning")) if found else ()
        yield from (line for conflict in found for line in page.row(str(conflict), indent=2))


def _totals(changes: list[Change], everything: bool) -> str:
    if not changes:
        return "No differences: both resolve to the same run."
    causes = {change.path for change in changes if change.kind != "resolved"}
    effects = {other.path for change in changes for other in (change, *change.effects)} - causes
    advice = " --all lists the unwritten keys too." * (not everything and any(change.incidental for change in changes))
    return f"{counted(len(causes), 'cause')}, {counted(len(effects), 'effect')}.{advice}"
