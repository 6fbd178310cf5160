"""The simple commands of a script, in their order, whichever branch, loop or function they stand in."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from prime_configs.loading.shell.tokens import (
    UNKNOWN,
    Character,
    RawWord,
    Redirection,
    Scanner,
    ShellSyntaxError,
    changed_by_arithmetic,
)
from prime_configs.loading.shell.variables import Variables, Word

_ASSIGNMENT = r"([A-Za-z_]\w*)(\[.*?\])?(\+?)="
_OPENERS, _CLOSERS = ("if", "while", "until", "for", "select", "case", "{"), ("fi", "done", "esac", "}")
_DECLARERS = ("export", "local", "declare", "readonly", "typeset")
_SETTERS = ("read", "readarray", "mapfile", "getopts", "unset", "printf")
_SHELL_RUNNERS = ("bash", "sh", "zsh", "eval", "ssh", "sbatch", "tmux", "screen")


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
    variables = Variables()
    variables.set("PWD", [Word([Character(".", 0)], 0)])
    return list(_Reader(text, range(len(text)), variables).commands())


class _Reader:
    def __init__(self, text: str, offsets: Sequence[int], variables: Variables) -> None:
        self._text, self._scanner, self._variables = text, Scanner(text, offsets), variables
        self._functions: set[str] = set()
        self._awaits_pattern = self._awaits_body = False

    def commands(self) -> Iterator[Command]:
        words: list[RawWord] = []
        redirections: list[Redirection] = []
        before = "\n"
        for token in self._scanner.tokens():
            if isinstance(token, RawWord):
                words += [token] * (bool(words) or not self._took_keyword(token.source))
                if [word.source for word in words[:3:2]] == ["case", "in"]:
                    words, self._awaits_pattern = [], True
                elif len(words) == 2 and words[0].source == "function":
                    self._define(words.pop().source)
                    words = []
            elif isinstance(token, Redirection):
                redirections.append(token)
            elif self._awaits_pattern:
                words, self._awaits_pattern = [], token != ")"
            else:
                if token == "(" and len(words) == 1:
                    self._define(words.pop().source)
                yield from self._command(words, redirections, is_conditional=before in ("&&", "||"))
                before = token if words or token != "\n" else before
                words, redirections = [], []
                self._follow_operator(token)
        yield from self._command(words, redirections, is_conditional=before in ("&&", "||"))

    def _took_keyword(self, word: str) -> bool:
        """Follows the blocks that the first word of a command opens and closes."""
        if self._awaits_pattern and word != "esac":
            return False
        if word in _OPENERS:
            self._variables.open_block()
            if self._awaits_body:
                self._forget_reassigned()
        elif word in ("elif", "else"):
            self._variables.next_branch()
        elif word in _CLOSERS:
            self._variables.close_block()
            self._awaits_pattern = False
        self._awaits_body = False
        return word in ("if", "then", "elif", "else", "while", "until", "do", "{", "!", *_CLOSERS)

    def _follow_operator(self, operator: str) -> None:
        if operator == "(":
            self._variables.open_block()
        elif operator == ")":
            self._variables.close_subshell()
        elif operator.startswith((";;", ";&")):
            self._variables.next_branch()
            self._awaits_pattern = True

    def _define(self, function: str) -> None:
        self._functions.add(function)
        self._awaits_body = True

    def _forget_reassigned(self) -> None:
        """A function runs later, when a variable that is assigned more than once may have another value."""
        assigned = re.findall(r"\b(\w+)\+?=", self._text)
        for name in [name for name in self._variables.values if assigned.count(name) > 1]:
            self._variables.set(name, [Word.unknown(0)])

    def _command(self, raw: list[RawWord], redirections: list[Redirection], is_conditional: bool) -> Iterator[Command]:
        variables, scanner = self._variables, self._scanner
        substitutions, computed, scanner.substitutions, scanner.computed = (
            scanner.substitutions,
            scanner.computed,
            [],
            [],
        )
        for text, offsets in substitutions:
            yield from self._subshell(text, offsets)
        first = next((at for at, word in enumerate(raw) if not re.match(_ASSIGNMENT, word.source)), len(raw))
        words = [word for item in raw[first:] for word in variables.words(item)]
        targets = [Word(variables.joined(item.target.pieces), item.target.offset) for item in redirections]
        texts = [word.text for word in words]
        if words and (texts[0] not in self._functions or "uv" in texts):
            folder = variables.values["PWD"][0].text if variables.values["PWD"] else UNKNOWN
            files = [word.text for word, item in zip(targets, redirections, strict=True) if ">" in item.operator]
            end = max(word.offset + len(word.source) for word in (*raw, *(item.target for item in redirections)))
            yield Command(words, None if UNKNOWN in folder else folder, files, raw[0].offset, end)
        if any(os.path.basename(text) in _SHELL_RUNNERS for text in texts) and texts[0] not in ("echo", "printf"):
            for word in (word for word in (*words, *targets) if re.search(r"\s", word.text)):
                yield from self._quoted_script(word)

        if is_conditional:
            variables.open_block()
        self._follow_assignments(raw, first, words)
        for name in [*computed, *(changed_by_arithmetic(",".join(texts)) if texts[:1] == ["let"] else ())]:
            variables.set(name, [Word.unknown(scanner.offset)])
        if is_conditional:
            variables.close_block()

    def _quoted_script(self, word: Word) -> Iterator[Command]:
        """The commands in `bash -c '...'` and the like."""
        characters = [character for character in word.characters if character.value]
        characters = characters[len("--wrap=") * word.text.startswith("--wrap=") :]
        return self._subshell("".join(item.value for item in characters), [item.offset for item in characters])

    def _subshell(self, text: str, offsets: Sequence[int]) -> Iterator[Command]:
        self._variables.open_block()
        with contextlib.suppress(ShellSyntaxError):  # It may be no script after all, but a job's comment.
            yield from _Reader(text, offsets, self._variables).commands()
        self._variables.close_subshell()

    def _follow_assignments(self, raw: list[RawWord], first: int, words: list[Word]) -> None:
        program = words[0].text if words else None
        if first == len(raw) or program in _DECLARERS:
            for word in raw:
                self._assign(word)
        elif program in ("cd", "pushd", "popd"):
            self._change_folder([word for word in words[1:] if word.text not in ("--", "-P", "-L")], words[0].offset)
        elif program in ("for", "select", *_SETTERS):
            for name in words[1:] if program in _SETTERS else words[1:2]:
                self._variables.set(name.text, [Word.unknown(name.offset)])

    def _assign(self, word: RawWord) -> None:
        if not (found := re.match(_ASSIGNMENT, word.source)):
            return
        variables, (name, index, appends) = self._variables, found.groups()
        old = variables.values.get(name, [Word.unknown(word.offset)]) if appends else []
        if index:
            new = [Word.unknown(word.offset)]
        elif word.items is not None:
            new = [*old, *(item for raw in word.items for item in variables.words(raw))]
        else:
            start = [character for item in old for character in item.characters]
            new = [Word([*start, *variables.joined(word.pieces[found.end() :])], word.offset)]
        variables.set(name, new)

    def _change_folder(self, arguments: list[Word], offset: int) -> None:
        target = arguments[0].text if arguments else UNKNOWN
        here = "".join(word.text for word in self._variables.values["PWD"])
        path = UNKNOWN if target.startswith(("~", "-")) else os.path.join(here, target)
        self._variables.set("PWD", [Word([Character(value, offset) for value in path], offset)])
