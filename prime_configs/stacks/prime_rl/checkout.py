"""A checkout as a release: its kinds, the mirrors of its classes, and how to describe it in a verdict."""

import functools
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed
from prime_configs.foreign.process import Worker
from prime_configs.releases import Launch, folder_and_revision
from prime_configs.stacks.imports import Imports
from prime_configs.stacks.prime_rl.installed import editable_folders, site_folders, venv_python
from prime_configs.stacks.prime_rl.setup import CheckoutSetup
from prime_configs.stacks.prime_rl.tree import LIBRARIES, Tree, has_package, refusal
from prime_configs.stacks.source_tree import SourceTree

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

_LAUNCH = "launch"
_REHEARSE = "prime_configs.stacks.prime_rl.launcher:rehearse"
_RENAMED = {"evals": "eval", "env-server": "env-worker-pool"}


class Checkout(SourceTree):
    """The prime-rl at `PATH` or `PATH@REV`, which a worker runs. Raises ConfigError if there is no usable one."""

    def __init__(self, name: str, imports: Imports) -> None:
        self.tree = tree = _tree_named(name)
        self._imports = imports
        self._sites = site_folders(tree.repository)
        editable = [folder for site in self._sites for folder in editable_folders(site)]
        if tree.commit:  # The work tree's own packages must not mix with the revision's.
            own = [
                os.path.join(tree.repository, part, "")
                for part in ("src", "packages", *(f"deps/{name}" for name in LIBRARIES.values()))
            ]
            editable = [folder for folder in editable if not os.path.join(folder, "").startswith(tuple(own))]
        self._plugins = list(dict.fromkeys([*imports.paths, *tree.plugins, *editable]))
        setup = CheckoutSetup(
            paths=tuple(dict.fromkeys([*(() if tree.is_installed else tree.packages), *self._plugins])),
            installed=(tree.root,) if tree.is_installed else tuple(self._sites),
            real_imports=imports.real,
            python=venv_python(tree.repository) if imports.real else None,
            loaders=tuple((point.cls.rpartition(":")[2], point.loader) for point in tree.kinds.values()),
            requires_python=str(tree.project.get("project", {}).get("requires-python", "")),
        )
        super().__init__(name, list(tree.kinds), tree.root, Worker(setup, f"the code of {name}"), tree.commit)
        self.programs = [*self.kinds, *[_LAUNCH] * (_LAUNCH in tree.scripts)]
        self._refuse_if_incomplete()
        self._number_of = functools.cache(self.worker.number_of)
        self._schemas: dict[str, type[BaseConfig]] = {}

    @property
    def caveats(self) -> list[Diagnostic]:
        if not self.tree.stand_ins:
            return []
        message = (
            f"git does not have {listed(self.tree.stand_ins, 'and')} at that revision, so the work tree's copy is used"
        )
        return [Diagnostic("note", "unchecked", message, hint="git submodule update --init brings their history")]

    def refresh(self) -> bool:
        now = Checkout(self.name, self._imports)  # It starts no worker until it is asked something.
        is_laid_out_alike = (now.worker.setup, now.tree.kinds) == (self.worker.setup, self.tree.kinds)
        return super().refresh() and is_laid_out_alike

    def prepare(self, kind: str | None) -> None:
        self.worker.start_importing(self.tree.kinds[kind if kind in self.tree.kinds else self.kinds[0]].cls)
        super().prepare(kind)

    def expect(self, kind: str, table: dict[str, Any]) -> None:
        # Importing the table's plugins takes the worker as long as making the mirrors takes us.
        if kind in self.kinds and kind not in self._schemas:
            self.worker.start_validating(self._number_of(self.tree.kinds[kind].cls), table)

    def schema(self, kind: str) -> "type[BaseConfig]":
        is_renamed = kind == "env-server" and kind not in self.kinds and _RENAMED[kind] in self.kinds
        return super().schema(_RENAMED[kind] if is_renamed else kind)  # The files stayed as they were.

    def launched(self, program: str | None, launch: Launch) -> tuple[str | None, Sequence[str]]:
        if program and program not in self.programs:
            if (name := _RENAMED.get(program)) in self.kinds:
                raise ConfigError.of("unknown-kind", f"{self} has no program {program}", hint=f"run {name}")
            return program, launch.words
        has_short_flags = any(re.match(r"-[A-Za-z](=|$)", word) for word in launch.words)
        if _LAUNCH not in self.programs and not (has_short_flags or program == "eval"):
            return program, launch.words

        from prime_configs.stacks.prime_rl.programs import mode_of, with_long_flags, without_shorthands

        mode = mode_of(launch.tables, is_needed=program == _LAUNCH)
        kind, words = mode if program in (None, _LAUNCH) else program, launch.words
        if program and kind == "eval":
            has_sources = any("source" in table for table in launch.tables.values())
            words = without_shorthands(words, has_sources, launch.unknown_values)
        return kind, with_long_flags(self.schema(kind), words) if kind and has_short_flags else words

    def _root_class(self, kind: str) -> "type[BaseConfig]":
        from prime_configs.stacks.prime_rl.plugins import Plugins
        from prime_configs.stacks.prime_rl.roots import root_attributes

        if kind not in self._schemas:
            number = self._number_of(self.tree.kinds[kind].cls)
            plugins = Plugins(self.tree, self._plugins, self._sites, self.worker, self.mirrors)
            script = str(self.tree.scripts.get(kind, f"prime_rl.entrypoints.{kind}:main"))
            rehearse = functools.partial(self.worker.call, _REHEARSE, kind, self.tree.kinds[kind].cls, script)
            attributes = root_attributes(kind, self, plugins, self.worker) | {"__rehearse__": staticmethod(rehearse)}
            self._schemas[kind] = self.mirrors.subclass(number, **attributes)
        return self._schemas[kind]

    def _refuse_if_incomplete(self) -> None:
        tree = self.tree
        if not tree.has_config_classes:
            if has_package(tree.folder("src"), "prime_rl"):
                message = f"{self} is from before May 2026, when prime-rl's config classes still needed its GPU stack"
                raise refusal(message, "check out a later revision; prime-configs migrate brings the config along")
            raise refusal(
                f"{self} is not a prime-rl checkout: it has no packages/prime-rl-configs",
                "name the root of the clone; verl, SkyRL, NeMo Gym and MaxText are taken too",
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


def _tree_named(name: str) -> Tree:
    folder, revision = folder_and_revision(name)
    if folder is None:
        hint = "a release is a built-in name, or the path of a prime-rl clone"
        raise refusal(f"there is no folder {name.partition('@')[0]}", hint)
    if revision is None:
        return Tree(folder)

    from prime_configs.stacks.prime_rl.revision import tree_at

    return tree_at(folder, revision)
