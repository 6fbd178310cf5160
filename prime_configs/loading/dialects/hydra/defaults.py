"""Follows `defaults:` lists from the primary config, to find the files that are merged and the key of each."""

from collections.abc import Callable
from typing import Any, NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, nearest, shortened, shown
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import DEEPEST_NESTING
from prime_configs.loading.dialects.hydra.entries import SELF, DefaultsEntry, Written, entries_of, package_header
from prime_configs.loading.dialects.hydra.search_path import SearchPath
from prime_configs.loading.dialects.hydra.syntax import Override
from prime_configs.loading.layers import Document
from prime_configs.loading.references.marks import MISSING, has_reference
from prime_configs.loading.stack import Stack

_GLOBAL = "_global_"
_MOST_FILES = 10_000


class Included(NamedTuple):
    document: Document
    package: KeyPath
    """The key at which the file is merged in."""


class _Parent(NamedTuple):
    """The file whose defaults list is being read."""

    group: str = ""
    package: str = ""
    chain: tuple[str | None, ...] = ()
    """Its path, after those of the files that led to it."""
    is_referred_to: bool = False
    """Whether a reference named it, or one of those files."""


class Defaults:
    """Of two overrides of a group the later and outer one wins, so each list is read from its end."""

    def __init__(self, search_path: SearchPath, read: Callable[[str], Document], stack: Stack) -> None:
        self.diagnostics: list[Diagnostic] = []
        self._search_path, self._read, self._stack = search_path, read, stack
        self._included: list[Included] = []
        self._appended: list[DefaultsEntry] = []
        # By a group's key, which is `group@package` unless the package is the group's own.
        self._overrides: dict[str, DefaultsEntry] = {}
        self._deletions: dict[str, DefaultsEntry] = {}
        self._chosen: dict[str, DefaultsEntry] = {}
        self._used: list[DefaultsEntry] = []
        self._hydras_own: list[tuple[str, DefaultsEntry]] = []

    def choose(self, override: Override) -> None:
        """Take an override of a group. Raises ConfigError."""
        option, key = override.value, override.key + ("" if override.package is None else f"@{override.package}")
        is_list = isinstance(option, list) and all(isinstance(one, str) for one in option)
        if override.action == "++":
            raise override.refusal(f"{override.key} is a config group, which ++ cannot set", "write one +, or none")
        if not (isinstance(option, str) or (option is None if override.action == "~" else is_list)):
            hint = f"choose {self._options(override.key)}, or leave the group out with ~{key}"
            raise override.refusal(f"{override.key} is a config group, so it takes the name of a file", hint)
        entry = DefaultsEntry(override.key, option, override.package, Written(origin=override.label))
        if override.action == "+":
            self._appended.append(entry)
        else:
            (self._deletions if override.action else self._overrides)[key] = entry

    def files(self, primary: Document | None, name: str) -> list[Included]:
        """In the order of merging, if `diagnostics` has no error afterwards. `name` is the primary config's."""
        entry = DefaultsEntry.of_config(name, None, Written(primary))
        try:
            self._expand(entry, primary or Document("{}", "json", None), _Parent(), self._appended)
        except ConfigError as error:
            self.diagnostics += error.diagnostics
        if all(item.severity != "error" for item in self.diagnostics):
            for key, entry in (*self._overrides.items(), *self._deletions.items()):
                if entry not in self._used and not _is_hydras_own(key):
                    self.diagnostics += self._unused(key, entry).diagnostics
        return self._included[::-1]

    def of_hydra_itself(self) -> list[Any]:
        """After `files`: a defaults list with what they chose in Hydra's own groups. Empty if they chose nothing."""
        entries = [
            {"optional " * entry.is_optional + group: entry.option} if entry.is_choice else f"{group}/{entry.option}"
            for group, entry in reversed(self._hydras_own)
            if entry.written.document
        ]
        own = {key: entry for key, entry in self._overrides.items() if _is_hydras_own(key) and entry.written.document}
        overrides = [{f"override {key}": entry.option} for key, entry in own.items()]
        return [*entries, SELF, *overrides] if entries or overrides else []

    def _expand(self, entry: DefaultsEntry, document: Document, parent: _Parent, appended: list[DefaultsEntry]) -> None:
        if document.file in parent.chain:
            ring = map(str, (*parent.chain[parent.chain.index(document.file) :], document.file))
            raise entry.written.refusal(f"files include each other: {' -> '.join(ring)}", code="cycle")
        if len(self._included) > _MOST_FILES or len(parent.chain) > DEEPEST_NESTING:
            raise entry.written.refusal("the defaults lists include too many files", code="too-large")
        header = package_header(document)
        if entry.package is None and header is not None:
            entry = entry._replace(package=f"{_GLOBAL}.{header}")
        chain = (*parent.chain, document.file)
        here = _Parent(_group(entry, parent), _package(entry, parent), chain, parent.is_referred_to)
        _check_package(here.package, entry)

        entries = entries_of(document)
        if entries and appended and all(other.is_override for other in entries):
            message = "Hydra drops this file's own keys, as a group is added to a defaults list of overrides alone"
            hint = f"add {SELF} to the list"
            self.diagnostics.append(Diagnostic("warning", "dropped", message, file=document.file, hint=hint))
        elif not any(other.is_self for other in entries):
            entries.append(DefaultsEntry.of_config(SELF, None, entry.written))
        for other in (other for other in entries if other.is_override):
            if here.is_referred_to:
                raise other.written.refusal("a file that a reference chose cannot override a group", "move it above")
            self._overrides.setdefault(_key(other, here), other)
        self._follow([*entries, *appended], document, here)

    def _follow(self, entries: list[DefaultsEntry], document: Document, here: _Parent) -> None:
        """Include what one list names. An entry with a reference keeps its place, but waits for the others' choices."""
        waiting: list[tuple[int, DefaultsEntry]] = []
        for other in reversed(entries):
            if other.is_self:
                self._included.append(Included(document, tuple(here.package.split(".")) if here.package else ()))
            elif not other.is_override and _is_hydras_own(group := _group(other, here)):
                self._hydras_own.append((group, other))
            elif not other.is_override:
                if other.is_choice and (override := self._overrides.get(_key(other, here))):
                    self._used.append(override)
                    other = other._replace(option=override.option, written=override.written)
                if has_reference(other.option if other.is_choice else _name(other, here)):
                    waiting.append((len(self._included), other))
                else:
                    self._include(other, here)
        choices, count = {key: chosen.option for key, chosen in self._chosen.items()}, len(self._included)
        for at, other in waiting if all(item.severity != "error" for item in self.diagnostics) else ():
            at += len(self._included) - count
            self._included, earlier = self._included[:at], self._included[at:]
            self._include(other.resolved(_name(other, here), choices, self._stack), here._replace(is_referred_to=True))
            self._included += earlier

    def _chosen_for(self, entry: DefaultsEntry, parent: _Parent) -> list[DefaultsEntry]:
        """What the entry stands for: nothing, itself, or an entry for each option of a list, last first."""
        if not entry.is_choice:
            return [entry]
        key = _key(entry, parent)
        if isinstance(entry.option, list):
            if any(map(has_reference, entry.option)):
                raise entry.written.refusal("Hydra follows no reference in a list of options", "write the names")
            configs = (
                DefaultsEntry.of_config(f"{entry.group}/{one}", entry.package, entry.written) for one in entry.option
            )
            return [config._replace(is_optional=entry.is_optional) for config in configs][::-1]
        if (deletion := self._deletions.get(key)) and deletion.option in (None, entry.option):
            self._used.append(deletion)
            return []
        later = self._chosen.setdefault(key, entry)
        if later is not entry and (later.option != entry.option or self._is_plain_file(entry, parent)):
            hint = f"to change the choice, write {key}=OPTION without a +, or `override` before it in a list"
            raise later.written.refusal(f"the group {key} is chosen twice", hint)
        if entry.option == MISSING:
            hint = f"write {key}=OPTION, with {self._options(_group(entry, parent))}"
            raise entry.written.refusal(f"the group {key} has to be chosen", hint, "missing-value")
        return [] if entry.option is None else [entry]

    def _is_plain_file(self, entry: DefaultsEntry, parent: _Parent) -> bool:
        """Whether it is a file that includes nothing. Hydra notices that a choice is repeated only for those."""
        file = entry.option and self._search_path.config(_name(entry, parent))
        return bool(file) and all(other.is_override for other in entries_of(self._read(str(file))))

    def _include(self, entry: DefaultsEntry, parent: _Parent) -> None:
        try:
            for chosen in self._chosen_for(entry, parent):
                if file := self._search_path.config(_name(chosen, parent)):
                    self._expand(chosen, self._read(file), parent, [])
                elif not chosen.is_optional or self._search_path.absent:
                    raise no_such_config(self._search_path, _group(chosen, parent), str(chosen.option), chosen.written)
        except ConfigError as error:
            if error.diagnostics[0].code == "too-large":
                raise
            self.diagnostics += error.diagnostics

    def _options(self, group: str) -> str:
        return shortened(listed(self._search_path.options(group)), 400) or "a file in that folder"

    def _unused(self, key: str, entry: DefaultsEntry) -> ConfigError:
        group = key.partition("@")[0]
        if chosen := self._chosen.get(key):
            return entry.written.refusal(f"the group {key} is {chosen.option} here, and this does not change it")
        namesakes = [other for other in self._chosen if other.partition("@")[0] == group]
        hint = f"did you mean {listed(sorted(namesakes))}?" if namesakes else None
        if hint is None and entry not in self._deletions.values():
            hint = f"to add it, write +{key}=..." if entry.written.origin else "drop the word override"
        return entry.written.refusal(f"no defaults list has the group {key}", hint)


