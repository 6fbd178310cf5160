"""The launches of prime-rl in a shell script or a quoted command, and where their words stand in it."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import PurePath

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.secrets import KnownSecrets, secrets_in
from prime_configs.loading.flags.parser import label
from prime_configs.loading.formats.unsaved import exists
from prime_configs.loading.loader import Policy
from prime_configs.loading.locate import without_secrets
from prime_configs.loading.locations import Lines, Location, Span
from prime_configs.loading.shell.commands import Command, commands_in
from prime_configs.loading.shell.neighbours import FLAG_OR_OVERRIDE, READERS, cut_off_from, may_make
from prime_configs.loading.shell.tokens import UNKNOWN, ShellSyntaxError
from prime_configs.loading.shell.variables import Word, default_in
from prime_configs.stacks.prime_rl.entry_points import COMMON_WORDS, find_entry_point

_LONGEST_FLAG = 40  # In words.
_AS_WRITTEN = r"""(?:\$\{[^}\n]*\}|\$\([^)\n]*\)|(?<==)"[^"\n]*"|(?<==)'[^'\n]*'|[^\s;&|()<>"'])+"""
"""A word with its variables and its quoted value, from its first character on."""
_LIKE_A_LAUNCH = r" @ ?(\S*\.toml|\0)( |$)|(^| )({}|(?<!\S)\0) (\S+ )*--\w[\w-]*\.\w"
"""A config after an @; or a dotted flag after an entry point's name, which goes into the braces, or an unknown word."""
_NO_PROGRAM = rf"{FLAG_OR_OVERRIDE}|({READERS}|\[\[?|test|for)$"


class Script:
    """Shell text, which is read and never run. `file` is None for a command that was given in quotes."""

    def __init__(self, text: str, file: str | None) -> None:
        self.text, self.file = text, file
        self._lines = Lines(text, file)

    def launches(self, kinds: Sequence[str]) -> Iterator["ScriptLaunch"]:
        """Each launch of one of the entry points `kinds`. Raises ConfigError if the text is not valid shell."""

        def launch_of(command: Command, made: set[str]) -> ScriptLaunch | None:
            texts = [word.text for word in command.words]
            if entry := find_entry_point(texts, kinds):
                return ScriptLaunch(self, command, entry.kind, command.words[entry.position + 1 :], made)
            is_like_one = re.search(_LIKE_A_LAUNCH.format(names), " ".join(text.replace(" ", "") for text in texts))
            return ScriptLaunch(self, command, None, None, made) if is_like_one else None

        names = "|".join(re.escape(kind) for kind in kinds if kind not in COMMON_WORDS)
        if re.search(rf"\b({names})\b|prime_rl|\s@|\brun\s", self.text):
            yield from self.found_by(launch_of)

    def found_by(self, launch_of: Callable[[Command, set[str]], "ScriptLaunch | None"]) -> Iterator["ScriptLaunch"]:
        """The launch of each command that is one. `launch_of` also gets the paths that may have been made by then."""
        made: set[str] = set()
        seen = set()
        commands = self.commands()
        first_words = {command.start: command.words[0] for command in commands if command.words}
        for command in commands:
            texts = [word.text for word in command.words]
            is_passed_over = not texts or re.match(_NO_PROGRAM, texts[0]) or {"--help", "prime-configs"} & set(texts)
            launch = None if is_passed_over else launch_of(command, made)
            if launch and "-h" not in launch.words and (key := (command.start, launch.kind, *launch.words)) not in seen:
                seen.add(key)
                if lost := cut_off_from(command, self.text, first_words):
                    launch.warn_of_cut(lost)
                yield launch
            made.update(may_make(command))

    def commands(self) -> list[Command]:
        """The script's commands, with variables expanded. Raises ConfigError if the text is not valid shell."""
        try:
            return commands_in(self.text)
        except ShellSyntaxError as error:
            location = self.location(Span(error.offset, error.offset + 1)).details()
            raise ConfigError.of("syntax", f"this is not valid shell: {error.message}", **location) from None
        except RecursionError:
            raise ConfigError.of("too-large", "the script is nested too deeply", file=self.file) from None

    @functools.cached_property
    def secrets(self) -> KnownSecrets:
        """The secrets anywhere in the script, as a variable can carry one into a flag with an innocent name."""
        return KnownSecrets(secrets_in(self.text))

    def location(self, span: Span) -> Location:
        return self._lines.location(span) if self.file else Location()


