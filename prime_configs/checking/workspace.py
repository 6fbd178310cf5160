"""What one check works in: its settings, each config's project, and the release that each is judged against."""

import contextlib
import functools
import os
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING

from prime_configs.checking.projects import Project, Projects
from prime_configs.checking.settings import Settings
from prime_configs.checking.usage import UsageError, not_among
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import printable
from prime_configs.loading.dialects import Dialect
from prime_configs.releases import NEWEST, Pin, Release, folder_and_revision, is_path, release_named
from prime_configs.stacks.imports import Imports
from prime_configs.stacks.opening import OpenReleases

if TYPE_CHECKING:
    from prime_configs.stacks.prime_rl.installed import Installation

_VARIABLE = "PRIME_CONFIGS_RELEASE"


class Workspace:
    """The settings, projects and releases of one check. It looks at each once, so the next check needs a new one.

    `options` are the command's own, for telling a misspelt one from a config's key. `other_releases` are those that
    it names besides `--release`, such as `migrate --to`.
    """

    def __init__(
        self, settings: Settings, releases: OpenReleases, options: Collection[str], other_releases: Sequence[str] = ()
    ) -> None:
        self.settings, self.options = settings, options
        self.projects = Projects(isolated=settings.isolated)
        self._other_releases = other_releases
        self._open = functools.cache(releases.release)
        self._own_schema = functools.cache(releases.own_schema)
        self._installed = functools.cache(self._installed_pin)

    def pin_of(self, project: Project, release: str | None = None, dialect: Dialect | None = None) -> Pin | None:
        """What a project's configs are judged against. None if each config's own keys have to tell.

        An option comes first, then the project's schema, the dialect, the variable, the project's release and an
        installed prime-rl. `release` takes the place of `--release`.
        """
        release, schema = release or self.settings.release, self.settings.schema
        imports = self._imports(project)
        if schema and release:
            raise UsageError("--schema takes the place of a release, so give only one of the two")
        if schema:
            return Pin(self._own_schema(schema, imports), "set by --schema")
        if release:
            return self._pin(release, "--release", imports)
        if project.schema:
            home = project.schema.rpartition(":")[0]
            name = project.beside(project.schema) if home.endswith(".py") else project.schema
            return Pin(self._own_schema(name, imports), f"set by {project.file}")
        if dialect and not self.stack_of(project):
            from prime_configs.stacks.no_schema import NoSchema

            return Pin(NoSchema(dialect), "without a schema")
        if variable := os.environ.get(_VARIABLE):
            return self._pin(variable, _VARIABLE, imports)
        if project.release:
            return self._pin(project.pinned, project.file, imports)
        return self._installed(imports)

    def pin_or_newest(self) -> Pin:
        """The release for a command that has no config to go by."""
        return self.pin_of(self.projects.of(None)) or Pin(NEWEST, "the newest, as none is pinned")

    def dialect_of(self, project: Project) -> Dialect | None:
        """The dialect that composes a project's configs: a pinned stack's, `--dialect`, or else the project's own."""
        if stack := self.stack_of(project):
            return stack.dialect
        return self.settings.dialect or (None if self.settings.release else project.dialect)

    def stack_of(self, project: Project | None = None) -> Release | None:
        """The tree of verl, SkyRL, NeMo Gym or MaxText that is pinned, if one is. `--dialect` alone runs none."""
        project, settings = project or self.projects.of(None), self.settings
        named = settings.release or next(iter(self._other_releases), None)
        if not named and (settings.dialect or settings.schema or project.schema):
            return None
        name = named or os.environ.get(_VARIABLE) or (project.release and project.pinned)
        try:
            release = self._open(name, self._imports(project)) if name and is_path(name) else None
        except ConfigError as error:
            if error.diagnostics[0].code == "missing-extra":
                raise
            return None  # It comes again when the release is needed.
        return release if release and release.roots else None

    def own_class_of(self, project: Project | None = None) -> str | None:
        """The name of the class that takes a release's place, unless a dialect reads its launches."""
        project = project or self.projects.of(None)
        schema = self.settings.schema or (None if self.settings.release else project.schema)
        return schema.rpartition(":")[2] if schema and not self.dialect_of(project) else None

    def entry_points_of(self, project: Project | None = None) -> list[str]:
        """The programs that a launch may run: prime-rl's usual ones, and all those of a pinned checkout."""
        from prime_configs.stacks.prime_rl.entry_points import ENTRY_POINTS

        return [*ENTRY_POINTS, *(name for release in self._releases_of(project) for name in release.programs)]

    def is_excluded(self, path: str, *, within: bool = False) -> bool:
        """Whether an `exclude` pattern matches the path or, with `within`, a folder that it is in."""
        return self.projects.excludes(path, self.settings.exclude, within=within)

    def is_left_out_of_a_search(self, path: str, *more_releases: str) -> bool:
        """Whether a folder search passes over this: it is excluded, or is a checkout that configs are pinned to."""
        return self.is_excluded(path) or (os.path.isdir(path) and self._is_a_pinned_checkout(path, more_releases))

    def start_early(self) -> None:
        """Have a pinned checkout import its code while we import ours."""
        with contextlib.suppress(UsageError, ConfigError):
            for release in self._releases_of(None):
                release.prepare(self.settings.kind)

    def _is_a_pinned_checkout(self, folder: str, more_releases: Sequence[str]) -> bool:
        names = [self.settings.release, *self._other_releases, *more_releases, os.environ.get(_VARIABLE)]
        names += [self.projects.of(folder).pinned, (installed := self._installation) and installed.folder]
        pinned = (folder_and_revision(name)[0] for name in names if name and is_path(name))
        return any(os.path.samefile(folder, other) for other in pinned if other)

    def _releases_of(self, project: Project | None) -> Iterator[Release]:
        """The releases that the command works with. Any error comes again when one of them is needed."""
        with contextlib.suppress(UsageError, ConfigError):
            project = project or self.projects.of(None)
            for name in self._other_releases or [""]:
                if pin := self.pin_of(project, name, self.dialect_of(project)):
                    yield pin.release

    def _pin(self, name: str, source: str, imports: Imports) -> Pin:
        try:
            return Pin(self._open(name, imports) if is_path(name) else release_named(name), f"set by {source}")
        except LookupError as error:
            raise UsageError(f"{printable(source)}: {error}") from None

    def _imports(self, project: Project) -> Imports:
        paths = (*self.settings.import_path, *map(project.beside, project.import_path))
        return Imports(paths, self.settings.real_imports or project.real_imports)

    @functools.cached_property
    def _installation(self) -> "Installation | None":
        from prime_configs.stacks.prime_rl.installed import installed_prime_rl

        return installed_prime_rl()

    def _installed_pin(self, imports: Imports) -> Pin | None:
        """Use the installed prime-rl's config classes. If they are missing, use the built-in release of its version."""
        if (installed := self._installation) is None:
            return None

        from prime_configs.stacks.prime_rl.tree import Tree

        if Tree(installed.folder).has_config_classes:
            return Pin(self._open(os.path.abspath(installed.folder), imports), "it is installed")
        try:
            return Pin(release_named(installed.version.partition("+")[0]), f"prime-rl {installed.version} is installed")
        except LookupError:
            return None


def checked_kind(kind: str | None, pin: Pin | None) -> str | None:
    """The kind that an option gave. Raises UsageError if the pinned release, or else the newest, does not have it."""
    kinds = (pin.release if pin else NEWEST).kinds
    if kind and kind not in kinds:
        raise UsageError(not_among("kind", kind, kinds))
    return kind
