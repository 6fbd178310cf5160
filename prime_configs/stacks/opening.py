"""Opens a release by its name, and keeps it open for as long as its code stays the same."""

import os
from collections.abc import Callable

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.locks import lock_per_process
from prime_configs.releases import Release, find_release, is_path
from prime_configs.stacks.imports import Imports


class OpenReleases:
    """The checkouts and schemas that are open, with their classes and their workers."""

    def __init__(self) -> None:
        self._open: dict[tuple[str, str, Imports], Release] = {}
        """By its name, the working folder that the name starts from, and its imports."""
        self._lock = lock_per_process()

    def release(self, name: str | os.PathLike[str], imports: Imports = Imports()) -> Release:  # noqa: B008
        """The built-in release of this name, or the checkout at this path as it is now. Raises ConfigError."""
        if "://" in str(name):  # It is not repeated, as it may hold a token.
            hint = "nothing is downloaded; clone it, and give the folder"
            raise ConfigError.of("bad-checkout", "a release is a name or a folder, not an address", hint=hint)
        if not (isinstance(name, os.PathLike) or is_path(str(name))):
            return find_release(name)

        from prime_configs.stacks.prime_rl.checkout import Checkout

        return self._current(Checkout, os.fspath(name), imports.with_projects())

    def own_schema(self, name: str, imports: Imports) -> Release:
        """The class that `module:Class` or `file.py:Class` names, as it is now. Raises ConfigError."""
        from prime_configs.stacks.own_schema import OwnSchema

        return self._current(OwnSchema, name, imports)

    def close(self) -> None:
        with self._lock():
            while self._open:
                self._open.popitem()[1].close()

    def _current(self, open_anew: Callable[[str, Imports], Release], name: str, imports: Imports) -> Release:
        imports = imports.checked()
        key = name, "" if os.path.isabs(name) else os.getcwd(), imports
        with self._lock():
            if key in self._open and not self._open[key].refresh():
                self._retire(self._open.pop(key))
            if key not in self._open:
                self._open[key] = open_anew(name, imports)
            return self._open[key]

    def _retire(self, outdated: Release) -> None:
        outdated.close()


class _SharedReleases(OpenReleases):
    def _retire(self, outdated: Release) -> None:
        """Leave the old worker running, since the caller may still load configs with a class that it gave."""


SHARED = _SharedReleases()
"""Those of the functions that take a release's name, such as `schema_for`."""