class ScriptLaunch:
    """One launch in a script. `words` is None if it only looks like one. Earlier commands may have `made` paths."""

    def __init__(
        self, script: Script, command: Command, kind: str | None, words: list[Word] | None, made: set[str]
    ) -> None:
        self.script, self.kind = script, kind
        self.words: list[str] = []
        """The launch line, with each file's path from the working folder, and without what cannot be known."""
        self.unknown_values: set[str] = set()
        """The labels of the flags whose values only the shell knows."""
        self.lacks_files = False
        """The launch may have files that are not among `words`."""
        self.has_unknown_words = False
        """It has words such as `"$@"`, which may set any key."""
        self.skipped: Diagnostic | None = None
        """The note that says why it cannot be followed, if it cannot."""
        self.notes: list[Diagnostic] = []
        self._command, self._made = command, made
        self.sources: list[Word] = []
        """How each of `words` is written in the script."""
        self._defaults: set[str | None] = {None}
        if words is None:
            self.skip("what this command runs cannot be told", command.words[0])
        else:
            self._read(words)
        if script.file and (end := script.text.find("\r\n", command.start, command.end + 2)) >= 0:
            message = "this line ends in CRLF, which sbatch refuses, and the shell takes for part of the last word"
            location = script.location(Span(end - 1, end)).details()
            self.notes.append(Diagnostic("warning", "encoding", message, hint="save it with LF line ends", **location))

    @functools.cached_property
    def place(self) -> Location:
        """Where the command starts."""
        start = self.script.location(Span(self._command.start, self._command.start))
        return Location(start.file, start.line)

    @property
    def lines(self) -> range:
        first = self.place.line or 1
        return range(first, first + self.script.text.count("\n", self._command.start, self._command.end) + 1)

    def policy(self, given: Policy) -> Policy:
        """`given`, made lenient towards what only the shell knows."""
        return given._replace(partial=given.partial or self.lacks_files, unknown_values=frozenset(self.unknown_values))

    def located(self, item: Diagnostic) -> Diagnostic:
        """Place a diagnostic in the script, if it is about a flag, a missing file or the whole launch."""
        origin, item = item.origin, without_secrets(item, self.script.secrets)
        if self.script.file is None or item.line is not None:
            return item
        if item.file is None:
            source = self._source_of(origin)
        elif item.code == "unreadable-file" and item.file in self.words:
            source = self.sources[self.words.index(item.file)]
            item = replace(item, message=f"{item.file}: {item.message}")
        else:
            return item
        location = self._location_of(source) if source else self.place
        return replace(item, **location._replace(origin=item.origin).details())

    def warn_of_cut(self, lost: Word) -> None:
        """Warn that `lost` starts the next command, although it was meant for this one."""
        message = "the launch ends before this, so the shell takes it for a command of its own"
        hint = "end each line above it in a backslash, with no blank after it and no comment between"
        self.notes.append(Diagnostic("warning", "launch-line", message, hint=hint, **self._location_of(lost).details()))

    def _read(self, words: Sequence[Word]) -> None:
        follows_unknown_word = False
        for word in words:
            text, last = word.text, self.words[-1] if self.words else ""
            if follows_unknown_word and not re.match(FLAG_OR_OVERRIDE, text) and UNKNOWN not in text:
                continue  # The value of a flag whose name is not known.
            follows_unknown_word = False
            is_value = _awaits_value(last) and not text.startswith("--")
            if last == "@" or re.match(rf"@.*({UNKNOWN}|\.(toml|json|ya?ml)$)", text):
                self._read_file(word, "@" * (last != "@"))
            elif UNKNOWN not in text:
                self._add(text, word)
            elif is_value:
                self._add_unknown(f"{self.words.pop()}=", self.sources.pop(), word)
            elif flag := re.match(r"\+*[\w.-]+=", text):
                self._add_unknown(flag[0], word, word)
            else:
                follows_unknown_word = True
                self._leave_out(word)
            if UNKNOWN not in text:
                self._note_default(word)
        self.lacks_files |= self.has_unknown_words and not any(word.startswith("@") for word in self.words)

    def _read_file(self, word: Word, prefix: str) -> None:
        name = word.text.removeprefix(prefix)
        is_pattern = name.startswith("~") or any(item.value in "*?" and not item.is_quoted for item in word.characters)
        if not (is_pattern or UNKNOWN in name) and (path := self._find(name)):
            self._add(prefix + path, word)
            return
        self.lacks_files = True
        if not prefix:
            del self.words[-1], self.sources[-1]
        if self.words and _awaits_value(self.words[-1]):
            del self.words[-1], self.sources[-1]  # The section that the file was for.
        if UNKNOWN in name:
            self._note(word, "this file is not checked", name.replace(UNKNOWN, self._unknown_in(word), 1))
        else:
            self.notes.append(self._note_at(word, f"only the shell can find {name}, so it is not checked", name))

    def _find(self, name: str) -> str | None:
        """The path of a file that the launch names. None if it may be made later, or lie on another machine.

        A script may be started in the working folder, or in any folder from its own upwards.
        """
        own = PurePath(os.path.abspath(self.script.file)).parents if self.script.file else ()
        starts = [".", *(os.path.relpath(folder) for folder in own)]
        folders = [os.path.join(start, self._command.folder or ".") for start in starts]
        folders = [folder for folder in folders if os.path.isdir(folder)]
        paths = (os.path.normpath(os.path.join(folder, name)) for folder in folders or starts)
        if found := next(filter(exists, paths), None):
            return found
        path = PurePath(os.path.normpath(name))
        missing = {str(part) for part in (path, *path.parents) if not exists(str(part))}
        is_elsewhere = len(missing) > 1 if path.is_absolute() else not (self._command.folder and folders)
        if is_elsewhere or missing & self._made:
            return None
        return os.path.normpath(os.path.join(folders[0] if folders else ".", name))

    def _add(self, text: str, source: Word) -> None:
        self.words.append(text)
        self.sources.append(source)

    def _add_unknown(self, flag: str, source: Word, value: Word, quote: str = "") -> None:
        """Add a flag whose value only the shell knows. Its key is still checked, and its section switched on."""
        self._add(flag + quote + self._unknown_in(value) + quote, source)
        self.unknown_values.add(label(self.words[-1:]))
        self._note(value, f"the value of {flag[:-1]} is not checked", flag[:-1])

    def _leave_out(self, word: Word) -> None:
        self.has_unknown_words = True
        self._note(word, "what it adds to the launch is not checked", self._unknown_in(word))

    def skip(self, reason: str, word: Word, hint: str | None = None) -> None:
        """Give up on the launch, with one note in place of all that there was to say of its words."""
        self.skipped = replace(self._note_at(word, f"{reason}, so this launch is not checked", "the launch"), hint=hint)
        self.words, self.notes, self.lacks_files = [], [], True

    def refuse(self, message: str, word: Word) -> None:
        """Fail the launch with one error, as it cannot start at all."""
        self.skip("", word)
        self.skipped = Diagnostic("error", "unreadable-file", message, **self._location_of(word).details())

    def _unknown_in(self, word: Word) -> str:
        """The first thing in the word that only the shell knows, by name."""
        unknown = next(item for item in word.characters if item.value == UNKNOWN)
        name = re.compile(r"\$\{?(\w+|[@*])").match(self.script.text, unknown.offset)
        if unknown.default_of or name:
            return f"${unknown.default_of or (name and name[1])}"
        return {"~": "$HOME", "$": "$(...)", "`": "$(...)", "<": "<(...)"}.get(self.script.text[unknown.offset], "{}")

    def _note(self, word: Word, consequence: str, unchecked: str | None = None) -> None:
        message = f"only the shell knows {self._unknown_in(word)}, so {consequence}"
        self.notes.append(self._note_at(word, message, unchecked))

    def _note_default(self, word: Word) -> None:
        name = default_in(item for item in word.characters if item.value != UNKNOWN)
        if name not in self._defaults:
            self._defaults.add(name)
            self.notes.append(self._note_at(word, f"${name} may be set from outside; its default is checked"))

    def _note_at(self, word: Word, message: str, unchecked: str | None = None) -> Diagnostic:
        location, mask = self._location_of(word)._replace(excerpt=None), self.script.secrets.mask
        unchecked = unchecked and mask(unchecked.replace(UNKNOWN, "..."))
        return Diagnostic("note", "shell-value", mask(message), unchecked=unchecked, **location.details())

    def _location_of(self, word: Word) -> Location:
        text, start = self.script.text, word.offset
        if text.startswith(word.text, start):
            return self.script.location(Span(start, start + len(word.characters)))
        written = re.compile(_AS_WRITTEN).match(text, start)
        return self.script.location(Span(start, written.end() if written else start + 1))

    def _source_of(self, origin: str | None) -> Word | None:
        """The first word of the last flag that has this label or, if its value is masked, this name."""
        return self._by_label.get(origin or "") or self._by_label.get(re.split("[ =]", origin or "")[0])

    @functools.cached_property
    def _by_label(self) -> dict[str, Word]:
        found = {}
        for start, source in enumerate(self.sources):
            values = takewhile(
                lambda word: not re.match(r"--|[+~]*[\w.-]+=", word), self.words[start + 1 : start + _LONGEST_FLAG]
            )
            flag = [self.words[start], *values]
            found[flag[0].partition("=")[0]] = source
            found |= {
                label(flag[:end]): source for end in range(1, len(flag) + 1 if flag[0].startswith(("--", "@")) else 2)
            }
        return found


def _awaits_value(word: str) -> bool:
    return word.startswith("--") and "=" not in word and not word.startswith("--no-")
