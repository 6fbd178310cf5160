"""Sections whose further keys belong to a plugin package, and the ids that name such packages."""

from pydantic import ConfigDict

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import KeyPath
from prime_configs.core.rules import Outcomes, UnknownKey, reject


class PluginSection(BaseConfig):
    """A section whose declared keys are checked, and whose other keys are kept as they are for a plugin."""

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


def refuse_plugin_keys(section: BaseConfig, opened_by: str, at: KeyPath = ()) -> Outcomes:
    """Rejects the undeclared keys of a section that names no plugin. `opened_by` is the id that is missing."""
    for name in section.model_extra or ():
        yield UnknownKey((*at, name), f"a plugin's own keys need {opened_by}")
