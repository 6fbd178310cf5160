"""`prime-configs diff`: reads the two sides, and prints their differences by cause."""

import argparse
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from prime_configs.checking.inputs.launch_lines import is_pasted, launch_line, quoted_lines, split_paths
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.verdict import Verdict
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.options.parsers import SIDES_HELP
from prime_configs.commands.printing.accepted import accepted
from prime_configs.commands.printing.output import counted, print_json
from prime_configs.commands.printing.terminal import terminal_page
from prime_configs.launch.resuming import ResumeConflict, resume_conflicts
from prime_configs.loading.flags.parser import label
from prime_configs.tools.diff.diff import Change, diff
from prime_configs.tools.diff.text import change_lines


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    sides, extra = _sides(options.words, workspace)
    if len(sides) > 2 or not (len(sides) == 2 or extra or options.release_a or options.release_b):
        raise UsageError(f"this compares two configs\n{SIDES_HELP}")
    judge = Judge(workspace)
    a = accepted(judge, launch_line(sides[0] if sides else [], workspace), options.release_a)
    release, kind = options.release_b, None
    if len(sides) < 2:  # The same config again, so it is not to be taken for something else.
        release, kind = release or (None if options.release_a and not extra else judge.pinned_to(a.release)), a.kind
    second = launch_line([*(sides[-1] if sides else []), *extra], workspace)
    b = accepted(judge, second, release, kind, already_told=a.diagnostics)
    assert a.config is not None and b.config is not None

    changes = diff(a.config, b.config)
    conflicts = resume_conflicts(a.config, b.config)
    if options.json:
        found = {"changes": list(map(asdict, changes)), "resume_conflicts": list(map(asdict, conflicts))}
        print_json({"a": a.subject, "b": b.subject, "same": not changes, **found})
    else:
        print("\n".join(_report(a, b, changes, conflicts, options.all)))
    return int(options.exit_code and bool(changes))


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


def _report(
    a: Verdict, b: Verdict, changes: list[Change], conflicts: list[ResumeConflict], everything: bool
) -> Iterator[str]:
    page = terminal_page(has_null=a.launch.dialect is not None)
    for name, verdict in (("A", a), ("B", b)):
        stack = verdict.stack
        line = " ".join(stack.secrets.mask(label(item.words)) for item in stack.command_line.items) if stack else ""
        title = line.removeprefix("@ ") if len(verdict.launch.words) == 2 else line
        assert verdict.release is not None
        yield from page.row(f"{name}: {title}", f"{verdict.kind}, {verdict.release.title}", style="bold")
    for index, change in enumerate(changes):
        stands_apart = index == 0 or any(other.effects or other.incidental for other in (change, changes[index - 1]))
        yield from [""] * stands_apart
        yield from change_lines(change, page, everything=everything)
    if conflicts:
        yield from ("", page.paint("B cannot resume from the checkpoints of A:", "warning"))
        yield from (line for conflict in conflicts for line in page.row(str(conflict), indent=2))
    yield from ("", _totals(changes, everything))


def _totals(changes: list[Change], everything: bool) -> str:
    if not changes:
        return "No differences: both resolve to the same run."
    causes = {change.path for change in changes if change.kind != "resolved"}
    effects = {other.path for change in changes for other in (change, *change.effects)} - causes
    advice = " --all lists the unwritten keys too." * (not everything and any(change.incidental for change in changes))
    return f"{counted(len(causes), 'cause')}, {counted(len(effects), 'effect')}.{advice}"
