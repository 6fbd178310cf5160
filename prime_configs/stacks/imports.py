"""Where a checkout's or a schema's code finds its packages."""

import os
from typing import NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError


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
