"""Relations between keys that are declared as data, in a section's `__rules__`."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

from prime_configs.core.errors.formatting import listed, nearest, shown
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import ABSENT, KeyPath, as_path, child, dotted
from prime_configs.core.pydantic_compat import fields_in
from prime_configs.core.rules import Outcomes, Unsettled, reject


def expand(holder: Any, pattern: KeyPath, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any]]:
    """The path and value of everything that `pattern` reaches, where `*` is each entry of a list or table."""
    for depth, part in enumerate(pattern):
        if part == "*":
            entries = enumerate(holder) if isinstance(holder, list) else holder.items() if holder else ()
            for key, entry in entries:
                yield from expand(entry, pattern[depth + 1 :], (*path, *pattern[:depth], key))
            return
        holder = child(holder, part)
        if holder is ABSENT:
            return
    yield (*path, *pattern), holder


def read(holder: Any, path: KeyPath) -> Any:
    """Like `lookup`, but raises Unsettled at a key that failed validation."""
    for part in path:
        inner = child(holder, part)
        if inner is ABSENT and part in fields_in(holder):
            raise Unsettled(part)
        holder = inner
    return holder


class Follows:
    """A default that follows another key, or is computed from several.

    Followed defaults settle before any other rule, each after those that it reads, so they chain in any order.
    `when` says when the target follows: if it is "unwritten", if it is "null", or "always", in which case
    a different written value is an error. A section that follows another does so key by key.
    """

    def __init__(
        self,
        target: str | KeyPath,
        *sources: str | KeyPath,
        compute: Callable[..., Any] | None = None,
        when: Literal["unwritten", "null", "always"] = "unwritten",
    ) -> None:
        if when not in ("unwritten", "null", "always"):
            raise TypeError(f'when is "unwritten", "null" or "always", not {when!r}')
        if compute is None and len(sources) != 1:
            raise TypeError(f"{target} needs one source to follow, or a function that computes it")
        self.target = as_path(target)
        self.sources = tuple(map(as_path, sources))
        self.compute = compute
        self.when = when
        self.why = f"it {'is computed from' if compute else 'follows'} {listed(map(dotted, self.sources), 'and')}"


class Names:
    """A value that must name an entry of a table or list elsewhere in the section.

    `by` is the key that holds an entry's name; without it, a table's keys or a list's items are the names.
    `among` may hold `{key}`, which stands for the value of that key beside the name.
    """

    def __init__(self, key: str, *, among: str, by: str | None = None) -> None:
        self.key = as_path(key)
        self.among = among
        self.by = by

    def __call__(self, section: Any) -> Outcomes:
        for path, name in expand(section, self.key):
            if name is None:
                continue
            among = tuple(
                read(section, (*path[:-1], part[1:-1])) if isinstance(part, str) and part.startswith("{") else part
                for part in as_path(self.among)
            )
            names = self._names(read(section, among))
            if name not in names:
                yield reject(
                    f"{shown(name, path)} names no entry of {dotted(among)}",
                    path,
                    hint=_suggestion(name, names),
                    code="unknown-name",
                )

    def _names(self, entries: Any) -> list[Any]:
        if not isinstance(entries, (dict, list)):
            return []
        if self.by is None:
            return list(entries)
        return [read(entry, as_path(self.by)) for entry in (entries.values() if isinstance(entries, dict) else entries)]


def _suggestion(name: Any, names: list[Any]) -> str:
    if close := nearest(str(name), map(str, names)):
        return did_you_mean(name, close, names)
    return f"the entries are {listed(map(shown, names[:20]), 'and')}" if names else "it has no entries"
