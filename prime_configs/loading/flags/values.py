"""Values typed on a command line, where nothing marks a word as text or as a number."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, get_args

from pydantic import ValidationError

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import snapshot
from prime_configs.core.schema.key_lookup import Target, find_targets
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import NONE

_REFERENCE = r"\$\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_FLOW_TOKEN = rf"""\s*(?:(?P<mark>[][{{}},])|(?P<quoted>"[^"]*"|'[^']*')|(?P<bare>(?:{_REFERENCE}|[^][{{}},])+))"""
_FLOW_KEY = r"""\s*(?:"([^"]*)"|'([^']*)'|([^\s:,{}\[\]]+))\s*:"""


class UntypedText(str):
    """Text that is yet to be read by its key's type."""

    __slots__ = ()


def takes_structure(shapes: Sequence[Shape]) -> bool:
    return any(shape.item or shape.entry or shape.sections for shape in shapes)


def read_value(text: str, shapes: Sequence[Shape], parse: Callable[[str], Any]) -> Any:
    """An UntypedText or, for a key that takes one, the list or table that `parse` reads. Raises ValueError."""
    if not (text.startswith(("[", "{")) and takes_structure(shapes)):
        return UntypedText(text)
    try:
        return parse(text)
    except ValueError:
        if any(str in shape.scalars for shape in shapes):
            return UntypedText(text)
        raise


def read_loosely(text: str, shapes: Sequence[Shape]) -> Any:
    """The value in `key=value`, or of a variable. Raises ValueError."""
    return read_value(text, [Shape(list | str)] if any(shape.opaque for shape in shapes) else shapes, parse_flow)


def parse_json(text: str) -> Any:
    """The value of JSON text. Raises ValueError."""
    try:
        return snapshot(json.loads(text))
    except (RecursionError, ConfigError):
        raise ValueError("it is nested too deeply") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"{error.msg.lower()} at character {error.pos + 1}") from None


def parse_flow(text: str) -> Any:
    """JSON, or its looser form `[a, b]` and `{k: v}`, whose bare items are Words. Raises ValueError."""
    try:
        return parse_json(text)
    except ValueError:
        pass
    try:
        value, end = _flow_value(text, 0)
        value = snapshot(value)
    except (RecursionError, ConfigError):
        raise ValueError("it is nested too deeply") from None
    if text[end:].strip():
        raise ValueError(f"there is more after character {end}")
    return value


def _flow_value(text: str, at: int) -> tuple[Any, int]:
    token = re.compile(_FLOW_TOKEN).match(text, at)
    if token is None or token["mark"] in ("]", "}", ","):
        raise ValueError(f"a value is missing at character {at + 1}")
    if not token["mark"]:
        return token["quoted"][1:-1] if token["quoted"] else UntypedText(token["bare"].strip()), token.end()

    is_table, at = token["mark"] == "{", token.end()
    closer = re.compile(r"\s*\}" if is_table else r"\s*\]")
    pairs: list[tuple[Any, Any]] = []
    while not (end := closer.match(text, at)):
        name = None
        if is_table:
            if not (key := re.compile(_FLOW_KEY).match(text, at)):
                raise ValueError(f"a key and a colon are missing at character {at + 1}")
            name, at = key[key.lastindex or 0], key.end()
        value, at = _flow_value(text, at)
        pairs.append((name, value))
        if comma := re.compile(r"\s*,").match(text, at):
            at = comma.end()
        elif not closer.match(text, at):
            raise ValueError(f"a comma or closing bracket is missing at character {at + 1}")
    return dict(pairs) if is_table else [value for _, value in pairs], end.end()


def infer(text: str) -> Any:
    """The value that a word looks like, for a key without a declared type."""
    keywords = {"true": True, "false": False, "null": None}
    if text.lower() in keywords or text == NONE:
        return keywords.get(text.lower())
    if re.fullmatch(r"[-+]?(0|[1-9][0-9]{0,999})", text):
        return int(text)
    if re.fullmatch(r"[-+]?(([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)", text):
        return float(text)
    return text


def read_words(value: Any, cls: type[BaseConfig], path: KeyPath, merged: Any, *, null_is_none: bool) -> Any:
    """`value` with each UntypedText read by its key's type. One that does not fit is left for validation to refuse."""
    if isinstance(value, dict):
        return {k: read_words(v, cls, (*path, k), merged, null_is_none=null_is_none) for k, v in value.items()}
    if isinstance(value, list):
        return [read_words(v, cls, (*path, i), merged, null_is_none=null_is_none) for i, v in enumerate(value)]
    if not isinstance(value, UntypedText):
        return value
    if targets := find_targets(cls, path, merged):
        return _read_word(str(value), targets[0], cls, null_is_none)
    return infer(str(value)) if getattr(cls, "__infers_words__", False) else str(value)  # Their code may rename it.


def _read_word(text: str, target: Target, cls: type[BaseConfig], null_is_none: bool) -> Any:
    shape = target.shape
    if shape.opaque and not shape.scalars and target.undeclared:
        reader = cls.__options__.open_word
        return infer(text) if reader is None else reader(text, target.trail)
    if shape.nullable and (text == NONE or (null_is_none and text == "null")):
        return None if target.undeclared else NONE
    if text in shape.choices or shape.nested:
        return text
    if getattr(cls, "__infers_words__", False) and _takes_besides_text(shape, inferred := infer(text)):
        return inferred
    # pydantic does not read text as a `Literal[1, 2]`, a strict number or the like.
    for candidate in (text, infer(text)) if shape.opaque or shape.custom or not shape.scalars else (text,):
        try:
            value = shape.convert(candidate)
        except ValidationError:
            continue
        # A validator sees the value again, so it must not be applied here as well.
        if isinstance(value, (bool, int, float)) and type(value).__module__ == "builtins" and not shape.custom:
            return value
        return text if candidate is text else candidate
    # A number that is only out of bounds is refused as a number, without a hint to drop its quotes.
    return number if shape.bounds and _is_among(number := infer(text), shape.scalars) else text


def _takes_besides_text(shape: Shape, value: Any) -> bool:
    takes_anything = Any in (shape.annotation, *get_args(shape.annotation))
    return takes_anything or (str in shape.scalars and _is_among(value, shape.scalars))


def _is_among(value: Any, scalars: Sequence[type]) -> bool:
    return type(value) in scalars or (type(value) is int and float in scalars)
