"""A Hydra program's command line: the program, its options, its files and its overrides."""

import ast
import functools
import os
import re
from collections import deque
from collections.abc import Sequence

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import listed, nearest, shortened
from prime_configs.loading.dialects.hydra.entries import Written
from prime_configs.loading.dialects.hydra.search_path import find_module
from prime_configs.loading.dialects.hydra.syntax import Override, parse_override
from prime_configs.loading.dialects.paths import THE_LAUNCH
from prime_configs.loading.flags.parser import CommandLine, RootFile, Setting, label, require_words
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.layers import FORMATS
from prime_configs.loading.shell.wrappers import RUNS_PYTHON, program_positions
from prime_configs.loading.stack import Stack

HYDRA_OPTIONS = {
    "--config-path": "--config-path",
    "--config-name": "--config-name",
    "--config-dir": "--config-dir",
    "-cp": "--config-path",
    "-cn": "--config-name",
    "-cd": "--config-dir",
}
_MODULE = ("-m", "--module")
_LEFT_OUT = {
    "--multirun": "check one run at a time, or use prime-configs sweep",
    "-m": "check one run at a time, or use prime-configs sweep",
    "--cfg": "prime-configs show prints the config",
    "--resolve": "prime-configs show --resolved prints the config",
    "--package": "prime-configs explain --key prints a section",
    "--info": "prime-configs explain says where each value came from",
}


def program_in(command: Sequence[str]) -> int | None:
    """Where `-m MODULE` or `SCRIPT.py` stands in a command that runs Python, behind any wrappers and their options."""
    runs_python = False
    for at, is_certain in program_positions(command):
        word, following = command[at], command[at + 1 : at + 2]
        if word in _MODULE and runs_python and following and not re.fullmatch(RUNS_PYTHON, following[0]):
            return at
        if word.endswith(".py") and "=" not in word and (is_certain or runs_python):
            return at
        runs_python |= bool(re.fullmatch(RUNS_PYTHON, os.path.basename(word))) or (is_certain and word == "\0")
    return None


def is_hydra_line(words: Sequence[str]) -> bool:
    """Whether the words start as only the command line of a Hydra program does."""
    if not words or words[0].endswith(tuple(FORMATS)) or words[0] == "@":
        return False
    return words[0] == "-m" or words[0].partition("=")[0] in HYDRA_OPTIONS or bool(program_in(words))


class Words:
    """The words, sorted by what they are. Their mistakes go to the stack, as does the record of the command line."""

    def __init__(self, stack: Stack, args: Sequence[str], options: dict[str, str]) -> None:
        """`options` has the name of each option that takes a value, under each of its spellings."""
        require_words(args)
        self.files: list[str] = []
        self.options: dict[str, str] = {}
        self.overrides: list[Override] = []
        words = list(map(str, args))
        start = program_in(words) if is_hydra_line(words) else None
        self._known, self._words = options, deque(words[start:])
        self._line = stack.command_line = CommandLine([], [])
        while self._words:
            try:
                self._read(self._words.popleft())
            except ConfigError as error:
                self._line.errors.extend(error.diagnostics)
        stack.diagnostics += self._line.errors

    def _read(self, word: str) -> None:
        name, equals, value = word.partition("=")
        if name in self._known:
            words = (word,) if equals else (word, self._value_of(word))
            self.options[self._known[name]] = value if equals else words[-1]
            self._line.items.append(Setting(words, (), None, ()))
        elif word == "@":
            self._add_file((word, value := self._value_of(word)), value)
        elif word.startswith("@") or (not equals and word.endswith((*FORMATS, ".py"))):
            self._add_file((word,), word.removeprefix("@"))
        elif word in _MODULE and not self._line.items and self._words and re.fullmatch(r"[\w.]+", self._words[0]):
            module = self._words.popleft()
            if not (file := find_module(module, ".py")):
                hint = "run this in the folder from which the job is launched"
                raise ConfigError.of(
                    "unreadable-file", "there is no such module", origin=label([word, module]), hint=hint
                )
            self._add_file((word, module), file)
        elif word.startswith("-"):
            raise self._unknown_option(word)
        else:
            override = parse_override(word)
            self.overrides.append(override)
            self._line.items.append(Setting((word,), override.path, override.value, ()))

    def _add_file(self, words: tuple[str, ...], file: str) -> None:
        self.files.append(file)
        self._line.items.append(RootFile(words, file))

    def _value_of(self, option: str) -> str:
        if not self._words or self._words[0].startswith("--"):
            raise ConfigError.of("bad-flag", f"{option} needs a value after it", origin=option)
        return self._words.popleft()

    def _unknown_option(self, word: str) -> ConfigError:
        name, words = word.partition("=")[0], [word]
        if word == name and self._words and re.fullmatch(r"(?!--)[^=@~]*", self._words[0]):
            words.append(self._words.popleft())  # Its value, which would be an error of its own.
        if name in _LEFT_OUT:
            return Written(origin=label(words)).limit(f"{name} is not supported", _LEFT_OUT[name], "bad-flag")
        close = nearest(name, self._known, 0.8)
        hint = f"did you mean {close}?" if close else f"write {shortened(name.lstrip('-'))}=VALUE, without dashes"
        return ConfigError.of("bad-flag", "an override is not a flag", origin=label(words), hint=hint)


def declared_by(program: str, given: dict[str, str]) -> dict[str, str]:
    """The `given` options, and those that a program's `@hydra.main(...)` adds. The program is parsed, and never run."""
    try:
        nodes = list(ast.walk(ast.parse(read_text(program).text)))
    except ConfigError:
        raise
    except (SyntaxError, ValueError, RecursionError):
        nodes = []
    calls = [node for node in nodes if isinstance(node, ast.Call) and ast.unparse(node.func) == "hydra.main"]
    names = {"config_path": "--config-path", "config_name": "--config-name"}
    hint = f"leave the program out, and give {listed(names.values(), 'and')}"
    limit = functools.partial(ConfigError.of, "bad-include", file=program, hint=hint, unchecked=THE_LAUNCH)
    if len(calls) != 1:
        raise limit("this program has no single @hydra.main(...)")
    arguments = dict(zip(names, calls[0].args, strict=False)) | {str(one.arg): one.value for one in calls[0].keywords}
    constants = {name: node.value for name, node in arguments.items() if isinstance(node, ast.Constant)}
    if computed := [name for name in names if name in arguments.keys() - constants and names[name] not in given]:
        raise limit(f"this program computes its {computed[0]}")
    return {names[name]: value for name, value in constants.items() if name in names and isinstance(value, str)} | given
