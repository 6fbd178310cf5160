"""What a config is judged against, and the releases of prime-rl that are built in: a package each, and `common`."""

from __future__ import annotations

import importlib
import os
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.locks import lock_per_process

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig
    from prime_configs.launch.any_run import AnyRun
    from prime_configs.loading.dialects import Dialect
    from prime_configs.releases.common.renderers import Renderer

KINDS = {
    "rl": "RLConfig",
    "sft": "SFTConfig",
    "trainer": "TrainerConfig",
    "orchestrator": "OrchestratorConfig",
    "inference": "InferenceConfig",
    "env-server": "EnvServerConfig",
}
"""Each kind's root class, which every built-in release has in the module named after the kind."""


class Launch(NamedTuple):
    """What a program is started with."""

    words: Sequence[str]
    tables: Mapping[str, Any]
    """The content of each file that is not just a section's."""
    unknown_values: Collection[str] = ()
    """The labels of the flags whose values only the shell knows."""


class Release:
    """What a config is judged against: a built-in release, a checkout, or a class of the user's."""

    noun = "release"
    """What a verdict calls it."""
    tag: str | None = None
    """For a built-in release, the version of prime-rl whose answers it gives."""
    programs: Sequence[str] = ()
    """The programs that its own source declares, most of them named for the kind of config that they load."""
    dialect: Dialect | None = None
    """The one that its own launches are in."""
    roots: Sequence[str] = ()
    """For a stack whose launches name a Python program, the folders in which that is looked for."""
    sign: str | None = None
    """What the source of such a program has, if it loads a config."""
    starts_runs = True
    """Whether its configs describe runs, so that a verdict says how far those were checked."""

    def __init__(self, name: str, kinds: Sequence[str]) -> None:
        self.name = name
        """As the user gave it."""
        self.kinds = kinds
        """The kinds of config that it has a schema for."""
        self._lock = lock_per_process()

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"<{self.noun} {self.name}>"

    @property
    def is_built_in(self) -> bool:
        return self.tag is not None

    @property
    def is_prime_rl(self) -> bool:
        return "rl" in self.kinds

    def schema(self, kind: str) -> type[BaseConfig]:
        """The root class for a kind of config. Raises ConfigError if there is none, or its code does not import."""
        if kind not in self.kinds:
            raise ConfigError.of("unknown-kind", f"the kind must be {listed(self.kinds)}, not {shown(kind)}")
        with self._lock():  # Threads that ask at once get one class, from one worker.
            return self._root_class(kind)

    def declared_keys(self, kind: str) -> type[BaseConfig]:
        """A class with the keys to list for a kind of config, which its schema may take without declaring them."""
        return self.schema(kind)

    def _root_class(self, kind: str) -> type[BaseConfig]:
        raise NotImplementedError

    def launched(self, program: str | None, launch: Launch) -> tuple[str | None, Sequence[str]]:
        """The kind that one of its programs loads, and the words that it gives the loader. Raises ConfigError.

        Without a program, the kind is None unless the config names it.
        """
        return program, launch.words

    def run_of(self, kind: str, config: BaseConfig, **options: Any) -> AnyRun | None:
        """The facts of the run that a config starts, for our checks. None if there is no table of them for the kind.

        The options are the keywords of `AnyRun`.
        """
        from prime_configs.launch.run import Run

        return Run.of(config, **options)

    @property
    def label(self) -> str:
        """Its name, with what else a reader needs to tell which code it is."""
        return self.name

    @property
    def title(self) -> str:
        """How a verdict names it, as in "release 0.8"."""
        return f"{self.noun} {self.label}"

    @property
    def details(self) -> dict[str, Any]:
        """What JSON says of it, besides its name."""
        return {}

    @property
    def caveats(self) -> Sequence[Diagnostic]:
        """The notes that go with each of its verdicts."""
        return ()

    def is_a_config(self, text: str) -> bool:
        """Whether a YAML file that was found in a folder is meant for it."""
        return True

    def gives_defaults(self, file: str | None) -> bool:
        """Whether a file is one of its own, in which it keeps its defaults."""
        return False

    def portable(self, value: Any) -> Any:
        """A resolved value without what depends on where its code lies, for comparing it with another's."""
        return value

    def prepare(self, kind: str | None) -> None:
        """Start on what a verdict will need, without waiting for it."""

    def expect(self, kind: str, table: dict[str, Any]) -> None:
        """Start judging a table that is about to be asked about, if that can go on beside `schema`."""

    def refresh(self) -> bool:
        """Forget what only held for the last check. False if its code has changed, so that it must be opened anew."""
        return True

    def close(self) -> None:
        """Stop its processes. They start again if it is asked something more."""


class BuiltIn(Release):
    """A release whose schema is written in this package."""

    def __init__(self, name: str, tag: str, package: str) -> None:
        super().__init__(name, tuple(KINDS))
        self.tag: str = tag
        self.package = package

    def module(self, name: str) -> Any:
        return importlib.import_module(f"{__name__}.{self.package}.{name}")

    def _root_class(self, kind: str) -> type[BaseConfig]:
        schema: type[BaseConfig] = getattr(self.module(kind.replace("-", "_")), KINDS[kind])
        return schema


RELEASES = {
    release.name: release
    for release in (
        BuiltIn("0.5.1", "v0.5.1.dev247", "v0_5_1"),
        BuiltIn("0.8", "v0.8.0", "v0_8"),
    )
}
"""Oldest first."""
NEWEST = list(RELEASES.values())[-1]


class Pin(NamedTuple):
    """The release that a config is to be judged against, and what says so."""

    release: Release
    reason: str


def is_path(name: str) -> bool:
    """Whether a release's name is that of a checkout: it has a slash, or is `.` or `..`."""
    return "/" in name or os.sep in name or name.partition("@")[0] in (".", "..")


def folder_and_revision(name: str) -> tuple[str | None, str | None]:
    """The two parts of a checkout's `PATH` or `PATH@REV`. The folder is None if there is no such folder."""
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        return path, None
    ats = (at for at, character in enumerate(path) if character == "@")  # A folder's name may have one too.
    return next(((path[:at], path[at + 1 :] or "HEAD") for at in ats if os.path.isdir(path[:at])), (None, None))


def release_named(name: str) -> BuiltIn:
    """The release that `0.8`, `0.8.0` or `v0.8.0` names. Raises LookupError, listing those that are supported."""
    for release in RELEASES.values():
        if str(name).strip().removeprefix("v") in (release.name, release.tag.removeprefix("v")):
            return release
    supported = listed((f"{release.name} ({release.tag})" for release in RELEASES.values()), "and")
    others = "for any other, give the path of its checkout, such as ../prime-rl or ../prime-rl@v0.7.0"
    if os.path.isdir(str(name).partition("@")[0]):
        others = f"a checkout's path needs a slash: ./{shown(name)[1:-1]}"
    raise LookupError(f"release {shown(name)} is not built in, as {supported} are; {others}")


def find_release(name: str) -> BuiltIn:
    """Like `release_named`, but raises ConfigError."""
    try:
        return release_named(name)
    except LookupError as error:
        raise ConfigError.of("unsupported-release", str(error)) from None


def resolve_renderer(model_name: str, release: str = "0.5.1") -> Renderer:
    """The renderer that `auto` picks for a model, with its defaults.

    For a model that it does not know, that is `default`, although an orchestrator refuses to get that far.
    """
    renderer: Renderer = find_release(release).module("renderers").AutoRendererConfig().resolve(model_name)
    return renderer
