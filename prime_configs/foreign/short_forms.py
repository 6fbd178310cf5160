"""Finds what their validators take in place of a table or a list, such as `true` for an empty table, by trying."""

from typing import Any

from prime_configs.core.errors.field_errors import UNKNOWN_TAG
from prime_configs.core.paths import KeyPath
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.shapes import Shape
from prime_configs.foreign.answers import Refusal

ANY_TEXT = "1"
_SAMPLES = (True, False, 1, 0.5, ANY_TEXT, [ANY_TEXT])


def short_forms(cls: Any, path: KeyPath, shape: Shape) -> list[Any]:
    """A sample of each such form for `path`, which is a key of a mirror or an entry of that key."""

    def refusals(value: Any) -> tuple[Refusal, ...]:
        for part in reversed(path):
            value = [value] if isinstance(part, int) else {part: value}
        return tuple(cls.__mirrors__.oracle.validate(cls.__number__, value).refusals)

    # The class is tried alone, so it may miss other keys or break a rule whatever this one holds.
    usual = {(refusal.location, refusal.message) for refusal in refusals([] if shape.item else {})}

    def is_taken(value: Any) -> bool:
        return all(
            not (refusal.kind.endswith("_type") and refusal.location[: len(path)] == path)
            and ((refusal.location, refusal.message) in usual or _was_read(refusal, path, value))
            for refusal in refusals(value)
        )

    if is_taken([[[]]]):  # Validation does not get as far as this key.
        return []
    found = [sample for sample in _SAMPLES if not (shape.item and isinstance(sample, list)) and is_taken(sample)]
    # A word that stands for a table is likely to be a choice of one of its keys.
    words = [
        word for section in shape.sections for key in fields_of(section).keys.values() for word in key.shape.choices
    ]
    words = [word for word in dict.fromkeys(["auto", *words]) if isinstance(word, str) and word not in shape.choices]
    return found if ANY_TEXT in found else [*found, *filter(is_taken, words)]


def _was_read(refusal: Refusal, path: KeyPath, value: Any) -> bool:
    """Whether text was looked up as a name, and only this one is unknown."""
    is_a_lookup = refusal.kind in (UNKNOWN_TAG, "literal_error") or (refusal.raised_at and not refusal.is_accident)
    return bool(is_a_lookup) and isinstance(value, str) and refusal.location[: len(path)] == path
