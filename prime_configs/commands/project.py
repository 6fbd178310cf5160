"""Defaults from `[tool.prime-configs]`, and the release that a project or machine pins."""

import functools
import os
import sys
from typing import Any, NamedTuple

from prime_configs.commands.arguments import OUTPUT_FORMATS
from prime_configs.commands.main import UsageError
from prime_configs.core.diagnostics import ConfigError
from prime_configs.core.display import listed, nearest, printable, shown
from prime_configs.loading.layers import Document
from prime_configs.releases import RELEASES, release_named
from prime_configs.releases.choosing import Pin


class Project(NamedTuple):
    file: str = ""
    release: str = ""
    strict: bool = False
    partial: bool = False
    format: str = "text"
    ignore: tuple[str, ...] = ()
    allow_key: tuple[str, ...] = ()


class Projects:
    """Finds each config's project, reading a folder's `pyproject.toml` once."""

    def __init__(self) -> None:
        self._in_or_above = functools.cache(self._search)

    def of(self, config_file: str | None) -> Project:
        """The nearest one above the file or, failing that, above the working folder."""
        beside = self._in_or_above(os.path.dirname(os.path.abspath(config_file))) if config_file else None
        return beside or self._in_or_above(os.getcwd()) or Project()

    def _search(self, folder: str) -> Project | None:
        file = os.path.join(folder, "pyproject.toml")
        if os.path.isfile(file) and (project := _read_project(file)):
            return project
        parent = os.path.dirname(folder)
        return self._in_or_above(parent) if parent != folder else None

    @functools.cached_property
    def installed_version(self) -> str | None:
        """That of prime-rl, from its metadata."""
        if not any(_lists_prime_rl(folder or ".") for folder in sys.path):
            return None  # Importing importlib.metadata to learn the same would take a tenth of the whole run.

        from importlib import metadata

        return next((found.version for found in metadata.distributions(name="prime-rl")), None)

    def pin(self, option: str | None, project: Project) -> Pin | None:
        """The release to go by, with the reason; None if the config itself has to tell."""
        variable = os.environ.get("PRIME_CONFIGS_RELEASE")
        for name, source in (
            (option, "--release"),
            (variable, "PRIME_CONFIGS_RELEASE"),
            (project.release, project.file),
        ):
            if name:
                try:
                    return Pin(release_named(name).name, f"set by {source}")
                except LookupError as error:
                    raise UsageError(f"{printable(source)}: {error}") from None
        try:
            version = self.installed_version or ""
            return Pin(release_named(version.partition("+")[0]).name, f"prime-rl {version} is installed")
        except LookupError:
            return None

    def pin_or_newest(self, option: str | None) -> Pin:
        """For a command that has no config to go by."""
        return self.pin(option, self.of(None)) or Pin(list(RELEASES)[-1], "the newest, as none is pinned")


def _lists_prime_rl(folder: str) -> bool:
    try:
        return any(name.lower().startswith(("prime_rl-", "prime_rl.", "prime-rl-")) for name in os.listdir(folder))
    except OSError:
        return False


def _read_project(path: str) -> Project | None:
    file = os.path.relpath(path)
    try:
        with open(path, "rb") as content:
            if b"prime-configs" not in content.read().replace(b"\0", b""):
                return None  # Someone else's project, whose syntax is none of our business.
        tools = Document.read(file).data.get("tool")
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


def _setting(file: str, key: str, value: Any) -> tuple[str, Any]:
    name = key.replace("-", "_").replace("allow_keys", "allow_key")
    keys = [field.replace("_", "-") for field in Project._fields[1:]]
    if name not in Project._fields[1:]:
        close = nearest(key, keys)
        advice = f"did you mean {close}?" if close else f"it has {listed(keys, 'and')}"
        raise UsageError(f"{file}: [tool.prime-configs] has no key {shown(key)}; {advice}")

    default = Project._field_defaults[name]
    if isinstance(default, tuple):
        fits, wanted = isinstance(value, list) and all(isinstance(item, str) for item in value), "a list of strings"
    elif name == "format":
        fits, wanted = value in OUTPUT_FORMATS, listed(map(shown, OUTPUT_FORMATS))
    else:
        fits, wanted = type(value) is type(default), "true or false" if default is False else "text, in quotes"
    if not fits:
        raise UsageError(f"{file}: {key} in [tool.prime-configs] must be {wanted}, not {shown(value)}")
    return name, tuple(value) if isinstance(value, list) else value
