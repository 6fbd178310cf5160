"""A checkout's plugins: the keys that one brings, and the warning for one that cannot be imported."""

import functools
import os
import pkgutil
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import nearest, shortened, shown
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import KeyPath, leaves, lookup, starts_with
from prime_configs.core.schema.section import PluginSection
from prime_configs.foreign.answers import Event
from prime_configs.foreign.mirror import Mirrors
from prime_configs.foreign.process import Worker
from prime_configs.foreign.resolution import StandIn
from prime_configs.stacks.prime_rl.installed import plugins_in
from prime_configs.stacks.prime_rl.tree import Tree

_TABLES = {"taskset": ("taskset",), "harness": ("harness",), "judge": ("judge", "judges"), "environment": ("env",)}
"""The names of the tables whose `id` names a plugin of each kind."""
_BUILT_IN = ("tasksets", "harnesses", "judges", "envs")


class Plugins:
    """The plugins of one checkout, which are looked for in `folders` and `sites`."""

    def __init__(self, tree: Tree, folders: list[str], sites: list[str], worker: Worker, mirrors: Mirrors) -> None:
        self._tree, self._folders, self._sites, self._worker, self._mirrors = tree, folders, sites, worker, mirrors
        mirrors.plugin_ids = self.ids

    def ids(self) -> list[str]:
        """The ids of all that may be a plugin. One has to have `__all__`, so no script beside it gets imported."""
        modules = [*self._built_in, *filter(_exports_names, pkgutil.iter_modules(self._folders))]
        names = [*(found.name for found in modules), *(name for site in self._sites for name in plugins_in(site))]
        return sorted({spelling for name in names for spelling in (name, name.replace("_", "-"))})

    def ids_in(self, table: str) -> Iterator[str]:
        """The ids that suit a table of this name, by the names that each plugin exports. None is imported."""
        kind = next((kind for kind, tables in _TABLES.items() if table in tables), None)
        word = "Env" if kind == "environment" else str(kind).title()
        for module in [*self._built_in, *pkgutil.iter_modules(self._folders)] if kind else ():
            source = _source_of(module)
            if b"__all__" in source and re.search(rf"__all__[^]]*{word}\b|class \w+\([\w.]*{word}\b".encode(), source):
                yield module.name.replace("_", "-")
        if kind == "taskset":
            yield from (name.replace("_", "-") for site in self._sites for name in sorted(plugins_in(site)))

    def sections(self, plugin_id: str) -> Iterator[PluginSection]:
        """The classes that a plugin brings. Nothing is imported for a word that is not the id of one."""
        if plugin_id.replace("-", "_") not in (*self._outside_verifiers, *(found.name for found in self._built_in)):
            return
        ask = self._worker.number_of_plugin
        numbers = {kind: ask(f"{kind}_config_type", plugin_id) for kind in ("taskset", "harness", "judge")}
        is_taskset = numbers["taskset"] is not None  # It may bring an env along.
        numbers["environment"] = ask("env_config_type", *((plugin_id,) if is_taskset else ("", plugin_id)))
        for kind, number in numbers.items():
            if number is not None:
                selector = "taskset.id" if kind == "environment" and is_taskset else "id"
                yield PluginSection(_TABLES[kind], selector, self._mirrors.of(number))

    def stand_ins(self, event: Event, table: dict[str, Any]) -> list[StandIn]:
        kind, built_in, reason = event.detail
        named = [path for path, value in leaves(table) if value == event.subject and path[-1:] == ("id",)]
        paths = [path for path in named if set(path[-3:-1]) & set(_TABLES.get(kind, ())) and _is_of(kind, path)]
        message = f"the {kind} {shown(event.subject)} {'cannot be imported' if reason else 'is not found'}, "
        message += "so its own keys are not checked" + (f": {shortened(reason, 300)}" if reason else "")
        hint = "pass --real-imports where its dependencies are installed"
        if not reason:
            empty = [path for path in self._tree.empty_submodules if "env" in path]
            hint = _hint(event.subject, [*built_in, *self._outside_verifiers], empty)
        what = f"plugin {shortened(event.subject)}"
        finding = Finding("warning", "unknown-plugin", message, (), hint, at_value=True, unchecked=what)
        return [
            StandIn(finding._replace(path=path), functools.partial(_has_key, kind, path[:-1], table))
            for path in paths or named or [()]
        ]

    @functools.cached_property
    def _built_in(self) -> list[pkgutil.ModuleInfo]:
        homes = [os.path.join(root, "verifiers", "v1") for root in (*self._tree.packages, *self._sites)]
        return list(pkgutil.iter_modules(os.path.join(home, group) for home in homes for group in _BUILT_IN))

    @functools.cached_property
    def _outside_verifiers(self) -> list[str]:
        installed = (name for site in self._sites for name in sorted(plugins_in(site)))
        return [*(found.name for found in pkgutil.iter_modules(self._folders)), *installed]


def _exports_names(module: pkgutil.ModuleInfo) -> bool:
    return b"__all__" in _source_of(module)


def _source_of(module: pkgutil.ModuleInfo) -> bytes:
    spec = module.module_finder.find_spec(module.name, None)
    try:
        return Path(str(spec.origin)).read_bytes() if spec else b""
    except OSError:
        return b""


def _is_of(kind: str, path: KeyPath) -> bool:
    """Whether the `id` at this path can name a plugin of this kind. Only `env.id` names an environment."""
    return kind != "environment" or path[-2] == "env"


def _has_key(kind: str, plugin: KeyPath, table: dict[str, Any], key: KeyPath) -> bool:
    if not plugin:
        return False
    if kind == "environment":
        return key[:-1] == plugin
    # A taskset can bring an env of its own, with its own roles, unless the config names another.
    env = plugin[:-1]
    brings_env = kind == "taskset" and env[-1:] == ("env",) and not lookup(table, env).get("id")
    return starts_with(key, plugin) or (brings_env and key[:-1] == env)


def _hint(plugin_id: str, known: list[str], empty: list[str]) -> str:
    ids = [name.replace("_", "-") for name in known]
    close = nearest(plugin_id.rpartition("/")[2].partition("@")[0], ids, 0.75)
    where = "install it in the checkout's .venv, or name its folder with --import-path"
    if empty:
        where = f"{empty[0]} is empty: run git submodule update --init, or name the plugin's folder with --import-path"
    return did_you_mean(plugin_id, close, (), f"did you mean {shown(close)}? If not, {where}") if close else where
