"""Keys and values that do not fit the schema, as records. `field_messages` turns them into words."""

from __future__ import annotations

from collections.abc import Container, Iterator
from typing import Any, NamedTuple

from pydantic import ValidationError
from pydantic_core import ErrorDetails, InitErrorDetails, PydanticCustomError

from prime_configs.core.errors.formatting import shown
from prime_configs.core.errors.secrets import MASK
from prime_configs.core.paths import ABSENT, KeyPath, child
from prime_configs.core.schema.fields import fields_of, variant_of
from prime_configs.core.schema.section import Section
from prime_configs.core.schema.shapes import Shape

UNKNOWN_KEY = "extra_forbidden"
UNKNOWN_ARGUMENT = "unexpected_keyword_argument"
"""An unknown key in a dataclass."""
MISSING_KEY = "missing"
MISSING_TAG = "union_tag_not_found"
UNKNOWN_TAG = "union_tag_invalid"


class FieldError(NamedTuple):
    kind: str
    """pydantic's name for this type of error."""
    path: KeyPath
    """The key; for an error in a tag, the tagged table."""
    value: Any = ABSENT
    shape: Shape | None = None
    """What the key should hold, where that is known."""
    section: type[Section] | None = None
    """The class of the table that the key stands in."""
    detail: str | None = None
    """pydantic's own words, or a rule's hint."""
    context: dict[str, Any] | None = None
    """What pydantic gives as `ctx`, such as the bound that was missed."""


def wrong_type(shape: Shape, value: Any, path: KeyPath) -> FieldError:
    """The error for a value that is not the section, or the list or table of sections, that `shape` asks for."""
    if shape.tag or not shape.sections:
        kind = "model_attributes_type" if shape.tag else "list_type" if shape.item else "dict_type"
        return FieldError(kind, path, value, shape)
    return FieldError("model_type", path, value, shape, context={"class_name": shape.sections[0].__name__})


def wrong_length(shape: Shape, value: Any, path: KeyPath) -> FieldError:
    is_short = len(value) < shape.bounds.get("min_length", 0)
    kind, bound = ("too_short", "min_length") if is_short else ("too_long", "max_length")
    container = "List" if isinstance(value, list) else "Dictionary"
    context = {"field_type": container, bound: shape.bounds[bound], "actual_length": len(value)}
    return FieldError(kind, path, value, shape, context=context)


def wrong_tag(shape: Shape, table: dict[Any, Any], path: KeyPath) -> FieldError:
    context = {"discriminator": repr(shape.tag)}
    if shape.tag not in table:
        return FieldError(MISSING_TAG, path, table, shape, context=context)
    tag = table[shape.tag]
    context |= {
        "tag": tag if isinstance(tag, str) else shown(tag),
        "expected_tags": ", ".join(map(repr, shape.variants)),
    }
    return FieldError(UNKNOWN_TAG, path, table, shape, context=context)


def field_errors_in(
    error: ValidationError, shape: Shape, value: Any, path: KeyPath, but: Container[Any] = ()
) -> Iterator[FieldError]:
    """pydantic's errors about `value`, one for each key. Errors under the top-level keys in `but` are left out."""
    by_path: dict[KeyPath, FieldError] = {}
    for details in error.errors(include_url=False):
        is_moot = details["type"] == "default_factory_not_called"  # It only follows from another error.
        if not is_moot and not (details["loc"] and details["loc"][0] in but):
            field_error = _follow(details, shape, value, path)
            by_path.setdefault(field_error.path, field_error)
    # Each alternative of a union complains. The one that got furthest into the value was meant.
    passed_through = {key[:depth] for key in by_path for depth in range(len(key))}
    return (field_error for key, field_error in by_path.items() if key not in passed_through)


def as_error(cls: type[Section], field_errors: list[FieldError], path: KeyPath) -> ValidationError:
    """The errors of the section at `path`, as pydantic would raise them."""
    details = [
        InitErrorDetails(
            type=PydanticCustomError(f.kind, f.detail or f.kind, f.context), loc=f.path[len(path) :], input=f.value
        )
        for f in field_errors
    ]
    return ValidationError.from_exception_data(cls.__name__, details, hide_input=True)


def _follow(details: ErrorDetails, shape: Shape | None, value: Any, path: KeyPath) -> FieldError:
    """One of pydantic's errors as a FieldError. Its `loc` becomes a key path, without the labels of union members."""
    kind, location = details["type"], details["loc"]
    section, past_label = None, False
    for depth, part in enumerate(location, 1):
        if shape and shape.tag and not past_label and depth < len(location):
            past_label = True
            continue
        inner = child(value, part)
        if inner is ABSENT and not (kind == MISSING_KEY and depth == len(location)):
            continue
        section = variant_of(shape, value) if shape and isinstance(value, dict) else None
        if section is not None:
            key = fields_of(section).keys.get(str(part))
            shape = key.shape if key else None
        elif shape is not None:
            shape = shape.item if isinstance(value, list) else shape.entry
        value, path, past_label = inner, (*path, part), False
    if shape and shape.secret and value is not ABSENT:
        value = MASK
    return FieldError(kind, path, value, shape, section, details["msg"], details.get("ctx"))
