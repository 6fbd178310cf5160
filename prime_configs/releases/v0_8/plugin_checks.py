"""Checks the keys that an `env` passes on to plugins. They only get warnings, as another version may be installed."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.errors.formatting import listed, nearest, shown, shown_key, some_of
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import KeyPath, lookup
from prime_configs.core.provenance import snapshot, trace_of
from prime_configs.core.pydantic_compat import fields_in
from prime_configs.core.relations import expand, read
from prime_configs.core.rules import Outcomes, RuleMessage, warn
from prime_configs.releases.common.cautions import is_root, meant_by, near_miss
from prime_configs.releases.v0_8 import shipped_plugins as shipped
from prime_configs.releases.v0_8.agents import AgentConfig, HarnessConfig
from prime_configs.releases.v0_8.plugins import package_name

_REFUSED = "plugin-refuses"
_MOST_NAMED = 6
_ENV_KEYS = [
    ("env",),
    *((*part, group, "source", "*", "env") for part in ((), ("orchestrator",)) for group in ("train", "eval")),
]
_NO_TYPOS = r"tasks|judge|weights|prompts|models|agent[_\d]\w*"
"""Keys that plugins do have, although each is a letter or two from a common one."""

_LIMITS = "max_turns max_input_tokens max_output_tokens max_total_tokens"
_HOMES = {
    "env": {
        "env.agent": f"{_LIMITS} runtime sampling",
        "env.taskset.task": "judges",
        "the source, beside env": "ratio group_size algo serve legacy",
    },
    "taskset": {
        "env": "agent interception max_concurrent_agents",
        "env.agent": "harness runtime",
        "env.taskset.task": "judges",
        "the source, beside env": "ratio group_size",
    },
    "harness": {"the agent, beside harness": f"{_LIMITS} runtime"},
}
"""Where common keys belong that are written in a plugin's table. Left out are those that plugins are known to take."""
_FURTHER_HOMES = {
    "env": {"env.agent": "model client", "env.taskset": "system_prompt", "the source, beside env": "name"},
    "taskset": {"env.agent": _LIMITS},
    "task": {"env.taskset": "system_prompt"},
    "harness": {"the agent, beside harness": "model client sampling timeout retries"},
}
"""The rest, for a plugin whose keys are all known."""


class PluginTable(NamedTuple):
    kind: str
    path: KeyPath
    """Below `env`."""
    table: Mapping[str, Any]
    common: Mapping[str, Any]
    """The keys that every plugin of this kind has."""
    plugin_id: str
    keys: shipped.Keys | None
    """None if the plugin does not ship with verifiers."""

    @property
    def own_names(self) -> list[str]:
        # `env.harness` is refused whatever the plugin.
        return [name for name in self.table if name not in self.common and (self.kind, name) != ("env", "harness")]

    @property
    def title(self) -> str:
        return f"{'taskset' if self.kind == 'task' else self.kind} {shown(self.plugin_id)}"


def keys_of_env(env: Any) -> shipped.Keys | None:
    """The keys of the env plugin, if it ships with verifiers."""
    return _find(shipped.ENVS, env.id) if env.id else _find(shipped.TASKSET_ENVS, env.taskset.id)


def plugins_take_their_keys(env: BaseConfig) -> Outcomes:
    for plugin in _plugin_tables(env):
        messages = _check_shipped(plugin, plugin.keys, _is_whole(env)) if plugin.keys else _check_unknown(plugin)
        for message in messages:
            yield message._replace(keys=tuple((*plugin.path, *key) for key in message.keys))


def note_what_is_unchecked(root: BaseConfig) -> Iterator[RuleMessage]:
    if not is_root(root):
        return
    envs = (env for pattern in _ENV_KEYS for _, env in expand(root, pattern))
    unknown = (plugin for env in envs for plugin in _plugin_tables(env) if plugin.keys is None)
    keys = (("env", *plugin.path, name) for plugin in unknown for name in plugin.own_names)
    if names := list(dict.fromkeys(map(shown_key, keys))):
        message = f"keys that belong to plugins are not checked: {some_of(names, _MOST_NAMED)}"
        yield RuleMessage("note", "unchecked", message, (), None, "plugins' keys")


def _plugin_tables(env: Any) -> Iterator[PluginTable]:
    """Those whose plugin can be told. An id is ABSENT if it is wrong, or if an overlay leaves it out."""
    trace = trace_of(env)
    table: Mapping[str, Any] = trace.table if trace else {}
    env_id, taskset_id = (found if isinstance(found := lookup(env, key), str) else "" for key in ("id", "taskset.id"))
    env_keys = None
    if env_id or (taskset_id and "id" in vars(env)):
        env_keys = keys_of_env(env)
        yield PluginTable("env", (), table, fields_in(env), env_id or taskset_id, env_keys)
    path: KeyPath
    for kind, path, known in (
        ("taskset", ("taskset",), shipped.TASKSETS),
        ("task", ("taskset", "task"), shipped.TASKS),
    ):
        if taskset_id and isinstance(inner := lookup(table, path), dict):
            yield PluginTable(kind, path, inner, fields_in(read(env, path)), taskset_id, _find(known, taskset_id))
    for path, judge in expand(env, ("taskset", "task", "judges", "*")):
        if "id" in vars(judge) and isinstance(inner := lookup(table, path), dict):
            yield PluginTable("judge", path, inner, fields_in(judge), judge.id, _find(shipped.JUDGES, judge.id))
    for name, agent in table.items():
        if name == "taskset" or not isinstance(agent, dict) or not isinstance(harness := agent.get("harness"), dict):
            continue
        # An env may pin the harness of its agents, which a table without an id then keeps.
        is_known = name == "agent" or (env_keys is not None and env_keys.types.get(name) is AgentConfig)
        default = shipped.DEFAULT_HARNESSES.get((_plain(env_id), name), "bash") if is_known and _is_whole(env) else ""
        if isinstance(harness_id := harness.get("id") or default, str) and harness_id:
            keys = _find(shipped.HARNESSES, harness_id)
            yield PluginTable("harness", (name, "harness"), harness, HarnessConfig.model_fields, harness_id, keys)


