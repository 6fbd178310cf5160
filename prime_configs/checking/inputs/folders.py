"""Finds the configs in a folder, among files that are something else."""

import functools
import os
from collections.abc import Callable, Iterable, Iterator

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import nearest
from prime_configs.core.schema.fields import fields_of
from prime_configs.loading.formats.unsaved import is_file, unsaved_names_in
from prime_configs.loading.layers import Document
from prime_configs.releases import RELEASES, Release
from prime_configs.releases.history.later_keys import later_root_keys

SCRIPT_ENDINGS = (".sh", ".bash", ".sbatch", ".slurm")

_OTHER_TOOLS = {"pyproject.toml", "cargo.toml", "ruff.toml", "uv.toml", "pixi.toml", "poetry.toml", "mise.toml"}
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages"}
# Every release has these, so most files are recognised without loading a release that they are not checked against.
_TELLING_KEYS = {"trainer", "orchestrator", "inference", "model", "max_steps", "deployment", "slurm", "seq_len"}


def files_in(
    folder: str, is_excluded: Callable[[str], bool], on_error: Callable[[OSError], None] | None = None
) -> Iterator[str]:
    """Each file below `folder` that is neither hidden nor excluded, nor in such a folder."""

    def kept(parent: str, names: Iterable[str]) -> list[str]:
        visible = (name for name in names if not name.startswith(".") and name not in _SKIPPED_FOLDERS)
        return sorted(name for name in visible if not is_excluded(os.path.join(parent, name)))

    for parent, folders, names in os.walk(folder, onerror=on_error):
        folders[:] = kept(parent, folders)
        yield from (os.path.join(parent, name) for name in kept(parent, {*names, *unsaved_names_in(parent)}))


def configs_in(
    folder: str, is_excluded: Callable[[str], bool] = lambda path: False, release: Release | None = None
) -> Iterator[str | Diagnostic]:
    """Each config below `folder`, a note for each file that is passed over, and an error if there is no config.

    A file is told by its top-level keys. JSON is mostly data, so such a file counts only if most of them are known.
    `release` is the one that is pinned, if any. Unless that is prime-rl, YAML files count too.
    """
    keys = _RootKeys(None if release is None or release.is_built_in else release)
    endings = (".toml",) if keys.is_prime_rl else (".toml", ".yaml", ".yml")
    found = False
    unreadable: list[OSError] = []
    for path in files_in(folder, is_excluded, unreadable.append):
        if path.endswith(endings) and keys.is_something_else(path):
            subject = "a prime-rl config" if keys.is_prime_rl else "a config of this schema"
            yield Diagnostic("note", "skipped", f"this is not {subject}", file=path)
        elif path.endswith(endings) or (path.endswith(".json") and keys.fit_json(path)):
            found = True
            yield path
    for error in unreadable:
        yield Diagnostic(
            "error", "unreadable-file", f"the folder cannot be read: {error.strerror}", file=error.filename
        )
    if not found and not unreadable:
        yield Diagnostic("error", "nothing-to-check", "there is no config in this folder", file=folder)


def has_keys_of_a_config(path: str, keys: set[str], release: Release | None) -> bool:
    """Whether a file with these top-level keys is a config. An empty one is not."""
    known = _RootKeys(None if release is None or release.is_built_in else release)
    if path.endswith(".json"):
        return known.fit_json(path, keys)
    # prime-rl's Helm values have a trainer and an orchestrator too, so YAML counts only if each key is plausible.
    groups = [{key} for key in keys] if known.is_prime_rl and not path.endswith(".toml") else [keys]
    return bool(keys) and not any(known.is_something_else(path, group) for group in groups)


class _RootKeys:
    """The top-level keys of prime-rl's configs, with those of a checkout; or those of another schema alone."""

    def __init__(self, release: Release | None) -> None:
        self._release = release
        self.is_prime_rl = release is None or release.is_prime_rl
        self._telling = _TELLING_KEYS if self.is_prime_rl else set()

    @functools.cached_property
    def _known(self) -> set[str]:
        own = _root_keys([self._release]) if self._release else set()
        return own | _built_in_keys() if self.is_prime_rl else own

    def is_something_else(self, path: str, keys: set[str] | None = None) -> bool:
        if os.path.basename(path).lower() in _OTHER_TOOLS or (os.path.exists(path) and not os.path.isfile(path)):
            return True
        keys = keys or _top_level_keys(path)
        if not keys or keys & self._telling or not self._known:
            return False
        return not any(nearest(str(key), self._known, 0.8) for key in keys)

    def fit_json(self, path: str, keys: set[str] | None = None) -> bool:
        keys = keys or (_top_level_keys(path) if is_file(path) else set())
        return len(keys & self._telling) > len(keys) / 2 or len(keys & self._known) > len(keys) / 2


def _top_level_keys(path: str) -> set[str]:
    try:
        data = Document.read(path).data
    except ConfigError:
        return set()
    return set(data) if isinstance(data, dict) else set()


@functools.cache
def _built_in_keys() -> set[str]:
    return _root_keys(RELEASES.values()) | later_root_keys()


def _root_keys(releases: Iterable[Release]) -> set[str]:
    all_fields = [fields_of(release.schema(kind)) for release in releases for kind in release.kinds]
    return {name for fields in all_fields for name in (*fields.keys, *(str(move.old[0]) for move in fields.moves))}
