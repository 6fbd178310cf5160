"""The commands of a script, in every branch and function, with the values that they have under its own defaults."""

import contextlib
import os
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from prime_configs.loading.shell import tokens
from prime_configs.loading.shell.branches import Branches, Status
from prime_configs.loading.shell.expressions import holds
from prime_configs.loading.shell.tokens import END, UNKNOWN, Character, RawWord, Redirection, Value, text_of
from prime_configs.loading.shell.variables import Variables, Word, default_in, joined, split
from prime_configs.loading.shell.wrappers import PRINTERS, program_positions

_ASSIGNMENT = r"([A-Za-z_]\w*)(\[.*?\])?(\+?)="
_DECLARERS = ("export", "local", "declare", "readonly", "typeset")
_SETTERS = ("read", "readarray", "mapfile", "getopts", "unset", "printf")
_SHELL_RUNNERS = ("bash", "sh", "zsh", "ssh", "sbatch", "tmux", "screen", "parallel", "--command")
_PROBE = r"""(?s)(.*)&&\s*echo ["']?([\w.-]+)["']?\s*\|\|\s*echo ["']?([\w.-]+)["']?\s*"""


class Command(NamedTuple):
    words: list[Word]
    """Without redirections and the assignments before it."""
    folder: str | None
    """Where `cd` has led, from the folder that the script is started in. None if only the shell knows."""
    redirected_to: list[str]
    start: int
    end: int


def commands_in(text: str) -> list[Command]:
    """Raises ShellSyntaxError, and RecursionError for absurd nesting."""
    return _Shell(text).commands


