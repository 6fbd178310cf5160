"""Migrates files together with their bases and overlays, and writes them."""

import contextlib
import copy
import functools
import glob
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from prime_configs.checking.inputs.folders import SCRIPT_ENDINGS, configs_in, files_in
from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.inputs.launch_lines import launch_line, launches_in
from prime_configs.checking.inputs.standard_input import STANDARD_INPUT, read_config
from prime_configs.checking.usage import UsageError
from prime_configs.checking.verdict import with_overlay_hint
from prime_configs.checking.workspace import Workspace, checked_kind
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.paths import as_path
from prime_configs.loading.flags.parser import Setting
from prime_configs.loading.formats.text_files import TextFile, read_text
from prime_configs.loading.layers import Document, Layer
from prime_configs.loading.markers import base_files, bases_of, declares_base, is_marked_partial
from prime_configs.loading.saving.atomic import replaceable
from prime_configs.loading.saving.together import undo_unfinished_writes, write_together
from prime_configs.loading.stack import Stack
from prime_configs.migrations.file_result import FileResult
from prime_configs.migrations.migrator import Migrator
from prime_configs.migrations.options import Options, find_source, find_target
from prime_configs.migrations.scripts import migrate_script
from prime_configs.releases import KINDS, RELEASES, is_path

_WITH_MARKERS = (".toml", ".yaml", ".yml")


class Request(NamedTuple):
    """What `migrate` is asked to do, besides the settings that it shares with `validate`."""

    to: str
    written_for: str | None = None
    keep_defaults: bool | None = None
    """None leaves it to each file's project."""
    will_write: bool = False