def _is_whole(env: BaseConfig) -> bool:
    """False in an overlay, whose base may have the ids and the required keys."""
    return len(vars(env)) == len(fields_in(env))


def _check_shipped(plugin: PluginTable, keys: shipped.Keys, is_whole: bool) -> Iterator[RuleMessage]:
    names = plugin.own_names
    if plugin.kind == "env" and "agent" in plugin.table and "agent" not in keys.types:
        names.append("agent")
    for name in names:
        if name not in keys.types:
            message = f"the {plugin.title} has no key {shown_key((name,))}, so prime-rl refuses this config"
            code = "near-miss" if meant_by(name, plugin.common) and name not in plugin.common else _REFUSED
            yield warn(code, message, (name,), hint=_advice(plugin, keys, name))

    written = {name: _as_parsed(value) for name, value in plugin.table.items() if name in keys.types}
    written.pop("agent", None)  # It is declared, and so already checked.
    if written or keys.required or keys.rules:
        for finding in resolve_table(keys.section, snapshot(written), partial=not is_whole).findings:
            if finding.severity == "error":
                message = f"prime-rl refuses this for the {plugin.title}: {finding.message}"
                yield warn(_REFUSED, message, finding.path, hint=finding.worded_hint())
            else:
                yield RuleMessage(finding.severity, finding.code, finding.message, (finding.path,), finding.hint)


def _advice(plugin: PluginTable, keys: shipped.Keys, name: str) -> str:
    agents = [key for key, kind in keys.types.items() if kind is AgentConfig]
    if name == "agent" and agents:
        return f"its agents are called {listed(agents, 'and')}"
    if home := _home(_HOMES, plugin, name) or _home(_FURTHER_HOMES, plugin, name):
        return f"it belongs in {listed(f'env.{agent}' for agent in agents) if agents and home == 'env.agent' else home}"
    if close := nearest(name, [*keys.types, *plugin.common]):
        return did_you_mean((name,), (close,), [*keys.types, *plugin.common])
    if plugin.kind == "harness" and (owners := [key for key, own in shipped.HARNESSES.items() if name in own.types]):
        return f"it belongs to {listed(map(shown, owners), 'and')}"
    own = [key for key in keys.types if key not in plugin.common]
    return f"its own keys are {listed(own, 'and')}" if own else "it has no keys of its own"


def _check_unknown(plugin: PluginTable) -> Iterator[RuleMessage]:
    if close := _misspelt_id(plugin):
        message = f"no {plugin.title} ships with verifiers, so it has to be a package of your own"
        yield warn("near-miss", message, ("id",), hint=did_you_mean(plugin.table.get("id"), close))
    for name in plugin.own_names:
        if home := _home(_HOMES, plugin, name):
            message = f"{name} is taken for a key of the plugin, and prime-rl refuses it unless the plugin has one"
            yield warn("near-miss", message, (name,), hint=f"it belongs in {home}")
        elif not re.fullmatch(_NO_TYPOS, name):
            yield from near_miss(name, (key for key in plugin.common if key not in plugin.table), "a plugin's key")


def _misspelt_id(plugin: PluginTable) -> str | None:
    """The shipped plugin that the id nearly names. A variation such as `harbor-v1` is somebody's own."""
    known = {"env": shipped.ENVS, "taskset": shipped.TASKSETS, "judge": shipped.JUDGES, "harness": shipped.HARNESSES}
    if plugin.kind not in known or "/" in plugin.plugin_id or not plugin.table.get("id"):
        return None
    name = _plain(plugin.plugin_id)
    return meant_by(name, [key for key in known[plugin.kind] if not (name.endswith(key) or name.startswith(f"{key}-"))])


def _home(homes: Mapping[str, Mapping[str, str]], plugin: PluginTable, name: str) -> str | None:
    return next((home for home, names in homes.get(plugin.kind, {}).items() if name in names.split()), None)


def _find(plugins: Mapping[str, shipped.Keys], plugin_id: str) -> shipped.Keys | None:
    return plugins.get(_plain(plugin_id))


def _plain(plugin_id: str) -> str:
    return (package_name(plugin_id) or "").lower().replace("_", "-")


def _as_parsed(value: Any) -> Any:
    """A flag's list stays text here, while prime-rl reads it by the plugin's type."""
    if isinstance(value, str) and value.startswith("["):
        with contextlib.suppress(ValueError, RecursionError):
            return json.loads(value)
    return value
