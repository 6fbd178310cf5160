"""The warning for a plugin that a checkout cannot import, and the keys that go unchecked with it."""

import functools
import pkgutil
from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import nearest, shortened, shown
from prime_configs.core.paths import KeyPath, leaves, lookup, starts_with
from prime_configs.foreign.answers import Event
from prime_configs.foreign.resolution import StandIn
from prime_configs.releases.checkout.installed import plugins_in

_TABLES = {"taskset": ("taskset",), "harness": ("harness",), "judge": ("judge", "judges"), "environment": ("env",)}
"""The names of the tables whose `id` names a plugin of each kind."""


def stand_ins(
    event: Event, table: dict[str, Any], folders: list[str], sites: list[str], empty: list[str]
) -> list[StandIn]:
    """`folders` and `sites` are where plugins were looked for, and `empty` the submodules that may have had more."""
    kind, built_in, reason = event.detail
    named = [path for path, value in leaves(table) if value == event.subject and path[-1:] == ("id",)]
    paths = [path for path in named if set(path[-3:-1]) & set(_TABLES.get(kind, ())) and _is_of(kind, path)] or named
    message = f"the {kind} {shown(event.subject)} {'cannot be imported' if reason else 'is not found'}, "
    message += "so its own keys are not checked" + (f": {shortened(reason, 300)}" if reason else "")
    hint = "pass --real-imports where its dependencies are installed"
    if not reason:
        hint = _hint(event.subject, [*built_in, *_ids(tuple(folders), tuple(sites))], empty)
    return [
        StandIn(
            Finding("warning", "unknown-plugin", message, path, hint, at_value=True),
            functools.partial(_has_key, kind, path[:-1], table),
        )
        for path in paths or [()]
    ]


def _is_of(kind: str, path: KeyPath) -> bool:
    """Below `env`, only its own `id` names an environment."""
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
    return f"did you mean {shown(close)}? If not, {where}" if close else where


@functools.cache
def _ids(folders: tuple[str, ...], sites: tuple[str, ...]) -> list[str]:
    def names() -> Iterator[str]:
        yield from (found.name for found in pkgutil.iter_modules(folders))
        yield from (name for site in sites for name in sorted(plugins_in(site)))

    return list(names())