class _Shell:
    def __init__(self, text: str) -> None:
        self.commands: list[Command] = []
        self._variables = Variables(self._output_of)
        self._functions: dict[str, tuple[Status, set[str]]] = {}
        """How a call of each ends, and which variables it may set anew."""
        self._reassigned = {name for name, count in Counter(re.findall(r"\b(\w+)\+?=", text)).items() if count > 1}
        self._read([Character(item, at) for at, item in enumerate(text)])

    def _read(self, script: Value) -> Status:
        return Branches(tokens.Scanner(script).tokens(), self._variables, self._run, self._define).until()

    def _read_inner(self, script: Value) -> Status:
        with contextlib.suppress(tokens.ShellSyntaxError), self._variables.branch():
            return self._read(script)
        return Status()  # It is no script after all, but a job's comment or the like.

    def _define(self, name: str, body: Callable[[], Status]) -> None:
        """A function runs later, if at all, when a variable that is assigned more than once may have another value."""
        with self._variables.branch(doubted=self._reassigned) as changes:
            exits = body().left_by == "exit"
        self._functions[name] = Status(left_by="exit" if exits else None), self._reassigned.intersection(changes)
        self._variables.merge([changes, {}])

    def _run(self, raw: list[RawWord], redirections: list[Redirection]) -> Status:
        variables, earlier = self._variables, len(self._variables.reads)
        first = next((at for at, word in enumerate(raw) if not re.match(_ASSIGNMENT, word.source)), len(raw))
        targets = [Word.of(variables.expanded(item.target.pieces)) for item in redirections]
        files = [word.text for word, item in zip(targets, redirections, strict=True) if ">" in item.operator]
        if first == len(raw) or raw[first].source in _DECLARERS:
            self.commands += [Command([], None, files, 0, 0)] * bool(files)
            for word in raw:
                self._assign(word, is_plain=not any(re.match(r"-\w*[Ailnu]", word.source) for word in raw))
            return Status(None if any(re.search(r"\$\(|`", word.source) for word in raw) else True)
        values = [variables.expanded(word.pieces) for word in raw][first:]
        words = [word for value in values for word in ([Word.of(value)] if raw[0].source == "[[" else split(value))]
        folder, end = text_of(variables["PWD"]), max([raw[-1].end, *(item.target.end for item in redirections)])
        for one in map(_with_inputs_unknown, _alternatives(words)):
            self._add(Command(one, None if UNKNOWN in folder else folder, files, raw[0].offset, end), targets)
        if words and words[0].text in self._functions:
            status, changed = self._functions[words[0].text]
            variables.forget(changed)
            return status
        return self._builtin(words, frozenset(variables.reads[earlier:]), default_in(joined(words, "")))

    def _add(self, command: Command, targets: list[Word]) -> None:
        """Add the command, and those in the text that it gives to another shell."""
        words = list(command.words)
        program, names = text_of(joined(words[:1], "")), {os.path.basename(word.text.split("=")[0]) for word in words}
        if program == "eval":
            self._read_inner(joined(words[1:], " "))
            return
        if program in self._functions:  # Its name is changed, so as not to be taken for a program's.
            words[0] = Word([*words[0].characters, Character(":", 0)], words[0].offset)
        self.commands.append(command._replace(words=words))
        if names.intersection(_SHELL_RUNNERS) and program not in PRINTERS:
            for word in (*words[1:], *targets):
                if script := re.match(rf"(--wrap=|--command=)?(?=.*\s|{UNKNOWN}$)", word.text):
                    self._read_inner(word.characters[script.end() :])

    def _builtin(self, words: list[Word], tested: frozenset[str], default: str | None) -> Status:
        variables, (program, *texts) = self._variables, [word.text for word in words] or [""]
        if program in ("[", "[[", "test"):
            operands = [word.characters for word in (words[1:] if program == "test" else words[1:-1])]
            return Status(holds(operands, has_patterns=program == "[["), tested, default)
        if program in ("true", "false"):
            return Status(program == "true", tested, default)
        if program in ("cd", "pushd", "popd"):
            target = next((text for text in texts if text not in ("--", "-P", "-L")), UNKNOWN)
            path = UNKNOWN if target.startswith(("~", "-")) else os.path.join(text_of(variables["PWD"]), target)
            variables["PWD"] = [Character(item, 0) for item in path]
        elif program in ("source", ".", "eval"):  # It may fill in what has been left empty.
            variables.forget([name for name, value in variables.values.items() if not value])
        elif program == "set" and "--" in texts:
            variables.forget("123456789@*#")
        elif program == "let":
            for word in words[1:]:
                variables.calculate(word.characters, word.offset)
        elif program in ("for", "select", *_SETTERS):
            variables.forget(texts if program in _SETTERS else texts[:1])
            items = variables["@"] if program == "getopts" else joined(words[3:], "")
            if items and program in ("for", "getopts") and not text_of(items, by_default=True):
                return Status(False, tested, default_in(items))
        return Status(left_by=program if program in ("exit", "return", "break", "continue") else None)

    def _assign(self, word: RawWord, *, is_plain: bool) -> None:
        if not (found := re.match(_ASSIGNMENT, word.source)):
            return
        variables, (name, index, appends) = self._variables, found.groups()
        old = variables[name] if appends else []
        if index or not is_plain:
            variables.forget([name])
        elif word.items is None:
            variables[name] = [*old, *Word.of(variables.expanded(word.pieces[found.end() :])).characters]
        else:
            new = joined((item for raw in word.items for item in split(variables.expanded(raw.pieces))), END)
            variables[name] = [*old, *[Character(END, 0)] * (text_of(old[-1:]) not in ("", END)), *new]

    def _output_of(self, nested: tokens.Nested) -> Value:
        """The text of a `$((...))` or a `$(...)`. Of `$(probe && echo a || echo b)`, b is the default."""
        inside = self._variables.expanded(nested.pieces)
        if nested.is_arithmetic:
            return self._variables.calculate(inside, nested.offset)
        probe = re.fullmatch(_PROBE, text_of(inside))
        status = self._read_inner(inside[: probe.end(1)] if probe else inside)
        if not probe:
            return [] if re.fullmatch(r"\s*#.*", text_of(inside)) else [Character(UNKNOWN, nested.offset)]
        default = "(...)" if status.holds is None else status.unless_set
        return [item._replace(default_of=default) for item in inside[slice(*probe.span(2 if status.holds else 3))]]


def _alternatives(words: list[Word]) -> list[list[Word]]:
    """The command with each of the programs that several branches have put into a variable."""
    for at, is_certain in program_positions([word.text for word in words]):
        if words[at].text == UNKNOWN and (is_certain or words[at - 1].text == "-m") and words[at].characters[0].options:
            options = ([item._replace(is_quoted=False) for item in one] for one in words[at].characters[0].options)
            return [[*words[:at], *split(option), *words[at + 1 :]] for option in options]
    return [words]


def _with_inputs_unknown(words: list[Word]) -> list[Word]:
    """The words with what `xargs`, `parallel` or `find` fills in, at `{}` or else at the end, as not known."""
    text = text_of(characters := joined(words, END))
    if not (runner := re.search(rf"(?:^|[/{END}])(xargs|parallel|-exec|-execdir){END}", text)):
        return words
    own = re.search(rf"{END}(?:-I{END}?|--replace=)([^{END}]+)", text)
    inputs = re.search(rf"{END}:::|{END}[;+]{END}", text)
    characters = characters[: inputs.start() + 1] if inputs else characters
    places = list(re.finditer(re.escape(own[1]) if own else r"\{\d*(?:[.#%]|/[./]?)?\}", text_of(characters)))
    for place in reversed(places):
        characters[slice(*place.span())] = [Character(UNKNOWN, characters[place.start()].offset)]
    at = words[text.count(END, 0, runner.start(1))].offset
    return split([*characters, *[Character(UNKNOWN, at), Character(END, at)] * (not places)])
