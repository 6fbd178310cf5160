"""Fills a stack as Hydra composes a job's config: a layer for each included file, then one for each override."""

import functools
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import nearest, shortened, shown
from prime_configs.core.paths import ABSENT, lookup
from prime_configs.loading.dialects.hydra.command_line import HYDRA_OPTIONS, Words, declared_by
from prime_configs.loading.dialects.hydra.defaults import Defaults, Included, no_such_config
from prime_configs.loading.dialects.hydra.entries import Written
from prime_configs.loading.dialects.hydra.overrides import apply_override
from prime_configs.loading.dialects.hydra.search_path import SearchPath, folder_of
from prime_configs.loading.dialects.hydra.syntax import Override
from prime_configs.loading.dialects.paths import follow
from prime_configs.loading.flags.parser import RootFile, Setting, label
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.sources import add_sources
from prime_configs.loading.stack import Stack

_SEARCH_PATH = ("hydra", "searchpath")
_HYDRA_SETTINGS = (
    *("callbacks", "help", "hydra_help", "hydra_logging", "job", "job_logging", "launcher", "mode", "output_subdir"),
    *("overrides", "run", "runtime", "searchpath", "sweep", "sweeper", "verbose"),
)


def add_files(stack: Stack, sources: Iterable[Source | Document], args: Sequence[str]) -> Callable[[], None]:
    """Add the primary config with all that it includes. Returns a function that adds the overrides.

    The first file is the primary config, or the program that names it. Other sources are merged as they are.
    """
    words = Words(stack, args, HYDRA_OPTIONS)
    stack.is_complete &= all(item.code != "unreadable-file" and not item.unchecked for item in stack.diagnostics)
    given = [*sources, *words.files]
    first = next((index for index, source in enumerate(given) if isinstance(source, (str, os.PathLike))), None)
    overrides: list[Override] = []
    add_sources(stack, given[: first or 0])
    with stack.reading():
        file = None if first is None else os.fspath(given[first])  # type: ignore[arg-type]
        overrides = _add_primary(stack, file, words) if stack.is_complete else []
    add_sources(stack, given[0 if first is None else first + 1 :])
    return functools.partial(add_overrides, stack, overrides)


def add_overrides(stack: Stack, overrides: Iterable[Override]) -> None:
    for override in overrides if stack.is_complete else ():
        try:
            if override.path[0] != "hydra" and not override.key.startswith("hydra/"):
                apply_override(stack, override)
            elif override.action == "~" or override.path[0] != "hydra":
                stack.words_for_hydra += (override.word,)
            else:
                if override.path[1:] and not override.action:
                    _check_setting(str(override.path[1]), Written(origin=override.label))
                stack.layers_for_hydra += (Layer(override.value, override.path),)
        except ConfigError as error:
            stack.diagnostics += error.diagnostics


def _add_primary(stack: Stack, file: str | None, words: Words) -> list[Override]:
    """Returns the overrides that are of keys or of Hydra's own groups."""
    read = functools.cache(stack.read)
    search_path, name, primary = _find_primary(file, words.options, read)
    if primary and primary.file and primary.file != file:
        _name_as_first_file(stack.command_line.items, primary.file, in_place_of=file)
    _add_folders(search_path, stack, primary, words.overrides)

    defaults, of_keys = Defaults(search_path, read, stack), []
    for override in words.overrides:
        if isinstance(override.value, dict) or not search_path.has_group(override.key):
            of_keys.append(override)
        else:
            with stack.reading():
                defaults.choose(override)
            of_keys += [override] * override.key.startswith("hydra/")
    files = defaults.files(primary, name)
    if any(item.severity == "error" for item in defaults.diagnostics):
        if any(item.code == "missing-value" for item in defaults.diagnostics):
            _require_known_groups(of_keys, {}, search_path)
        raise ConfigError(dict.fromkeys(defaults.diagnostics))
    stack.diagnostics += defaults.diagnostics
    stack.diagnostics += dict.fromkeys(warning for included in files for warning in included.document.warnings)
    for included in (included for included in files if included.document.file is not None):
        layer = _layer(included, stack, is_primary=included.document is primary)
        if included.package[:1] == ("hydra",):
            stack.layers_for_hydra += (layer,)
        else:
            stack.add(layer)
    _require_known_groups(of_keys, stack.merged, search_path)
    if chosen := defaults.of_hydra_itself():
        stack.layers_for_hydra = (Layer({"defaults": chosen}), *stack.layers_for_hydra)
    if chosen or any(override.key.startswith("hydra/") for override in words.overrides):
        homes = [folder for folder in search_path.folders if os.path.isdir(os.path.join(folder, "hydra"))]
        stack.words_for_hydra += tuple(f"--config-dir={Path(folder).absolute().as_posix()}" for folder in homes[:1])
    return of_keys


def _require_known_groups(overrides: list[Override], table: dict[str, Any], search_path: SearchPath) -> None:
    """Raise ConfigError if an override of no key in `table` may choose from a group that only the program sees."""
    for word, _, key, _, value in overrides:
        is_a_key = "." in key or key in table or not isinstance(value, str)
        if not (is_a_key or key.startswith("hydra/")) and search_path.doubt:
            raise Written(origin=label([word])).limit(f"there is no group {key} here, but {search_path.doubt}")


