"""Follows the references in a merged table."""

import os
import re
from collections.abc import Callable, MutableMapping
from typing import Any, NamedTuple

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import nearest, shortened, shown, shown_key
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.errors.secret_names import is_secret_path
from prime_configs.core.paths import ABSENT, KeyPath, child, lookup
from prime_configs.loading.limits import Budget
from prime_configs.loading.references.marks import has_reference, is_missing, with_entries
from prime_configs.loading.references.scheduling import Failed, Scheduler, Steps, Task
from prime_configs.loading.references.syntax import BadReference, Call, Lookup, Text, parse

_MOST_SUGGESTIONS = 20


class Unresolved(str):
    """The text of a reference or `???` that could not be resolved. It takes the value's place in the result."""

    __slots__ = ()


class Found(NamedTuple):
    """What a reference leads to."""

    value: Any
    path: KeyPath | None = None
    """Its key, if it is part of the table, and so may hold references. None for a computed value."""


class _DeadEnd(NamedTuple):
    """The last value on a path that exists, and the keys that were still to follow."""

    holder: Found
    rest: list[str]


class Evaluator:
    """Resolves the references in one table. Its methods raise Overspent if the result would be too large.

    `oc.env` looks in `variables` before the environment, and stores there each variable that it reads.
    `unwritten` gives the value for a path that the table lacks: ABSENT if there is none, or it raises Failed.
    `reading` may change a scalar that a reference leads to.
    """

    def __init__(
        self,
        table: dict[str, Any],
        budget: Budget,
        variables: MutableMapping[str, str | None],
        unwritten: Callable[[KeyPath, bool], Any] = lambda path, has_default: ABSENT,
        reading: Callable[[KeyPath, Any], Any] = lambda path, value: value,
    ) -> None:
        self.findings: list[Finding] = []
        self.sources: dict[KeyPath, KeyPath] = {}
        """For each value that is exactly one reference: where what it leads to is written."""
        self.secrets: dict[str, str] = {}
        """The names of the secret variables that were read, by their text."""
        self.needed: set[KeyPath] = set()
        """The keys that are `???`, and that a reference leads to."""
        self.current: KeyPath = ()
        """The reference that was last worked on."""
        self._table, self._budget, self._variables = table, budget, variables
        self._growth = Budget()  # Bounds the result, as the other budget does the work.
        self._unwritten, self._reading = unwritten, reading
        self._scheduler = Scheduler(self._report_ring)
        self._incomplete: set[int] = set()
        self._in_rings: set[KeyPath] = set()

    def resolved(self) -> Any:
        """The table with its references resolved. It may share inner tables with the input, so do not edit it."""
        return self._scheduler.run(self._final(Found(self._table, ())))

    def target(self, path: KeyPath, text: str) -> Found | None:
        """What `text` would lead to if it stood at `path`; None if nowhere."""
        try:
            found: Found = self._scheduler.run(self._follow(path, text))
        except Failed:
            return None
        return found

    def _final(self, found: Found) -> Steps:
        if found.path is not None and (isinstance(found.value, (dict, list)) or has_reference(found.value)):
            return (yield Task(self._complete, found.path, found.value))
        if found.path is not None and is_missing(found.value):
            raise Failed
        return found.value

    def _complete(self, path: KeyPath, value: Any) -> Steps:
        """A table, list or reference, with everything in it resolved."""
        if isinstance(value, str):
            found = yield Task(self._follow, path, value)
            return (yield from self._copy(found, path))
        entries, is_whole = {}, True
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            try:
                entries[key] = yield from self._final(Found(inner, (*path, key)))
            except Failed:
                entries[key] = Unresolved(inner)
            is_whole &= not isinstance(entries[key], Unresolved) and id(entries[key]) not in self._incomplete
        result = with_entries(value, entries) if isinstance(value, dict) else list(entries.values())
        if not is_whole:
            self._incomplete.add(id(result))
        return result

    def _copy(self, found: Found, path: KeyPath) -> Steps:
        value = yield from self._final(found)
        self.current = path
        self._growth.spend_on_copy(value, len(path))
        return value

    def _follow(self, path: KeyPath, text: str) -> Steps:
        """What a reference leads to, as a Found. A table or list is not looked into."""
        self.current = path
        try:
            found = yield from self._evaluate(parse(text), path)
        except BadReference as error:
            message = f"{shown_key(path)} {error.reason}"
            finding = Finding("error", "bad-reference", message, path, error.hint, at_value=True)
            self.findings.append(finding._replace(unchecked=shown_key(path)) if error.may_work else finding)
            raise Failed from None
        if found.path is not None:
            self.sources[path] = found.path
        return found

    def _evaluate(self, node: Any, at: KeyPath) -> Steps:
        if isinstance(node, Text):
            return Found((yield from self._joined(node.pieces, at)))
        if isinstance(node, Lookup):
            return (yield from self._lookup(node, at))
        if isinstance(node, Call):
            arguments = []
            for argument in node.arguments:
                arguments.append((yield from self._evaluate(argument, at)))
            if not 1 <= len(arguments) <= 2 or not isinstance(arguments[0].value, str):
                first = "a path" if node.resolver == "oc.select" else "a name"
                hint = f"it takes {first} as text, in quotes if need be, and then at most a default"
                raise BadReference(f"gives {node.resolver} the wrong arguments", hint)
            name = yield from self._final(arguments[0])
            self._budget.spend(characters=len(name) if arguments[0].path else 0)
            resolver = self._select if node.resolver == "oc.select" else self._variable
            return (yield from resolver(name, arguments[1] if arguments[1:] else None, at))
        if isinstance(node, (dict, list)):
            entries = {}
            for key, inner in node.items() if isinstance(node, dict) else enumerate(node):
                entries[key] = yield from self._whole(inner, at)
            return Found(entries if isinstance(node, dict) else list(entries.values()))
        return Found(node)

    def _whole(self, node: Any, at: KeyPath) -> Steps:
        """The resolved value of a parsed node. Raises Failed if any part of it cannot be resolved."""
        found = node if isinstance(node, Found) else (yield from self._evaluate(node, at))
        value = yield from self._final(found)
        if id(value) in self._incomplete:
            raise Failed
        return value

    def _joined(self, pieces: list[Any], at: KeyPath) -> Steps:
        texts = []
        for piece in pieces:
            if not isinstance(piece, str):
                piece = self._spelled((yield from self._whole(piece, at)), at)
            texts.append(piece)
        return "".join(texts)

    def _spelled(self, value: Any, at: KeyPath) -> str:
        self.current = at
        self._budget.spend_on_copy(value, 0)
        try:
            text = str(value)
        except ValueError:
            raise BadReference("refers to a number that is too long to spell") from None
        self._budget.spend(characters=0 if isinstance(value, str) else len(text))
        return text

    def _lookup(self, node: Lookup, at: KeyPath) -> Steps:
        texts = []
        for piece in node.pieces:
            if not isinstance(piece, str):
                piece = yield from self._whole(piece, at)
                if not isinstance(piece, str):
                    hint = "a key has to be text; for an index, write ${oc.select:list.${index}}"
                    raise BadReference(f"uses {shown(piece, at)} as a key in a reference", hint)
                self._budget.spend(characters=len(piece))
            texts.append(piece)
        path = "".join(texts)
        found = yield from self._walk(path, at, has_default=False)
        if isinstance(found, _DeadEnd):
            raise BadReference(f"refers to {shortened(path)}, which is not set", self._advice(found, at))
        if found.path is not None and is_missing(found.value):
            self.needed.add(found.path)
            raise Failed
        return found

    def _select(self, path: str, default: Found | None, at: KeyPath) -> Steps:
        found = yield from self._walk(path, at, has_default=True)
        if isinstance(found, _DeadEnd) or (found.path is not None and is_missing(found.value)):
            return default or Found(None)
        return found

    def _variable(self, name: str, default: Found | None, at: KeyPath) -> Steps:
        if name not in self._variables:
            self._variables[name] = os.environ.get(name) if name.isprintable() else None
        text = self._variables[name] = self._variables[name]  # Kept, even if a fallback had it.
        if text is not None:
            if text and is_secret_path((name, *at)):
                self.secrets[text] = name
            return Found(self._spelled(text, at))
        if default is None:
            hint = f"set it, or give a default: ${{oc.env:{shortened(name)},DEFAULT}}"
            reason = f"needs the environment variable {shortened(name)}, which is not set"
            raise BadReference(reason, hint, may_work=True)
        value = yield from self._whole(default, at)
        return Found(None if value is None else self._spelled(value, at))

    def _walk(self, path: str, at: KeyPath, *, has_default: bool) -> Steps:
        """Follows a dotted path from the root, or from `at` if it starts with dots, to a Found or a _DeadEnd."""
        keys = path.lstrip(".")
        dots = len(path) - len(keys)
        if not keys:
            raise BadReference("has a reference that names no key")
        if dots > len(at):
            raise BadReference(f"refers to {shortened(path)}, which is above the root", "use fewer dots")
        start = at[:-dots] if dots else ()
        here = Found(lookup(self._table, start), start)
        segments = re.sub(r"\[([^\[\]]*)\]", r".\1", keys).removeprefix(".").split(".")
        self._budget.spend(values=1)
        for index, segment in enumerate(segments):
            key = _index(segment, path) if isinstance(here.value, list) else segment
            inner = child(here.value, key)
            if inner is ABSENT:
                return self._beyond(_DeadEnd(here, segments[index:]), has_default)
            if here.path is None:
                here = Found(inner)
                continue
            inner_path = (*here.path, key)
            if has_reference(inner):
                here = yield Task(self._follow, inner_path, inner)
            else:
                here = Found(self._reading(inner_path, inner), inner_path)
        return here

    def _beyond(self, end: _DeadEnd, has_default: bool) -> Found | _DeadEnd:
        value, path = end.holder
        if path is not None and is_missing(value) and not has_default:
            self.needed.add(path)
            raise Failed
        if path is None or not isinstance(value, dict):
            return end
        found = self._unwritten((*path, *end.rest), has_default)
        return end if found is ABSENT else Found(found)

    def _advice(self, end: _DeadEnd, at: KeyPath) -> str:
        (holder, path), key = end.holder, end.rest[0]
        name = shown_key(path) if path else "the value on the way"
        if isinstance(holder, list):
            return f"the length of {name} is {len(holder)}, and entries count from 0"
        if not isinstance(holder, dict):
            return f"{name} is {'null' if holder is None else 'a single value'}, so it has no keys"
        if path == () and len(at) > 1 and key != at[-1] and lookup(self._table, (*at[:-1], key)) is not ABSENT:
            return f"a path starts at the root; for the key beside this one, write ${{.{shortened(key)}}}"
        if path == () and key.isupper() and len(end.rest) == 1:
            return f"for an environment variable, write ${{oc.env:{shortened(key)}}}; for a plain ${{, write \\${{"
        names = [name for name in holder if isinstance(name, str) and (*(path or ()), name) != at]
        if len(self.findings) < _MOST_SUGGESTIONS and (close := nearest(key, names)):
            return did_you_mean(key, close, (), f"did you mean {shown_key((*(path or ()), close, *end.rest[1:]))}?")
        return "set it, or give a default with ${oc.select:PATH,DEFAULT}"

    def _report_ring(self, paths: list[KeyPath], is_all: bool) -> None:
        paths = list(dict.fromkeys(paths))
        blamed = next((path for path in paths if isinstance(lookup(self._table, path), str)), paths[0])
        if blamed in self._in_rings:
            return
        self._in_rings.add(blamed)
        names = [shown_key(path) for path in paths] + ([] if is_all else ["..."])
        message = f"references form a cycle: {' -> '.join([*names, names[0]])}"
        self.findings.append(Finding("error", "cycle", message, blamed, "give one of them a value", at_value=True))


def _index(segment: str, path: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,100}", segment):
        raise BadReference(f"refers to {shortened(path)}, but {shortened(segment)} is no index of a list")
    return int(segment)
