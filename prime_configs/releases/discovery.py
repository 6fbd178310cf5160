"""Finds the prime-rl configs in a folder, among files that are something else."""

import functools
import os
from collections.abc import Iterator

from prime_configs.core.diagnostics import ConfigError, Diagnostic
from prime_configs.core.display import nearest
from prime_configs.core.layouts import layout_of
from prime_configs.loading.layers import Document
from prime_configs.releases import KINDS, RELEASES, schema_for

_OTHER_TOOLS = {"pyproject.toml", "cargo.toml", "ruff.toml", "uv.toml", "pixi.toml", "poetry.toml", "mise.toml"}
_SKIPPED_FOLDERS = {"node_modules", "__pycache__", "site-packages"}
# Every release has these, so most files are recognised without loading a release that they are not checked against.
_TELLING_KEYS = {"trainer", "orchestrator", "inference", "model", "max_steps", "deployment", "slurm", "seq_len"}


def configs_in(folder: str) -> Iterator[str | Diagnostic]:
    """Each config below `folder`, a note for each TOML file that is passed over, and an error if there is no config.

    JSON is mostly data, so a JSON file counts only if most of its keys are prime-rl's.
    """
    found = False
    unreadable: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unreadable.append):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name not in _SKIPPED_FOLDERS)
        for path in (os.path.join(parent, name) for name in sorted(names) if not name.startswith(".")):
            if path.endswith(".toml") and _is_something_else(path):
                yield Diagnostic("note", "skipped", "this is not a prime-rl config", file=path)
            elif path.endswith(".toml") or (path.endswith(".json") and _is_json_config(path)):
                found = True
                yield path
    for error in unreadable:
        yield Diagnostic(
            "error", "unreadable-file", f"the folder cannot be read: {error.strerror}", file=error.filename
        )
    if not found and not unreadable:
        yield Diagnostic("error", "nothing-to-check", "there is no config in this folder", file=folder)


def _is_something_else(path: str) -> bool:
    if os.path.basename(path).lower() in _OTHER_TOOLS or (os.path.exists(path) and not os.path.isfile(path)):
        return True
    keys = _top_level_keys(path)
    return bool(keys) and not keys & _TELLING_KEYS and not any(nearest(key, _root_keys(), 0.8) for key in keys)


def _is_json_config(path: str) -> bool:
    keys = _top_level_keys(path) if os.path.isfile(path) else set()
    return len(keys & _TELLING_KEYS) > len(keys) / 2 or len(keys & _root_keys()) > len(keys) / 2


def _top_level_keys(path: str) -> set[str]:
    try:
        data = Document.read(path).data
    except ConfigError:
        return set()
    return set(data) if isinstance(data, dict) else set()


@functools.cache
def _root_keys() -> set[str]:
    layouts = [layout_of(schema_for(kind, release)) for release in RELEASES for kind in KINDS]
    return {name for layout in layouts for name in (*layout.keys, *(str(move.old[0]) for move in layout.moves))}
