"""Where a checkout's or a schema's code finds its packages."""

import glob
import os
from collections.abc import Iterator
from typing import NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError

_DEEPEST_PROJECT = 3


class Imports(NamedTuple):
    paths: tuple[str, ...] = ()
    """Further folders with plugins or packages."""
    real: bool = False
    """Installed packages are used in place of placeholders."""

    def checked(self) -> "Imports":
        """The same with absolute paths. Raises ConfigError for one that is no folder."""
        paths = [os.path.expanduser(path) for path in self.paths]
        if missing := next((path for path in paths if not os.path.isdir(path)), None):
            raise ConfigError.of("unreadable-file", "there is no such folder to import from", file=missing)
        return self._replace(paths=tuple(map(os.path.abspath, paths)))

    def with_projects(self) -> "Imports":
        """The same with the code of each project that a path is or holds, as `environments/` holds plugins."""
        paths = self.checked().paths
        code = (folder for path in paths for folder in _project_code(path, _DEEPEST_PROJECT))
        return self._replace(paths=tuple(dict.fromkeys([*paths, *code])))


def _project_code(folder: str, depth: int) -> Iterator[str]:
    if os.path.isfile(os.path.join(folder, "pyproject.toml")):
        yield source if os.path.isdir(source := os.path.join(folder, "src")) else folder
    elif depth and not os.path.isfile(os.path.join(folder, "__init__.py")):
        for inner in sorted(glob.glob(os.path.join(glob.escape(folder), "*", ""))):
            yield from _project_code(os.path.dirname(inner), depth - 1)
