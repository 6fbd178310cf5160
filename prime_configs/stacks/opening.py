"""Opens a release by its name, and keeps it open for as long as its code stays the same."""

import importlib
import os
from collections.abc import Callable

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import listed
from prime_configs.core.locks import lock_per_process
from prime_configs.releases import Release, find_release, folder_and_revision, is_path
from prime_configs.stacks.imports import Imports

_STACKS = {
    "verl/trainer/main_ppo.py": "verl.setup:Verl",
    "skyrl/train/entrypoints/main_base.py": "skyrl.setup:SkyRL",
    "nemo_gym/global_config.py": "gym:Gym",
    "maxtext/configs/pyconfig.py": "maxtext:MaxText",
}
"""A file that tells each stack but prime-rl, and the class that says how it is judged."""


def _tree_at(name: str, imports: Imports) -> Release:
    """The stack in a folder: its repository, the folder that its package is installed in, or that package."""
    folder, revision = folder_and_revision(name)
    root, package = os.path.abspath(folder or name), ""
    if os.path.isfile(os.path.join(root, "__init__.py")):
        root, package = os.path.split(root)
    homes = [os.path.join(root, home) for home in ("", "src")]
    found = [file for file in _STACKS if any(os.path.isfile(os.path.join(home, file)) for home in homes)]
    found = [file for file in found if file.startswith(package)]
    if not found or (not package and os.path.isdir(os.path.join(root, "prime_rl"))):
        from prime_configs.stacks.prime_rl.checkout import Checkout

        return Checkout(name, imports)
    if revision or found[1:]:
        names = listed(os.path.join(name, file.partition("/")[0]) for file in found)
        message = "only prime-rl is read at a revision" if revision else f"{name} holds several stacks"
        hint = f"git worktree add FOLDER {revision} makes a folder of it" if revision else f"name {names}"
        raise ConfigError.of("bad-checkout", message, hint=hint)

    from prime_configs.stacks.common.release import StackTree

    module, _, stack = _STACKS[found[0]].partition(":")
    return StackTree(name, root, getattr(importlib.import_module(f"{__package__}.{module}"), stack), imports)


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

        return self._current(_tree_at, os.fspath(name), imports.with_projects())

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
