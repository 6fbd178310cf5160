"""How a worker runs a checkout: through prime-rl's own loader, and with a stand-in for a plugin that is missing."""

import contextlib
import dataclasses
import functools
import importlib
import json
import os
import pkgutil
import re
import sys
import types
from collections.abc import Callable
from typing import Any

from prime_configs.foreign.setup import Setup

_PART_OF_PRIME_RL = ("prime_rl", "verifiers", "renderers", "pydantic_config")
_PLUGIN_BASES = {"taskset": ["Taskset"], "harness": ["Harness"], "judge": ["Judge"]}
_ENV_BASES = ["SingleAgentEnv", "Env", "Environment"]
_FLAG_TABLES = re.compile(r"_find_\w+_paths|_build_field_meta_map")


@dataclasses.dataclass(frozen=True)
class CheckoutSetup(Setup):
    loaders: tuple[tuple[str, str], ...] = ()
    """Each root class's name, with the function that loads it as `module:name`."""
    requires_python: str = ""

    def is_part_of_it(self, package: str, importer: str) -> bool:
        if importer.partition(".")[0] == "jinja2":  # It is real only where a launcher needs it.
            return True
        if package in _PART_OF_PRIME_RL or importer.partition(".")[0] in _PART_OF_PRIME_RL:
            return package in _PART_OF_PRIME_RL

        from prime_configs.stacks.prime_rl.installed import plugins_in

        # One plugin may build on another.
        return any(package in plugins_in(site) for site in sys.path if site.endswith("-packages"))

    def newer_python_needed(self) -> str | None:
        version = re.search(r"3\.(\d+)", self.requires_python)
        return version[0] if version and int(version[1]) > sys.version_info[1] and not self.python else None

    def plugin_class(self, function: str, *arguments: str) -> type | None:
        for module in ("verifiers.v1.utils.loaders", "verifiers.v1.loaders"):
            # It raises if the plugin is of another kind, or does not import. `validate` tells of the latter.
            with contextlib.suppress(Exception):
                found: type = getattr(importlib.import_module(module), function)(*arguments)
                return found
        return None

    def loader_of(self, cls: type) -> Any:
        return _loader(*dict(self.loaders).get(cls.__name__, self.loaders[0][1]).split(":"))

    def build(self, cls: type, table: dict[str, Any], scratch: str) -> Any:
        """Load a table with prime-rl's own loader, which applies aliases and more, from a file as a user would."""
        from prime_configs.foreign.worker import guard

        load = self.loader_of(cls)
        with guard.lifted():
            arguments = ["@", _write(table, scratch)]
        try:
            _supply_stand_ins()
            return load(cls, args=arguments)
        except ImportError:
            if not _supply_stand_ins():  # Its plugin loader may only just have been imported.
                raise
            return load(cls, args=arguments)
        finally:
            with guard.lifted():
                os.unlink(arguments[1])  # It may hold secrets.


@functools.cache
def _loader(module: str, name: str) -> Any:
    """prime-rl's loader, made to list each class's flags only once. That is half of its time, and it gets no flag."""
    load = getattr(importlib.import_module(module), name)
    names = getattr(load, "__globals__", {})
    if str(names.get("__name__")).startswith("pydantic_config"):
        names.update({key: _once_for_a_class(names[key]) for key in filter(_FLAG_TABLES.fullmatch, names)})
    return load


def _once_for_a_class(function: Callable[..., Any]) -> Callable[..., Any]:
    cached = functools.cache(function)

    def call(*arguments: Any, **options: Any) -> Any:
        is_for_a_class = len(arguments) == 1 and isinstance(arguments[0], type) and not options
        return cached(arguments[0]) if is_for_a_class else function(*arguments, **options)

    return call


def _write(table: dict[str, Any], folder: str) -> str:
    try:
        ending, text = "json", json.dumps(table)
    except TypeError:  # It has a date, or a caller's own object.
        import tomli_w

        ending, text = "toml", tomli_w.dumps(table)
    with open(path := os.path.join(folder, f"config.{ending}"), "w", encoding="utf-8") as file:
        file.write(text)
    return path


def _supply_stand_ins() -> bool:
    """Wrap the function through which verifiers imports every plugin. False if there was none left to wrap."""
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("verifiers.")]
    loaders = [
        module for module in modules if getattr(vars(module).get("_import_plugin"), "__module__", __name__) != __name__
    ]
    for module in loaders:
        vars(module)["_import_plugin"] = _with_stand_ins(module._import_plugin, module)
    return bool(loaders)


def _with_stand_ins(original: Callable[..., Any], loaders: types.ModuleType) -> Callable[..., Any]:
    from prime_configs.foreign.classes import worded
    from prime_configs.foreign.worker import interference

    def import_plugin(plugin_id: object, kind: str, group: str, *more: Any, **options: Any) -> Any:
        if not isinstance(plugin_id, str):
            return original(plugin_id, kind, group, *more, **options)
        # For `owner/name`, some revisions would first install it from a hub. What is installed goes by `name`.
        name = (
            plugin_id.rpartition("/")[2].partition("@")[0] if re.fullmatch(r"[\w.-]+/[^/]+", plugin_id) else plugin_id
        )
        try:
            return original(name, kind, group, *more, **options)
        except Exception as error:
            doubt = interference.doubt_about(error)
            # For an id with a dot, it is Python that complains, of the package before the dot.
            is_missing = isinstance(error, ModuleNotFoundError) and (
                "not found" in str(error) or f"{group}.{name}".replace("-", "_").startswith(f"{error.name}.")
            )
            bases = [vars(loaders)[base] for base in _PLUGIN_BASES.get(kind, _ENV_BASES) if base in vars(loaders)]
            if not (bases and (is_missing or doubt)):
                raise
            reason = None if is_missing else f"its code {doubt}, and fails with {worded(error)}"
        built_in = [found.name for found in pkgutil.iter_modules(getattr(sys.modules.get(group), "__path__", []))]
        interference.stood_in(plugin_id, (kind, tuple(built_in), reason))
        module = types.ModuleType(name)
        vars(module).update(StandIn=type("StandIn", (bases[0],), {}), __all__=["StandIn"])
        return module

    return import_plugin
