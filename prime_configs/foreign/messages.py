"""Puts what their code did with a table into words, at the keys that caused it."""

import functools
import itertools
import os
from collections.abc import Iterable, Iterator
from typing import Any

from prime_configs.core.errors.field_errors import UNKNOWN_KEY, UNKNOWN_TAG, FieldError, wrong_type
from prime_configs.core.errors.field_messages import FieldMessages
from prime_configs.core.errors.finding import MOST_MENTIONS, Finding, Mention, mention_leaves
from prime_configs.core.errors.formatting import listed, nearest, shortened, shown, shown_key
from prime_configs.core.errors.hints import one_of
from prime_configs.core.errors.secrets import mask_line
from prime_configs.core.errors.suggestions import key_hint, keys_here, union_of
from prime_configs.core.paths import ABSENT, KeyPath, has_tables, lookup, starts_with, with_value
from prime_configs.core.provenance import Record
from prime_configs.core.schema.fields import fields_of, variant_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.shapes import Shape, is_section, tags_of
from prime_configs.core.tables import NONE, tracked
from prime_configs.foreign.answers import Event, Outcome, Refusal
from prime_configs.foreign.changes import Change, part_of
from prime_configs.foreign.mistakes import SELECTORS, BrokenRule, Mistakes, by_suspicion, enclosing_key, is_named
from prime_configs.foreign.refusals import everything_in
from prime_configs.foreign.trials import Trials

_LONGEST_MESSAGE = 600
_MOST_RESPELT = 3
_REAL_IMPORTS = "to check it, install that package and pass --real-imports"


