"""From a launch's layers to its config, by asking a stack's own start-up code."""

import json
import re
from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import nearest, shown, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, dotted, leaves, lookup, starts_with, with_value
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.tables import plain
from prime_configs.foreign.answers import Event, Outcome
from prime_configs.foreign.changes import changes
from prime_configs.foreign.mistakes import Mistakes, enclosing_key
from prime_configs.foreign.resolution import ForeignResolution
from prime_configs.foreign.trials import Trials
from prime_configs.loading.flags.parser import Setting
from prime_configs.loading.references.expansion import Expansion
from prime_configs.loading.stack import Stack
from prime_configs.stacks.common.question import Question


class StackResolution(ForeignResolution):
    """The trials vary only what the user wrote. A key that one leaves out gets its default from the stack's files."""

    def __init__(self, cls: Any, table: dict[str, Any], *, stack: Stack | None = None, **options: Any) -> None:
        self._stack = stack or Stack(None)
        self._merged = stack.merged if stack else table
        self._settings = [item for item in self._stack.command_line.items if isinstance(item, Setting)]
        self._defaults = Stack(None, strict=True)
        self._unknown: frozenset[KeyPath] = frozenset()
        super().__init__(cls, table, **options)

    def _judge(self, partial: bool, unsettled: list[KeyPath]) -> None:
        self._whole = plain(self.record.given)
        self._written = self._written_keys()
        self._unknown = self.record.made_up = self._following(unsettled)
        outcome = self._validate(written := self._part())
        # A mistake in one of the stack's own files is found like any other.
        if in_defaults := [one.location for one in outcome.refusals if one.holder is not None]:
            self._written = dict.fromkeys(in_defaults, False) | self._written
            written = self._part()
        trials, mistakes = Trials(self._validate, written), None
        self.accepted, events = written, list(outcome.events)
        refused = {item.origin for item in self._stack.diagnostics if item.severity == "error"}
        lost = [one.path for one in self._settings if one.path and one.label in refused]
        if outcome.refusals:
            mistakes = Mistakes(written, outcome, trials, is_excused=self._is_excused, partial=partial, untrusted=lost)
            self.accepted, outcome = mistakes.table, mistakes.outcome
            events += outcome.events
        if mistakes or any(lookup(self._whole, path) == "???" for path in unsettled):  # It fails anyway.
            events = [event for event in events if event.kind == "argument"]
        if outcome.instance is not None:
            self._build(outcome.instance)
            if not self._cls.model_fields:  # It is only composed, so nothing is derived.
                self.record.find_derivations = None
        differing = list(changes(written, outcome.instance)) if outcome.instance and not mistakes else []
        differing = [change for change in differing if change.result is ABSENT]
        if mistakes or differing:
            from prime_configs.foreign.messages import Messages

            messages = Messages(self._cls, self.record, self.root, self.accepted, trials)
            found = messages.mistakes(mistakes, partial=partial or bool(lost)) if mistakes else ()
            self.findings += map(_with_null, found)
            self.findings += messages.changes(differing)
        self._note_texts_for_numbers()
        self.findings += list(self._near_misses())
        self.findings += filter(None, map(_finding_of, dict.fromkeys(events)))
        self.is_undecided = outcome.instance is None

    def _written_keys(self) -> dict[KeyPath, bool]:
        """Each key that is not from the stack's own files, and whether it is from an override."""
        stack, is_default = self._stack, self._cls.__release__.gives_defaults
        layers = [layer for layer in stack.layers if not (layer.document and is_default(layer.document.file))]
        self._defaults.add(*(layer for layer in stack.layers if layer not in layers))
        sources = [(layer.value, layer.at) for layer in layers] if self._defaults.layers else [(self._whole, ())]
        paths = (enclosing_key(path) for value, at in sources for path, _ in leaves(value, at))
        paths = (next((path[:at] for at, part in enumerate(path) if isinstance(part, int)), path) for path in paths)
        return {path: stack.is_from_flag(path) for path in paths if path and lookup(self._whole, path) is not ABSENT}

    def _following(self, unsettled: list[KeyPath]) -> frozenset[KeyPath]:
        """The unsettled keys, and those that refer to one."""
        texts = {value for path in unsettled if isinstance(value := lookup(self._whole, path), str)}
        values = leaves(self._whole) if texts else ()
        return frozenset([*unsettled, *(path for path, value in values if any(text in str(value) for text in texts))])

    def _part(self) -> dict[str, Any]:
        """What the user wrote. A value that only the shell knows gives way to a default, unless any text will do."""
        part: dict[str, Any] = {}
        for path in self._written:
            has_default = lookup(self._defaults.merged, path) not in (ABSENT, None, "???")
            shapes = [target.shape for target in find_targets(self._cls, path) if not target.undeclared]
            if path not in self._unknown or (any(str in one.scalars for one in shapes) if shapes else not has_default):
                part = with_value(part, path, lookup(self._whole, path))
        return part

    def _validate(self, part: dict[str, Any]) -> Outcome:
        table, words = self._merged, []
        values = {path: lookup(part, path) for path in self._written}
        changed = [path for path, value in values.items() if value != lookup(self._whole, path)]
        for path in changed:
            value = lookup(self._defaults.merged, path) if values[path] is ABSENT else values[path]
            table = with_value(table, path, value)
        if not changed:
            table = self._whole
        elif self._stack.references:
            table = Expansion(table, self._stack.variables, dialect=self._stack.dialect).table or table
        if self._stack.dialect is None:
            words = list(self._words(values, changed))
        written = {path: is_flag for path, is_flag in self._written.items() if values[path] is not ABSENT}
        question = Question(self._cls.__kind__, table, words, written, self._unknown)
        return super()._validate(question._asdict())

    def _words(self, values: dict[KeyPath, Any], changed: list[KeyPath]) -> Iterator[str]:
        """The overrides as they were typed, since their OmegaConf may read a word in another way than we do."""
        typed = {
            item.path: item.words[0] for item in self._settings if item.words[0].startswith(f"{dotted(item.path)}=")
        }
        for path, value in values.items():
            if value is not ABSENT and (self._written[path] or not self._defaults.layers):
                is_as_typed = path in typed and not any(starts_with(other, path) for other in changed)
                yield typed[path] if is_as_typed else f"{'.'.join(map(str, path))}={json.dumps(value, default=str)}"

    def _near_misses(self) -> Iterator[Finding]:
        """Hydra lets a file add any key, so a misspelt one leaves the default in force."""
        for path in sorted(self._written.keys() - {one.path for one in self.findings}, key=str):
            known = lookup(self._defaults.merged, path[:-1])
            if isinstance(known, dict) and path[-1] not in known and not self._cls.model_fields:
                unwritten = [key for key in known if (*path[:-1], key) not in self._written]
                if close := nearest(str(path[-1]), unwritten, 0.92):
                    message = f"{shown_key(path)} is taken for a further key, and does not set {close}"
                    yield Finding("warning", "near-miss", message, path, f"did you mean {close}?")

    def _note_texts_for_numbers(self) -> None:
        """Where no field gives a key's type, its default has to. Text for a number is an error if their code trips."""
        for path in self._written.keys() - self._unknown if not self._cls.model_fields else ():
            value, default = lookup(self._whole, path), lookup(self._defaults.merged, path)
            if not (isinstance(value, str) and isinstance(default, (int, float))):
                continue
            kind = "true or false" if isinstance(default, bool) else "a number"
            message = f"{shown_key(path)} is {kind} by default, and {shown(value, path)} stays text"
            finding = Finding("warning", "stays-text", message, path, f"write {kind}", at_value=True)
            about_it = [one for one in self.findings if path in (one.path, *(other.path for other in one.mentions))]
            if tripped := [one for one in about_it if one.code == "schema-failed"]:
                message = f"{shown_key(path)} must be {kind}, not {shown(value, path)}"
                finding = finding._replace(severity="error", code="bad-value", message=message, hint=None)
            if tripped or not (about_it or re.fullmatch(r"[\d._e+-]+", value)):  # verl reads "0.5_4.0" as a range.
                self.findings = [*(one for one in self.findings if one not in tripped), finding]


def _with_null(finding: Finding) -> Finding:
    """The usual words for a wrong type offer TOML's "None", which is only text to OmegaConf."""
    hint = finding.hint
    if hint and 'write "None"' in hint:  # Any other hint keeps the edits that it carries.
        hint = hint.replace('write "None"', "write null")
    return finding._replace(message=finding.message.replace(' or "None", not ', " or null, not "), hint=hint)


def _finding_of(event: Event) -> Finding | None:
    if event.kind == "unchecked":
        message = " ".join(f"{event.subject} is not checked: {event.detail}".split())
        hint = event.at and f"that is at {event.at.near}"
        severity: Any = "warning" if event.subject == "the launch" else "note"
        code = "not-checked" if severity == "warning" else "unchecked"
        return Finding(severity, code, message, (), hint, unchecked=event.subject)
    if event.kind == "argument":
        cls, close = event.detail
        hint = f"did you mean {close}?" if close else f"install a version of {cls.partition('.')[0]} that has it"
        message = f"{cls} takes no argument {event.subject}, which the program passes"
        return Finding("error", "unknown-argument", message, (), hint, in_code=event.at and event.at.near)
    return None
