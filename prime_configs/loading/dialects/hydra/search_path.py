"""The folders in which Hydra looks for a config or a config group by name."""

import os
import sys

from prime_configs.loading.formats.unsaved import is_file, unsaved_names_in


class SearchPath:
    def __init__(self, folders: list[str]) -> None:
        self.folders = folders
        """Of two that have a config, the earlier wins."""

    def config(self, name: str) -> str | None:
        """The file for a name such as `optim/adam`."""
        paths = self._paths(name if name.endswith(".yaml") else f"{name}.yaml")
        return next(filter(is_file, paths), None)

    def has_group(self, group: str) -> bool:
        return any(map(os.path.isdir, self._paths(group)))

    def options(self, group: str) -> list[str]:
        """The names of the configs in a group."""
        folders = (path for path in self._paths(group) if os.path.isdir(path) and os.access(path, os.R_OK))
        names = (name for folder in folders for name in (*os.listdir(folder), *unsaved_names_in(folder)))
        return sorted({name[:-5] for name in names if name.endswith(".yaml")})

    def _paths(self, name: str) -> list[str]:
        return [_without_detours(os.path.join(folder, name)) for folder in self.folders if "\0" not in name]


def _without_detours(path: str) -> str:
    """`a/../b` as `b`, unless `a` is a symlink to somewhere else."""
    short = os.path.normpath(path)
    return short if ".." not in path or os.path.realpath(short) == os.path.realpath(path) else os.path.realpath(path)


def folder_of(entry: str) -> str | None:
    """The folder that `file://PATH`, `pkg://PACKAGE` or a plain path names, if it exists. Nothing is imported."""
    scheme, _, name = entry.rpartition("://")
    if scheme == "pkg":
        return find_module(name)
    return name if scheme in ("", "file") and os.path.isdir(name) else None


def find_module(name: str, ending: str = "") -> str | None:
    """The folder of a dotted module, or its file with `ending`, in the working folder or else on Python's path."""
    paths = (os.path.join(root, *name.split(".")) + ending for root in ("", *sys.path))
    return next(filter(is_file if ending else os.path.isdir, paths), None)
