"""What a key can hold, in words."""

from pathlib import Path

from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.schema.shapes import Shape

_SCALARS = {
    bool: ("true or false", "booleans"),
    int: ("an integer", "integers"),
    float: ("a number", "numbers"),
    str: ("text", "strings"),
    Path: ("a path", "paths"),
}
_BOUNDS = {
    "ge": "at least {}",
    "gt": "above {}",
    "le": "at most {}",
    "lt": "below {}",
    "min_length": "of length {} or more",
    "max_length": "of length {} or less",
}


def expected(shape: Shape) -> str:
    """Such as `an integer, "auto" or "None"`."""
    words = [_SCALARS[scalar][0] for scalar in shape.scalars] + [shown(choice) for choice in shape.choices]
    if shape.item:
        words.append(f"a list{_contents(shape.item)}")
    if shape.entry or shape.sections:
        words.append(f"a table{_contents(shape.entry) if shape.entry else ''}")
    if shape.opaque:
        words.append("another value" if words else "any value")
    return listed([*words, shown(None)] if shape.nullable else words)


def limits(shape: Shape) -> str:
    """Such as `at least 0 and at most 1`; empty if there are none."""
    words = [template.format(shape.bounds[name]) for name, template in _BOUNDS.items() if name in shape.bounds]
    return listed([*words, "finite"] if shape.bounds.get("allow_inf_nan") is False else words, "and")


def _contents(shape: Shape) -> str:
    words = [_SCALARS[scalar][1] for scalar in shape.scalars] + [shown(choice) for choice in shape.choices]
    words += ["tables"] * bool(shape.sections or shape.entry) + ["lists"] * bool(shape.item)
    return f" of {listed(words)}" if words and not shape.opaque else ""
