"""Layers: the files, mappings and single settings that a config is merged from."""

import functools
import importlib
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, Protocol, cast

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed
from prime_configs.core.errors.secret_names import is_secret_path
from prime_configs.core.errors.secrets import secrets_in
from prime_configs.core.paths import ABSENT, KeyPath, leaves, lookup, starts_with
from prime_configs.core.provenance import snapshot
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.formats.nesting import too_deep
from prime_configs.loading.formats.text_files import check_size, read_text
from prime_configs.loading.formats.unsaved import is_file
from prime_configs.loading.locations import KeySpans, Lines, Location

FORMATS = {".toml": "toml", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}

Source = str | os.PathLike[str] | Mapping[str, Any]


class Format(Protocol):
    """What the module for a file format offers."""

    def parse(self, text: str, file: str | None) -> tuple[Any, list[Diagnostic]]:
        """The data, and any warnings. Raises ConfigError."""

    def key_spans(self, text: str) -> dict[KeyPath, KeySpans]: ...


def language_of(text: str) -> str:
    """The format of a text that has no file name, as in a pipe, by how it starts."""
    if text.lstrip().startswith("{"):
        return "json"
    first = re.search(r"(?m)^[ \t]*([^#\s].*)", text)
    return "yaml" if first and re.match(r"(---|[\w.-]+:)(\s|$)", first[1]) else "toml"


class Document:
    """A parsed file or string. The locations of its keys are worked out when first asked for."""

    def __init__(self, text: str, language: str, file: str | None, marked_encoding: str | None = None) -> None:
        check_size(len(text), file)
        self.text, self.language, self.file = text, language, file
        self.marked_encoding = marked_encoding
        """The encoding, if a byte-order mark announced it."""
        try:
            parsed, self.warnings = self._format().parse(text, file)
        except RecursionError:
            raise too_deep(file) from None
        except ConfigError:
            raise
        except ValueError as error:  # Such as a number of more digits than Python reads.
            raise ConfigError.of("syntax", str(error).partition(":")[0].lower(), file=file) from None
        try:
            self.data = snapshot(parsed)
        except ConfigError:
            raise too_deep(file) from None

    @classmethod
    def read(cls, path: str) -> "Document":
        language = FORMATS.get(os.path.splitext(path)[1])
        if language is None and is_file(path):
            message = f"a config's name has to end in {listed(FORMATS)}, in lower case"
            raise ConfigError.of("unreadable-file", message, file=path)
        file = read_text(path)
        return cls(file.text, language or language_of(file.text), path, file.encoding if file.byte_order_mark else None)

    def location(self, path: KeyPath, at_value: bool) -> Location:
        spans = next(filter(None, (self.key_spans.get(path[:depth]) for depth in range(len(path), 0, -1))), None)
        if spans is None:
            return Location(self.file)
        return self._lines.location(spans.value if at_value else spans.key)

    def _format(self) -> Format:
        return cast(Format, importlib.import_module(f"prime_configs.loading.formats.{self.language}"))

    @functools.cached_property
    def key_spans(self) -> dict[KeyPath, KeySpans]:
        return self._format().key_spans(self.text)

    @functools.cached_property
    def _lines(self) -> Lines:
        return Lines(self.text, self.file)


class Layer:
    """A value, the key at which it is merged in, and where it came from."""

    is_ambient = False
    """Whether a launch reads it without being told to, as it does a variable or NeMo Gym's `env.yaml`."""

    def __init__(
        self,
        value: Any,
        at: KeyPath = (),
        *,
        document: Document | None = None,
        origin: str | None = None,
        is_finished: bool = False,
    ) -> None:
        self.value = value
        self.at = at
        self.document = document
        self.origin = origin
        """The flag as typed or the variable's name, with secrets masked."""
        self.is_finished = is_finished
        """Whether it was taken from a resolved config, so that `${` and `???` in it are plain text."""

    @classmethod
    def of(cls, document: Document, at: KeyPath = ()) -> "Layer":
        if not at and not isinstance(document.data, dict):
            kind = {list: "a list", type(None): "nothing"}.get(type(document.data), "a single value")
            raise ConfigError.of(
                "syntax", f"a config is a table of keys, but this file holds {kind}", file=document.file
            )
        return cls(document.data, at, document=document)

    @classmethod
    def of_maybe_empty(cls, document: Document, at: KeyPath = ()) -> "Layer":
        """Like `of`, with an empty table for a file that holds nothing."""
        return cls({}, at, document=document) if document.data is None else cls.of(document, at)

    def holds(self, path: KeyPath) -> bool:
        return starts_with(self.at, path) or self.get(path) is not ABSENT

    def get(self, path: KeyPath) -> Any:
        return lookup(self.value, path[len(self.at) :]) if starts_with(path, self.at) else ABSENT

    def secrets(self, cls: type[BaseConfig] | None) -> Iterator[str]:
        """The text of each secret here, and of each value that `cls` declares as a `SecretStr`."""
        yield from secrets_in(self.value, is_secret_path(self.at))
        if cls and not cls.__options__.read_by:  # prime-rl's classes declare none.
            for path, value in leaves(self.value, self.at):
                if any(target.shape.secret for target in find_targets(cls, path)):
                    yield from secrets_in(value, True)

    def location(self, path: KeyPath, at_value: bool = False) -> Location:
        if self.document is None or (self.origin and len(path) <= len(self.at) and not at_value):
            return Location(origin=self.origin)
        return self.document.location(path[len(self.at) :], at_value)
