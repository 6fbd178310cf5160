"""The folders in which Hydra looks for a config or a config group by name."""

import functools
import glob
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from prime_configs.loading.formats.unsaved import is_file, unsaved_names_in

_REGISTERS = rb"ConfigStore\.instance\(|\.add_to_hydra_store\(|\(SearchPathPlugin\)"


class SearchPath:
    def __init__(self, folders: list[str], program: str | None = None) -> None:
        self.folders = folders
        """Of two that have a config, the earlier wins."""
        self.absent: list[str] = []
        """The entries of `hydra.searchpath` that name no folder on this machine."""
        self._program = program

    @functools.cached_property
    def doubt(self) -> str | None:
        """Why the program may find configs that we do not: in an absent folder, or registered by code near by."""
        if self.absent:
            return f"{self.absent[0]} may have it"
        roots = [os.path.normpath(os.path.join(folder, os.pardir)) for folder in self.folders[:1]]
        patterns = (os.path.join(glob.escape(root), "*/" * depth + "*.py") for root in roots for depth in range(3))
        files = (*filter(None, [self._program]), *(file for one in patterns for file in sorted(glob.glob(one))))
        readable = (file for file in files if os.path.isfile(file) and os.access(file, os.R_OK))
        found = (file for file in readable if re.search(_REGISTERS, Path(file).read_bytes()))
        return next((f"{file} may register it" for file in found), None)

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


def folder_of(entry: str, roots: Sequence[str] = ()) -> str | None:
    """The folder that `file://PATH`, `pkg://PACKAGE` or a plain path names, if it exists. Nothing is imported."""
    scheme, _, name = entry.rpartition("://")
    if scheme == "pkg":
        return find_module(name, roots=roots)
    paths = (os.path.join(root, name) for root in ("", *roots) if scheme in ("", "file"))
    return next(filter(os.path.isdir, paths), None)


def find_module(name: str, ending: str = "", roots: Sequence[str] = ()) -> str | None:
    """The folder of a dotted module, or its file with `ending`, in `roots`, the working folder or on Python's path."""
    paths = (os.path.join(root, *name.split(".")) + ending for root in (*roots, "", *sys.path))
    return next(filter(is_file if ending else os.path.isdir, paths), None)
