"""prime-rl's schemas: a package for each supported release, and `common` for what they share."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any, NamedTuple

from prime_configs.core.diagnostics import ConfigError
from prime_configs.core.display import listed, shown

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig
    from prime_configs.releases.common.renderers import Renderer


class Release(NamedTuple):
    name: str
    tag: str
    """The prime-rl version whose answers we give."""
    package: str


RELEASES = {
    release.name: release
    for release in (
        Release("0.5.1", "v0.5.1.dev247", "v0_5_1"),
        Release("0.8", "v0.8.0", "v0_8"),
    )
}
"""Oldest first."""

KINDS = {
    "rl": "RLConfig",
    "sft": "SFTConfig",
    "trainer": "TrainerConfig",
    "orchestrator": "OrchestratorConfig",
    "inference": "InferenceConfig",
    "env-server": "EnvServerConfig",
}
"""Each kind's root class, which every release has in the module named after the kind."""


def release_named(name: str) -> Release:
    """The release that `0.8`, `0.8.0` or `v0.8.0` names. Raises LookupError, listing those that are supported."""
    for release in RELEASES.values():
        if str(name).strip().removeprefix("v") in (release.name, release.tag.removeprefix("v")):
            return release
    supported = listed((f"{release.name} ({release.tag})" for release in RELEASES.values()), "and")
    raise LookupError(f"release {shown(name)} is not supported; the supported releases are {supported}")


def find_release(name: str) -> Release:
    """`release_named`, raising ConfigError."""
    try:
        return release_named(name)
    except LookupError as error:
        raise ConfigError.of("unsupported-release", str(error)) from None


def release_module(release: str, module: str) -> Any:
    return importlib.import_module(f"{__name__}.{find_release(release).package}.{module}")


def schema_for(kind: str, release: str = "0.5.1") -> type[BaseConfig]:
    """The root class for a kind of config: rl, sft, trainer, orchestrator, inference or env-server."""
    if kind not in KINDS:
        raise ConfigError.of("unknown-kind", f"the kind must be {listed(KINDS)}, not {shown(kind)}")
    schema: type[BaseConfig] = getattr(release_module(release, kind.replace("-", "_")), KINDS[kind])
    return schema


def resolve_renderer(model_name: str, release: str = "0.5.1") -> Renderer:
    """The renderer that `auto` picks for a model, with its defaults.

    For a model that it does not know, that is `default`, although an orchestrator refuses to get that far.
    """
    renderer: Renderer = release_module(release, "renderers").AutoRendererConfig().resolve(model_name)
    return renderer


def lazy_name(package: str, name: str) -> Any:
    """A release package's `__getattr__`: a root class or a renderer, whose module is imported only now."""
    modules = {cls: kind.replace("-", "_") for kind, cls in KINDS.items()}
    if name not in modules and not name.endswith("RendererConfig"):
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{package}.{modules.get(name, 'renderers')}"), name)
