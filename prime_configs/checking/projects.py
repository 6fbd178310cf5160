"""Finds the project that a config belongs to, and reads its `[tool.prime-configs]`."""

import functools
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import tomli

from prime_configs.checking.path_patterns import covers, matches
from prime_configs.checking.settings import CHOICES, setting_named
from prime_configs.checking.usage import UsageError
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import listed, nearest, shown
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.formats.unsaved import is_file, unsaved_content
from prime_configs.releases import is_path


class Project(NamedTuple):
    """The settings in one `pyproject.toml`. A config without a project has the defaults, and no `file`."""

    file: str = ""
    release: str = ""
    strict: bool = False
    complete: bool = False
    partial: bool = False
    format: str = "text"
    ignore: tuple[str, ...] = ()
    allow_key: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    per_file_ignores: Mapping[str, list[str]] = {}
    schema: str = ""
    dialect: Dialect | None = None
    import_path: tuple[str, ...] = ()
    real_imports: bool = False
    keep_defaults: bool = False
    gpu: str | float | None = None
    model_config: str = ""

    @property
    def folder(self) -> str:
        """Where its `pyproject.toml` is. Empty for the working folder."""
        return os.path.dirname(self.file)

    @property
    def pinned(self) -> str:
        """Its `release`, with a checkout's path as seen from the working folder."""
        return self.beside(self.release) if is_path(self.release) else self.release

    def beside(self, path: str) -> str:
        """A setting's path, which starts from the project's folder, as seen from the working folder."""
        return os.path.join(self.folder, os.path.expanduser(path))

    def ignored_in(self, file: str) -> Iterator[str]:
        """The codes that `per-file-ignores` silences in a file. A pattern after a ! is for the other files."""
        for pattern, codes in self.per_file_ignores.items():
            if covers(pattern.removeprefix("!"), file, self.folder) != pattern.startswith("!"):
                yield from codes


class Projects:
    """Finds each config's project, reading a folder's `pyproject.toml` once. With `isolated`, none is read."""

    def __init__(self, *, isolated: bool = False) -> None:
        self._in_or_above = functools.cache(self._search)
        self._isolated = isolated

    def of(self, config_file: str | None) -> Project:
        """The project of a config: the nearest one above the file or, failing that, above the working folder."""
        if self._isolated:
            return Project()
        beside = self._in_or_above(os.path.dirname(os.path.abspath(config_file))) if config_file else None
        return beside or self._in_or_above(os.getcwd()) or Project()

    def excludes(self, path: str, option: Sequence[str] = (), *, within: bool = False) -> bool:
        """Whether `exclude` or the patterns in `option` match the path or, with `within`, a folder that it is in."""
        project, fits = self.of(path), covers if within else matches
        roots = dict.fromkeys(project.exclude, project.folder) | dict.fromkeys(option, "")
        return any(fits(pattern, path, root) for pattern, root in roots.items())

    def _search(self, folder: str) -> Project | None:
        file = os.path.join(folder, "pyproject.toml")
        if is_file(file) and (project := _read_project(file)):
            return project
        parent = os.path.dirname(folder)
        return self._in_or_above(parent) if parent != folder else None


def _read_project(path: str) -> Project | None:
    file = os.path.relpath(path)
    try:
        if (text := unsaved_content(path)) is None:
            with open(path, "rb") as saved:
                text = saved.read()
        if b"prime-configs" not in text.replace(b"\0", b""):
            return None  # Someone else's project, whose syntax is none of our business.
        tools = _parsed(text, file).get("tool")
    except OSError:
        return None
    except ConfigError as error:
        raise UsageError(str(error)) from None
    table = tools.get("prime-configs") if isinstance(tools, dict) else None
    if table is None:
        return None
    if not isinstance(table, dict):
        raise UsageError(f"{file}: tool.prime-configs must be a table")
    return Project(file, **dict(_setting(file, key, value) for key, value in table.items()))


def _parsed(text: bytes, file: str) -> Any:
    """The file's table. Our own reader, which words errors better but imports pydantic, is for what tomli refuses."""
    try:
        return tomli.loads(text.decode())
    except (ValueError, RecursionError):
        from prime_configs.loading.layers import Document

        return Document.read(file).data


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _setting(file: str, key: str, value: Any) -> tuple[str, Any]:
    name = setting_named(key)
    keys = [field.replace("_", "-") for field in Project._fields[1:]]
    if name not in Project._fields[1:]:
        close = nearest(key, keys)
        advice = f"did you mean {close}?" if close else f"it has {listed(keys, 'and')}"
        raise UsageError(f"{file}: [tool.prime-configs] has no key {shown(key)}; {advice}")

    default = Project._field_defaults[name]
    if isinstance(default, tuple):
        fits, wanted = _is_strings(value), "a list of strings"
    elif isinstance(default, dict):
        fits, wanted = isinstance(value, dict) and all(map(_is_strings, value.values())), "a table of lists of codes"
    elif name == "gpu":
        fits, wanted = type(value) in (str, int, float), "a card's name, or its memory in GiB"
    elif choices := CHOICES.get(name):
        fits, wanted = value in choices, listed(map(shown, choices))
    else:
        fits, wanted = type(value) is type(default), "true or false" if default is False else "text, in quotes"
    if not fits:
        raise UsageError(f"{file}: {key} in [tool.prime-configs] must be {wanted}, not {shown(value)}")
    return name, tuple(value) if isinstance(value, list) else value
