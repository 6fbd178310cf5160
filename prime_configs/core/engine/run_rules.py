"""Runs followed defaults and rules over typed sections, and records what they set."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ValidationError

from prime_configs.core.engine.objects import adopted
from prime_configs.core.errors.field_errors import UNKNOWN_KEY, FieldError
from prime_configs.core.errors.formatting import listed, shortened, shown
from prime_configs.core.paths import ABSENT, SCALARS, KeyPath, as_path, child, dotted, is_model, lookup, starts_with
from prime_configs.core.provenance import Derivation, Record, given, snapshot
from prime_configs.core.pydantic_compat import fields_in, written_keys
from prime_configs.core.relations import Follows, expand, read
from prime_configs.core.rules import Assignment, Outcome, RuleMessage, UnknownKey, Unsettled, reject
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.follows import follows_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.sections import sections_of
from prime_configs.core.schema.shapes import is_section


def unsettle(holder: Any, pattern: KeyPath) -> None:
    """Remove the keys that match `pattern`, so that no rule reads them. A key in a plain dict takes the dict along."""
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
    if key[-1] in fields_in(holder):
        return holder.__dict__
    if (extras := getattr(holder, "model_extra", None)) is None:
        raise TypeError(f"a rule derives {dotted(key)}, which this config does not have")
    return extras


def _fitted(value: Any, holder: Any, key: KeyPath) -> Any:
    """A derived section, converted to the subclass that `extend` has put at its key, if there is one."""
    cls, holder_class = type(value), type(holder)
    if not (is_section(cls) and is_section(holder_class)):
        return value
    declared = fields_of(holder_class).keys.get(str(key[-1]))
    fitting = declared.shape.stand_in(cls) if declared else cls
    return value if fitting is cls else fitting(**given(value))


class RuleRunner:
    def __init__(self, root: Section, record: Record) -> None:
        self.rule_messages: list[tuple[KeyPath, RuleMessage]] = []
        """The errors and warnings of rules, each with the path of its rule's section."""
        self.field_errors: list[FieldError] = []
        self.replaced: dict[KeyPath, tuple[Any, KeyPath, Assignment]] = {}
        """For each key that a rule overwrote: its value before, and the last rule's section and assignment."""
        self.blamed_values: dict[KeyPath, Any] = {}
        """The values of keys that were unsettled after an error, for the messages that still name them."""
        self._root = root
        self._record = record
        self._waiting: dict[KeyPath, tuple[KeyPath, Section, Follows]] = {}
        """By its target, each followed default that is still to settle, after the section that declares it."""
        self._holders: dict[KeyPath, Any] = {}
        """The section that has each target. Kept apart, since a tuple for each would slow the garbage collector."""
        self._settling: list[KeyPath] = []
        self._source_values: dict[KeyPath, Any] = {}
        self._adopted = False

    def run(self) -> None:
        sections = sections_of(self._root)
        for path, section in sections:
            for follows in follows_of(type(section)):
                declared = path, section, follows
                for above, holder in expand(section, follows.target[:-1], path):
                    if is_model(holder):
                        target = (*above, follows.target[-1])
                        self._waiting[target], self._holders[target] = declared, holder
        for target in list(self._waiting):
            self._settle(target)
        sections = sections_of(self._root) if self._adopted else sections
        for path, section in sections:
            for rule in fields_of(type(section)).rules:
                blamed: list[str | KeyPath] | None = None
                try:
                    for outcome in rule(section):
                        blamed = self._take(outcome, section, path, blamed)
                except Unsettled:
                    blamed = blamed or []
                if blamed is not None:
                    for key in (*blamed, *getattr(rule, "sets", ())):
                        self._withdraw(section, path, as_path(key))
        self._add_cautions(sections)

    def _add_cautions(self, sections: list[tuple[KeyPath, Section]]) -> None:
        covered: KeyPath | None = None
        for path, section in reversed(sections):
            if (covered is None or not starts_with(path, covered)) and (cautions := type(section).__cautions__):
                self.rule_messages += [(path, message) for message in cautions(section)]
                if not (covered := path):
                    return

    def _take(
        self, outcome: Outcome, section: Section, path: KeyPath, blamed: list[str | KeyPath] | None
    ) -> list[str | KeyPath] | None:
        """Apply one outcome of a rule. Takes and returns the keys of the rule's errors so far; None if it has none."""
        if isinstance(outcome, Assignment):
            key = as_path(outcome.key)
            self._assign(read(section, key[:-1]), path, key, outcome)
            return blamed
        if isinstance(outcome, UnknownKey):
            holder, value = type(lookup(section, outcome.key[:-1])), lookup(section, outcome.key)
            self.field_errors.append(FieldError(UNKNOWN_KEY, path + outcome.key, value, None, holder, outcome.hint))
            return blamed or []
        self.rule_messages.append((path, outcome))
        if outcome.severity == "error":
            blamed = blamed or []
            blamed += outcome.keys[:1]
        return blamed

    def _withdraw(self, section: Section, path: KeyPath, pattern: KeyPath) -> None:
        self.blamed_values.update(expand(section, pattern, path))
        unsettle(section, pattern)

    def _assign(self, holder: Any, path: KeyPath, key: KeyPath, assignment: Assignment) -> None:
        """Set a derived value in `holder`, and record it. `key` is relative to the rule's section, at `path`."""
        values, value = _values_of(holder, key), assignment.value
        if not assignment.quiet:
            before = self.replaced[path + key][0] if path + key in self.replaced else child(holder, key[-1])
            self.replaced[path + key] = (before, path, assignment)
        recorded = value
        if type(value) not in SCALARS:
            value = _fitted(value, holder, key)
            recorded, value = snapshot(value), adopted(value, self._record, path + key)
            self._adopted = self._adopted or bool(sections_of(value))
        self._record.derivations.append(Derivation(path, key, recorded, assignment.sources, assignment.why))
        values[key[-1]] = value

    def _settle(self, target: KeyPath) -> None:
        """Apply the followed default for `target`, after those that it reads."""
        if target not in self._waiting:
            return
        (path, section, follows), holder = self._waiting[target], self._holders[target]
        if target in self._settling:
            ring = " -> ".join(map(dotted, [*self._settling[self._settling.index(target) :], target]))
            raise TypeError(f"followed defaults form a ring: {ring}")
        name = str(target[-1])
        written = name in written_keys(holder)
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
        self, section: Section, path: KeyPath, follows: Follows, holder: Section, key: KeyPath, written: bool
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
            self.rule_messages.append((path, reject(message, *follows.sources, code="bad-value")))
            raise Unsettled(key) from error
        current = holder.__dict__.get(str(key[-1]), ABSENT)
        if value != current and not (shape := fields_of(type(holder)).keys[str(key[-1])].shape).nested:
            try:
                value = shape.convert(value)
            except ValidationError as error:
                reason = error.errors()[0]["msg"].removeprefix("Input ")
                message = f"{dotted(key)} {reason}, but {follows.why}, which gives {shown(value, key)}"
                self.rule_messages.append((path, reject(message, *follows.sources, code="bad-value")))
                raise Unsettled(key) from error
        if follows.when == "always" and written and current is not ABSENT and value != current:
            hint = f"delete it, and set {listed(map(dotted, follows.sources))} instead"
            message = f"{dotted(key)} cannot be set: {follows.why}"
            self.rule_messages.append((path, reject(message, key, *follows.sources, hint=hint, code="derived-key")))
            return
        self._assign(holder, path, key, Assignment(key, value, follows.sources, follows.why, quiet=True, hint=None))

    def _settled_value(self, section: Section, path: KeyPath, source: KeyPath) -> Any:
        for depth in range(1, len(source) + 1):
            self._settle(path + source[:depth])
        value = read(section, source)
        if type(value) not in SCALARS and sections_of(value):
            for target in list(self._waiting_below(path + source)):
                self._settle(target)
        return value

    def _waiting_below(self, prefix: KeyPath) -> Iterator[KeyPath]:
        return (target for target in self._waiting if starts_with(target, prefix))
