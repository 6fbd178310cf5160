"""What one file says about composition: the entries of its `defaults:` list, and its `# @package` header."""

import itertools
import re
from typing import Any, NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import listed, shortened, shown
from prime_configs.core.paths import KeyPath, child
from prime_configs.loading.dialects.paths import THE_LAUNCH, follow
from prime_configs.loading.layers import Document
from prime_configs.loading.locations import Location
from prime_configs.loading.stack import Stack

SELF = "_self_"
_HEADER_SIZE = 512


class Written(NamedTuple):
    """Where a choice was written: in a file, or in an override. The line is only looked up for an error."""

    document: Document | None = None
    path: KeyPath = ()
    origin: str | None = None

    @property
    def location(self) -> Location:
        return self.document.location(self.path, False) if self.document else Location(origin=self.origin)

    def refusal(self, message: str, hint: str | None = None, code: str = "bad-include") -> ConfigError:
        return ConfigError.of(code, message, hint=hint, **self.location.details())

    def limit(self, message: str, hint: str | None = None, code: str = "bad-include") -> ConfigError:
        """The error for what we cannot follow, although the program may take it."""
        return ConfigError.of(code, message, hint=hint, unchecked=THE_LAUNCH, **self.location.details())


class DefaultsEntry(NamedTuple):
    """`- group@package: option`, which an override can change, or `- group/name@package`, which it cannot."""

    group: str
    """As written: from the including file's folder, unless it starts with a slash."""
    option: str | list[str] | None
    package: str | None
    written: Written
    is_choice: bool = True
    is_optional: bool = False
    is_override: bool = False

    @classmethod
    def of_config(cls, name: str, package: str | None, written: Written) -> "DefaultsEntry":
        group, slash, option = name.rpartition("/")
        return cls(group or slash, option, package, written, is_choice=False)

    @property
    def is_self(self) -> bool:
        return self.option == SELF and not self.group

    def resolved(self, name: str, choices: dict[str, Any], stack: Stack) -> "DefaultsEntry":
        """The entry with its references followed, which lead to the groups' `choices`. Raises ConfigError.

        `name` is its path from the root. Hydra resolves that for a plain file, and reads the result as relative again.
        """
        text = str(self.option) if self.is_choice else name
        found = follow(choices | {"defaults": text}, ("defaults",), stack, lambda: self.written.location)
        if found is None or not isinstance(found.value, str):
            hint = f"here a reference names a group that has a choice: {shortened(listed(choices), 400) or 'none has'}"
            raise self.written.refusal(f"{shown(text)} leads to no name", hint, "bad-reference")
        if self.is_choice:
            return self._replace(option=found.value)
        return self.of_config(found.value, self.package, self.written)


def entries_of(document: Document) -> list[DefaultsEntry]:
    """Raises ConfigError."""
    if not (isinstance(document.data, dict) and "defaults" in document.data):
        return []
    items = child(document.data, "defaults")
    if isinstance(items, str) and items.endswith((".yaml", ".yml")):
        hint = "Hydra takes only a list; if the program uses Hydra's loader, start the entry with a dash"
        raise Written(document, ("defaults",)).limit("a parent file in defaults is for a loader other than Hydra", hint)
    if not isinstance(items, list):
        raise Written(document, ("defaults",)).refusal("defaults must be a list", "start each entry with a dash")
    entries = [_entry(item, Written(document, ("defaults", index))) for index, item in enumerate(items)]
    if repeated := [entry for entry in entries if entry.is_self][1:]:
        raise repeated[0].written.refusal(f"{SELF} is in this list twice", "keep one of the two")
    others = [entry for entry in entries if not entry.is_self]
    for entry, following in itertools.pairwise(others):
        if entry.is_override and not following.is_override:
            raise entry.written.refusal("an override has to follow the other entries", "move it to the end of the list")
    return entries


def _entry(item: Any, written: Written) -> DefaultsEntry:
    if isinstance(item, str):
        name, at, package = item.partition("@")
        if name == SELF and at:
            raise written.refusal(f"{SELF} takes no package", "start the file with # @package NAME")
        return DefaultsEntry.of_config(name, package if at else None, written)
    if not (isinstance(item, dict) and len(item) == 1):
        raise written.refusal("an entry is a name, or one `group: option`", "start each entry with a dash of its own")
    ((key, option),) = item.items()
    if not (option is None or all(isinstance(one, str) for one in (option if isinstance(option, list) else [option]))):
        raise written.refusal(f"an option is a name or a list of names, not {shown(option)}", "put a name in quotes")
    head, at, package = key.partition("@")
    *keywords, group = head.split(" ")
    if not group.strip("/") or set(keywords) - {"optional", "override", ""}:
        raise written.refusal(f"{shown(head)} is not a group", "only optional and override may stand before a group")
    return DefaultsEntry(
        group, option, package if at else None, written, True, "optional" in keywords, "override" in keywords
    )


def package_header(document: Document) -> str | None:
    """The package in `# @package NAME`, which counts only before any other comment or key. Raises ConfigError."""
    package = None
    for number, line in enumerate(document.text[:_HEADER_SIZE].splitlines(), 1):
        if re.match(r"\s*#\s*@", line):
            words = line.strip().lstrip("#").split()
            if len(words) != 2:
                message = "Hydra reads a first comment that starts with @ as a header, which has two words"
                raise ConfigError.of("bad-include", message, file=document.file, line=number, hint="# @package NAME")
            package = words[1] if words[0] == "@package" else package
        elif line.strip():
            break
    return package
