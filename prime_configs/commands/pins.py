"""What a config is judged against, as an option, a variable, the project or an installed prime-rl says."""

import argparse
import contextlib
import functools
import os
from collections.abc import Iterator

from prime_configs.commands.arguments import one_of
from prime_configs.commands.project import Project, Projects
from prime_configs.commands.usage import UsageError
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import printable
from prime_configs.loading.dialects import Dialect
from prime_configs.releases import (
    NEWEST,
    ForeignRelease,
    Imports,
    Pin,
    is_path,
    kinds_of,
    open_release,
    release_named,
)
from prime_configs.releases.checkout.installed import installed_prime_rl


class Pins:
    """Each checkout or schema is opened once, however many configs are judged against it."""

    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self.projects = Projects(isolated=options.isolated)
        self._open = functools.cache(open_release)
        self._own_schema = functools.cache(_own_schema)
        self._installed = functools.cache(self._installed_pin)

    def of(self, project: Project, release: str | None = None, dialect: Dialect | None = None) -> Pin | None:
        """None if the config itself has to tell. `release` takes the place of the command's own `--release`."""
        release, schema = release or getattr(self._options, "release", None), getattr(self._options, "schema", None)
        imports = self._imports(project)
        if isinstance(release, ForeignRelease):  # It comes from an earlier verdict.
            return Pin(release, "set by --schema" if schema else "set by --release")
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
        if dialect:
            from prime_configs.releases.no_schema import NoSchema

            return Pin(NoSchema(dialect), "without a schema")
        if variable := os.environ.get("PRIME_CONFIGS_RELEASE"):
            return self._pin(variable, "PRIME_CONFIGS_RELEASE", imports)
        if project.release:
            name = project.beside(project.release) if is_path(project.release) else project.release
            return self._pin(name, project.file, imports)
        return self._installed(imports)

    def or_newest(self) -> Pin:
        """For a command that has no config to go by."""
        return self.of(self.projects.of(None)) or Pin(NEWEST, "the newest, as none is pinned")

    def _pin(self, name: str, source: str, imports: Imports) -> Pin:
        try:
            return Pin(self._open(name, imports) if is_path(name) else release_named(name).name, f"set by {source}")
        except LookupError as error:
            raise UsageError(f"{printable(source)}: {error}") from None

    def _imports(self, project: Project) -> Imports:
        paths = (*getattr(self._options, "import_path", ()), *map(project.beside, project.import_path))
        return Imports(paths, getattr(self._options, "real_imports", False) or project.real_imports)

    def _installed_pin(self, imports: Imports) -> Pin | None:
        """Its version says little, so that is only gone by where its config classes cannot be found."""
        if (installed := installed_prime_rl()) is None:
            return None

        from prime_configs.releases.checkout.tree import Tree

        if Tree(installed.folder).has_config_classes:
            return Pin(self._open(os.path.abspath(installed.folder), imports), "it is installed")
        try:
            name = release_named(installed.version.partition("+")[0]).name
        except LookupError:
            return None
        return Pin(name, f"prime-rl {installed.version} is installed")


def pins_of(options: argparse.Namespace) -> Pins:
    """The one that all parts of a command share."""
    if "pins" not in options:
        options.pins = Pins(options)
    pins: Pins = options.pins
    return pins


def dialect_of(options: argparse.Namespace, project: Project) -> Dialect | None:
    """`--dialect`, or else the project's, unless `--release` says that this config is prime-rl's."""
    dialect: Dialect | None = getattr(options, "dialect", None)
    return dialect or (None if getattr(options, "release", None) else project.dialect)


def own_class_of(options: argparse.Namespace, project: Project | None = None) -> str | None:
    """The name of the class that takes a release's place, unless a dialect reads its launches. Nothing is imported."""
    project = project or pins_of(options).projects.of(None)
    schema = getattr(options, "schema", None) or (None if getattr(options, "release", None) else project.schema)
    return schema.rpartition(":")[2] if schema and not dialect_of(options, project) else None


def start_early(options: argparse.Namespace) -> None:
    """Have a pinned checkout import its code while we import ours."""
    if "release" in options or "to" in options:
        with contextlib.suppress(UsageError, ConfigError):
            for release in _foreign_releases(options):
                release.prepare(getattr(options, "kind", None))


def entry_points_of(options: argparse.Namespace, project: Project | None = None) -> list[str]:
    """The programs that a launch may run: prime-rl's usual ones, and all those of a pinned checkout."""
    from prime_configs.releases.checkout.checkout import Checkout
    from prime_configs.releases.detect.entry_points import ENTRY_POINTS

    checkouts = (release for release in _foreign_releases(options, project) if isinstance(release, Checkout))
    return [*ENTRY_POINTS, *(kind for release in checkouts for kind in release.kinds)]


def _foreign_releases(options: argparse.Namespace, project: Project | None = None) -> Iterator[ForeignRelease]:
    """The checkouts and schemas that the command works with. Any error comes again when one of them is needed."""
    with contextlib.suppress(UsageError, ConfigError):
        project = project or pins_of(options).projects.of(None)
        named = [getattr(options, name, None) for name in ("release_a", "release_b", "to")]
        for release in list(filter(None, named)) or [None]:
            pin = pins_of(options).of(project, release, dialect_of(options, project))
            if pin and isinstance(pin.release, ForeignRelease):
                yield pin.release


def _own_schema(name: str, imports: Imports) -> str:
    from prime_configs.releases.own_schema import OwnSchema

    return OwnSchema(name, imports.checked())


def checked_kind(kind: str | None, pin: Pin | None) -> str | None:
    """`kind`, as an option gave it, if the pinned release or any built-in one has it."""
    try:
        return kind and one_of("kind", kinds_of(pin.release if pin else NEWEST))(kind)
    except argparse.ArgumentTypeError as error:
        raise UsageError(str(error)) from None
