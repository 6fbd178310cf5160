"""prime-rl's schemas: a package for each supported release, and `common` for what they share."""

from __future__ import annotations

import importlib
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, shown

if TYPE_CHECKING:
    from typing_extensions import Self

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
NEWEST = list(RELEASES)[-1]

KINDS = {
    "rl": "RLConfig",
    "sft": "SFTConfig",
    "trainer": "TrainerConfig",
    "orchestrator": "OrchestratorConfig",
    "inference": "InferenceConfig",
    "env-server": "EnvServerConfig",
}
"""Each kind's root class, which every release has in the module named after the kind."""


class Pin(NamedTuple):
    """The release that a config is to be judged against, and what says so."""

    release: str
    reason: str


class Imports(NamedTuple):
    """Where else a checkout's or a schema's code finds packages, and whether it gets those that are installed."""

    paths: tuple[str, ...] = ()
    real: bool = False

    def checked(self) -> Imports:
        """With absolute paths. Raises ConfigError for one that is no folder."""
        paths = [os.path.expanduser(path) for path in self.paths]
        if missing := next((path for path in paths if not os.path.isdir(path)), None):
            raise ConfigError.of("unreadable-file", "there is no such folder to import from", file=missing)
        return self._replace(paths=tuple(map(os.path.abspath, paths)))


class ForeignRelease(str):
    """A release that is not built in. It is its own name, and so goes wherever the name of a release does."""

    def __new__(cls, name: str, *options: Any) -> Self:
        return super().__new__(cls, name)

    def __reduce_ex__(self, protocol: Any) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)  # A copy is just the name.

    @property
    def kinds(self) -> Sequence[str]:
        raise NotImplementedError

    def schema(self, kind: str) -> type[BaseConfig]:
        raise NotImplementedError

    def portable(self, value: Any) -> Any:
        """A resolved value without what depends on where its code lies, for comparing it with another's."""
        return value

    def prepare(self, kind: str | None) -> None:
        """Start on what `schema` will need, without waiting for it."""

    @property
    def label(self) -> str:
        """How a verdict names it."""
        raise NotImplementedError

    @property
    def details(self) -> dict[str, Any]:
        """What JSON says of it, besides its name."""
        return {}

    @property
    def caveats(self) -> Sequence[Diagnostic]:
        """The notes that go with each of its verdicts."""
        return ()


def is_path(name: str) -> bool:
    """Whether a release's name is that of a checkout: it has a slash, or is `.` or `..`."""
    return "/" in name or os.sep in name or name.partition("@")[0] in (".", "..")


def open_release(name: str | os.PathLike[str], imports: Imports = Imports()) -> str:  # noqa: B008
    """The name of a built-in release, or the checkout at a path as it is now. Raises ConfigError."""
    if isinstance(name, ForeignRelease):
        return name
    if "://" in str(name):  # It is not repeated, as it may hold a token.
        hint = "nothing is downloaded; clone it, and give the folder"
        raise ConfigError.of("bad-checkout", "a release is a name or a folder, not an address", hint=hint)
    if isinstance(name, os.PathLike) or is_path(str(name)):
        checkout: str = importlib.import_module(f"{__name__}.checkout.checkout").open_checkout(os.fspath(name), imports)
        return checkout
    return find_release(name).name


def kinds_of(release: str) -> Sequence[str]:
    return release.kinds if isinstance(release, ForeignRelease) else list(KINDS)


def title_of(release: str | None) -> str:
    return release.label if isinstance(release, ForeignRelease) else f"release {release}"


def release_named(name: str) -> Release:
    """The release that `0.8`, `0.8.0` or `v0.8.0` names. Raises LookupError, listing those that are supported."""
    for release in RELEASES.values():
        if str(name).strip().removeprefix("v") in (release.name, release.tag.removeprefix("v")):
            return release
    supported = listed((f"{release.name} ({release.tag})" for release in RELEASES.values()), "and")
    others = "for any other, give the path of its checkout, such as ../prime-rl or ../prime-rl@v0.7.0"
    if os.path.isdir(str(name).partition("@")[0]):
        others = f"a checkout's path needs a slash: ./{shown(name)[1:-1]}"
    raise LookupError(f"release {shown(name)} is not built in, as {supported} are; {others}")


def find_release(name: str) -> Release:
    """Like `release_named`, but raises ConfigError."""
    try:
        return release_named(name)
    except LookupError as error:
        raise ConfigError.of("unsupported-release", str(error)) from None


def release_module(release: str, module: str) -> Any:
    return importlib.import_module(f"{__name__}.{find_release(release).package}.{module}")


def schema_for(
    kind: str,
    release: str | os.PathLike[str] = "0.5.1",
    *,
    import_paths: Iterable[str | os.PathLike[str]] = (),
    real_imports: bool = False,
) -> type[BaseConfig]:
    """The root class for a kind of config, such as rl, sft, trainer, orchestrator, inference or env-server.

    `release` is a built-in name, a checkout's `PATH`, or `PATH@REV`. For a checkout, `import_paths` are further
    folders with plugins, and `real_imports` uses installed packages in place of placeholders.
    """
    paths = [import_paths] if isinstance(import_paths, (str, os.PathLike)) else import_paths
    release = open_release(release, Imports(tuple(os.fspath(path) for path in paths), real_imports))
    if kind not in kinds_of(release):
        raise ConfigError.of("unknown-kind", f"the kind must be {listed(kinds_of(release))}, not {shown(kind)}")
    if isinstance(release, ForeignRelease):
        return release.schema(kind)
    schema: type[BaseConfig] = getattr(release_module(release, kind.replace("-", "_")), KINDS[kind])
    return schema


def resolve_renderer(model_name: str, release: str = "0.5.1") -> Renderer:
    """The renderer that `auto` picks for a model, with its defaults.

    For a model that it does not know, that is `default`, although an orchestrator refuses to get that far.
    """
    renderer: Renderer = release_module(release, "renderers").AutoRendererConfig().resolve(model_name)
    return renderer
