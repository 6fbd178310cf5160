"""Fills a stack as NeMo Gym does: the files of `config_paths`, `env.yaml`, the overrides, then the directives."""

import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.paths import ABSENT, KeyPath, child, with_value
from prime_configs.loading.dialects.gym_directives import apply_directives
from prime_configs.loading.dialects.hydra.command_line import Words
from prime_configs.loading.dialects.hydra.compose import add_overrides
from prime_configs.loading.dialects.paths import follow
from prime_configs.loading.flags.parser import RootFile
from prime_configs.loading.formats.text_files import similar_file
from prime_configs.loading.formats.unsaved import exists
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.sources import layer_of_table
from prime_configs.loading.stack import Stack

_PATHS = "config_paths"
_LOCAL_FILE = "env.yaml"


def add_files(stack: Stack, sources: Iterable[Source | Document], args: Sequence[str]) -> Callable[[], None]:
    """Add each source after the files that it includes. Returns a function that adds the overrides and finishes."""
    words = Words(stack, args, {})
    # Gym has Hydra apply the overrides to an empty config, and merges the result over its files.
    flags = Stack(None, strict=True)
    flags.references = True
    add_overrides(flags, words.overrides)
    stack.diagnostics += [_with_plus_hint(item) for item in flags.diagnostics]
    stack.words_for_hydra = tuple(one.word for one in words.overrides if one.key.startswith(("hydra.", "hydra/")))

    tree = _Includes(stack)
    with stack.reading():
        given = [tree.layer_of(source) for source in (*sources, *words.files)]
        tree.find_roots(given)
        local = [tree.layer_of(file)] if (file := tree.find(_LOCAL_FILE)) else []
        for layer in local:
            layer.is_ambient = True
        if _PATHS in flags.merged:
            listing = [Layer({_PATHS: flags.merged[_PATHS]}, origin=flags.location((_PATHS,)).origin)]
        else:  # The list in env.yaml counts only if the command line names no file.
            listing = [] if any(layer.document or _PATHS in layer.value for layer in given) else local
        named = [included for layer in listing for included in tree.included_by(layer)]
        files = (str(layer.document.file) for layer in named if layer.document)
        stack.command_line.items.extend(RootFile(("@", file), file) for file in files)
        layers = (*tree.in_merging_order([*given, *named]), *local)
        for layer in layers:
            stack.add(layer)
        documents = (layer.document for layer in layers if layer.document)
        stack.diagnostics += dict.fromkeys(warning for document in documents for warning in document.warnings)
    return functools.partial(_finish, stack, flags, tree.names)


def _finish(stack: Stack, flags: Stack, names: list[str]) -> None:
    for path, value in _settings(flags.merged, ()):
        stack.add(Layer(with_value({}, path, value), origin=flags.location(path).origin))
    # A config that kept the list would include those files again when it is saved and loaded.
    if stack.cls and _PATHS not in stack.cls.model_fields:
        stack.rewrite(with_value(stack.merged, (_PATHS,), ABSENT))
    elif names:
        stack.rewrite(stack.merged | {_PATHS: names})
    if stack.is_complete:
        apply_directives(stack)


def _settings(table: dict[str, Any], path: KeyPath) -> Iterator[tuple[KeyPath, Any]]:
    for key, value in table.items():
        yield from _settings(value, (*path, key)) if isinstance(value, dict) and value else [((*path, key), value)]


def _with_plus_hint(item: Diagnostic) -> Diagnostic:
    if item.code != "unknown-key" or str(item.origin).startswith(("~", "hydra.")):
        return item
    message = "Gym reads overrides before its files, so a key has to be added even if a file has it"
    return replace(item, code="bad-flag", message=message, hint=f"write ++{item.origin}")


class _Includes:
    """The files that `config_paths` lists include. Each belongs to the first list that names it, level by level."""

    def __init__(self, stack: Stack) -> None:
        self.names: list[str] = []
        """What the lists name, as it is written."""
        self._stack = stack
        self._roots = [*filter(None, os.environ.get("NEMO_GYM_EXTRA_ROOTS", "").split(os.pathsep)), ""]
        self._given: set[str] = set()

    def find_roots(self, given: list[Layer]) -> None:
        """Look for includes in Gym's own folder too: the clone that holds a given file, or the installed one."""
        files = [str(layer.document.file) for layer in given if layer.document]
        self._given = set(map(os.path.abspath, files))
        folders = (*(str(folder) for file in files for folder in Path(os.path.abspath(file)).parents), *sys.path)
        folders = (*self._stack.roots, *folders)
        own = next((folder for folder in folders if os.path.isdir(os.path.join(folder, "nemo_gym"))), None)
        self._roots += [own] if own and os.path.abspath(own) != os.getcwd() else []

    def find(self, name: str) -> str | None:
        return next(filter(exists, (os.path.join(root, name) for root in self._roots)), None)

    def layer_of(self, source: Source | Document) -> Layer:
        if isinstance(source, (str, os.PathLike)):
            source = self._stack.read(os.fspath(source))
        return Layer.of_maybe_empty(source) if isinstance(source, Document) else layer_of_table(source)

    def included_by(self, layer: Layer) -> list[Layer]:
        """The files in its list that no other list has named."""
        names = child(layer.value, _PATHS)
        if names is ABSENT or not names:
            return []
        if not isinstance(names, list):
            raise self._refusal(layer, (_PATHS,), f"{_PATHS} must be a list of files", "write [FILE, ...]")
        layers = []
        for index in range(len(names)):
            found = follow(layer.value, (_PATHS, index), self._stack, lambda: layer.location((_PATHS,)))
            if found is None or not isinstance(name := found.value, str):
                raise self._refusal(layer, (_PATHS, index), f"{shown(names[index])} is not the name of a file", None)
            if name in self.names:
                continue
            self.names.append(name)
            with self._stack.reading():
                if (file := self.find(name)) is None:
                    searched = listed((root or "the working folder" for root in self._roots), "and")
                    hint = similar_file(name) or f"it was looked for in {searched}"
                    raise self._refusal(layer, (_PATHS, index), f"there is no file {shown(name)}", hint)
                if os.path.abspath(file) not in self._given:
                    layers.append(self.layer_of(file))
        return layers

    def in_merging_order(self, roots: list[Layer]) -> list[Layer]:
        """Each file after all that it includes, so that it wins over them."""
        children: dict[Layer, list[Layer]] = {}
        found = list(roots)
        for layer in found:
            children[layer] = self.included_by(layer)
            found += children[layer]
        order, waiting = [], list(roots)
        while waiting:
            order.append(waiting.pop())
            waiting += children[order[-1]]
        return order[::-1]

    def _refusal(self, layer: Layer, path: KeyPath, message: str, hint: str | None) -> ConfigError:
        return ConfigError.of("bad-include", message, path=_PATHS, hint=hint, **layer.location(path, True).details())
