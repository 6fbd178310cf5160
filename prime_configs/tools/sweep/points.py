"""A sweep's result: its points, and how they are written out."""

import contextlib
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.loading.dialects import Dialect

C = TypeVar("C", bound=BaseConfig)


@dataclass(frozen=True)
class Point(Generic[C]):
    """One run of a sweep."""

    name: str
    """Its label, such as `lr-1e-05_group_size-8`."""
    values: Mapping[str, Any]
    """The varied keys, with this point's values."""
    diagnostics: tuple[Diagnostic, ...]
    _config: Callable[[], C] = field(repr=False, compare=False)
    text: str = field(default="", repr=False)
    """Its whole config as a file. Empty if the point is not valid."""
    reserved_gpu_hours: float | None = None
    """None without a SLURM time limit."""
    _words: tuple[str, ...] = field(default=(), repr=False)
    """What has to follow its file on the launch line."""

    @property
    def config(self) -> C:
        """Resolved when asked for, as thousands of configs would fill the memory. Raises ConfigError if not valid."""
        return self._config()


@dataclass(frozen=True)
class Sweep(Generic[C]):
    points: tuple[Point[C], ...]
    skipped: tuple[Point[C], ...]
    """The points that are not valid."""
    diagnostics: tuple[Diagnostic, ...]
    """Those of all points, each once."""
    _program: tuple[str, ...] = field(repr=False)
    _ending: str = field(repr=False)
    _dialect: Dialect | None = field(repr=False)

    @property
    def reserved_gpu_hours(self) -> float | None:
        """The total of the points that have a SLURM time limit; None if none has."""
        hours = [point.reserved_gpu_hours for point in self.points if point.reserved_gpu_hours is not None]
        return sum(hours) if hours else None

    def files(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Where `write` puts each point."""
        return [Path(folder, point.name + self._ending) for point in self.points]

    def launch_lines(self, folder: str | os.PathLike[str]) -> list[str]:
        """A command for each point, quoted for the shell. Where the program is not known, just its arguments."""
        pairs = zip(self.files(folder), self.points, strict=True)
        return [shlex.join(self._launch(file, point._words)) for file, point in pairs]

    def _launch(self, file: Path, words: tuple[str, ...]) -> list[str]:
        path = file.as_posix()
        if self._dialect == "hydra":  # It would look for a relative folder beside the program.
            home = Path(os.path.abspath(file.parent)).as_posix()
            return [*self._program, f"--config-path={home}", f"--config-name={file.name}", *words]
        if self._dialect == "gym":
            return [f'+config_paths=["{path}"]', *words]
        if self._program[1:2] == ("-m",):  # SkyRL or MaxText, for which the file is only a record.
            return [*self._program, *words]
        return [*self._program, "@", f"./{path}" if path.startswith("-") else path, *words]

    def write(self, folder: str | os.PathLike[str]) -> list[Path]:
        """Write all the files or none. Raises ConfigError if one exists, and OSError."""
        files = self.files(folder)
        if taken := [file for file in files if os.path.lexists(file)]:
            others = f", as do {len(taken) - 1} more of the sweep's files" * (len(taken) > 1)
            message, hint = f"this exists{others}, so nothing is written", "choose another folder"
            raise ConfigError.of("exists", message, file=str(taken[0]), hint=hint)
        os.makedirs(folder, exist_ok=True)
        with contextlib.ExitStack() as undo:
            for file, point in zip(files, self.points, strict=True):
                with open(file, "xb") as stream:
                    undo.callback(os.unlink, file)
                    stream.write(point.text.encode())
            undo.pop_all()
        return files
