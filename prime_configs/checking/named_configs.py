"""Configs that go by a name: the examples that come with the package, and those in the user's own folders."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from prime_configs.checking.inputs.folders import configs_in
from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.verdict import Verdict, verdict_on
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, nearest, shown
from prime_configs.loading.formats.text_files import read_text
from prime_configs.loading.loader import Policy
from prime_configs.loading.markers import is_marked_partial, markers_in
from prime_configs.releases import NEWEST, RELEASES, Pin, Release

Folder = str | os.PathLike[str]

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel has the examples inside the package, and a checkout beside it.
_EXAMPLES = _PACKAGE / "configs" if (_PACKAGE / "configs").is_dir() else _PACKAGE.parent / "configs"


@dataclass(frozen=True)
class NamedConfig:
    """A config file and its name. It is a path, so `load` takes it as a layer."""

    name: str
    """Its path below the folder that it was found in, without the ending."""
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    @property
    def summary(self) -> str:
        """The first comment above its keys, apart from those that are addressed to tools."""
        for line in map(str.strip, self._text.splitlines()):
            if line and not line.startswith("#"):
                break
            if re.search(r"\w", line) and not line.startswith("#:") and not any(markers_in(line)):
                return line.lstrip("# \t")
        return ""

    @property
    def partial(self) -> bool:
        """Whether its first line says that it is an overlay."""
        return is_marked_partial(self._text)

    @property
    def kind(self) -> str | None:
        """Its kind, or None if the file cannot be read."""
        return self._verdict.kind

    @functools.cached_property
    def releases(self) -> tuple[str, ...]:
        """The releases that accept it, oldest first."""
        launch, policy = self._verdict.launch, Policy(partial=self.partial)
        return tuple(name for name, one in RELEASES.items() if verdict_on(launch, self.kind, Pin(one, ""), policy).ok)

    def copy_to(self, destination: Folder = ".") -> Path:
        """Copy it to a new file, or into a folder, and return the copy's path. Nothing is ever overwritten."""
        target = Path(destination)
        if target.is_dir() or os.fspath(destination).endswith(("/", os.sep)):
            target /= self.path.name
        if target.suffix != self.path.suffix:
            hint = f"end the name in {self.path.suffix}, or in / for a new folder"
            raise ConfigError.of("unwritable-file", "the copy would not load by this name", file=str(target), hint=hint)
        try:
            _create(target, self.path.read_bytes())
        except FileExistsError as error:
            hint = "name another file or folder to copy to"
            raise ConfigError.of(
                "exists", "this exists, and is left as it is", file=error.filename, hint=hint
            ) from None
        except OSError as error:
            message = f"{self.name} cannot be copied: {str(error.strerror).lower()}"
            raise ConfigError.of("unwritable-file", message, file=error.filename or str(target)) from None
        return target

    @functools.cached_property
    def _text(self) -> str:
        try:
            return read_text(str(self.path)).text
        except ConfigError:
            return ""

    @functools.cached_property
    def _verdict(self) -> Verdict:
        return verdict_on(LaunchInput(["@", str(self.path)]), None, None, Policy(partial=self.partial))


def list_configs(query: str = "", search_dirs: Iterable[Folder] = ()) -> list[NamedConfig]:
    """The named configs that have each word of `query` in their name, summary, kind or releases."""

    def has(config: NamedConfig, word: str) -> bool:
        return word in f"{config.name} {config.summary}".lower() or word == config.kind or word in config.releases

    configs = _configs_under(_folders(search_dirs))
    return [config for config in configs if all(has(config, word) for word in query.lower().split())]


def find_config(name: str, search_dirs: Iterable[Folder] = ()) -> NamedConfig:
    """The one config of this name, among the examples and below `search_dirs`. Raises ConfigError otherwise."""
    folders = _folders(search_dirs)
    configs = _configs_under(folders)
    found = [config for config in configs if name in (config.name, config.name + config.path.suffix)]
    if len(found) == 1:
        return found[0]
    if found:
        raise ConfigError.of(
            "ambiguous-config",
            f"{len(found)} configs are named {shown(name)}",
            related=tuple(f"one is {config.path}" for config in found),
            hint="rename yours, or give its path: @ FILE",
        )
    raise ConfigError.of(
        "unknown-config",
        f"there is no config named {shown(name)}",
        related=tuple(f"searched {folder}" for folder in folders),
        hint=_hint(name, [config.name for config in configs]),
    )


def release_of_example(config: NamedConfig) -> str | None:
    """The release that one of the package's examples is written for. Those of the oldest have no folder."""
    if not config.path.is_relative_to(_EXAMPLES):
        return None
    return config.name.rpartition("/")[0] or next(iter(RELEASES))


def nearest_built_in(release: Release) -> str:
    """The release whose examples suit `release` best. For a checkout, that is taken to be the newest."""
    return (release if release.is_built_in else NEWEST).name


def find_config_for(release: Release, name: str, search_dirs: Iterable[Folder] = ()) -> NamedConfig:
    """Like `find_config`, but an example's bare name means the version of it for `release`, if there is one."""
    config = find_config(name, search_dirs)
    own_version = _EXAMPLES / nearest_built_in(release) / config.path.name
    if config.path.parent == _EXAMPLES and own_version.is_file():
        return NamedConfig(f"{own_version.parent.name}/{config.name}", own_version)
    return config


def _hint(name: str, names: list[str]) -> str:
    if os.path.isfile(name):
        return f"that is a file, which a launch line takes as @ {name}"
    last_parts = {known: known.rpartition("/")[2] for known in names}
    close = nearest(Path(name).stem, last_parts.values(), 0.5 if len(name) < 4 else 0.6)
    likely = [known for known, last in last_parts.items() if last == close]
    likely = likely or [known for known in names if name.lower() in known.lower()]
    return f"did you mean {listed(likely[:3])}?" if likely else "prime-configs list shows them all"


def _folders(search_dirs: Iterable[Folder]) -> list[Path]:
    own = [Path(folder) for folder in ([search_dirs] if isinstance(search_dirs, (str, os.PathLike)) else search_dirs)]
    if missing := [folder for folder in own if not os.path.isdir(folder)]:
        message = "there is no such folder to search"
        raise ConfigError(Diagnostic("error", "unreadable-file", message, file=str(folder)) for folder in missing)
    return [_EXAMPLES, *own]


def _configs_under(folders: list[Path]) -> list[NamedConfig]:
    """The configs below the folders. A file that is reached twice under one name counts once."""
    unique: dict[tuple[str, str], NamedConfig] = {}
    for folder in folders:
        for path in _files_in(folder):
            name = path.relative_to(folder).with_suffix("").as_posix()
            unique.setdefault((name, os.path.realpath(path)), NamedConfig(name, path))
    return list(unique.values())


def _files_in(folder: Path) -> Iterator[Path]:
    for item in configs_in(str(folder)):
        if isinstance(item, str):
            yield Path(item)
        elif item.code == "unreadable-file":
            raise ConfigError([item])


def _create(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Mode "x" checks and creates in one step, and does not follow a symlink.
    with open(path, "xb") as file:
        try:
            file.write(content)
            file.flush()
        except BaseException:
            path.unlink()
            raise
