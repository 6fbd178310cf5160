"""Finds the written values that break a job script, which is read and never run.

The launcher is rehearsed again with a harmless mark in place of each special character. That shows where a value is
pasted. It does harm if putting its characters back changes the script's words by more than those characters.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

from prime_configs.core.errors.formatting import shown
from prime_configs.core.paths import KeyPath, with_value
from prime_configs.core.rules import warn
from prime_configs.foreign.refusals import everything_in
from prime_configs.launch.checks.job import as_one_word, time_warnings
from prime_configs.launch.checks.messages import FAILS, Warnings
from prime_configs.launch.run import Run
from prime_configs.launch.slurm import directive_problem
from prime_configs.loading.shell.tokens import UNKNOWN, Character, Redirection, Scanner, ShellSyntaxError

_SPECIAL = r"""[\s$`;&|<>()'"\\]|^~"""
_MARK = r"zq\d+x(\d+)qz"
"""The number of a value, and the code of one of its characters."""


def script_warnings(run: Run, table: dict[str, Any], script: str, script_for: Callable[[Any], str]) -> Warnings:
    """What is wrong with the `script` of a table. `script_for` gives that of any other."""
    time = run.job.time
    suspects: dict[KeyPath, str] = {}
    for path, value in everything_in(table, ()):
        if not isinstance(value, str) or (".".join(map(str, path)) == time.key and f"--time={value}" in script):
            continue
        if str(path[-1]).endswith("command"):
            if value in script and _words(value) is None:
                yield warn(FAILS, "the job script has this command, which leaves a quote or a bracket open", path)
        elif _is_pasted(path, value, script.lower()):
            suspects[path] = value
    for number, (path, value) in enumerate(suspects.items()):
        table = with_value(table, path, _marked(value, number))
    if suspects:
        yield from _harmful(run, suspects, script, script_for(table).split("\n"))
    if time and f"--time={time.value}" in script:
        yield from time_warnings(time)


def _is_pasted(path: KeyPath, value: str, script: str) -> bool:
    """Whether the script may have special characters of this value. Those in a variable may be meant for the shell."""
    if "$" in value and any(str(part).endswith("env_vars") for part in path):
        return False
    return any(re.search(_SPECIAL, piece) and piece in script for piece in value.lower().split("/"))


def _harmful(run: Run, suspects: dict[KeyPath, str], script: str, lines: list[str]) -> Warnings:
    # Where the real script has something else, the launcher has quoted the value.
    marked = "\n".join(line if _restored(line) in script else re.sub(_MARK, "_", line) for line in lines)
    words = _words(marked) if marked else None
    if words is None:
        raise run.gaps.missing("the job script", "it cannot be told where its values come from")
    for number, (path, value) in enumerate(suspects.items()):
        marks = list(dict.fromkeys(re.findall(rf"zq{number}x\d+qz", marked)))
        directives = (line for line in re.findall("(?m)^#SBATCH(.*)", marked) if any(mark in line for mark in marks))
        problems = [directive_problem(_restored(line, *marks)) for line in directives]
        for mark in marks:
            if any(mark in word for word in words) and not _is_literal(mark, marked, words):
                character = _restored(mark)
                problems.append(f"the shell reads the {'space' if character.isspace() else character} as its own")
        if problem := next(filter(None, problems), None):
            is_a_name = not re.search(r"[$~]", value) and "env_vars" not in str(path)
            hint = (
                f"write {shown(as_one_word(value), path)}" if is_a_name else "write it in full, with plain characters"
            )
            yield warn(FAILS, f"the job script has this value as it is, so {problem}", path, hint=hint)


def _marked(value: str, number: int) -> str:
    return re.sub(_SPECIAL, lambda found: f"zq{number}x{ord(found[0])}qz", value)


def _restored(text: str, *marks: str) -> str:
    """The text with the characters in place of these marks, or of all."""
    return re.sub(_MARK, lambda found: chr(int(found[1])) if found[0] in (marks or found[0]) else found[0], text)


def _is_literal(mark: str, script: str, words: list[str]) -> bool:
    return _words(_restored(script, mark)) == [_restored(word, mark) for word in words]


def _words(script: str) -> list[str] | None:
    """The script's words, with those of any text that it hands to another shell. None if they cannot be read."""
    try:
        return list(_scanned(script))
    except (ShellSyntaxError, RecursionError):
        return None


def _scanned(script: str) -> Iterator[str]:
    command: list[str] = []
    for token in Scanner([Character(letter, at) for at, letter in enumerate(script)]).tokens():
        if isinstance(token, str):
            command = []
            yield token
            continue
        word = token.target if isinstance(token, Redirection) else token
        text = "".join(piece.value if isinstance(piece, Character) else UNKNOWN for piece in word.pieces)
        is_code = token.operator in ("<<", "<<-") if isinstance(token, Redirection) else command[-1:] == ["-c"]
        yield from _scanned(text) if is_code and {"bash", "sh"} & set(command) else [text]
        command.append(text)
