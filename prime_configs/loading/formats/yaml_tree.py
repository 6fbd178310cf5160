"""Builds plain data from PyYAML's events. Its own loader recurses, and expands aliases without a bound."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

from prime_configs.core.errors.formatting import shortened, shown_key
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import DEEPEST_NESTING
from prime_configs.loading.formats.yaml_scalars import STANDARD_TAG, read_plain, read_tagged, unsupported
from prime_configs.loading.limits import Budget, Overspent
from prime_configs.loading.locations import KeySpans, Span

ODD_SPACE = "[\u00a0\u2000-\u200b\u202f\u205f\u3000]"
"""What looks like a blank, and is a letter to YAML."""


class YamlRefusal(Exception):
    """Something that PyYAML's parser lets through, but a config cannot hold."""

    def __init__(self, message: str, span: Span, hint: str | None = None, code: str = "syntax") -> None:
        self.message, self.span, self.hint, self.code = message, span, hint, code


class Node(NamedTuple):
    """A value, and where it stands in the text."""

    value: Any
    span: Span
    entries: "dict[Any, tuple[Span, Node]] | None" = None
    """What a container holds, each with the span of its key."""

    def key_spans(self, path: KeyPath = ()) -> Iterable[tuple[KeyPath, KeySpans]]:
        for key, (span, node) in (self.entries or {}).items():
            yield (*path, key), KeySpans(span, node.span)
            yield from node.key_spans((*path, key))


class YamlTree:
    """Reads one document. The value of an alias is shared with its anchor, not copied."""

    def __init__(self, events: Iterable[Any]) -> None:
        self._events = iter(events)
        self._anchors: dict[str, Node | None] = {}
        self._budget = Budget()
        self.root = Node(None, Span(0, 0))
        self.odd_space_at: int | None = None
        """The start of the first unquoted text that has an ODD_SPACE where a blank was surely meant."""
        has_document = False
        for event in self._events:
            if _is(event, "DocumentStart"):
                if has_document:
                    raise YamlRefusal("a second document starts here", _span(event), "put each in a file of its own")
                self.root, has_document = self._node(next(self._events), 0), True

    def _node(self, event: Any, depth: int, *, is_key: bool = False) -> Node:
        if _is(event, "Alias"):
            return self._alias(event, depth)
        if event.anchor is not None:
            if event.anchor in self._anchors:
                raise YamlRefusal(f"the anchor &{shortened(event.anchor)} is defined twice", _span(event))
            self._anchors[event.anchor] = None
        node = _scalar(event, is_key) if _is(event, "Scalar") else self._container(event, depth)
        if self.odd_space_at is None and _has_odd_space(event):
            self.odd_space_at = node.span.start
        if event.anchor is not None:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: Any, depth: int) -> Node:
        node = self._anchors.get(event.anchor)
        if node is None:
            reason = "stands inside its own anchor" if event.anchor in self._anchors else "has no anchor before it"
            hint = "if it is text, put it in quotes"
            raise YamlRefusal(f"the alias *{shortened(event.anchor)} {reason}", _span(event), hint)
        try:
            self._budget.spend_on_copy(node.value, depth)
        except Overspent as excess:
            raise YamlRefusal(f"aliases expand to {excess}", _span(event), code="too-large") from None
        return node._replace(span=_span(event))

    def _container(self, event: Any, depth: int) -> Node:
        is_table = _is(event, "MappingStart")
        if event.tag not in (None, "!", STANDARD_TAG + ("map" if is_table else "seq")):
            raise YamlRefusal(unsupported(event.tag), _span(event))
        if depth > DEEPEST_NESTING:
            message = f"tables and lists may be nested {DEEPEST_NESTING} levels at most"
            raise YamlRefusal(message, _span(event), code="too-large")
        if is_table:
            entries = self._table_entries(depth)
            return Node({key: node.value for key, (_, node) in entries.items()}, _span(event), entries)
        items = []
        while not _is(inner := next(self._events), "SequenceEnd"):
            items.append(self._node(inner, depth + 1))
        return Node([item.value for item in items], _span(event), {i: (n.span, n) for i, n in enumerate(items)})

    def _table_entries(self, depth: int) -> dict[Any, tuple[Span, Node]]:
        own: dict[Any, tuple[Span, Node]] = {}
        inherited: dict[Any, tuple[Span, Node]] = {}
        while not _is(event := next(self._events), "MappingEnd"):
            key = self._node(event, depth + 1, is_key=True)
            if not isinstance(key.value, str):
                raise YamlRefusal("a key has to be text", key.span, "a value that starts with { or [ needs quotes")
            if key.value in own:
                message = f"{shown_key((key.value,))} is written twice in this table"
                raise YamlRefusal(message, key.span, "keep one of the two", "duplicate-key")
            node = self._node(next(self._events), depth + 1)
            if key.value == "<<" and _is(event, "Scalar") and not event.style:
                inherited |= _merged_entries(node)
            else:
                own[key.value] = key.span, node
        return inherited | own


def _scalar(event: Any, is_key: bool) -> Node:
    try:
        if event.tag not in (None, "!"):
            value = read_tagged(event.value, event.tag)
        else:
            value = read_plain(event.value) if event.implicit[0] and not is_key else event.value
    except ValueError as error:
        raise YamlRefusal(str(error), _span(event)) from None
    return Node(event.value if is_key else value, _span(event))


def _has_odd_space(event: Any) -> bool:
    if not _is(event, "Scalar") or event.style or event.value.isascii():
        return False
    return bool(re.search(f"(^-?|:){ODD_SPACE}|{ODD_SPACE}$", event.value))


def _merged_entries(node: Node) -> dict[Any, tuple[Span, Node]]:
    """What `<<` brings in. Of several tables, the first wins."""
    tables = [item for _, item in (node.entries or {}).values()] if isinstance(node.value, list) else [node]
    entries: dict[Any, tuple[Span, Node]] = {}
    for table in reversed(tables):
        if not isinstance(table.value, dict):
            raise YamlRefusal("<< takes a table, or a list of tables", table.span)
        entries |= table.entries or {}
    return entries


def _is(event: Any, kind: str) -> bool:
    """Whether the event is of this kind. It goes by name, so that this module imports without PyYAML."""
    return type(event).__name__ == f"{kind}Event"


def _span(event: Any) -> Span:
    return Span(event.start_mark.index, event.end_mark.index)