def no_such_config(search_path: SearchPath, group: str, option: str, written: Written) -> ConfigError:
    options = search_path.options(group)
    if close := nearest(option.removesuffix(".yaml"), options):
        hint: str = did_you_mean(option.removesuffix(".yaml"), close, options, f"did you mean {close}?")
    elif options and group:
        hint = f"choose {shortened(listed(options), 400)}"
    else:
        hint = f"it was looked for in {listed((folder or '.' for folder in search_path.folders), 'and') or 'no folder'}"
    message, doubt = f"there is no config {shown(f'{group}/{option}' if group else option)}", search_path.doubt
    return written.limit(f"{message} here, but {doubt}", hint) if doubt else written.refusal(message, hint)


def _is_hydras_own(group: str) -> bool:
    """Such groups set up Hydra's launcher and logging, and leave the job's config alone."""
    return group.startswith("hydra/")


def _group(entry: DefaultsEntry, parent: _Parent) -> str:
    """The entry's folder, from the root of the search path."""
    if entry.group.startswith("/"):
        return entry.group[1:]
    return "/".join(filter(None, (parent.group, entry.group)))


def _name(entry: DefaultsEntry, parent: _Parent) -> str:
    return "/".join(filter(None, (_group(entry, parent), str(entry.option))))


def _package(entry: DefaultsEntry, parent: _Parent) -> str:
    own = entry.group.removeprefix("/").replace("/", ".") if entry.package is None else entry.package
    package = ".".join(filter(None, (parent.package, "" if own == "_here_" else own)))
    return package.rpartition(_GLOBAL)[2][1:] if _GLOBAL in package else package


def _key(entry: DefaultsEntry, parent: _Parent) -> str:
    group, package = _group(entry, parent), _package(entry, parent)
    return group if package == group.replace("/", ".") else f"{group}@{package or _GLOBAL}"


def _check_package(package: str, entry: DefaultsEntry) -> None:
    if keyword := next((word for word in ("_group_", "_name_") if word in package), None):
        raise entry.written.limit(f"{keyword} in a package is not supported", "write the package itself")
    if package and not all(package.split(".")):
        hint = "name the key to merge it at, as in ../optim@optim; @_here_ is the including file's"
        raise entry.written.refusal(f"this would be merged at {shown(package)}, which is no key", hint)
