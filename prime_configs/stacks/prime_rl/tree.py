"""Where things are in a prime-rl source tree: its packages, its plugins and its kinds. No code of it runs here."""

import fnmatch
import functools
import glob
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import tomli

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.releases import KINDS

LIBRARIES = {"verifiers": "verifiers", "renderers": "renderers", "pydantic_config": "pydantic-config"}
"""The packages that prime-rl's config classes build on, each with its submodule's name."""

_USUAL_LOADER = "prime_rl.utils.config:cli"
_DEEPEST_PLUGIN = 3


def refusal(message: str, hint: str | None = None) -> ConfigError:
    return ConfigError.of("bad-checkout", message, hint=hint)


class EntryPoint(NamedTuple):
    """A kind's root class, and the function that loads it, each as `module:name`."""

    cls: str
    loader: str = _USUAL_LOADER


class Tree:
    """A source tree of prime-rl. `submodules` has the folder of each that is not in its place below `root`."""

    def __init__(
        self,
        root: str,
        submodules: Mapping[str, str] = {},
        repository: str | None = None,
        commit: str | None = None,
        stand_ins: tuple[str, ...] = (),
    ) -> None:
        self.root = os.path.abspath(root)
        self._submodules = submodules
        self.repository = os.path.abspath(repository or root)
        """The folder that the user named, which may have git's history and a `.venv`."""
        self.commit = commit
        """Set if the files are a revision's, and not a work tree's."""
        self.stand_ins = stand_ins
        """The submodules that are taken from the work tree, as git does not have them."""

    def folder(self, path: str) -> str:
        for submodule, folder in self._submodules.items():
            if f"{path}/".startswith(f"{submodule}/"):
                return os.path.normpath(os.path.join(folder, path[len(submodule) + 1 :]))
        return os.path.normpath(os.path.join(self.root, path))

    @functools.cached_property
    def project(self) -> dict[str, Any]:
        try:
            with open(path := os.path.join(self.root, "pyproject.toml"), "rb") as file:
                return tomli.load(file)
        except OSError:
            return {}
        except ValueError as error:
            raise refusal(f"{path} is not valid TOML: {error}") from None

    @functools.cached_property
    def packages(self) -> list[str]:
        """The folders to import prime-rl and its libraries from."""
        sources = _at(self.project, "tool", "uv", "sources").values()
        paths = [source["path"] for source in sources if isinstance(source, dict) and "path" in source]
        folders = [*map(self.folder, (*self._listing("packages"), *paths, *self._listing("deps")))]
        # A folder with neither holds only plugins, or native code.
        roots = [_import_root(folder) for folder in folders if _is_a_library(folder)]
        return list(dict.fromkeys([*roots, _import_root(self.root)]))

    @functools.cached_property
    def plugins(self) -> list[str]:
        """The folders to import plugins from."""
        homes = ("environments", *(f"{path}/environments" for path in self._listing("deps")))
        found = [folder for home in homes for folder in self._projects_below(home)]
        for pattern in _at(self.project, "tool", "uv", "workspace").get("members", ()):
            found += sorted(glob.glob(self.folder(pattern)))
            found += map(self.folder, fnmatch.filter(self._submodules, pattern))
        return list(dict.fromkeys(_import_root(folder) for folder in found if os.path.isdir(folder)))

    @functools.cached_property
    def empty_submodules(self) -> list[str]:
        """The submodules that were never fetched, as after a clone without `--recursive`."""
        try:
            with open(os.path.join(self.root, ".gitmodules"), encoding="utf-8", errors="replace") as file:
                declared = re.findall(r"(?m)^\s*path\s*=\s*(\S+)", file.read())
        except OSError:
            declared = []
        paths = dict.fromkeys([*declared, *self._listing("deps")])
        return [path for path in paths if not os.path.isfile(self.folder(path)) and not _names_in(self.folder(path))]

    @property
    def scripts(self) -> dict[str, Any]:
        return _at(self.project, "project", "scripts")

    @functools.cached_property
    def kinds(self) -> dict[str, EntryPoint]:
        """Each script that loads a config. Without scripts to read, the usual kinds that have their module."""
        found = {name: point for name, script in self.scripts.items() if (point := self._entry_point(str(script)))}
        for kind, cls in KINDS.items():
            module = f"prime_rl.configs.{kind.replace('-', '_')}"
            if kind not in found and f"class {cls}(" in self._source(module):
                found[kind] = EntryPoint(f"{module}:{cls}")
        return {kind: found[kind] for kind in sorted(found, key=[*KINDS, *found].index)}

    @property
    def is_installed(self) -> bool:
        """Whether it is no source tree, but a folder of installed packages with prime-rl among them."""
        return not self.project and has_package(self.root, "prime_rl")

    @property
    def has_config_classes(self) -> bool:
        """Whether the config classes are a package of their own, in a source tree or installed."""
        slim = [folder for folder in self.packages if folder != os.path.join(self.root, "src")]
        return any(has_package(folder, os.path.join("prime_rl", "configs")) for folder in slim) and bool(self.kinds)

    def _entry_point(self, script: str) -> EntryPoint | None:
        module = script.partition(":")[0]
        return _entry_point_in(self._source(module), module)

    def _source(self, module: str) -> str:
        for folder in self.packages:
            for ending in (".py", "/__init__.py"):
                try:
                    with open(
                        os.path.join(folder, *module.split(".")) + ending, encoding="utf-8", errors="replace"
                    ) as file:
                        return file.read()
                except OSError:
                    continue
        return ""

    def _listing(self, path: str) -> list[str]:
        """What is directly below `path`, be it only the way to a submodule."""
        inside = (inner.removeprefix(f"{path}/") for inner in self._submodules if inner.startswith(f"{path}/"))
        names = {*_names_in(self.folder(path)), *(inner.partition("/")[0] for inner in inside)}
        return [f"{path}/{name}" for name in sorted(names)]

    def _projects_below(self, path: str, depth: int = 1) -> Iterator[str]:
        for inner in self._listing(path):
            if os.path.isfile(os.path.join(self.folder(inner), "pyproject.toml")):
                yield self.folder(inner)
            elif depth < _DEEPEST_PLUGIN:
                yield from self._projects_below(inner, depth + 1)


def has_package(folder: str, name: str) -> bool:
    return os.path.isdir(os.path.join(folder, name)) or os.path.isfile(os.path.join(folder, f"{name}.py"))


def _is_a_library(folder: str) -> bool:
    name = os.path.basename(folder).replace("-", "_")
    is_project = os.path.isfile(os.path.join(folder, "pyproject.toml")) and not has_package(folder, "environments")
    return is_project or any(has_package(folder, package) for package in ("src", name, *LIBRARIES))


def _import_root(folder: str) -> str:
    return source if os.path.isdir(source := os.path.join(folder, "src")) else folder


def _names_in(folder: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(folder) if not name.startswith("."))
    except OSError:
        return []


@functools.lru_cache(maxsize=64)  # A Checker lists the kinds again for each check.
def _entry_point_in(source: str, module: str) -> EntryPoint | None:
    if not (call := re.search(r"\bcli\(\s*([A-Z]\w*)", source)):
        return None
    return EntryPoint(f"{_home(call[1], source) or module}:{call[1]}", f"{_home('cli', source) or module}:cli")


def _home(name: str, source: str) -> str | None:
    """The module that `source` imports a name from."""
    found = re.search(rf"from ([\w][\w.]*) import (?:\([^)]*?|[^\n(]*?)\b{name}\b", source)
    return found[1] if found else None


def _at(table: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table if isinstance(table, dict) else {}
