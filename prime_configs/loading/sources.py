"""Turns files, tables and flags into layers of a stack, and warns where one may not mean what it says."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.core.provenance import snapshot
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.flags.conflicts import without_cancelled
from prime_configs.loading.flags.parser import RootFile, Setting, parse_command_line, split_key
from prime_configs.loading.flags.values import read_words
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.markers import with_bases
from prime_configs.loading.stack import Stack


def add_sources(stack: Stack, sources: Iterable[Source | Document]) -> None:
    for source in sources:
        with stack.reading():
            if isinstance(source, Document):
                _add_document(stack, source)
            elif isinstance(source, (str, os.PathLike)):
                _add_document(stack, stack.read(os.fspath(source)))
            else:
                stack.add(layer_of_table(source))


def layer_of_table(source: object) -> Layer:
    """For a source that is no file: a mapping or a config."""
    if not isinstance(source, (Mapping, BaseConfig)):
        raise TypeError(f"a layer is a path or a mapping, not {type(source).__name__}")
    return Layer(dict(snapshot(source)), is_finished=isinstance(source, BaseConfig))


def add_files_of(stack: Stack, args: Sequence[str]) -> list[Setting]:
    """Add a command line's root files, then its section files. Returns its flags, which rank above both."""
    stack.command_line = parse_command_line(stack.cls, args, stack.read, references=stack.references)
    stack.diagnostics += stack.command_line.errors
    add_sources(stack, _on_bases(stack, [item.file for item in stack.command_line.items if isinstance(item, RootFile)]))
    settings = [item for item in stack.command_line.items if isinstance(item, Setting)]
    by_section: dict[KeyPath, list[Setting]] = {}
    for setting in settings:
        if setting.file is not None:
            by_section.setdefault(setting.path, []).append(setting)
    for path, section in by_section.items():
        labels = {setting.file: setting.label for setting in section}
        for file in _on_bases(stack, [str(setting.file) for setting in section]):
            with stack.reading():
                _add_document(stack, stack.read(file), path, labels.get(file, section[0].label))
    return [setting for setting in settings if setting.file is None]


def add_settings(stack: Stack, settings: Iterable[Setting]) -> None:
    """Add flags, which act on each other before they act on the files."""
    standing, errors = without_cancelled(settings, references=stack.references)
    stack.diagnostics += errors
    if not standing:
        return
    layers = [Layer(setting.value, setting.path, origin=setting.label) for setting in standing]
    with stack.reading():
        # A key's type can hang on a tag that a later flag sets, so merge once before reading the words.
        draft = stack.preview(layers)
        for setting, layer in zip(standing, layers, strict=True):
            if stack.cls is not None:
                layer.value = read_words(layer.value, stack.cls, layer.at, draft, null_is_none=not setting.is_flag)
            _warn_of_lost_dash(stack, setting, draft)
        stack.add(*layers)


def _on_bases(stack: Stack, files: list[str]) -> list[str]:
    with stack.reading():
        return with_bases(files, stack.read) if stack.adds_bases else files
    return files


def _add_document(stack: Stack, document: Document, at: KeyPath = (), origin: str | None = None) -> None:
    reader = stack.cls and stack.cls.__options__.read_by
    is_yaml = document.language == "yaml"
    layer = _yaml_layer(stack, document, at) if is_yaml and not reader else Layer.of(document, at)
    layer.origin = origin
    stack.add(layer)
    stack.diagnostics += document.warnings
    if is_yaml:
        from prime_configs.loading.dialects.detect import unread_directives

        stack.diagnostics += unread_directives(stack.cls, Layer(document.data, at, document=document), stack.dialect)
    if at and _is_a_whole_config(stack, layer):
        message = f"this file is read as the section {shown_key(at)}, but its keys are those of a whole config"
        hint = "put the files before the flags"
        stack.diagnostics.append(Diagnostic("warning", "launch-line", message, hint=hint, origin=origin))
    if reader and document.marked_encoding and not is_yaml:
        message = f"{reader} cannot read this file: it is {document.marked_encoding.upper()} with a byte-order mark"
        hint = "save it as UTF-8 without a byte-order mark (BOM)"
        stack.diagnostics.append(Diagnostic("warning", "encoding", message, file=document.file, line=1, hint=hint))


def _is_a_whole_config(stack: Stack, layer: Layer) -> bool:
    """Whether a section's file is really a whole config, as in `--wandb @ run.toml`."""
    keys = layer.value if isinstance(layer.value, dict) else ()
    fits_the_root = all(find_targets(stack.cls, (key,)) for key in keys)
    return fits_the_root and not all(find_targets(stack.cls, (*layer.at, key)) for key in keys)


def _yaml_layer(stack: Stack, document: Document, at: KeyPath) -> Layer:
    """The layer for a YAML file, which may be empty or have a Hydra defaults list."""
    layer = Layer.of_maybe_empty(document, at)
    if isinstance(layer.get((*at, "defaults")), list) and not find_targets(stack.cls, (*at, "defaults")):
        layer.value = {key: value for key, value in layer.value.items() if key != "defaults"}
    return layer


def _warn_of_lost_dash(stack: Stack, setting: Setting, merged: Any) -> None:
    """Warn if a flag turned the dash of an open table's key, such as `X-Team`, into an underscore."""
    if not (setting.is_flag and setting.targets and setting.targets[0].undeclared):
        return
    typed = split_key(setting.words[0].partition("=")[0])[-1]
    is_name = typed != typed.lower() or not setting.targets[0].shape.opaque
    if "-" in typed and (is_name or lookup(merged, (*setting.path[:-1], typed)) is not ABSENT):
        flag = setting.words[0].partition("=")[0].rpartition(".")[0]
        message = f"the key becomes {setting.path[-1]}, as a flag's dashes become underscores"
        hint = f"""to keep {typed}, write {flag} '{{"{typed}": ...}}'"""
        warning = Diagnostic("warning", "converted", message, shown_key(setting.path), hint=hint, origin=setting.label)
        stack.diagnostics.append(warning)
