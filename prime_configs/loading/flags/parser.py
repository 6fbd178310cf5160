"""Splits a command line into files, section files and settings, reading each flag by its key's type."""

import re
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shortened, shown_key
from prime_configs.core.errors.secret_names import is_secret_path, is_secret_variable
from prime_configs.core.errors.secrets import MASK, mask_line, masked
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import DEEPEST_NESTING
from prime_configs.core.schema.key_lookup import OPEN, Target, find_targets
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.schema.type_names import expected
from prime_configs.core.tables import NONE
from prime_configs.loading.flags.values import UntypedText, parse_json, read_loosely, read_value, takes_structure
from prime_configs.loading.layers import FORMATS, Document
from prime_configs.loading.references.marks import MISSING

BOOLEAN_WORDS = frozenset({"true", "t", "yes", "y", "on", "1", "false", "f", "no", "n", "off", "0"})
# Accepted so that a launch line can be pasted whole. They only ever changed how errors are drawn.
_DISPLAY_FLAGS = ("--plain", "--no-wide")


class Setting(NamedTuple):
    """One flag or `key=value`, with the words that it took."""

    words: tuple[str, ...]
    path: KeyPath
    value: Any
    targets: Sequence[Target]
    """What the schema has at that path, in each variant; none if the key is unknown."""
    file: str | None = None
    """The file in `--section @ FILE`, a setting that has no value of its own."""

    @property
    def is_flag(self) -> bool:
        return self.words[0].startswith("--")

    @property
    def label(self) -> str:
        return label(self.words, is_secret=any(target.shape.secret for target in self.targets))


class RootFile(NamedTuple):
    words: tuple[str, ...]
    file: str


class CommandLine(NamedTuple):
    items: list[RootFile | Setting]
    """The files and settings, in the order typed."""
    errors: list[Diagnostic]


def label(words: Sequence[str], *, is_secret: bool = False) -> str:
    """Words as they were typed, for a message. `is_secret` says that their key holds one, whatever its name."""
    name, equals, value = words[0].partition("=")
    if (is_secret or _names_a_secret(name)) and (value or words[1:]):
        return shortened(f"{name}{equals or ' '}{MASK}", 120)
    return shortened(mask_line(" ".join(masked(list(words[:100])))), 120)


def _names_a_secret(word: str) -> bool:
    return is_secret_path(tuple(split_key(word.partition("=")[0])))


def split_key(key: str) -> list[str]:
    """`a.b[0].c` as its parts."""
    return re.sub(r"\[(\d+)\]", r".\1", key).split(".")


def find_key(cls: type[BaseConfig] | None, parts: Sequence[str]) -> tuple[KeyPath, list[Target]]:
    """The path that `parts` sets, and what the schema has there."""
    targets = find_targets(cls, parts)
    # A variant that declares the key says more about it than one that takes any key.
    targets = [target for target in targets if target.shape is not OPEN] or targets
    return targets[0].path if targets else tuple(parts), targets


def require_words(args: Sequence[str]) -> None:
    if isinstance(args, str):
        raise TypeError("args is a list of words, such as shlex.split() returns")


def parse_command_line(
    cls: type[BaseConfig] | None,
    args: Sequence[str],
    read: Callable[[str], Document] = Document.read,
    *,
    references: bool = False,
) -> CommandLine:
    """The files and settings in `args`. Without `cls`, no key has a declared type."""
    require_words(args)
    return _Parser(cls, args, read, references).run()


