"""Gathers layers in their order of strength, merges them, and knows which one a value came from."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import ConfigError, Diagnostic
from prime_configs.core.display import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, lookup, starts_with
from prime_configs.core.records import snapshot
from prime_configs.core.tables import NONE
from prime_configs.loading.command_line import CommandLine, RootFile, Setting, parse_command_line, split_key
from prime_configs.loading.key_lookup import find_targets
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.merging import apply
from prime_configs.loading.places import Place
from prime_configs.loading.words import read_words


class Stack:
    """The layers of one config, weakest first. Without a class, flags are not read by type."""

    def __init__(self, cls: type[BaseConfig] | None, read: Callable[[str], Document] = Document.read) -> None:
        self.cls = cls
        self.layers: list[Layer] = []
        self.merged: dict[str, Any] = {}
        self.diagnostics: list[Diagnostic] = []
        self.is_complete = True
        """False if a layer could not be read, in which case validating the rest would only mislead."""
        self.command_line = CommandLine([], [])
        self._read = read

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_read": Document.read, "command_line": CommandLine([], [])}

    def add(self, layer: Layer) -> None:
        self.merged = apply(self.merged, layer, self._default_list)
        self.layers.append(layer)

    def add_sources(self, sources: Iterable[Source | Document]) -> None:
        for source in sources:
            with self._reading():
                if isinstance(source, Document):
                    self._add_document(source)
                elif isinstance(source, (str, os.PathLike)):
                    self._add_document(self._read(os.fspath(source)))
                elif isinstance(source, (Mapping, BaseConfig)):
                    self.add(Layer(dict(snapshot(source))))
                else:
                    raise TypeError(f"a layer is a path or a mapping, not {type(source).__name__}")

    def add_files_of(self, args: Sequence[str]) -> list[Setting]:
        """Add a command line's root files, then its section files. Returns its flags, which rank above both."""
        self.command_line = parse_command_line(self.cls, args, self._read)
        self.diagnostics += self.command_line.errors
        self.add_sources(item.file for item in self.command_line.items if isinstance(item, RootFile))
        settings = [item for item in self.command_line.items if isinstance(item, Setting)]
        sections = [setting.path for setting in settings if setting.file is not None]
        for setting in sorted((s for s in settings if s.file is not None), key=lambda s: sections.index(s.path)):
            with self._reading():
                self._add_document(self._read(str(setting.file)), setting.path, setting.label)
        return [setting for setting in settings if setting.file is None]

    def add_settings(self, settings: Iterable[Setting]) -> None:
        """Add flags, which act on each other before they act on the files."""
        standing = self._without_cancelled(settings)
        # A key's type can hang on a tag that a later flag sets, so merge once before reading the words.
        draft = self.merged
        for setting in list(standing):
            try:
                draft = apply(draft, Layer(setting.value, setting.path, origin=setting.label), self._default_list)
            except ConfigError as error:
                self.diagnostics += error.diagnostics
                standing.remove(setting)
        for setting in standing:
            value = setting.value
            if self.cls is not None:
                value = read_words(value, self.cls, setting.path, draft, null_is_none=not setting.is_flag)
            self.add(Layer(value, setting.path, origin=setting.label))
            self._warn_of_lost_dash(setting, draft)

    def layer_of(self, path: KeyPath) -> Layer | None:
        """The layer whose value stands at `path`, which must be in the merged table."""
        return next((layer for layer in reversed(self.layers) if layer.holds(path)), None)

    def place(self, path: KeyPath, at_value: bool = False) -> Place:
        """Where `path` was written or, failing that, the nearest table above it."""
        while path and lookup(self.merged, path) is ABSENT:
            path, at_value = path[:-1], False
        layer = self.layer_of(path) if path else next((layer for layer in self.layers if layer.document), None)
        return layer.place(path, at_value) if layer else Place()

    def is_from_flag(self, path: KeyPath) -> bool:
        layer = self.layer_of(path)
        return layer is not None and layer.document is None and layer.origin is not None

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except ConfigError as error:
            self.diagnostics += error.diagnostics
            self.is_complete = False

    def _add_document(self, document: Document, at: KeyPath = (), origin: str | None = None) -> None:
        layer = Layer.of(document, at)
        layer.origin = origin
        self.add(layer)
        self.diagnostics += document.warnings
        reader = self.cls and self.cls.__options__.read_by
        if reader and document.marked_encoding and document.language != "yaml":
            message = f"{reader} cannot read this file: it is {document.marked_encoding.upper()} with a byte-order mark"
            hint = "save it as UTF-8 without a byte-order mark (BOM)"
            self.diagnostics.append(Diagnostic("warning", "encoding", message, file=document.file, line=1, hint=hint))

    def _default_list(self, path: KeyPath) -> list[Any]:
        targets = find_targets(self.cls, path, self.merged)
        if not targets or targets[0].undeclared or targets[0].trail[-1].required:
            return []
        default = snapshot(targets[0].trail[-1].default())
        return default if isinstance(default, list) else []

    def _without_cancelled(self, settings: Iterable[Setting]) -> list[Setting]:
        """`--no-x --x.key 1` leaves the files' keys in place, because the second flag cancels the first."""
        standing: list[Setting] = []
        for setting in settings:
            opens = setting.path if isinstance(setting.value, dict) else setting.path[:-1]
            in_the_way = [s for s in standing if starts_with(opens, s.path) and not isinstance(s.value, (dict, list))]
            if blocker := next(
                (s for s in in_the_way if s.value not in (NONE, "null") and s.path != setting.path), None
            ):
                message = f"{shown_key(blocker.path)} was given a value by {blocker.label}, so it has no keys"
                self.diagnostics.append(Diagnostic("error", "bad-flag", message, origin=setting.label))
                continue
            below = [] if opens == setting.path else [s for s in standing if starts_with(s.path[:-1], setting.path)]
            standing = [s for s in standing if s not in in_the_way and s not in below] + [setting]
        return standing

    def _warn_of_lost_dash(self, setting: Setting, merged: Any) -> None:
        """A flag turns every dash into an underscore, which is wrong for a name such as `X-Team`."""
        if not (setting.is_flag and setting.targets and setting.targets[0].undeclared):
            return
        typed = split_key(setting.words[0].partition("=")[0])[-1]
        is_name = typed != typed.lower() or not setting.targets[0].shape.opaque
        if "-" in typed and (is_name or lookup(merged, (*setting.path[:-1], typed)) is not ABSENT):
            flag = setting.words[0].partition("=")[0].rpartition(".")[0]
            message = f"the key becomes {setting.path[-1]}, as a flag's dashes become underscores"
            hint = f"""to keep {typed}, write {flag} '{{"{typed}": ...}}'"""
            warning = Diagnostic(
                "warning", "converted", message, shown_key(setting.path), hint=hint, origin=setting.label
            )
            self.diagnostics.append(warning)
