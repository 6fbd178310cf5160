"""Runs followed defaults and rules over typed sections, and records what they set."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from prime_configs.core.display import listed, shortened, shown
from prime_configs.core.faults import UNKNOWN_KEY, Fault
from prime_configs.core.following import follows_of
from prime_configs.core.layouts import layout_of
from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, as_path, child, dotted, lookup, starts_with
from prime_configs.core.records import Derivation, Record, Trace, given, snapshot, trace_of
from prime_configs.core.relations import Follows, expand, read
from prime_configs.core.rules import Assignment, Outcome, Remark, UnknownKey, Unsettled, reject
from prime_configs.core.shapes import is_section
from prime_configs.core.tables import Table
from prime_configs.core.walking import sections_of

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig


def unsettle(holder: Any, pattern: KeyPath) -> None:
    """Remove the keys that `pattern` reaches, so that no rule trusts them. Within a plain value, all of it goes."""
    for depth in range(len(pattern), 0, -1):
        sections = [found for _, found in expand(holder, pattern[: depth - 1]) if isinstance(found, BaseModel)]
        for section in sections:
            section.__dict__.pop(str(pattern[depth - 1]), None)
        if sections or not isinstance(lookup(holder, pattern[: depth - 1]), (dict, list)):
            return


def _values_of(holder: Any, key: KeyPath) -> Any:
    """The dict or list in which `holder` keeps the last part of `key`."""
    if isinstance(holder, (dict, list)):
        return holder
    if key[-1] in getattr(type(holder), "__pydantic_fields__", ()):
        return holder.__dict__
    if (extras := getattr(holder, "__pydantic_extra__", None)) is None:
        raise TypeError(f"a rule derives {dotted(key)}, which this config does not have")
    return extras


def _fitted(value: Any, holder: Any, key: KeyPath) -> Any:
    """A derived section, as the subclass that an extended schema has in its place."""
    cls, holder_class = type(value), type(holder)
    if not (is_section(cls) and is_section(holder_class)):
        return value
    declared = layout_of(holder_class).keys.get(str(key[-1]))
    fitting = declared.shape.stand_in(cls) if declared else cls
    return value if fitting is cls else fitting(**given(value))


class Deriver:
    def __init__(self, root: BaseConfig, record: Record) -> None:
        self.remarks: list[tuple[KeyPath, Remark]] = []
        """Each with the path of the section whose rule made it."""
        self.faults: list[Fault] = []
        self.replaced: dict[KeyPath, tuple[Any, KeyPath, Assignment]] = {}
        """For each key that a rule overwrote: its value before, and the last rule's section and assignment."""
        self.blamed_values: dict[KeyPath, Any] = {}
        """The values of keys that were unsettled after an error, for the messages that still name them."""
        self._root = root
        self._record = record
        self._waiting: dict[KeyPath, tuple[KeyPath, BaseConfig, Follows, Any]] = {}
        self._settling: list[KeyPath] = []
        self._source_values: dict[KeyPath, Any] = {}
        self._adopted = False

    def run(self) -> None:
        sections = sections_of(self._root)
        for path, section in sections:
            for follows in follows_of(type(section)):
                for above, holder in expand(section, follows.target[:-1], path):
                    if hasattr(type(holder), "__pydantic_fields__"):
                        self._waiting[(*above, follows.target[-1])] = (path, section, follows, holder)
        for target in list(self._waiting):
            self._settle(target)
        for path, section in sections_of(self._root) if self._adopted else sections:
            for rule in layout_of(type(section)).rules:
                blamed: list[str | KeyPath] | None = None
                try:
                    for outcome in rule(section):
                        blamed = self._take(outcome, section, path, blamed)
                except Unsettled:
                    blamed = blamed or []
                if blamed is not None:
                    for key in (*blamed, *getattr(rule, "sets", ())):
                        self._withdraw(section, path, as_path(key))

    def _take(
        self, outcome: Outcome, section: BaseConfig, path: KeyPath, blamed: list[str | KeyPath] | None
    ) -> list[str | KeyPath] | None:
        """`blamed` has the keys that the rule's errors so far are about, and is None while it has found none."""
        if isinstance(outcome, Assignment):
            key = as_path(outcome.key)
            self._assign(read(section, key[:-1]), path, key, outcome)
            return blamed
        if isinstance(outcome, UnknownKey):
            holder, value = type(lookup(section, outcome.key[:-1])), lookup(section, outcome.key)
            self.faults.append(Fault(UNKNOWN_KEY, path + outcome.key, value, None, holder, outcome.hint))
            return blamed or []
        self.remarks.append((path, outcome))
        if outcome.severity == "error":
            blamed = blamed or []
            blamed += outcome.keys[:1]
        return blamed

    def _withdraw(self, section: BaseConfig, path: KeyPath, pattern: KeyPath) -> None:
        for place, value in expand(section, pattern, path):
            self.blamed_values[place] = value
        unsettle(section, pattern)

    def _assign(self, holder: Any, path: KeyPath, key: KeyPath, assignment: Assignment) -> None:
        """`holder` has the last part of `key`, which is below the section at `path`."""
        values, value = _values_of(holder, key), assignment.value
        if not assignment.quiet:
            before = self.replaced[path + key][0] if path + key in self.replaced else child(holder, key[-1])
            self.replaced[path + key] = (before, path, assignment)
        recorded = value
        if type(value) not in SCALARS:
            value = _fitted(value, holder, key)
            recorded, value = snapshot(value), self._adopt(value, path + key)
        self._record.derivations.append(Derivation(path, key, recorded, assignment.sources, assignment.why))
        values[key[-1]] = value

    def _adopt(self, value: Any, path: KeyPath) -> Any:
        """A deep copy of `value` whose sections know their new place."""
        if type(value) in SCALARS:
            return value
        if type(value) is list:
            return [self._adopt(item, (*path, index)) for index, item in enumerate(value)]
        if type(value) is dict:
            return {key: self._adopt(inner, (*path, key)) for key, inner in value.items()}
        if not is_section(type(value)):
            return copy.deepcopy(value) if isinstance(value, (dict, list, set, BaseModel)) else value
        self._adopted = True
        section, trace = BaseModel.__copy__(value), trace_of(value)
        for values in (section.__dict__, section.__pydantic_extra__ or {}):
            values.update(self._adopt(values, path))
        object.__setattr__(section, "__trace__", Trace(self._record, path, trace.table if trace else Table()))
        return section

    def _settle(self, target: KeyPath) -> None:
        """Apply the followed default for `target`, after those that it reads."""
        if target not in self._waiting:
            return
        path, section, follows, holder = self._waiting[target]
        if target in self._settling:
            ring = " -> ".join(map(dotted, [*self._settling[self._settling.index(target) :], target]))
            raise TypeError(f"followed defaults form a ring: {ring}")
        name = str(target[-1])
        written = name in holder.__pydantic_fields_set__
        applies = holder.__dict__.get(name, ABSENT) is None if follows.when == "null" else not written
        if applies or follows.when == "always":
            self._settling.append(target)
            try:
                self._follow(section, path, follows, holder, target[len(path) :], written)
            except Unsettled:
                holder.__dict__.pop(name, None)
            self._settling.pop()
        del self._waiting[target]

    def _follow(
        self, section: BaseConfig, path: KeyPath, follows: Follows, holder: BaseConfig, key: KeyPath, written: bool
    ) -> None:
        inputs = []
        for source in follows.sources:
            if path + source not in self._source_values:
                self._source_values[path + source] = self._settled_value(section, path, source)
            inputs.append(self._source_values[path + source])
            if inputs[-1] is ABSENT:
                return  # A section that the source stands in is switched off.
        try:
            value = follows.compute(*inputs) if follows.compute else inputs[0]
        except (ValueError, ArithmeticError) as error:
            message = f"{dotted(key)} cannot be computed: {shortened(str(error), 200)}"
            self.remarks.append((path, reject(message, *follows.sources, code="bad-value")))
            raise Unsettled(key) from error
        current = holder.__dict__.get(str(key[-1]), ABSENT)
        if value != current and not (shape := layout_of(type(holder)).keys[str(key[-1])].shape).nested:
            try:
                value = shape.convert(value)
            except ValidationError as error:
                reason = error.errors()[0]["msg"].removeprefix("Input ")
                message = f"{dotted(key)} {reason}, but {follows.why}, which gives {shown(value, key)}"
                self.remarks.append((path, reject(message, *follows.sources, code="bad-value")))
                raise Unsettled(key) from error
        if follows.when == "always" and written and current is not ABSENT and value != current:
            hint = f"delete it, and set {listed(map(dotted, follows.sources))} instead"
            message = f"{dotted(key)} cannot be set: {follows.why}"
            self.remarks.append((path, reject(message, key, *follows.sources, hint=hint, code="derived-key")))
            return
        self._assign(holder, path, key, Assignment(key, value, follows.sources, follows.why, quiet=True, hint=None))

    def _settled_value(self, section: BaseConfig, path: KeyPath, source: KeyPath) -> Any:
        for depth in range(1, len(source) + 1):
            self._settle(path + source[:depth])
        value = read(section, source)
        if type(value) not in SCALARS and sections_of(value):
            for target in list(self._waiting_below(path + source)):
                self._settle(target)
        return value

    def _waiting_below(self, prefix: KeyPath) -> Iterator[KeyPath]:
        return (target for target in self._waiting if starts_with(target, prefix))