class _Parser:
    def __init__(
        self, cls: type[BaseConfig] | None, args: Sequence[str], read: Callable[[str], Document], references: bool
    ) -> None:
        self._cls = cls
        self._references = references
        self._read = read
        self._words = deque(word for word in map(str, args) if not self._is_display_flag(word))
        self._taken: list[str] = []
        self._before: list[str] = []
        """The words of the flag before this one."""
        self._line = CommandLine([], [])

    def _is_display_flag(self, word: str) -> bool:
        key = word.removeprefix("--").removeprefix("no-")
        return word in _DISPLAY_FLAGS and not (self._cls and key in self._cls.model_fields)

    def run(self) -> CommandLine:
        while self._words:
            self._before, self._taken = self._taken, []
            word = self._take()
            try:
                if word.startswith("@"):
                    file = self._file_after(word)
                    self._line.items.append(RootFile(tuple(self._taken), file))
                elif word.startswith("--"):
                    self._flag(word)
                else:
                    self._assignment(word)
            except ConfigError as error:
                self._line.errors.extend(error.diagnostics)
        return self._line

    def _take(self) -> str:
        self._taken.append(self._words.popleft())
        return self._taken[-1]

    def _peek(self) -> str | None:
        """The next word, unless it is a flag."""
        return self._words[0] if self._words and not self._words[0].startswith("--") else None

    def _refusal(self, message: str, hint: str | None = None) -> ConfigError:
        return ConfigError.of("bad-flag", message, origin=label(self._taken), hint=hint)

    def _file_after(self, word: str) -> str:
        if word == "@" and self._peek() is None:
            raise self._refusal("@ needs a file after it")
        file = self._take() if word == "@" else word[1:]
        if re.match(r"[a-z]{2,}://", file):  # As a file's name, it would be printed with any token in it.
            raise self._refusal("this is an address, not a file", "nothing is downloaded; save it to a file first")
        return file

    def _find(self, key: str) -> tuple[KeyPath, list[Target]]:
        parts = split_key(key)
        if not all(parts) or len(parts) > DEEPEST_NESTING:
            raise self._refusal("this does not name a key", "write --section.key VALUE")
        return find_key(self._cls, parts)

    def _stands_for_a_value(self, word: str) -> bool:
        """Whether `word` is a reference or `???`, either of which can take the place of a value of any type."""
        return self._references and (word == MISSING or (word.startswith("${") and word.endswith("}")))

    def _add(self, path: KeyPath, targets: list[Target], value: Any, file: str | None = None) -> None:
        self._line.items.append(Setting(tuple(self._taken), path, value, targets, file))

    def _flag(self, word: str) -> None:
        name, equals, text = word[2:].partition("=")
        key = name.replace("-", "_")
        path, targets = self._find(key)
        if key.startswith("no_") and (not targets or (self._cls is None and not equals)):
            self._negation(key[3:], has_value=bool(equals))
        elif equals:
            shapes = [target.shape for target in targets]
            if text.startswith("@") and takes_structure(shapes) and not any(shape.scalars for shape in shapes):
                self._add(path, targets, None, text[1:])
            else:
                self._add(path, targets, self._value(text, shapes))
        elif (self._peek() or "").startswith("@") and not self._precedes_root_file(targets):
            file = self._file_after(self._take())
            self._add(path, targets, None, file)
        else:
            self._add(path, targets, self._following_value(path, targets))

    def _precedes_root_file(self, targets: list[Target]) -> bool:
        """Whether the file after a boolean flag is a config of its own. A JSON file could hold just the boolean."""
        if not targets or not all(_is_boolean(target.shape) for target in targets):
            return False
        file = self._words[0][1:] or (self._words[1] if len(self._words) > 1 else "")
        try:
            return not file.endswith(".json") or isinstance(self._read(file).data, dict)
        except ConfigError:
            return True

    def _negation(self, key: str, *, has_value: bool) -> None:
        path, targets = self._find(key)
        shapes = [target.shape for target in targets]
        flag = "--" + key.replace("_", "-")
        if has_value:
            raise self._refusal("a --no- flag takes no value", f"write {flag}=VALUE, or the --no- flag alone")
        if not shapes or any(_is_boolean(shape) or shape is OPEN for shape in shapes):
            self._add(path, targets, False)
        elif any(shape.sections for shape in shapes):
            self._add(path, targets, NONE)
        else:
            hint = f"write {flag} None" if shapes[0].nullable else None
            raise self._refusal(f"{shown_key(path)} is not a boolean or a section, so it has no --no- form", hint)

    def _following_value(self, path: KeyPath, targets: list[Target]) -> Any:
        shapes, word = [target.shape for target in targets], self._peek()
        if not shapes:
            return self._unknown_value()
        if all(map(_is_boolean, shapes)):
            is_value = word and (word.lower() in BOOLEAN_WORDS or word == NONE or self._stands_for_a_value(word))
            return UntypedText(self._take()) if is_value else True
        if any(shape.item for shape in shapes) and not (word or "").startswith(("[", "{")):
            return self._list_value(shapes)
        is_section = any(shape.sections for shape in shapes)
        if word is not None and not (is_section and re.match(r"[\w.-]+=", word)):
            return self._value(self._take(), shapes)
        if is_section and any(shape.nullable or shape.tag for shape in shapes):
            return {}
        if is_section:
            raise self._refusal(f"{shown_key(path)} is a section", f"name one of its keys: {self._taken[0]}.KEY VALUE")
        if any(shape is OPEN or bool in shape.scalars for shape in shapes):
            return True
        raise self._refusal(f"{shown_key(path)} needs a value", f"give it {expected(shapes[0])}")

    def _unknown_value(self) -> Any:
        """Takes the words that an unknown flag would have, so that they do not become errors of their own."""
        value = UntypedText(self._take()) if self._peek() is not None else True
        while (word := self._peek()) is not None and not word.startswith("@") and "=" not in word:
            self._take()
        return value

    def _list_value(self, shapes: list[Shape]) -> Any:
        items = []
        while self._peek() is not None:
            if self._words[0] == "@" and len(self._words) > 1:
                words = (self._words.popleft(), self._words.popleft())
                self._line.items.append(RootFile(words, words[1]))
            else:
                items.append(UntypedText(self._take()))
        if len(items) == 1 and self._stands_for_a_value(items[0]):
            return items[0]
        return NONE if items == [NONE] and any(shape.nullable for shape in shapes) else items

    def _value(self, text: str, shapes: list[Shape], *, loosely: bool = False) -> Any:
        try:
            return read_loosely(text, shapes) if loosely else read_value(text, shapes, parse_json)
        except ValueError as error:
            hint = """quote it for the shell, as in '["a", "b"]' or '{"key": 1}'"""
            raise self._refusal(f"this is not a valid list or table: {shortened(str(error))}", hint) from None

    def _assignment(self, word: str) -> None:
        key, _, text = word.partition("=")
        # A stray word may be the value of a mistyped flag or of a variable, or the rest of a secret that lacks quotes.
        name = next(filter(_names_a_secret, [*self._before[:1], *filter(is_secret_variable, self._before[-1:])]), "")
        if problem := not_an_assignment(word.rstrip("=") if is_secret_variable(name) else word):  # Base64 ends in =.
            if name and not word.startswith(("-", "+", "~")):
                self._taken = [name, word]
            raise self._refusal(*problem)
        path, targets = self._find(key)
        if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
            self._add(path, targets, text[1:-1])
        else:
            self._add(path, targets, self._value(text, [target.shape for target in targets], loosely=True))


def not_an_assignment(word: str) -> tuple[str, str] | None:
    """Why a word that is no flag cannot be read as `key=value`, and what to do instead."""
    key, equals, _ = word.partition("=")
    if key.startswith("+"):
        hint = (
            "drop the +: an open table takes any key, and for another new key declare it in a subclass of its section"
        )
        return "a key cannot be added with +", hint
    if key.startswith("~"):
        return "a key cannot be removed with ~", f"to switch it off, write {shortened(key[1:])}=null"
    if equals and not key.startswith("-"):
        return None
    if word.lower().endswith(tuple(FORMATS)):
        return "this word belongs to no flag", f"a file needs an @ before it: @ {shortened(word)}"
    if word[:1] in ("-", "\u2013", "\u2014"):
        return "this is not a flag", "a flag starts with two plain dashes"
    return "this word belongs to no flag", "write --key VALUE or key=VALUE"


def _is_boolean(shape: Shape) -> bool:
    return shape.scalars == [bool] and not (shape.choices or shape.opaque or takes_structure([shape]))