class Messages:
    """`config` is what their code made of `accepted`, or ABSENT. Paths are as they were written."""

    def __init__(self, cls: Any, record: Record, config: Any, accepted: dict[str, Any], trials: Trials) -> None:
        self._cls, self._config, self._accepted, self._trials = cls, config, accepted, trials
        self._given = record.given

    def mistakes(self, mistakes: Mistakes, *, partial: bool) -> Iterator[Finding]:
        record = Record(self._given, tracked(self._given, ()))
        for typo, meant, value in list(itertools.islice(self._corrections(mistakes), _MOST_RESPELT)):
            if typo in mistakes.keys and len(mistakes.keys) + len(mistakes.rules) > 1:
                mistakes.forget_echoes_of(typo, meant, value)
        wording = FieldMessages(self._cls, record)
        wrong_types = {rule: error for rule in mistakes.rules if (error := self._tripped_over(rule))}
        errors = [*(self._field_error(*item, record) for item in mistakes.keys.items()), *wrong_types.values()]
        found = [self._with_subclass_hint(finding) for finding in wording.findings(errors)]
        for rule in mistakes.rules:
            if rule not in wrong_types and not any(is_named(key, rule.refusal.message) for key in wording.meant):
                found.append(self._broken(rule))
        if not (found or partial or mistakes.outcome.instance):  # Whatever was taken for an echo, it is refused.
            found = [self._broken(BrokenRule(refusal, (), ())) for refusal in mistakes.outcome.refusals[:1]]
        yield from found
        for rule in mistakes.doubted:
            message = f"{shown_key(rule.causes[0])} is not checked: its validator {rule.refusal.doubt}"
            hint = _REAL_IMPORTS if "placeholder" in message else None
            finding = Finding("warning", "not-checked", message, (), hint, unchecked=_briefly(rule.causes[0]))
            yield self._at_keys(finding, rule.causes)

    @functools.cached_property
    def _outcome(self) -> Outcome | None:
        return self._trials.run(self._accepted)

    def changes(self, changes: Iterable[Change]) -> Iterator[Finding]:
        for change in changes:
            if finding := self._ignored(change) if change.result is ABSENT else self._overwritten(change):
                yield finding

    def events(self, events: Iterable[Event]) -> Iterator[Finding]:
        for event in {(event.kind, event.at or event.subject): event for event in events}.values():
            keys = () if event.kind == "stand-in" else self._keys_behind(event)
            if event.kind != "stand-in" and (keys or event.kind != "untyped"):  # A default needs no check.
                yield self._at_keys(_event_finding(event, keys), keys)

    def _corrections(self, mistakes: Mistakes) -> Iterator[tuple[KeyPath, KeyPath, Any]]:
        """Each typo in a table's name or in what chooses a class, with the key and the value that were meant."""
        for path, refusal in mistakes.keys.items():
            value = lookup(self._given, path)
            is_table = isinstance(value, dict)
            if refusal.kind == UNKNOWN_KEY and (is_table or nearest(str(path[-1]), SELECTORS)):
                meant = key_hint(self._cls, self._declaration(path)[0], path)[1]
                if meant and meant[:-1] == path[:-1] and (is_table or meant[-1] in SELECTORS):
                    other = lookup(self._given, meant)
                    yield path, meant, other | value if is_table and isinstance(other, dict) else value
            elif refusal.kind == UNKNOWN_TAG and is_table and (shape := self._declaration(path)[1]) and shape.tag:
                fitting = [tag for tag, cls in shape.variants.items() if value.keys() <= cls.model_fields.keys()]
                if tag := nearest(str(value.get(shape.tag)), map(str, shape.variants)) or next(iter(fitting), None):
                    yield path, path, value | {shape.tag: tag}

    def _field_error(self, path: KeyPath, refusal: Refusal, record: Record) -> FieldError:
        """As the engine would have it, whose tables hold their tag even if that is a default."""
        section, shape = self._declaration(path)
        table, value = lookup(record.table, path[:-1]), lookup(record.table, path)
        if refusal.holder is not None:
            section = self._cls.__mirrors__.of(refusal.holder)
            shape = next((target.shape for target in find_targets(section, path[-1:])), None)
        union = union_of(self._cls, path[:-1], section) if refusal.kind == UNKNOWN_KEY else None
        if union and union.tag and union.tag not in table:
            table.place(union.tag, tags_of(section, union.tag)[0], None)
        detail = None if refusal.kind == UNKNOWN_KEY else _cleaned(refusal.message)
        return FieldError(refusal.kind, path, value, shape, section, detail)

    def _tripped_over(self, rule: BrokenRule) -> FieldError | None:
        """A validator that runs before pydantic may crash where it expects a table, a list or text."""
        for cause in rule.causes if rule.refusal.is_accident else ():
            above = [(cause[:depth], lookup(self._given, cause[:depth])) for depth in range(1, len(cause) + 1)]
            for path, value in (*above, *everything_in(lookup(self._given, cause), cause)):
                if (shape := self._declaration(path)[1]) and _has_wrong_form(value, shape):
                    return wrong_type(shape, value, path)
        return None

    def _with_subclass_hint(self, finding: Finding) -> Finding:
        """The usual hint goes by the declared classes. A validator may have put others, a plugin's, in their place."""
        if finding.error_type != UNKNOWN_KEY or finding.code != "unknown-key" or finding.mentions:
            return finding
        above, name = finding.path[:-1], finding.path[-1]
        section: Any = lookup(self._config, above) if self._is_as_chosen(above) else ABSENT
        if lookup(section, (name,)) is not ABSENT:  # A dataclass's field with `init=False`.
            return finding._replace(hint=f"{type(section).__name__} works it out by itself, so delete it")
        for path in _keys_named(name, section, above):
            if not self._is_declared(path):
                return finding._replace(hint=one_of("it belongs at {}", finding.path, [path]))
        if is_section(type(section)) and self._is_declared(finding.path):
            return finding._replace(hint=keys_here(type(section)))
        return finding

    def _is_declared(self, path: KeyPath) -> bool:
        return any(target.trail and target.trail[-1].name == path[-1] for target in find_targets(self._cls, path))

    def _declaration(self, path: KeyPath) -> tuple[Any, Shape | None]:
        """The class of the table that has the key, and what the key can hold."""
        known = ((depth, cls) for depth in range(len(path) - 1, 0, -1) if (cls := self._class_at(path[:depth])))
        depth, root = next(known, (0, self._cls))
        rest, data = path[depth:], lookup(self._given, path[:depth])
        holder = next(iter(find_targets(root, rest[:-1], data)), None)
        implied = holder.trail[-1].implied_tag if holder and holder.trail and not holder.undeclared else None
        section = variant_of(holder.shape, lookup(data, rest[:-1]), implied) if holder else None
        return section, next((target.shape for target in find_targets(root, rest, data)), None)

    def _class_at(self, path: KeyPath) -> Any:
        """The class that their code picks for a written table, which may be a subclass. None if that is not known."""
        cls, plugin_id = type(lookup(self._config, path)), lookup(self._given, (*path, "id"))
        if isinstance(plugin_id, str) and lookup(self._accepted, (*path, "id")) is ABSENT:
            plugins = (found for found in self._cls.__plugin_sections__(plugin_id) if found.selector == "id")
            return next((found.cls for found in plugins if enclosing_key(path)[-1] in found.tables), None)
        is_built = is_section(cls) and isinstance(lookup(self._accepted, path), dict)
        return cls if is_built and self._is_as_chosen(path) else None

    def _is_as_chosen(self, path: KeyPath) -> bool:
        """Whether the sections down to `path` have their written tags. One may be taken out, to get past a rule."""
        cls, table = type(lookup(self._config, path)), lookup(self._given, path)
        written = table.items() if is_section(cls) and isinstance(table, dict) else ()
        differs = any(len(tags := tags_of(cls, key)) == 1 and value != tags[0] for key, value in written)
        return not differs and (not path or self._is_as_chosen(path[:-1]))

    def _broken(self, rule: BrokenRule) -> Finding:
        refusal = rule.refusal
        message, where = _cleaned(refusal.message), refusal.raised_at and f"the rule is at {refusal.raised_at.near}"
        if refusal.doubt:
            code, hint = "schema-failed", _REAL_IMPORTS if "placeholder" in refusal.doubt else where
            message = f"this cannot be checked, as a validator {refusal.doubt}: {message}"
        elif refusal.kind == "exception":
            code, message = "schema-failed", f"a validator fails on this config: {message}"
            hint = refusal.raised_at and f"change these keys, or mend the code at {refusal.raised_at.near}"
        elif refusal.raised_at is None and refusal.location[len(rule.table) :]:  # A value that was derived.
            code, hint, message = "bad-value", None, f"{shown_key(refusal.location)}: {message}"
        elif refusal.meant:
            code, hint = "bad-value", refusal.meant
        else:
            code, hint = "conflict", where
        finding = Finding("error", code, message, rule.table, hint, error_type=refusal.kind)
        if refusal.reads:
            mentions = tuple(self._mention(key, value) for key, value in refusal.reads[:MOST_MENTIONS])
            return finding._replace(path=refusal.reads[0][0], mentions=mentions, at_value=bool(refusal.meant))
        return self._at_keys(finding._replace(unchecked="the run" if refusal.doubt else None), rule.causes)

    def _ignored(self, change: Change) -> Finding | None:
        """For a key that their class neither has nor refuses. One that a validator reads would not take anything."""
        section = type(lookup(self._config, change.path[:-1]))
        if not is_section(section) or change.path[-1] in fields_of(section).keys:
            return None
        outcome = self._trials.run(with_value(self._accepted, change.path, [["anything"]]))
        if not (outcome and self._outcome) or outcome.instance != self._outcome.instance:
            return None
        message = f"{shown_key(change.path)} is dropped: {section.__name__} has no such key, and ignores it"
        return Finding("warning", "dropped", message, change.path, key_hint(self._cls, section, change.path)[0])

    def _overwritten(self, change: Change) -> Finding | None:
        path, (section, shape) = change.path, self._declaration(change.path)
        is_switched_on = change.written == NONE
        if is_switched_on and (section is None or getattr(section.model_fields.get(path[-1]), "default", None) is None):
            return None  # Where None is the default, it asks for a value.
        if shape and shape.opaque and not shape.is_any and not isinstance(change.written, (dict, list)):
            return None  # A URL or a size, say, which reads differently once it is parsed.

        def persists(outcome: Outcome, left_out: KeyPath) -> bool | None:
            if outcome.instance is None or starts_with(path, left_out):
                return None
            return bool(part_of(outcome.instance, path) == change.result)

        causes = list(self._trials.keys_behind(self._accepted, persists))
        why = (
            f"a validator sets it from {listed(map(shown_key, causes[:3]), 'and')}" if causes else "a validator sets it"
        )
        hint = (
            "delete it, or change what it is derived from" if causes else "write the value that is used, or delete it"
        )
        if isinstance(change.written, dict):
            mentions = mention_leaves(change.written, path) + self._mentions(causes)
            return Finding("warning", "dropped", f"{shown_key(path)} is dropped: {why}", path, hint, mentions)
        outcome = "switched on" if is_switched_on else f"overwritten with {shown(change.result, path)}"
        message = f"{self._mentions([path])[0]} is {outcome}: {why}"
        return Finding("warning", "overwritten", message, path, hint, self._mentions(causes))

    def _keys_behind(self, event: Event) -> tuple[KeyPath, ...]:
        def persists(outcome: Outcome, left_out: KeyPath) -> bool | None:
            return event in outcome.events or (None if outcome.instance is None else False)

        return by_suspicion(self._trials.keys_behind(self._accepted, persists), event.subject, self._accepted)

    def _at_keys(self, finding: Finding, keys: tuple[KeyPath, ...]) -> Finding:
        return finding._replace(path=keys[0], mentions=self._mentions(keys)) if keys else finding

    def _mentions(self, keys: Iterable[KeyPath]) -> tuple[Mention, ...]:
        return tuple(map(self._mention, list(keys)[:MOST_MENTIONS]))

    def _mention(self, key: KeyPath, default: Any = ABSENT) -> Mention:
        is_default = (written := lookup(self._given, key)) is ABSENT and default is not ABSENT
        value = default if is_default else written
        text = "null" if value is None and not self._cls.__options__.reads_none else shown(value, key)
        return Mention(key, "{...}" if has_tables(value) else text, "default" if is_default else "written")