class Batch:
    """The files of one `migrate`. `progress` is given each list of work, and yields its items."""

    def __init__(
        self, workspace: Workspace, request: Request, progress: Callable[[Sequence[Any]], Iterable[Any]]
    ) -> None:
        self._workspace, self._request, self._progress, self._migrator = workspace, request, progress, Migrator()
        self._files: dict[str, TextFile] = {}
        self._documents: dict[str, Document] = {}
        self._settle = functools.cache(undo_unfinished_writes)
        self.results: dict[str, FileResult] = {}
        """By the real path of each file; the flags have an empty one."""
        self.families: dict[str, frozenset[str]] = {}
        """For each, all that are linked to it as bases and overlays. They are written together or not at all."""
        self.skipped: list[Diagnostic] = []

    def migrate_files(self, paths: Sequence[str]) -> None:
        configs = self._expanded([path for path in paths if not path.endswith(SCRIPT_ENDINGS) or os.path.isdir(path)])
        chains = list({os.path.realpath(path): self._chain(path) for path in configs}.values())
        self._migrate_chains([*chains, *self._other_overlays(chains)], self._workspace.settings.kind)
        files = (file for one in paths for file in (files_in(one, self._is_left_out) if os.path.isdir(one) else [one]))
        for script in {os.path.realpath(file): file for file in files if file.endswith(SCRIPT_ENDINGS)}.values():
            try:
                self._migrate_script(script, is_named=script in paths)
            except ConfigError as error:
                if script in paths:
                    self._fail(script, error.diagnostics)

    def _migrate_script(self, path: str, *, is_named: bool) -> None:
        """Migrate a script's flags. A named one brings in its launches' files; any other counts if it has old flags."""
        real, workspace = os.path.realpath(path), copy.copy(self._workspace)
        workspace.settings = workspace.settings._replace(release=self._request.to)
        self._settle(os.path.dirname(real), only_look=not self._request.will_write)
        file, members = self._files.setdefault(real, read_text(path)), [real]
        for line in launches_in(path, workspace, workspace.projects.of(path)) or ():
            launch = LaunchInput(line.words, adds_bases=False, read=self._read)
            members += (files := list(map(os.path.realpath, launch.files)))
            is_new = files and self.results.keys().isdisjoint(files) and launch.untyped.is_complete
            if is_named and is_new and all(name.endswith(".toml") for name in files):
                self._migrate_launch([one for one in launch.untyped.layers if one.document], launch, line.entry_point)
        texts = {one.file: one.migration.text for one in self.results.values() if one.migration}
        migration = migrate_script(path, file.text, workspace, texts)
        if is_named or migration.text != file.text or any(item.fix and item.origin for item in migration.manual):
            self.results[real] = FileResult(path, migration, file.text)
            self._join(members)

    def migrate_launch_line(self, words: Sequence[str]) -> None:
        line = launch_line(words, self._workspace)
        launch = LaunchInput(line.words, adds_bases=not line.entry_point, read=self._read)
        if not launch.files:
            raise UsageError("a launch line needs a file to migrate: @ rl.toml")
        kind = line.entry_point or self._workspace.settings.kind
        built_in_kind = kind if kind in KINDS else launch.detect_kind(list(RELEASES.values())).kind
        schemas = [release.schema(str(built_in_kind)) for release in RELEASES.values()]

        # Only the release that the flags were written for knows their types.
        stack = max(map(launch.stack, schemas), key=_known_flags)
        if errors := [item for item in stack.diagnostics if item.severity == "error"]:
            raise ConfigError(errors)
        self._migrate_launch(stack.layers, launch, kind)

    def _migrate_launch(self, layers: Sequence[Layer], launch: LaunchInput, kind: str | None) -> None:
        self._migrate(layers, self._options(layers, kind, is_partial=launch.is_marked_partial))
        documents = [layer.document for layer in layers if layer.document and not layer.at]
        # An overlay is also launched on just the bases that it declares.
        declared = [self._chain(str(item.file), is_named=False) for item in documents if declares_base(item.text)]
        self._migrate_chains([*declared, *self._other_overlays([documents])], kind)

    def write(self) -> None:
        """Replace the migrated files in one go. If that fails, each family that is not to blame is tried by itself."""
        due = {real: result for real, result in self.results.items() if real and result.outcome == "migrated"}
        for result in due.values():
            with self._failure_recorded():
                replaceable(result.file)
        for group in (due.keys(), *dict.fromkeys(self.families.values())):
            ready = {real: due[real] for real in sorted(group) if real in due and self._obstacle_to(real) is None}
            with self._failure_recorded():
                write_together({result.file: self._contents(real) for real, result in ready.items()})
                for real in ready:
                    due.pop(real).written = True
        for real, result in due.items():
            result.waits_for = self._obstacle_to(real)

    def _obstacle_to(self, real: str) -> str | None:
        family = (self.results[other] for other in sorted(self.families[real]) if other in self.results)
        return next((other.file for other in family if other.outcome in ("manual", "failed")), None)

    def _contents(self, real: str) -> tuple[bytes, bytes]:
        return self._files[real].replaced_by((self.results[real].migration or self._files[real]).text)

    @contextlib.contextmanager
    def _failure_recorded(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            result = self.results[os.path.realpath(error.filename)]
            message = f"the file cannot be replaced: {str(error.strerror).lower()}"
            result.errors = (Diagnostic("error", "unwritable-file", message, file=result.file),)

    def _migrate_chains(self, chains: Sequence[Sequence[Document]], kind: str | None) -> None:
        # Longest first, so that a base gets its kind from the whole config.
        for chain in self._progress(sorted(filter(None, chains), key=len, reverse=True)):
            layers = list(map(Layer.of, chain))
            options = self._options(layers, kind, is_partial=is_marked_partial(chain[0].text))
            try:
                self._migrate(layers, options)
            except ConfigError as error:  # Such as for a kind that the target lacks.
                file = str(chain[-1].file)
                self._fail(file, [replace(item, file=item.file or file) for item in error.diagnostics])

    def _options(self, layers: Sequence[Layer], kind: str | None, *, is_partial: bool) -> Options:
        workspace, settings, request = self._workspace, self._workspace.settings, self._request
        project = workspace.projects.of([layer.document.file for layer in layers if layer.document][-1])
        may_be_completed = is_partial and settings.partial is None
        is_partial = is_partial or (project.partial and len(layers) == 1)
        partial = (is_partial or None) if settings.partial is None else settings.partial
        keep_defaults = project.keep_defaults if request.keep_defaults is None else request.keep_defaults
        allowed = tuple(map(as_path, (*project.allow_key, *settings.allow_key)))
        pin = workspace.pin_of(project, request.to)
        target = find_target(pin.release if pin else request.to)
        try:
            written_for = request.written_for
            checkout = workspace.pin_of(project, written_for) if written_for and is_path(written_for) else None
            source = find_source(checkout.release if checkout else written_for, target)
        except ConfigError as error:
            raise UsageError(f"--from: {error.diagnostics[0].message}") from None
        return Options(target, source, checked_kind(kind, pin), partial, keep_defaults, allowed, may_be_completed)

    def _migrate(self, layers: Sequence[Layer], options: Options) -> None:
        members, documents = [], [layer.document for layer in layers if layer.document]
        for document, migration in zip([*documents, None], self._migrator.migrate(layers, options), strict=False):
            name, old_text = (document.file or "", document.text) if document else ("", "")
            manual = tuple(map(_with_own_option, with_overlay_hint(migration.manual)))
            members.append(name and os.path.realpath(name))
            self.results[members[-1]] = FileResult(name, replace(migration, manual=manual), old_text)
        self._join(members)

    def _join(self, members: Sequence[str]) -> None:
        family = frozenset(members).union(*(self.families.get(member, ()) for member in members))
        self.families |= dict.fromkeys(family, family)

    def _is_left_out(self, path: str) -> bool:
        source = self._request.written_for
        return self._workspace.is_left_out_of_a_search(path, *[source] if source else ())

    def _expanded(self, paths: Sequence[str]) -> Iterator[str]:
        """Each file, and the TOML configs in each folder."""
        for path in paths:
            if not os.path.isdir(path):
                yield path
                continue
            for item in configs_in(path, self._is_left_out):
                if isinstance(item, str):
                    yield from [item] * item.endswith(".toml")
                elif item.severity == "error":
                    self._fail(item.file or path, [item])
                else:
                    self.skipped.append(item)

    def _other_overlays(self, chains: Sequence[Sequence[Document]]) -> list[list[Document]]:
        """The chain of each other overlay on a file of `chains`, since it needs that file's old keys.

        They are looked for below the working folder, and beside the files that are outside it.
        """
        migrated = {os.path.realpath(str(document.file)) for chain in chains for document in chain}
        outside = {os.path.dirname(real) for real in migrated if not real.startswith(os.path.join(os.getcwd(), ""))}
        nearby = [path for folder in sorted(outside) for path in sorted(glob.glob(f"{glob.escape(folder)}/*"))]
        found = []
        for path in (*map(os.path.normpath, files_in(".", self._is_left_out)), *nearby):
            is_new = path.endswith(_WITH_MARKERS) and os.path.realpath(path) not in self.results
            if is_new and not migrated.isdisjoint(_declared_bases(path)):
                found.append(self._chain(path, is_named=False))
        # An overlay may bring in a second base, which has overlays of its own.
        return [*found, *self._other_overlays(found)] if found else []

    def _chain(self, path: str, *, is_named: bool = True) -> list[Document]:
        """A file after its bases. Empty if one cannot be read."""
        self.results.setdefault(os.path.realpath(path), FileResult(path))
        try:
            document = self._read(path)
            if is_named and document.language != "toml":
                raise ConfigError.of("unreadable-file", "only a TOML file, ending in .toml, can be migrated", file=path)
            return [*bases_of(document, self._read), document]
        except ConfigError as error:
            self._fail(path, error.diagnostics)
            return []

    def _fail(self, path: str, errors: Sequence[Diagnostic]) -> None:
        self.results[real := os.path.realpath(path)] = FileResult(path, errors=tuple(errors))
        self._join([real, *_declared_bases(path)])

    def _read(self, path: str) -> Document:
        if (real := os.path.realpath(path)) not in self._documents:
            if path == STANDARD_INPUT and self._request.will_write:
                raise UsageError("--write cannot replace standard input; without it, the changes are printed")
            self._settle(os.path.dirname(real), only_look=not self._request.will_write)
            self._documents[real] = read_config(path)
            if path != STANDARD_INPUT:
                self._files[real] = read_text(path)
        return self._documents[real]


def _declared_bases(path: str) -> set[str]:
    """The real path of each file that this one stands on. Only markers are read, so a broken file has them too."""
    found, unread = set(), [path]
    while unread:
        file = unread.pop()
        with contextlib.suppress(ConfigError):
            for base in base_files(read_text(file).text, file) if os.path.isfile(file) else ():
                if (real := os.path.realpath(base)) not in found:
                    found.add(real)
                    unread.append(base)
    return found


def _known_flags(stack: Stack) -> int:
    return sum(isinstance(item, Setting) and bool(item.targets) for item in stack.command_line.items)


def _with_own_option(item: Diagnostic) -> Diagnostic:
    """The diagnostic with a hint that says `--to`, where `validate` would say `--release`."""
    if item.fix and item.fix.other_release:
        return replace(item, hint=item.fix._replace(migrate_to=None).hint(option="--to"))
    return item
