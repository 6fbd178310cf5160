"""`prime-configs diff`."""

import argparse
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from prime_configs.commands.arguments import Parser, add_config_arguments, release_name
from prime_configs.commands.judging import accepted, split_paths
from prime_configs.commands.main import UsageError
from prime_configs.commands.output import counted, print_json
from prime_configs.commands.terminal import terminal_page
from prime_configs.loading.command_line import label
from prime_configs.releases.choosing import Verdict
from prime_configs.tools.diff import Change, diff
from prime_configs.tools.diff_text import change_lines

_SIDES_HELP = """\
A side is a file, or a launch line in quotes. Words after -- are added to B,
which is A again if it is left out:
  prime-configs diff old.toml new.toml
  prime-configs diff rl.toml '@ rl.toml @ slurm.toml --max-steps 5'
  prime-configs diff rl.toml -- --trainer.model.lora.rank 16"""


def add_arguments(parser: Parser) -> None:
    add_config_arguments(parser)
    parser.usage, parser.epilog = "%(prog)s [OPTIONS] A [B] [-- FLAGS]", _SIDES_HELP
    add = parser.add_argument
    add("--release-a", type=release_name, metavar="RELEASE", help="the release of A alone")
    add("--release-b", type=release_name, metavar="RELEASE", help="the release of B alone")
    add("--all", action="store_true", help="list every key, even the defaults that come with a section")
    add("--exit-code", action="store_true", help="exit with 1 if there are differences")


def run(options: argparse.Namespace) -> int:
    sides, extra = _sides(options.words)
    if len(sides) > 2 or not (len(sides) == 2 or extra or options.release_a or options.release_b):
        raise UsageError(f"this compares two configs\n{_SIDES_HELP}")
    first = sides[0] if sides else []
    a = accepted(options, first, options.release_a)
    release = options.release_b
    if len(sides) < 2:  # The same config again, so it is not to be taken for something else.
        options.kind = a.kind
        release = release or (None if options.release_a and not extra else a.release)
    b = accepted(options, [*(sides[-1] if sides else []), *extra], release, already_told=a.diagnostics)
    assert a.config is not None and b.config is not None

    changes = diff(a.config, b.config)
    if options.json:
        print_json({"a": a.subject, "b": b.subject, "same": not changes, "changes": list(map(asdict, changes))})
    else:
        print("\n".join(_report(a, b, changes, options.all)))
    return int(options.exit_code and bool(changes))


def _sides(words: Sequence[str]) -> tuple[list[list[str]], list[str]]:
    """The launch line of each side that is given, and the words to add to the second."""
    end = words.index("--") if "--" in words else len(words)
    own, extra = list(words[:end]), list(words[end + 1 :])
    if own[:1] == ["@"] and extra:
        return [own], extra
    sides = []
    while own and (_is_quoted_line(own[0]) or split_paths(own[:1])[0]):
        word = own.pop(0)
        sides.append(_split(word) if _is_quoted_line(word) else ["@", word])
    if own and not sides:
        raise UsageError(f"it is not clear where one side ends\n{_SIDES_HELP}")
    return sides, own + extra


def _is_quoted_line(word: str) -> bool:
    return bool(re.match(r"\s*@\s+\S|@\S|[^-\s]\S*\s+(--|@)", word)) and not os.path.lexists(word)


def _split(line: str) -> list[str]:
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise UsageError(f"a launch line cannot be split into words: {str(error).lower()}") from None
    return words if words[0].startswith("@") else ["@", *words]


def _report(a: Verdict, b: Verdict, changes: list[Change], everything: bool) -> Iterator[str]:
    page = terminal_page()
    for name, verdict in (("A", a), ("B", b)):
        line = " ".join(label(item.words) for item in verdict.stack.command_line.items) if verdict.stack else ""
        title = line.removeprefix("@ ") if len(verdict.launch.words) == 2 else line
        yield from page.row(f"{name}: {title}", f"{verdict.kind}, release {verdict.release}", style="bold")
    for index, change in enumerate(changes):
        stands_apart = index == 0 or any(other.effects or other.incidental for other in (change, changes[index - 1]))
        yield from [""] * stands_apart
        yield from change_lines(change, page, everything=everything)
    yield from ("", _totals(changes, everything))


def _totals(changes: list[Change], everything: bool) -> str:
    if not changes:
        return "No differences: both resolve to the same run."
    causes = {change.path for change in changes if change.kind != "resolved"}
    effects = {other.path for change in changes for other in (change, *change.effects)} - causes
    advice = " --all lists the unwritten keys too." * (not everything and any(change.incidental for change in changes))
    return f"{counted(len(causes), 'cause')}, {counted(len(effects), 'effect')}.{advice}"
