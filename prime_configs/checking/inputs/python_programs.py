"""The launches of other stacks' programs in a shell script: Hydra's, as in verl, or a schema's, as in SkyRL."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence

from prime_configs.checking.inputs.scripts import Script, ScriptLaunch
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.loading.dialects.hydra.command_line import HYDRA_OPTIONS, program_in
from prime_configs.loading.dialects.hydra.search_path import find_module
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.loader import gather
from prime_configs.loading.shell.commands import Command
from prime_configs.loading.shell.tokens import UNKNOWN
from prime_configs.loading.shell.variables import Word
from prime_configs.loading.stack import Stack
from prime_configs.releases import Release

_LIKE_A_LAUNCH = r"(\.py|(^|python\S* )\0) \w+=|(\0|\.py|\.sh|\.sbatch|\.\w+=\S*) (\S+ )*\+*\w+\.[\w.]+="
"""An override right after a Python program; or a dotted one after a script, an unknown word or another such."""


def program_launches(script: Script, cls: str | None, stack: Release | None = None) -> Iterator[ScriptLaunch]:
    """Each command that runs a program of `stack`, one that loads the class `cls`, or else one with `@hydra.main`.

    Any other command with overrides is a launch that is skipped. Raises ConfigError if the text is not valid shell.
    """
    sign = r"hydra\.main" if cls is None else rf"\b{re.escape(cls)}\.from_\w+\(|\bcli\(\s*{re.escape(cls)}\b"
    lack = f"{cls}.from_... or cli({cls})" if cls else "@hydra.main"
    reader = _ProgramLaunch if cls else _HydraLaunch
    if stack and stack.dialect != "hydra":
        sign, lack, reader = stack.sign or "(?!)", "call that hands its words to the stack's loader", _StackLaunch

    def launch_of(command: Command, made: set[str]) -> ScriptLaunch | None:
        texts = [word.text for word in command.words]
        if (start := program_in(texts)) is None:
            is_like_one = re.search(_LIKE_A_LAUNCH, " ".join(text.replace(" ", "") for text in texts))
            return ScriptLaunch(script, command, None, None, made) if is_like_one else None
        launch = reader(script, command, command.words[start:], made, stack.roots if stack else ())
        if re.search(sign, launch.source):
            return launch
        if not any(re.match(r"\+*\w[\w./@]*=|--config-", text) for text in texts[start:]):
            return None
        program = command.words[start + texts[start].startswith("-")]
        if stack and not launch.source and texts[start] == "-m" and _is_in_a_package_of(stack, program.text):
            launch.refuse(f"the release has no module {program.text}", program)
        elif launch.source:
            launch.skip(f"this program has no {lack}", program)
        else:
            launch.skip(
                "this program cannot be found", program, "run this in the folder from which the job is launched"
            )
        return launch

    if re.search(r"python|-m\s|--module|\.py\b|\w\.\w+=", script.text):
        yield from script.found_by(launch_of)


def _is_in_a_package_of(stack: Release, module: str) -> bool:
    packages = (os.path.join(root, module.partition(".")[0], "__init__.py") for root in stack.roots)
    return UNKNOWN not in module and any(map(os.path.isfile, packages))


class _ProgramLaunch(ScriptLaunch):
    """The launch of a Python program that loads a schema. Its words start with `-m MODULE` or a script."""

    source = ""

    def __init__(
        self, script: Script, command: Command, words: list[Word], made: set[str], roots: Sequence[str]
    ) -> None:
        self._roots = roots
        super().__init__(script, command, None, words, made)

    def _read(self, words: Sequence[Word]) -> None:
        self._read_arguments(self._read_program(words)[2])

    def _read_arguments(self, words: Sequence[Word]) -> None:
        arguments = words
        if "parse_known_args" in self.source:  # It takes options of its own, and passes on the rest.
            arguments = [word for word in arguments if re.match(rf"[\w.]+=|{UNKNOWN}", word.text)]
        super()._read(arguments)
        if not any(word.text.startswith("@") for word in words):
            self.lacks_files = False  # `"$@"` will hold further overrides, not the file that all the rest stands on.

    def _read_program(self, words: Sequence[Word]) -> tuple[Word, str | None, Sequence[Word]]:
        """The program's word and file, and its arguments."""
        is_module = words[0].text in ("-m", "--module")
        program, *arguments = words[is_module:]
        file = (
            find_module(program.text, ".py", self._roots)
            if is_module
            else self._find(program.text.removeprefix(f"{UNKNOWN}/"))
        )
        with contextlib.suppress(ConfigError):
            self.source = read_text(file).text if file and UNKNOWN not in file else ""
        if UNKNOWN in program.text:
            self._note(program, f"this is taken to be {file}")
        return program, file, arguments


class _StackLaunch(_ProgramLaunch):
    """The launch of a stack's program, which stays in its words. A file may follow it, without an @."""

    def _read(self, words: Sequence[Word]) -> None:
        program, file, arguments = self._read_program(words)
        self._add(f"@{file}", program)
        if arguments and re.fullmatch(r"[^=]+\.ya?ml", arguments[0].text):
            given, *arguments = arguments
            _, is_partly_unknown, name = given.text.rpartition(UNKNOWN)
            parts = [part for part in name.split("/") if part]
            in_the_tree = (os.path.join(root, *parts[at:]) for at in range(len(parts) - 1) for root in self._roots)
            found = next(filter(os.path.isfile, in_the_tree), None) if is_partly_unknown else self._find(name) or name
            if found is None:
                return self.skip(f"only the shell knows {self._unknown_in(given)}", given)
            self._add(found, given)
        return self._read_arguments(arguments)


class _HydraLaunch(_ProgramLaunch):
    def _read(self, words: Sequence[Word]) -> None:
        program, file, arguments = self._read_program(words)
        self._add("@", words[0])
        self._add(str(file), program)
        for word in arguments:
            name, equals, _ = word.text.partition("=")
            if UNKNOWN not in word.text:
                self._add(word.text, word)
            elif self.words[-1] in HYDRA_OPTIONS or name in HYDRA_OPTIONS:
                if not self._add_option(name + equals if name in HYDRA_OPTIONS else "", word):
                    return self.skip(f"only the shell knows {self._unknown_in(word)}", word)
            elif equals and UNKNOWN not in name:
                self._add_unknown(name + equals, word, word, quote="'")
            else:
                self._leave_out(word)
            self._note_default(word)
        # Without its config, each override would be of an unknown key.
        if "hydra.main" in self.source and self._has_unknown_choice():
            self.skip("only the shell knows the option of a config group", program)
        return None

    def _has_unknown_choice(self) -> bool:
        # A group's name has no dot, which spares most launches a second composition.
        if not any(re.match(r"[^.]*[@=]", word) for word in self.unknown_values):
            return False
        stack = Stack(None, dialect="hydra")
        stack.roots = self._roots
        errors = gather(stack, (), self.words).diagnostics
        return any(item.code == "bad-include" and item.origin in self.unknown_values for item in errors)

    def _add_option(self, option: str, word: Word) -> bool:
        """Add an option of Hydra's whose folder is partly unknown, if the rest of `$ROOT/conf` is enough to find it."""
        known = word.text.removeprefix(f"{option}{UNKNOWN}/")
        if UNKNOWN in known or not ((folder := self._find(known)) and os.path.isdir(folder)):
            return False
        self._add(option + os.path.abspath(folder), word)
        self._note(word, f"this is taken to be {folder}")
        return True
