"""A checkout as a release: its kinds, the mirrors of its classes, and how to describe it in a verdict."""

import functools
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import listed
from prime_configs.foreign.process import Worker
from prime_configs.releases import ForeignRelease, Imports
from prime_configs.releases.checkout.git import State, state_of
from prime_configs.releases.checkout.installed import editable_folders, site_folders, venv_python
from prime_configs.releases.checkout.setup import CheckoutSetup
from prime_configs.releases.checkout.tree import LIBRARIES, Tree, has_package, refusal

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig
    from prime_configs.foreign.mirror import Mirrors


class Checkout(ForeignRelease):
    """Its text is `PATH` or `PATH@REV`, as it was given. Raises ConfigError if that is no usable prime-rl."""

    def __init__(self, name: str, imports: Imports) -> None:
        self.tree = tree = _tree_named(name)
        self._sites = site_folders(tree.repository)
        editable = [folder for site in self._sites for folder in editable_folders(site)]
        if tree.commit:  # The work tree's own packages must not mix with the revision's.
            own = [
                os.path.join(tree.repository, part, "")
                for part in ("src", "packages", *(f"deps/{name}" for name in LIBRARIES.values()))
            ]
            editable = [folder for folder in editable if not os.path.join(folder, "").startswith(tuple(own))]
        self._plugins = list(dict.fromkeys([*imports.paths, *tree.plugins, *editable]))
        self._refuse_if_incomplete()
        setup = CheckoutSetup(
            paths=tuple(dict.fromkeys([*(() if tree.is_installed else tree.packages), *self._plugins])),
            installed=(tree.root,) if tree.is_installed else tuple(self._sites),
            real_imports=imports.real,
            python=venv_python(tree.repository) if imports.real else None,
            loaders=tuple((point.cls.rpartition(":")[2], point.loader) for point in tree.kinds.values()),
            requires_python=str(tree.project.get("project", {}).get("requires-python", "")),
        )
        self.worker = Worker(setup, f"the code of {name}")
        self._schemas: dict[str, type[BaseConfig]] = {}

    @property
    def kinds(self) -> Sequence[str]:
        return list(self.tree.kinds)

    @functools.cached_property
    def state(self) -> State:
        return self._read_state()

    def _read_state(self) -> State:
        return State(self.tree.commit) if self.tree.commit else state_of(self.tree.root)

    @property
    def label(self) -> str:
        commit, has_local_changes = self.state
        at = f" at {commit[:9]}" if commit and not self.endswith(f"@{commit[:9]}") else ""
        return f"release {self}{at}{' with local changes' * has_local_changes}"

    @property
    def details(self) -> dict[str, Any]:
        return {"commit": self.state.commit, "local_changes": self.state.has_local_changes}

    @property
    def caveats(self) -> list[Diagnostic]:
        if not self.tree.stand_ins:
            return []
        message = (
            f"git does not have {listed(self.tree.stand_ins, 'and')} at that revision, so the work tree's copy is used"
        )
        return [Diagnostic("note", "unchecked", message, hint="git submodule update --init brings their history")]

    @property
    def is_outdated(self) -> bool:
        """Whether its code has changed, or a plugin or a kind has come or gone, since it was opened."""
        now, then = _tree_named(self), self.tree
        return self.worker.is_outdated or any(
            getattr(now, part) != getattr(then, part) for part in ("root", "packages", "plugins", "kinds")
        )

    def portable(self, value: Any) -> Any:
        root = os.path.join(self.tree.root, "")
        return f"<checkout>/{value[len(root) :]}" if isinstance(value, str) and value.startswith(root) else value

    def prepare(self, kind: str | None) -> None:
        self.worker.start_importing(self.tree.kinds[kind if kind in self.tree.kinds else self.kinds[0]].cls)
        self.state = self._read_state()

    def schema(self, kind: str) -> "type[BaseConfig]":
        from prime_configs.releases.checkout.plugins import Plugins
        from prime_configs.releases.checkout.roots import root_attributes

        if kind not in self._schemas:
            number = self.worker.number_of(self.tree.kinds[kind].cls)
            plugins = Plugins(self.tree, self._plugins, self._sites, self.worker, self._mirrors)
            self._schemas[kind] = self._mirrors.subclass(number, **root_attributes(kind, self, plugins))
        return self._schemas[kind]

    @functools.cached_property
    def _mirrors(self) -> "Mirrors":
        from prime_configs.foreign.mirror import Mirrors

        return Mirrors(self.worker)

    def _refuse_if_incomplete(self) -> None:
        tree = self.tree
        if not tree.has_config_classes:
            if has_package(tree.folder("src"), "prime_rl"):
                message = f"{self} is from before May 2026, when prime-rl's config classes still needed its GPU stack"
                raise refusal(message, "check out a later revision; prime-configs migrate brings the config along")
            raise refusal(
                f"{self} is not a prime-rl checkout: it has no packages/prime-rl-configs", "name the root of the clone"
            )
        folders = [*tree.packages, *self._plugins, *self._sites]
        empty = [
            f"deps/{submodule}"
            for package, submodule in LIBRARIES.items()
            if f"deps/{submodule}" in tree.empty_submodules and not any(has_package(f, package) for f in folders)
        ]
        if empty:
            message = f"{self} lacks the files of {listed(empty, 'and')}, which its config classes import"
            raise refusal(
                message,
                f"fetch them: git -C {os.path.relpath(tree.repository)} submodule update --init {' '.join(empty)}",
            )


_open: dict[tuple[str, str, Imports], Checkout] = {}


def open_checkout(name: str, imports: Imports) -> Checkout:
    """The same one as last time, with its classes and its worker, unless its code has changed since."""
    key = (name, os.path.abspath(name), imports.checked())
    if key not in _open or _open[key].is_outdated:
        _open[key] = Checkout(name, key[2])
    vars(_open[key]).pop("state", None)
    return _open[key]


def _tree_named(name: str) -> Tree:
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        return Tree(path)
    for at in (at for at, character in enumerate(path) if character == "@"):  # A folder's name may have one too.
        if os.path.isdir(path[:at]):
            from prime_configs.releases.checkout.revision import tree_at

            return tree_at(path[:at], path[at + 1 :] or "HEAD")
    raise refusal(
        f"there is no folder {name.partition('@')[0]}", "a release is a built-in name, or the path of a prime-rl clone"
    )
