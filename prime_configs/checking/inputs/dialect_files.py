"""Which YAML files `validate` checks in a dialect, where a file may be just a part that other files include."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.formats.unsaved import unsaved_names_in
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import gather
from prime_configs.loading.stack import Stack


class DialectFiles:
    """Tells a dialect's configs from their parts, parsing and composing each file only once."""

    def __init__(self) -> None:
        self._read = functools.cache(Document.read)
        self.read_by = functools.cache(self._read_by)

    def is_in_a_group(self, path: str) -> bool:
        """Whether the file is in a Hydra config group: a folder from which a config above it includes a file."""
        folder = Path(os.path.realpath(path)).parent
        primaries = (file for above in _folders_above(folder) for file in _yaml_files_in(above))
        used = (file for primary in primaries for file in self.read_by(("@", os.path.relpath(primary)), "hydra"))
        return any(Path(file).parent == folder for file in used)

    def primary_of(self, path: str) -> str | None:
        """The outermost Hydra config above the file that includes it, or another option of its group."""
        real = Path(os.path.realpath(path))
        files = [os.path.relpath(file) for above in _folders_above(real.parent)[::-1] for file in _yaml_files_in(above)]
        users = (file for file in files if str(real) in self.read_by(("@", file), "hydra"))
        return next(users, None) or (files[0] if self.is_in_a_group(path) else None)

    def syntax_errors(self, path: str) -> Iterator[Diagnostic]:
        try:
            self._read(path)
        except ConfigError as error:
            yield from error.diagnostics

    def _read_by(self, words: tuple[str, ...], dialect: Dialect) -> set[str]:
        """The real paths of the files that a launch line reads, whether or not they are valid."""
        paths = set()

        def read(path: str) -> Document:
            paths.add(os.path.realpath(path))
            return self._read(path)

        gather(Stack(None, read, dialect=dialect), (), words)
        return paths


def _yaml_files_in(folder: Path) -> list[Path]:
    unsaved = (folder / name for name in unsaved_names_in(str(folder)) if name.endswith(".yaml"))
    return sorted({*filter(Path.is_file, folder.glob("*.yaml")), *unsaved})


def _folders_above(folder: Path) -> list[Path]:
    """The folders above this one, though none above the working folder if it is inside that."""
    here = Path(os.path.realpath("."))
    return [above for above in folder.parents if above.is_relative_to(here) or not folder.is_relative_to(here)]
