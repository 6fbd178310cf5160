"""The edge of what can be checked: sections whose further keys belong to a plugin package."""

from collections.abc import Iterator

from pydantic import ConfigDict

from prime_configs.core.config import BaseConfig
from prime_configs.core.display import listed, shown_key
from prime_configs.core.paths import KeyPath
from prime_configs.core.relations import expand, read
from prime_configs.core.rules import Outcomes, Remark, UnknownKey, reject
from prime_configs.core.walking import sections_of
from prime_configs.releases.common.cautions import is_root, near_misses

_MOST_NAMED = 6
_ENV_KEYS = [
    ("env",),
    *((*part, group, "source", "*", "env") for part in ((), ("orchestrator",)) for group in ("train", "eval")),
]


class PluginSection(BaseConfig):
    """Its declared keys are checked, and any other is kept as it is for the plugin."""

    model_config = ConfigDict(extra="allow")


def package_name(plugin_id: str) -> str | None:
    """The package behind an id, which is `name`, a path, or `owner/name[@version]`. None if it is malformed."""
    if "/" not in plugin_id or plugin_id.startswith(("/", "./")):
        return plugin_id
    pieces = (plugin_id.rpartition("@")[0] if "@" in plugin_id else plugin_id).split("/")
    return pieces[1] if len(pieces) == 2 and all(pieces) else None


def id_is_well_formed(section: BaseConfig) -> Outcomes:
    if package_name(vars(section).get("id") or "") is None:
        yield reject("an id from the hub has the form owner/name or owner/name@version", "id", code="bad-value")


def plugin_keys(section: BaseConfig, *, welcome: bool, opened_by: str = "", at: KeyPath = ()) -> Outcomes:
    """Warn of plugin keys that look like typos or, where no plugin is named to take them, refuse them."""
    if welcome:
        for remark in near_misses(section, "a plugin's key"):
            yield remark._replace(keys=tuple((*at, *key) for key in remark.keys))
    else:
        for name in section.model_extra or ():
            yield UnknownKey((*at, name), f"a plugin's own keys need {opened_by}")


def takes_plugin_keys(section: BaseConfig) -> Outcomes:
    yield from plugin_keys(section, welcome=True)


def note_what_is_unchecked(root: BaseConfig) -> Iterator[Remark]:
    if not is_root(root):
        return
    envs = [found for pattern in _ENV_KEYS for found in expand(root, pattern)]
    keys = [
        (*path, name)
        for at, env in envs
        for path, section in sections_of(env, at, only_written=True)
        # Reading the id ends the rule if it is wrong, or if keys were refused for lack of it.
        if section.model_extra and isinstance(section, PluginSection) and read(section, ("id",)) is not None
        for name in section.model_extra or ()
        if (path[-1], name) != ("env", "harness")
    ]
    if keys:
        names = list(dict.fromkeys(shown_key(key[key.index("env") :]) for key in keys))
        more = [f"{len(names) - _MOST_NAMED} more"] * (len(names) > _MOST_NAMED)
        message = f"keys that belong to plugins are not checked: {listed(names[:_MOST_NAMED] + more, 'and')}"
        yield Remark("note", "unchecked", message, (), None)