def _event_finding(event: Event, keys: tuple[KeyPath, ...]) -> Finding:
    rule = f"the validator at {event.at.near}" if event.at else "a validator"
    what = _briefly(keys[0]) if keys else f"a rule in {os.path.basename(event.at.file)}" if event.at else "a rule"
    if event.kind in ("placeholder", "untyped"):
        lost = f"a value is not checked: its type {event.subject}"
        lost = lost if event.kind == "untyped" else f"a rule is not checked: {rule} calls {event.subject}, which"
        return Finding("note", "unchecked", f"{lost} is only a placeholder here", (), _REAL_IMPORTS, unchecked=what)
    if event.kind == "blocked":
        hint = "a real run lets it; what it would have learnt is not checked"
        message = f"{rule} tries to {event.subject}, and is stopped"
        return Finding("warning", "not-checked", message, (), hint, unchecked=what)
    if event.kind == "printed":
        hint = "it changes nothing; to be rid of it, take the print out of that code"
        return Finding("note", "printed", f"a validator prints: {_cleaned(event.subject)}", (), hint)
    return Finding(
        "warning", "deprecated" if event.kind == "deprecated" else "schema-warning", _cleaned(event.subject), ()
    )


def _briefly(key: KeyPath) -> str:
    """A key by its last two names, for the verdict's line."""
    return shown_key(tuple(part for part in key if isinstance(part, str))[-2:])


def _keys_named(name: str | int, section: Any, path: KeyPath) -> Iterator[KeyPath]:
    """The keys of that name in a section and in those below it."""
    for key, inner in section if is_section(type(section)) else ():
        yield from [(*path, key)] if key == name else _keys_named(name, inner, (*path, key))


def _has_wrong_form(value: Any, shape: Shape) -> bool:
    if shape.choices or shape.opaque or value in (None, NONE):
        return False
    if shape.scalars or not shape.nested:
        return shape.scalars == [str] and not (shape.item or shape.entry or shape.sections or isinstance(value, str))
    return not (shape.item if isinstance(value, list) else isinstance(value, dict) and (shape.sections or shape.entry))


def _cleaned(message: str) -> str:
    return shortened(mask_line(" ".join(message[:20_000].split())), _LONGEST_MESSAGE)
