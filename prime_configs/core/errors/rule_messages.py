"""Turns rules' messages, and the written values that they overwrote, into findings."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from prime_configs.core.errors.finding import MOST_MENTIONS, Finding, Mention
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, as_path, child, lookup
from prime_configs.core.provenance import Record, written_spelling
from prime_configs.core.rules import Assignment, RuleMessage
from prime_configs.core.schema.section import Section
from prime_configs.core.tables import Table


class RuleMessages:
    def __init__(self, root: Section, record: Record, blamed_values: dict[KeyPath, Any]) -> None:
        self._root = root
        self._record = record
        self._blamed_values = blamed_values

    def rule_message(self, section: KeyPath, rule_message: RuleMessage) -> Finding:
        paths = [section + as_path(key) for key in rule_message.keys]
        mentions = self._mentions(paths)
        written = (mention.path for mention in mentions if mention.state == "written")
        subject = next(written, None) or self._as_written(paths[0] if paths else section)
        severity, code, message, _, hint, unchecked = rule_message
        return Finding(severity, code, message, subject, hint, mentions, unchecked=unchecked)

    def overwrite(self, target: KeyPath, before: Any, section: KeyPath, assignment: Assignment) -> Finding | None:
        """The warning for a derivation that changed something written, if it did."""
        origin, after = self._record.origin(target), self._value(target)
        if origin is None or before is ABSENT or after is ABSENT:
            return None
        lost = tuple(islice(_lost(lookup(self._record.table, target), before, after, origin), MOST_MENTIONS))
        if not lost:
            return None
        causes = self._mentions(section + as_path(source) for source in assignment.sources)
        if after is None and isinstance(lookup(self._record.table, target), Table):
            code, change = "dropped", f"{shown_key(origin)} is dropped"
        elif [mention.path for mention in lost] == [origin]:
            result = "switched on" if hasattr(after, "model_fields_set") else f"overwritten with {shown(after, origin)}"
            code, change, lost = "overwritten", f"{lost[0]} is {result}", ()
        else:
            code, change = "overwritten", f"{shown_key(origin)} is replaced"
        hint = assignment.hint or "delete it, or change what it is derived from"
        return Finding("warning", code, f"{change}: {assignment.why}", origin, hint, lost + causes)

    def _mentions(self, paths: Iterable[KeyPath]) -> tuple[Mention, ...]:
        found: dict[KeyPath, Mention] = {}
        for path in paths:
            for mention in self._trace_back(path, set()):
                found.setdefault(mention.path, mention)
        return tuple(found.values())[:MOST_MENTIONS]

    def _trace_back(self, path: KeyPath, seen: set[KeyPath]) -> Iterator[Mention]:
        """The key itself and, if it was derived, the written keys that it came from."""
        seen.add(path)
        origin, derivation, value = self._record.origin(path), self._record.derivation(path), self._value(path)
        if derivation is not None and derivation.value is None and derivation.target != path:
            derivation = None  # A later rule dropped the section, which is not where this key came from.
        if value is ABSENT:
            value = lookup(self._record.table, path)
        if origin is not None and (
            derivation is None or derivation.copied or value == lookup(self._record.table, path)
        ):
            yield Mention(origin, shown(value, origin))
        elif derivation is None:
            if value is not ABSENT:
                yield Mention(path, shown(value, path), "default")
        else:
            below = path[len(derivation.target) :]
            sources = [s + below if self._value(s + below) is not ABSENT else s for s in derivation.sources]
            behind = [m for s in sources if s not in seen for m in self._trace_back(s, seen) if m.state == "written"]
            if value is not ABSENT:
                yield Mention(path, shown(value, path), "derived")
            yield from behind

    def _value(self, path: KeyPath) -> Any:
        value: Any = self._root
        for depth, part in enumerate(path, 1):
            value = child(value, part)
            if value is ABSENT:
                value = self._blamed_values.get(path[:depth], ABSENT)
        return value

    def _as_written(self, path: KeyPath) -> KeyPath:
        return written_spelling(self._record, path)


def _lost(raw: Any, before: Any, after: Any, origin: KeyPath) -> Iterator[Mention]:
    """The values written in `raw` that differ between `before` and `after`."""
    if isinstance(raw, Table) and (names := [name for name in raw if raw.origin(name)]):
        for name in names:
            yield from _lost(raw[name], child(before, name), child(after, name), raw.origin(name) or origin)
    elif isinstance(raw, Table):
        if after is None or after is ABSENT:
            yield Mention(origin, "{}")
    elif before != after and before is not ABSENT:
        yield Mention(origin, shown(before, origin))
