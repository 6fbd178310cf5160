"""Puts faults into words."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from prime_configs.core.display import listed, nearest, shown, shown_key
from prime_configs.core.expectations import expected, limits
from prime_configs.core.faults import MISSING_KEY, MISSING_TAG, UNKNOWN_KEY, UNKNOWN_TAG, Fault
from prime_configs.core.findings import Finding, Mention
from prime_configs.core.layouts import layout_of
from prime_configs.core.paths import KeyPath, as_path, lookup
from prime_configs.core.records import Record, written_spelling
from prime_configs.core.shapes import Shape
from prime_configs.core.suggestions import WORDS_FOR_NONE, choice_hint, key_hint, union_of, value_hint
from prime_configs.core.tables import Table

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

_OUT_OF_BOUNDS = {"greater_than", "greater_than_equal", "less_than", "less_than_equal", "finite_number"}
_WRONG_LENGTH = {"too_short", "too_long"}


class Phraser:
    def __init__(self, root: type[BaseConfig], record: Record) -> None:
        self.meant: set[KeyPath] = set()
        """Unwritten keys that an unknown key was probably meant for. Their defaults are not to be trusted."""
        self._root = root
        self._record = record

    def findings(self, faults: Iterable[Fault]) -> Iterator[Finding]:
        """One finding for each written key, although a shared key fails wherever it was copied to."""
        seen: set[KeyPath] = set()
        for fault in sorted(faults, key=lambda fault: fault.kind != UNKNOWN_KEY):
            missing = (*fault.path, fault.shape.tag) if fault.kind == MISSING_TAG and fault.shape else fault.path
            if fault.kind in (MISSING_KEY, MISSING_TAG) and missing in self.meant:
                continue
            finding = self._phrase(fault, written_spelling(self._record, fault.path))
            if finding.path not in seen:
                seen.add(finding.path)
                yield finding._replace(error_type=fault.kind)

    def _phrase(self, fault: Fault, written: KeyPath) -> Finding:
        if fault.kind == UNKNOWN_KEY:
            return self._unknown_key(fault, written)
        if fault.kind == MISSING_KEY:
            return _missing_key(fault, written)
        if fault.shape and fault.shape.tag and fault.kind in (MISSING_TAG, UNKNOWN_TAG):
            return self._bad_tag(fault, fault.shape, fault.shape.tag, written)
        return self._bad_value(fault, written)

    def _unknown_key(self, fault: Fault, written: KeyPath) -> Finding:
        table = lookup(self._record.table, fault.path[:-1])
        if foreign := self._foreign_key(fault, written, table):
            return foreign
        if explained := self._explained(fault.path, fault.value, written):
            return explained

        hint, meant = key_hint(self._root, fault.section, fault.path)
        if meant and self._record.origin(meant) is None:
            self.meant.add(meant)
        if fault.detail and fault.shape is None and fault.section and layout_of(fault.section).extra == "allow":
            hint = f"{hint} ({fault.detail})" if meant and meant[:-1] == fault.path[:-1] else fault.detail
        return Finding("error", "unknown-key", f"{shown_key(written)} is not a known key", written, hint)

    def _foreign_key(self, fault: Fault, written: KeyPath, table: Any) -> Finding | None:
        """The finding for a key that belongs to another variant of its tagged section."""
        name, shape = fault.path[-1], union_of(self._root, fault.path[:-1], fault.section)
        if shape is None or shape.tag is None or not isinstance(table, Table):
            return None
        owners = [tag for tag, cls in shape.variants.items() if name in cls.model_fields]
        if not owners:
            return None
        tag = shown(table.get(shape.tag))
        origin = table.origin(shape.tag)
        mention = Mention(origin, tag) if origin else Mention((*written[:-1], shape.tag), tag, "default")
        section = next(part for part in reversed(fault.path[:-1]) if isinstance(part, str))
        message = f"{shown_key(written)} is not an option of {section} {tag}"
        hint = f"it belongs to {listed(map(shown, owners), 'and')}"
        self.meant.add(fault.path[:-1])
        if origin is None:
            # One unwritten tag is one mistake, however many keys it strands.
            stranded = [key for key in table if key not in layout_of(fault.section).keys]
            fitting = [t for t, cls in shape.variants.items() if all(key in cls.model_fields for key in stranded)]
            if fitting:
                written = table.origin(stranded[0]) or written
                message = f"{shown_key(written)} is not an option of {section} {tag}"
                hint = f"add {shape.tag} = {listed(map(shown, fitting))}"
        return Finding("error", "unknown-key", message, written, hint, (mention,))

    def _bad_tag(self, fault: Fault, shape: Shape, tag: str, written: KeyPath) -> Finding:
        choices = listed(map(shown, shape.variants))
        if fault.kind == UNKNOWN_TAG:
            value, written = fault.value[tag], written_spelling(self._record, (*fault.path, tag))
            if explained := self._explained((*fault.path, tag), value, written):
                return explained
            hint = choice_hint(value, list(shape.variants))
            if shape.nullable and isinstance(value, str | None) and str(value).lower() in WORDS_FOR_NONE:
                hint = f'to switch it off, write {written[-2]} = "None" in place of the table'
            message = f"{shown_key(written)} must be {choices}, not {shown(value, written)}"
            return Finding("error", "bad-value", message, written, hint, at_value=True)

        for key, value in fault.value.items():
            # The table may be from before it had a tag.
            path, is_known = (*fault.path, key), any(key in cls.model_fields for cls in shape.sections)
            if not is_known and (explained := self._explained(path, value, written_spelling(self._record, path))):
                return explained
        keys = fault.value.keys()
        fitting = [name for name, cls in shape.variants.items() if keys <= cls.model_fields.keys()]
        if misspelt := nearest(tag, [key for key in keys if isinstance(key, str)]):
            hint = f"did you mean {tag} for {misspelt}?"
        else:
            hint = f"add {tag} = {listed(map(shown, fitting or shape.variants))}"
        return Finding("error", "missing-key", f"{shown_key(written)} needs a {tag}", written, hint)

    def _bad_value(self, fault: Fault, written: KeyPath) -> Finding:
        shape, key = fault.shape, shown_key(written)
        value = shown(fault.value, written)
        if shape and fault.kind in _OUT_OF_BOUNDS | _WRONG_LENGTH and limits(shape):
            message = f"{key} must be {limits(shape)}, not {value}"
        elif shape and not shape.opaque and fault.kind.endswith(("_type", "_parsing", "literal_error", "_float")):
            may_be_old = shape.choices or shape.nested or fault.value is None
            if may_be_old and (explained := self._explained(fault.path, fault.value, written)):
                return explained
            message = f"{key} must be {expected(shape)}, not {value}"
        else:
            detail = (fault.detail or "is not valid").removeprefix("Value error, ").removeprefix("Assertion failed, ")
            subject = key if isinstance(fault.value, dict) else f"{key} = {value}"
            message = f"{subject}: {detail}" if written else detail
        hint = value_hint(shape, fault.value, written) if shape else None
        return Finding("error", "bad-value", message, written, hint, at_value=not isinstance(fault.value, dict))

    def _explained(self, path: KeyPath, value: Any, written: KeyPath) -> Finding | None:
        explanation = self._root.__explain_unknown__(path, value)
        if explanation is None:
            return None
        self.meant.update(map(as_path, explanation.stands_for))
        return Finding(
            "error", explanation.code, f"{shown_key(written)} {explanation.reason}", written, explanation.hint
        )


def _missing_key(fault: Fault, written: KeyPath) -> Finding:
    key, shape = shown_key(written), fault.shape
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
    return shape.tag is None and not any(key.required for key in layout_of(shape.sections[0]).keys.values())
