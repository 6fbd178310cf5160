"""Turns each `FieldError` into a finding, with a message and a hint."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from prime_configs.core.errors.field_errors import (
    MISSING_KEY,
    MISSING_TAG,
    UNKNOWN_ARGUMENT,
    UNKNOWN_KEY,
    UNKNOWN_TAG,
    FieldError,
)
from prime_configs.core.errors.finding import Finding, Mention
from prime_configs.core.errors.formatting import listed, nearest, shown, shown_key
from prime_configs.core.errors.hints import did_you_mean, offering, replacements_in
from prime_configs.core.errors.suggestions import WORDS_FOR_NONE, choice_hint, key_hint, union_of, value_hint
from prime_configs.core.paths import KeyPath, as_path, lookup
from prime_configs.core.provenance import Record, written_spelling
from prime_configs.core.schema.annotations import dataclass_keys
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.schema.type_names import expected, limits
from prime_configs.core.tables import NONE, Table

_OUT_OF_BOUNDS = {"greater_than", "greater_than_equal", "less_than", "less_than_equal", "finite_number"}
_WRONG_LENGTH = {"too_short", "too_long"}
# What a misspelt key stood for decides which other errors are its echoes. Past this many different names, a file is
# not a config with typos, so the guess is made only for a hint that is read.
_MOST_GUESSED = 200


class FieldMessages:
    def __init__(self, root: type[Section], record: Record) -> None:
        self.meant: set[KeyPath] = set()
        """The unwritten keys that unknown keys probably meant. Rules must not go by their defaults."""
        self.contexts: dict[KeyPath, dict[str, Any] | None] = {}
        """pydantic's `ctx`, by the path of each finding."""
        self._guessed: set[str | int] = set()
        self._root = root
        self._record = record

    def findings(self, field_errors: Iterable[FieldError]) -> Iterator[Finding]:
        """One finding for each written key, although a shared key fails wherever it was copied to."""
        seen: set[KeyPath] = set()
        for field_error in sorted(field_errors, key=lambda field_error: field_error.kind != UNKNOWN_KEY):
            missing = (
                (*field_error.path, field_error.shape.tag)
                if field_error.kind == MISSING_TAG and field_error.shape
                else field_error.path
            )
            if field_error.kind in (MISSING_KEY, MISSING_TAG) and missing in self.meant:
                continue
            finding = self._finding(field_error, written_spelling(self._record, field_error.path))
            if finding.path not in seen:
                seen.add(finding.path)
                self.contexts[finding.path] = field_error.context
                yield finding._replace(error_type=field_error.kind)

    def _finding(self, field_error: FieldError, written: KeyPath) -> Finding:
        if field_error.kind == UNKNOWN_KEY:
            return self._unknown_key(field_error, written)
        if field_error.kind == UNKNOWN_ARGUMENT:
            return self._unknown_argument(field_error, written)
        if field_error.kind == MISSING_KEY:
            return _missing_key(field_error, written)
        if field_error.shape and field_error.shape.tag and field_error.kind in (MISSING_TAG, UNKNOWN_TAG):
            return self._bad_tag(field_error, field_error.shape, field_error.shape.tag, written)
        return self._bad_value(field_error, written)

    def _unknown_key(self, field_error: FieldError, written: KeyPath) -> Finding:
        table = lookup(self._record.table, field_error.path[:-1])
        if foreign := self._foreign_key(field_error, written, table):
            return foreign
        if explained := self._explained(field_error.path, field_error.value, written):
            return explained

        finding = Finding("error", "unknown-key", f"{shown_key(written)} is not a known key", written)
        if len(self._guessed) < _MOST_GUESSED:
            self._guessed.add(field_error.path[-1])
        if field_error.path[-1] not in self._guessed:
            return finding._replace(find_hint=lambda: self._guess(field_error)[0])
        hint, meant = self._guess(field_error)
        if meant and self._record.origin(meant) is None:
            self.meant.add(meant)
        return finding._replace(hint=hint)

    def _guess(self, field_error: FieldError) -> tuple[str | None, KeyPath | None]:
        """The hint for an unknown key, and the key that was most likely meant."""
        section, detail = field_error.section, field_error.detail
        hint, meant = key_hint(self._root, section, field_error.path, field_error.value)
        if detail and field_error.shape is None and section and fields_of(section).extra == "allow":
            is_beside = meant and meant[:-1] == field_error.path[:-1]
            hint = offering(f"{hint} ({detail})", replacements_in(hint)) if is_beside else detail
        return hint, meant

    def _unknown_argument(self, field_error: FieldError, written: KeyPath) -> Finding:
        """The finding for an unknown key in a dataclass."""
        known: list[str] = []
        for depth in range(len(field_error.path) - 1, 0, -1):
            if targets := [t for t in find_targets(self._root, field_error.path[:depth]) if not t.undeclared]:
                known = dataclass_keys(targets[0].shape.annotation, field_error.path[depth:-1])
                break
        close = nearest(str(written[-1]), known)
        others = f"the keys here are {listed(known, 'and')}" if known else None
        hint = did_you_mean(written[-1:], (close,), known) if close else others
        return Finding("error", "unknown-key", f"{shown_key(written)} is not a known key", written, hint)

    def _foreign_key(self, field_error: FieldError, written: KeyPath, table: Any) -> Finding | None:
        """The finding for a key that belongs to another variant of its tagged section."""
        name, shape = field_error.path[-1], union_of(self._root, field_error.path[:-1], field_error.section)
        if shape is None or shape.tag is None or not isinstance(table, Table):
            return None
        owners = [tag for tag, cls in shape.variants.items() if name in cls.model_fields]
        if not owners:
            return None
        tag = shown(table.get(shape.tag))
        origin = table.origin(shape.tag)
        mention = Mention(origin, tag) if origin else Mention((*written[:-1], shape.tag), tag, "default")
        section = next(part for part in reversed(field_error.path[:-1]) if isinstance(part, str))
        message = f"{shown_key(written)} is not an option of {section} {tag}"
        hint = f"it belongs to {listed(map(shown, owners), 'and')}"
        self.meant.add(field_error.path[:-1])
        if origin is None:
            # One unwritten tag is one mistake, however many keys it strands.
            known, most = fields_of(field_error.section).keys, max(len(cls.model_fields) for cls in shape.sections)
            stranded = list(islice((key for key in table if key not in known), most + 1))
            fitting = [t for t, cls in shape.variants.items() if all(key in cls.model_fields for key in stranded)]
            if fitting:
                written = table.origin(stranded[0]) or written
                message = f"{shown_key(written)} is not an option of {section} {tag}"
                hint = f"add {shape.tag} = {listed(map(shown, fitting))}"
        return Finding("error", "unknown-key", message, written, hint, (mention,))

    def _bad_tag(self, field_error: FieldError, shape: Shape, tag: str, written: KeyPath) -> Finding:
        choices = listed(map(shown, shape.variants))
        if field_error.kind == UNKNOWN_TAG:
            value, written = field_error.value[tag], written_spelling(self._record, (*field_error.path, tag))
            if explained := self._explained((*field_error.path, tag), value, written):
                return explained
            hint = choice_hint(value, list(shape.variants))
            if shape.nullable and isinstance(value, str | None) and str(value).lower() in WORDS_FOR_NONE:
                hint = f'to switch it off, write {written[-2]} = "None" in place of the table'
            message = f"{shown_key(written)} must be {choices}, not {shown(value, written)}"
            return Finding("error", "bad-value", message, written, hint, at_value=True)

        for key, value in field_error.value.items():
            # The table may be from before it had a tag.
            path, is_known = (*field_error.path, key), any(key in cls.model_fields for cls in shape.sections)
            if not is_known and (explained := self._explained(path, value, written_spelling(self._record, path))):
                return explained
        keys = field_error.value.keys()
        fitting = [name for name, cls in shape.variants.items() if keys <= cls.model_fields.keys()]
        if misspelt := nearest(tag, [key for key in keys if isinstance(key, str)]):
            hint = did_you_mean((*written, misspelt), (*written, tag), [tag], f"did you mean {tag} for {misspelt}?")
        else:
            hint = f"add {tag} = {listed(map(shown, fitting or shape.variants))}"
        return Finding("error", "missing-key", f"{shown_key(written)} needs a {tag}", written, hint)

    def _bad_value(self, field_error: FieldError, written: KeyPath) -> Finding:
        shape, key = field_error.shape, shown_key(written)
        value = shown(field_error.value, written)
        if shape and field_error.kind in _OUT_OF_BOUNDS | _WRONG_LENGTH and limits(shape):
            message = f"{key} must be {limits(shape)}, not {value}"
        elif shape and not shape.opaque and field_error.kind.endswith(("_type", "_parsing", "literal_error", "_float")):
            may_be_old = shape.choices or shape.nested or field_error.value in (None, NONE)
            if may_be_old and (explained := self._explained(field_error.path, field_error.value, written)):
                return explained
            message = f"{key} must be {expected(shape)}, not {value}"
        else:
            detail = (
                (field_error.detail or "is not valid").removeprefix("Value error, ").removeprefix("Assertion failed, ")
            )
            subject = key if isinstance(field_error.value, dict) else f"{key} = {value}"
            message = f"{subject}: {detail}" if written else detail
        hint = value_hint(shape, field_error.value, written) if shape else None
        if field_error.kind == "literal_error" and (shape is None or shape.is_any):  # Only the message has the choices.
            hint = choice_hint(field_error.value, re.findall(r"'([^']*)'", field_error.detail or ""))
        return Finding("error", "bad-value", message, written, hint, at_value=not isinstance(field_error.value, dict))

    def _explained(self, path: KeyPath, value: Any, written: KeyPath) -> Finding | None:
        explanation = self._root.__explain_unknown__(path, value)
        if explanation is None:
            return None
        self.meant.update(map(as_path, explanation.stands_for))
        message = f"{shown_key(written)} {explanation.reason}"
        return Finding("error", explanation.code, message, written, explanation.hint, fix=explanation.fix)


def _missing_key(field_error: FieldError, written: KeyPath) -> Finding:
    key, shape = shown_key(written), field_error.shape
    if shape and shape.sections:
        return Finding(
            "error",
            "missing-section",
            f"[{key}] is required",
            written,
            f"add [{key}]; it may be empty" if _can_be_empty(shape) else f"add [{key}]",
        )
    hint = f"set it to {expected(shape)}" if shape and not shape.opaque else None
    return Finding("error", "missing-key", f"{key} is required", written, hint)


def _can_be_empty(shape: Shape) -> bool:
    return shape.tag is None and not any(key.required for key in fields_of(shape.sections[0]).keys.values())
