"""How the worker imports: their code from its source, and a placeholder for each package that it does without."""

import contextlib
import glob
import importlib.util
import marshal
import os
import sys
import typing
from collections.abc import Sequence
from importlib import machinery
from types import CodeType, FrameType, ModuleType
from typing import Any

import typing_extensions

from prime_configs.foreign.cache import cache_folder, mark_used, trim
from prime_configs.foreign.classes import raised_at, worded
from prime_configs.foreign.setup import Setup
from prime_configs.foreign.worker import guard
from prime_configs.foreign.worker.placeholders import PlaceholderModule, placeholder_spec

_OURS = {"prime_configs", "pydantic", "pydantic_core", "pydantic_settings", "dotenv", "tomli", "tomli_w"}
_OURS |= {"annotated_types", "typing_extensions", "typing_inspection"}
_POSIX_ONLY = {name: name for name in ("fcntl", "grp", "pwd", "readline", "resource", "syslog", "termios")}
_POSIX_ONLY |= {"crypt": "_crypt", "curses": "_curses", "pty": "termios", "tty": "termios"}
"""The standard modules that their code can count on and Windows cannot import, each with the one that it lacks."""
_MOST_CACHED_FILES, _MOST_CACHED_BYTES = 20_000, 200 * 2**20


class SourceLoader(machinery.SourceFileLoader):
    """Keeps bytecode in our cache, under a hash of the source. Python's own check misses an edit within a second."""

    folder = cache_folder("bytecode")
    read: dict[str, tuple[int, int]] = {}
    """When each file was last changed, and its size, as they were when it was read."""
    has_written = False
    broken: dict[str, str] | None = None
    """If it is set, a module that fails keeps placeholders for the names that it lacks, and is listed here with why."""

    def exec_module(self, module: ModuleType) -> None:
        try:
            super().exec_module(module)
        except Exception as error:
            if self.broken is None or isinstance(error, (ImportError, SyntaxError)):
                raise
            self.broken[module.__name__] = f"{worded(error)}, at {(at := raised_at(error)) and at.near}"
            module.__class__ = PlaceholderModule

    def get_code(self, fullname: str) -> CodeType:
        status, source = os.stat(self.path), self.get_data(self.path)
        self.read[self.path] = (status.st_mtime_ns, status.st_size)
        digest = importlib.util.source_hash(os.fsencode(self.path) + source).hex()
        cached = os.path.join(self.folder, f"{digest}-{len(source)}.{sys.implementation.cache_tag}")
        with contextlib.suppress(OSError, ValueError, EOFError, TypeError):
            if isinstance(code := marshal.loads(self.get_data(cached)), CodeType):
                with guard.lifted():
                    mark_used(cached)
                return code
        code = compile(source, self.path, "exec", dont_inherit=True)
        with contextlib.suppress(OSError), guard.lifted():
            os.makedirs(self.folder, mode=0o700, exist_ok=True)
            with open(unfinished := f"{cached}.{os.getpid()}", "wb") as file:
                file.write(marshal.dumps(code))
            os.replace(unfinished, cached)
            SourceLoader.has_written = True
        return code


def modernize_typing() -> None:
    """Their code may be written for a newer Python. Before 3.12, pydantic even refuses `typing.TypedDict`."""
    for name in ("TypedDict", "is_typeddict", "override", "Self") if sys.version_info < (3, 12) else ():
        setattr(typing, name, getattr(typing_extensions, name))


def trim_bytecode() -> None:
    if SourceLoader.has_written:
        SourceLoader.has_written = False
        with guard.lifted():
            trim(SourceLoader.folder, _MOST_CACHED_FILES, _MOST_CACHED_BYTES)


class Finder:
    """Comes first on `sys.meta_path`. For a module that needs no placeholder, it leaves the finding to the others."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._paths = list(setup.paths)
        self._real: set[str] = {*_OURS, *setup.needed}
        """The installed packages that were imported as they are. What they import is their own affair."""

    def install(self) -> None:
        standard = [
            path for path in sys.path if path.startswith(os.path.dirname(os.__file__)) and "-packages" not in path
        ]
        sys.path[:] = dict.fromkeys([*standard, *self._paths, *sys.path, *self._setup.installed])
        sys.dont_write_bytecode = True
        theirs = tuple(os.path.join(path, "") for path in (*self._paths, *self._setup.installed))
        find_in = machinery.FileFinder.path_hook(
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES), (SourceLoader, machinery.SOURCE_SUFFIXES)
        )

        def hook(folder: str) -> Any:
            if not os.path.join(folder, "").startswith(theirs):
                raise ImportError
            return find_in(folder)

        sys.path_hooks.insert(0, hook)
        sys.path_importer_cache.clear()
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: Any = None) -> machinery.ModuleSpec | None:
        package = name.partition(".")[0]
        if path is not None:
            is_made_up = isinstance(sys.modules.get(package), PlaceholderModule) and not path
            return placeholder_spec(name) if is_made_up else None
        importer = _importing_module(sys._getframe(1))
        top = importer.partition(".")[0]
        if package in _POSIX_ONLY and top not in sys.stdlib_module_names and top not in self._real:
            return None if self._is_installed(_POSIX_ONLY[package]) else placeholder_spec(name)
        if package in sys.stdlib_module_names or package in _OURS or package in self._setup.needed:
            return None
        if package.endswith("__mypyc"):  # A compiled package, such as tomli, keeps its code there.
            return None
        if self._setup.real_imports and not self._is_theirs(package, importer) and self._is_installed(name):
            self._real.add(package)
            return None
        # A module that is asked for by name, as a plugin is, comes from importlib. It has to be real, or fail.
        if top in sys.stdlib_module_names or top in self._real or self._is_theirs(package, importer):
            return None
        return placeholder_spec(name)

    def _is_theirs(self, package: str, importer: str) -> bool:
        is_on_their_paths = _holds_code(machinery.PathFinder.find_spec(package, self._paths))
        return is_on_their_paths or self._setup.is_part_of_it(package, importer)

    def _is_installed(self, name: str) -> bool:
        return any(_holds_code(finder.find_spec(name, None)) for finder in sys.meta_path if finder is not self)


def _importing_module(frame: FrameType | None) -> str:
    while frame is not None and frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__")) if frame else "importlib"


def _holds_code(spec: machinery.ModuleSpec | None) -> bool:
    """To Python any folder is a package, even one of logs that is called `wandb`."""
    if spec is None or spec.origin:
        return spec is not None
    folders = map(glob.escape, spec.submodule_search_locations or ())
    return any(glob.glob(os.path.join(folder, *below, "*.py")) for folder in folders for below in ((), ("*",)))