def _name_as_first_file(items: list[RootFile | Setting], file: str, in_place_of: str | None) -> None:
    """Verdicts go by the command line's files, and are about the primary config however that was named."""
    at = next((at for at, item in enumerate(items) if item.file == in_place_of and isinstance(item, RootFile)), None)
    items.insert(at or 0, RootFile(("@", file) if at is None else items.pop(at).words, file))


def _find_primary(
    file: str | None, options: dict[str, str], read: Callable[[str], Document]
) -> tuple[SearchPath, str, Document | None]:
    """The search path so far, and the primary config with its name."""
    folder, name, start, program = None, None, "", None
    if file and file.endswith(".py"):
        options, start, program = declared_by(file, options), os.path.dirname(file), file
    elif file:
        folder, name = os.path.split(file)
    if (path := options.get("--config-path")) is not None:
        folder = folder_of(path if "://" in path else os.path.join(start, path) or ".")
        if folder is None:
            hint = "Hydra looks for it beside the program; name that first, as -m package.main or main.py"
            message = f"there is no folder {shown(os.path.join(start, path))}"
            written = Written(origin=label([f"--config-path={path}"]))
            if path.startswith("pkg://"):
                raise written.limit(f"the package of {shown(path)} is not here", code="unreadable-file")
            raise written.refusal(message, None if start else hint, "unreadable-file")
    search_path = SearchPath([] if folder is None else [folder], program)
    if (extra := options.get("--config-dir")) is not None:
        if not os.path.isdir(extra):
            raise ConfigError.of("unreadable-file", "there is no such folder", origin=label([f"--config-dir={extra}"]))
        search_path.folders.append(extra)

    if file and name is not None and not options.keys() & {"--config-path", "--config-name"}:
        return search_path, name, read(file)
    name = options.get("--config-name", name)
    if name is None and search_path.folders:
        hint = "add --config-name NAME, or name the program first, as -m package.main or main.py"
        raise ConfigError.of(
            "bad-flag", "this folder is given, but no config in it", file=search_path.folders[0], hint=hint
        )
    if name is None:
        return search_path, "", None
    written = Written(origin=label([f"--config-name={name}"]))
    if not (search_path.folders or search_path.doubt):
        raise written.refusal("no folder is given to look for this config in", "add --config-path FOLDER")
    if found := search_path.config(name):
        return search_path, name, read(found)
    group, _, option = name.rpartition("/")
    raise no_such_config(search_path, group, option, written)


def _add_folders(search_path: SearchPath, stack: Stack, primary: Document | None, overrides: list[Override]) -> None:
    """Add the folders in `hydra.searchpath`, which the primary config or an override sets."""
    table = primary.data if primary and isinstance(primary.data, dict) else {}
    written = Written(primary, _SEARCH_PATH)
    if override := next((one for one in overrides if one.path == _SEARCH_PATH and one.value is not None), None):
        table, written = table | {"hydra": {"searchpath": override.value}}, Written(origin=override.label)
    entries = lookup(table, _SEARCH_PATH)
    if entries is ABSENT:
        return
    for index in range(len(entries) if isinstance(entries, list) else 1):
        entry = follow(table, (*_SEARCH_PATH, index), stack, lambda: written.location)
        if entry is None or not isinstance(entry.value, str):
            raise written.refusal("hydra.searchpath must be a list of folders", "write [file://path/to/configs]")
        if folder := folder_of(entry.value, stack.roots):
            search_path.folders.append(folder)
        else:
            search_path.absent.append(shown(entry.value))
            hint = "a relative folder starts at the working folder, so run this where the job is launched"
            message = f"there is no folder {shown(entry.value)} to search"
            item = Diagnostic("warning", "no-effect", message, hint=hint, **written.location.details())
            if entry.value.startswith("pkg://"):  # It may well be installed where the job runs.
                hint = "install the package here, or run this in the folder that holds it"
                item = replace(item, severity="note", code="unchecked", hint=hint, unchecked=entry.value)
            stack.diagnostics.append(item)


def _layer(included: Included, stack: Stack, *, is_primary: bool) -> Layer:
    """The file's own keys, less those that are addressed to Hydra, which the stack keeps apart."""
    document, package = included
    layer = Layer.of_maybe_empty(document, package)
    if isinstance(layer.value, dict):
        own: dict[str, Any] = {key: value for key, value in layer.value.items() if key != "defaults"}
        settings = {} if package else own.pop("hydra", {})
        for name in settings if isinstance(settings, dict) else ():
            written = Written(document, ("hydra", name))
            _check_setting(name, written)
            if name == "searchpath" and not is_primary:
                raise written.refusal("only the primary config may set hydra.searchpath", "move it there")
        stack.layers_for_hydra += (Layer(settings, ("hydra",)),) if settings else ()
        layer.value = own
    return layer


def _check_setting(name: str, written: Written) -> None:
    if name not in _HYDRA_SETTINGS:
        close = nearest(name, _HYDRA_SETTINGS, 0.6)
        hint = close and f"did you mean hydra.{close}?"
        raise written.refusal(f"Hydra has no setting hydra.{shortened(name)}", hint, "unknown-key")
