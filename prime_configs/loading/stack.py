"""Gathers layers in their order of strength, merges them, and knows which one a value came from."""

import copy
import os
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import ConfigError, Diagnostic
from prime_configs.core.display import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, child, lookup
from prime_configs.core.records import snapshot
from prime_configs.core.shapes import require_schema
from prime_configs.loading.budget import Budget
from prime_configs.loading.cancelling import without_cancelled
from prime_configs.loading.command_line import CommandLine, RootFile, Setting, parse_command_line, split_key
from prime_configs.loading.key_lookup import find_targets
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.marks import is_missing
from prime_configs.loading.merging import Merge
from prime_configs.loading.places import Place
from prime_configs.loading.words import read_words


class Stack:
    """The layers of one config, weakest first. Without a class, flags are not read by type.

    With `strict`, a list and a table cannot replace each other.
    """

    def __init__(
        self, cls: type[BaseConfig] | None, read: Callable[[str], Document] = Document.read, *, strict: bool = False
    ) -> None:
        if cls is not None:
            require_schema(cls)
        self.cls = cls
        self.references = cls is not None and cls.__options__.references
        """Whether `${...}` and `???` mean something. Set it before adding layers."""
        self.variables: ChainMap[str, str | None] = ChainMap()
        """The variables that references have read, and behind them those of `.env` files."""
        self.diagnostics: list[Diagnostic] = []
        self.is_complete = True
        """False if a layer could not be read, in which case validating the rest would only mislead."""
        self.command_line = CommandLine([], [])
        self._read, self._strict = read, strict
        self._clear()

    def _clear(self) -> None:
        self.layers: list[Layer] = []
        self.merged: dict[str, Any] = {}
        self._ranks: list[list[Layer]] = []
        self._budget = Budget()
        self._copies: dict[KeyPath, KeyPath] = {}
        # Indices into `layers`: of all that are merged in at a path, and of the last that is at or below it.
        self._at: dict[KeyPath, list[int]] = {}
        self._last_within: dict[KeyPath, int] = {}

    def __getstate__(self) -> dict[str, Any]:
        spared = {"_read": Document.read, "command_line": CommandLine([], [])}
        return vars(self) | spared | {"variables": ChainMap(self.variables.maps[0])}

    def merged_again(self, *, references: bool) -> "Stack":
        """A stack of the same layers, to which more can be added."""
        stack = copy.copy(self)
        stack.references, stack.variables = references, self.variables.copy()
        stack.diagnostics = list(self.diagnostics)
        stack._clear()
        for layers in self._ranks:
            stack.add(*layers)
        return stack

    def add(self, *layers: Layer) -> None:
        """Add layers that rank as one, as the flags of a command line do."""
        with self.reading():
            merge = self._merge(layers)
            self.merged = merge.table
            self._copies |= merge.copies
            self.diagnostics += [diagnostic for refusal in merge.refused.values() for diagnostic in refusal]
            self.is_complete &= not any(layer.document for layer in merge.refused)
            self._ranks.append([layer for layer in layers if layer not in merge.refused])
            for layer in self._ranks[-1]:
                layer.at = _with_indices(layer.at, self.merged)
                self._at.setdefault(layer.at, []).append(len(self.layers))
                self._last_within |= {layer.at[:depth]: len(self.layers) for depth in range(len(layer.at) + 1)}
                self.layers.append(layer)

    def add_sources(self, sources: Iterable[Source | Document]) -> None:
        for source in sources:
            with self.reading():
                if isinstance(source, Document):
                    self._add_document(source)
                elif isinstance(source, (str, os.PathLike)):
                    self._add_document(self._read(os.fspath(source)))
                elif isinstance(source, (Mapping, BaseConfig)):
                    self.add(Layer(dict(snapshot(source)), is_finished=isinstance(source, BaseConfig)))
                else:
                    raise TypeError(f"a layer is a path or a mapping, not {type(source).__name__}")

    def add_files_of(self, args: Sequence[str]) -> list[Setting]:
        """Add a command line's root files, then its section files. Returns its flags, which rank above both."""
        self.command_line = parse_command_line(self.cls, args, self._read, references=self.references)
        self.diagnostics += self.command_line.errors
        self.add_sources(item.file for item in self.command_line.items if isinstance(item, RootFile))
        settings = [item for item in self.command_line.items if isinstance(item, Setting)]
        by_section: dict[KeyPath, list[Setting]] = {}
        for setting in settings:
            if setting.file is not None:
                by_section.setdefault(setting.path, []).append(setting)
        for setting in (setting for section in by_section.values() for setting in section):
            with self.reading():
                self._add_document(self._read(str(setting.file)), setting.path, setting.label)
        return [setting for setting in settings if setting.file is None]

    def add_settings(self, settings: Iterable[Setting]) -> None:
        """Add flags, which act on each other before they act on the files."""
        standing, errors = without_cancelled(settings, references=self.references)
        self.diagnostics += errors
        if not standing:
            return
        layers = [Layer(setting.value, setting.path, origin=setting.label) for setting in standing]
        with self.reading():
            # A key's type can hang on a tag that a later flag sets, so merge once before reading the words.
            draft = self._merge(layers).table
            for setting, layer in zip(standing, layers, strict=True):
                if self.cls is not None:
                    layer.value = read_words(layer.value, self.cls, layer.at, draft, null_is_none=not setting.is_flag)
                self._warn_of_lost_dash(setting, draft)
            self.add(*layers)

    def layer_of(self, path: KeyPath) -> Layer | None:
        """The layer whose value stands at `path`, which must be in the merged table."""
        return self._writer(path)[0]

    def written_at(self, path: KeyPath) -> KeyPath:
        """`path`, unless its value came in a table that was copied in place of a reference."""
        return self._writer(path)[1]

    def place(self, path: KeyPath, at_value: bool = False) -> Place:
        """Where `path` was written or, failing that, the nearest table above it."""
        while path and lookup(self.merged, path) is ABSENT:
            path, at_value = path[:-1], False
        if not path:
            return next((layer.place(()) for layer in self.layers if layer.document), Place())
        layer, written_at = self._writer(path)
        return layer.place(written_at, at_value) if layer else self.place(path[:-1])

    def is_from_flag(self, path: KeyPath) -> bool:
        layer = self.layer_of(path)
        return layer is not None and layer.document is None and layer.origin is not None

    def strength(self, path: KeyPath) -> int:
        layer = self.layer_of(path)
        return -1 if layer is None else self.layers.index(layer)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """A ConfigError in the block is noted as a layer that could not be read."""
        try:
            yield
        except ConfigError as error:
            self.diagnostics += error.diagnostics
            self.is_complete = False

    def _merge(self, layers: Sequence[Layer]) -> Merge:
        references = (self.variables, self._budget) if self.references else None
        return Merge(self.merged, layers, self._default_list, strict=self._strict, references=references)

    def _writer(self, path: KeyPath) -> tuple[Layer | None, KeyPath]:
        ignores_missing = self.references and not is_missing(lookup(self.merged, path))
        for _ in range(len(self._copies) + 1):
            candidates = [index for depth in range(len(path) + 1) for index in self._at.get(path[:depth], ())]
            candidates += [self._last_within[path]] if path in self._last_within else []
            for layer in (self.layers[index] for index in sorted(candidates, reverse=True)):
                if layer.holds(path) and not (ignores_missing and is_missing(layer.get(path))):
                    return layer, path
            depth = next((depth for depth in range(len(path), 0, -1) if path[:depth] in self._copies), None)
            if depth is None:
                break
            path = self._copies[path[:depth]] + path[depth:]
        return None, path

    def _add_document(self, document: Document, at: KeyPath = (), origin: str | None = None) -> None:
        reader = self.cls and self.cls.__options__.read_by
        is_yaml = document.language == "yaml"
        layer = self._yaml_layer(document, at) if is_yaml and not reader else Layer.of(document, at)
        layer.origin = origin
        self.add(layer)
        self.diagnostics += document.warnings
        if at and self._is_a_whole_config(layer):
            message = f"this file is read as the section {shown_key(at)}, but its keys are those of a whole config"
            hint = "put the files before the flags"
            self.diagnostics.append(Diagnostic("warning", "launch-line", message, hint=hint, origin=origin))
        if reader and document.marked_encoding and not is_yaml:
            message = f"{reader} cannot read this file: it is {document.marked_encoding.upper()} with a byte-order mark"
            hint = "save it as UTF-8 without a byte-order mark (BOM)"
            self.diagnostics.append(Diagnostic("warning", "encoding", message, file=document.file, line=1, hint=hint))

    def _is_a_whole_config(self, layer: Layer) -> bool:
        """As in `--wandb @ run.toml`, where the flag was meant to stand alone."""
        keys = layer.value if isinstance(layer.value, dict) else ()
        fits_the_root = all(find_targets(self.cls, (key,)) for key in keys)
        return fits_the_root and not all(find_targets(self.cls, (*layer.at, key)) for key in keys)

    def _yaml_layer(self, document: Document, at: KeyPath) -> Layer:
        """Makes allowances for files that were written for OmegaConf and Hydra."""
        layer = Layer({}, at, document=document) if document.data is None else Layer.of(document, at)
        path = (*at, "defaults")
        if not isinstance(layer.get(path), list):
            return layer
        targets = find_targets(self.cls, path)
        if all(target.undeclared for target in targets):
            message = "this defaults list is ignored: the files that Hydra would include are not read"
            hint = "give those files before this one, and delete the list"
            place = layer.place(path).details()
            self.diagnostics.append(
                Diagnostic("warning", "hydra-defaults", message, shown_key(path), hint=hint, **place)
            )
        if not targets:
            layer.value = {key: value for key, value in layer.value.items() if key != "defaults"}
        return layer

    def _default_list(self, path: KeyPath) -> list[Any]:
        targets = find_targets(self.cls, path, self.merged)
        if not targets or targets[0].undeclared or targets[0].trail[-1].required:
            return []
        default = snapshot(targets[0].trail[-1].default())
        return default if isinstance(default, list) else []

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


def _with_indices(path: KeyPath, holder: Any) -> KeyPath:
    """`path` with integers where it steps into a list. In an open table, only the data tells that."""
    parts = []
    for part in path:
        parts.append(int(part) if isinstance(holder, list) and str(part).isdecimal() else part)
        holder = child(holder, parts[-1])
    return tuple(parts)
