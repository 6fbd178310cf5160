"""The launches of other stacks' programs in a shell script: Hydra's, as in verl, or a schema's, as in SkyRL."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence

from prime_configs.checking.inputs.scripts import Script, ScriptLaunch
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.loading.dialects.hydra.command_line import HYDRA_OPTIONS, program_in
from prime_configs.loading.dialects.hydra.search_path import find_module
from prime_configs.loading.flags.parser import label
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.loader import gather
from prime_configs.loading.shell.tokens import UNKNOWN
from prime_configs.loading.shell.variables import Word
from prime_configs.loading.stack import Stack


def program_launches(script: Script, cls: str | None) -> Iterator[ScriptLaunch]:
    """Each command that runs a program which loads the class `cls` or, without one, has `@hydra.main` in it.

    Raises ConfigError if the text is not valid shell.
    """
    sign = r"hydra\.main" if cls is None else rf"\b{re.escape(cls)}\.from_\w+\(|\bcli\(\s*{re.escape(cls)}\b"
    for command in script.commands() if re.search(r"-m\s|\.py\b", script.text) else ():
        if (start := program_in([word.text for word in command.words])) is not None:
            launch = (_ProgramLaunch if cls else _HydraLaunch)(script, command, None, command.words[start:], set())
            if re.search(sign, launch.source):
                yield launch


class _ProgramLaunch(ScriptLaunch):
    """The launch of a Python program that loads a schema. Its words start with `-m MODULE` or a script."""

    source = ""

    def _read(self, words: Sequence[Word]) -> None:
        arguments = self._read_program(words)[2]
        if "parse_known_args" in self.source:  # It takes options of its own, and passes on the rest.
            arguments = [word for word in arguments if re.match(rf"[\w.]+=|{UNKNOWN}", word.text)]
        super()._read(arguments)
        if not any(word.text.startswith("@") for word in words):
            self.lacks_files = False  # `"$@"` will hold further overrides, not the file that all the rest stands on.

    def _read_program(self, words: Sequence[Word]) -> tuple[Word, str | None, Sequence[Word]]:
        """The program's word and file, and its arguments."""
        is_module = words[0].text == "-m"
        program, *arguments = words[is_module:]
        file = find_module(program.text, ".py") if is_module else self._find(program.text)
        with contextlib.suppress(ConfigError):
            self.source = read_text(file).text if file else ""
        return program, file, arguments


class _HydraLaunch(_ProgramLaunch):
    def _read(self, words: Sequence[Word]) -> None:
        program, file, arguments = self._read_program(words)
        self._add("@", words[0])
        self._add(str(file), program)
        for word in arguments:
            name, equals, value = word.text.partition("=")
            if UNKNOWN not in word.text:
                self._add(word.text, word)
            elif self.words[-1] in HYDRA_OPTIONS:
                self._add_option("", word.text, word)
            elif name in HYDRA_OPTIONS:
                self._add_option(name + equals, value, word)
            elif equals and UNKNOWN not in name:
                self._add(f"{name}='{self._unknown_in(word)}'", word)
                self.unknown_values.add(label(self.words[-1:]))
                self._note(word, f"the value of {name} is not checked")
            else:
                self._note(word, "what it adds to the launch is not checked")
            self._note_default(word)
        if "hydra.main" in self.source and not self.lacks_files and self._has_unknown_choice():
            self._add_note("only the shell knows the option of a config group, so this launch is not checked", program)
            self.lacks_files = True
        if self.lacks_files:
            self.words.clear()  # Without its config, each override would be of an unknown key.

    def _has_unknown_choice(self) -> bool:
        # A group's name has no dot, which spares most launches a second composition.
        if not any(re.match(r"[^.]*[@=]", word) for word in self.unknown_values):
            return False
        errors = gather(Stack(None, dialect="hydra"), (), self.words).diagnostics
        return any(item.code == "bad-include" and item.origin in self.unknown_values for item in errors)

    def _add_option(self, option: str, value: str, word: Word) -> None:
        """Add an option of Hydra's whose folder is partly unknown. Of `$ROOT/conf`, the rest may be enough."""
        known = value.removeprefix(f"{UNKNOWN}/")
        folder = None if UNKNOWN in known else self._find(known)
        if folder and os.path.isdir(folder):
            self._add(option + os.path.abspath(folder), word)
            self._note(word, f"this is taken to be {folder}")
        else:
            self._add(option + value, word)
            self._note(word, "this launch is not checked")
            self.lacks_files = True
