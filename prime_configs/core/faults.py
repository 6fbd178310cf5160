"""Keys and values that do not fit the schema, as records. `phrasing` turns them into words."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from prime_configs.core.layouts import layout_of, variant_of
from prime_configs.core.masking import MASK
from prime_configs.core.paths import ABSENT, KeyPath, child
from prime_configs.core.shapes import Shape

if TYPE_CHECKING:
    from prime_configs.core.config import BaseConfig

UNKNOWN_KEY = "extra_forbidden"
MISSING_KEY = "missing"
MISSING_TAG = "union_tag_not_found"
UNKNOWN_TAG = "union_tag_invalid"


class Fault(NamedTuple):
    kind: str
    """pydantic's name for it."""
    path: KeyPath
    """The key; for a fault in a tag, the tagged table."""
    value: Any = ABSENT
    shape: Shape | None = None
    """What the key should hold, where that is known."""
    section: type[BaseConfig] | None = None
    """The class of the table that the key stands in."""
    detail: str | None = None
    """pydantic's own words, or a rule's hint."""


def faults_in(error: ValidationError, shape: Shape, value: Any, path: KeyPath) -> Iterator[Fault]:
    """pydantic's complaints about `value`, one for each place in it."""
    by_path: dict[KeyPath, Fault] = {}
    for details in error.errors(include_url=False):
        fault = _follow(details, shape, value, path)
        by_path.setdefault(fault.path, fault)
    # Each alternative of a union complains. The one that got furthest into the value was meant.
    passed_through = {place[:depth] for place in by_path for depth in range(len(place))}
    return (fault for place, fault in by_path.items() if place not in passed_through)


def as_error(cls: type[BaseConfig], faults: list[Fault], path: KeyPath) -> ValidationError:
    """The faults of the section at `path`, as pydantic would raise them."""
    details = [
        InitErrorDetails(type=PydanticCustomError(f.kind, f.detail or f.kind), loc=f.path[len(path) :], input=f.value)
        for f in faults
    ]
    return ValidationError.from_exception_data(cls.__name__, details, hide_input=True)


def _follow(details: ErrorDetails, shape: Shape | None, value: Any, path: KeyPath) -> Fault:
    """Walk pydantic's location through the value, passing over the union labels that it splices in."""
    kind, location = details["type"], details["loc"]
    section, past_label = None, False
    for position, part in enumerate(location, 1):
        if shape and shape.tag and not past_label and position < len(location):
            past_label = True
            continue
        inner = child(value, part)
        if inner is ABSENT and not (kind == MISSING_KEY and position == len(location)):
            continue
        section = variant_of(shape, value) if shape and isinstance(value, dict) else None
        if section is not None:
            key = layout_of(section).keys.get(str(part))
            shape = key.shape if key else None
        elif shape is not None:
            shape = shape.item if isinstance(value, list) else shape.entry
        value, path, past_label = inner, (*path, part), False
    if shape and shape.secret and value is not ABSENT:
        value = MASK
    return Fault(kind, path, value, shape, section, details["msg"])
