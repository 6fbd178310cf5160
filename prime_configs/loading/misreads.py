"""Warnings for input that a schema accepts, but not as it was meant: `true` for a number, and `a,b` for a list."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import KeyPath, dotted, lookup
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.shapes import Shape
from prime_configs.core.tables import NONE
from prime_configs.loading.flags.parser import Setting
from prime_configs.loading.stack import Stack

_NO_TEXT_IN_YAML = r"(?i:null|~|yes|no|on|off|true|false)|\d+(_\d+)+|0[0-7]+"


def misreads(stack: Stack, table: dict[str, Any]) -> Iterator[Finding]:
    """`table` is the stack's merged one, with its references resolved."""
    yield from booleans_for_numbers(table, lambda path: [found.shape for found in find_targets(stack.cls, path, table)])

    for setting in stack.command_line.items:
        if isinstance(setting, Setting) and _has_commas_for_blanks(setting) and stack.is_from_flag(setting.path):
            key, value = shown_key(setting.path), shown(setting.value, setting.path)
            message = f"{key} becomes {value}, as commas do not separate a flag's entries"
            hint = f"""put blanks between the entries; to keep a comma, write {setting.words[0]} '["a,b"]'"""
            yield Finding("warning", "converted", message, setting.path, hint)

    if getattr(stack.cls, "__has_omegaconf_flags__", False) and stack.dialect is None:
        for setting in stack.command_line.items:
            if not (isinstance(setting, Setting) and setting.targets and setting.file is None):
                continue
            if stack.roots and setting.words[0].endswith("="):
                continue  # Their own loader has read it, and taken the null.
            if problem := _omegaconf_problem(setting, lookup(table, setting.path)):
                message = f"this program's OmegaConf reads {shown_key(setting.path)} differently: {problem[0]}"
                yield Finding("warning", "launch-line", message, setting.path, problem[1])


def booleans_for_numbers(
    value: Any, shapes_at: Callable[[KeyPath], list[Shape]], path: KeyPath = ()
) -> Iterator[Finding]:
    """A warning for each boolean in `value` whose key takes only numbers."""
    if isinstance(value, (dict, list)):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(inner, (bool, dict, list)):
                yield from booleans_for_numbers(inner, shapes_at, (*path, key))
    elif isinstance(value, bool) and (shapes := shapes_at(path)) and all(map(_is_number, shapes)):
        message = f"{shown_key(path)} is a number, so {shown(value)} counts as {int(value)}"
        hint = "write the number; in YAML, on, off, yes and no are booleans too"
        yield Finding("warning", "converted", message, path, hint, at_value=True)


def _omegaconf_problem(setting: Setting, value: Any) -> tuple[str, str] | None:
    """`OmegaConf.from_cli` takes a value for YAML. What comes of that, and a hint, where it is not our `value`."""
    key, _, text = setting.words[0].partition("=")
    if setting.is_flag or key.count("-") > dotted(setting.path).count("-"):
        return "its dashes stay part of the key there", f"write {dotted(setting.path)}=VALUE"
    if not text:
        return "an empty value is null there, not empty text", "give it a value, or leave it out"
    if text == NONE and (value is None or setting.targets[0].shape.nullable):
        return "None is just text there", "write null"
    if value == text and re.fullmatch(_NO_TEXT_IN_YAML, text):
        return f"{text} is not text there", f"""to keep it text, write "{key}='{text}'\""""
    if isinstance(value, int) and re.fullmatch(r"0+[1-7][0-7]+", text):
        return "a number that starts with 0 is octal there", f"write {value}"
    bare = re.sub(r""""[^"]*"|'[^']*'|\$\{[^{}]*\}""", '""', text)
    if isinstance(setting.value, (dict, list)) and re.search(r"\{(?:[^{}\[\]]*,)?\s*[\w.-]+:[^\s,}]", bare):
        return "without a blank after the colon, a key and its value are one key there", "write {key: value}"
    return None


def _is_number(shape: Shape) -> bool:
    takes_booleans = shape.opaque or any(isinstance(choice, bool) for choice in shape.choices)
    return bool({int, float} & set(shape.scalars)) and bool not in shape.scalars and not takes_booleans


def _has_commas_for_blanks(setting: Setting) -> bool:
    """As in `--tags a,b` and `--tags a, b`. A comma inside one of several entries, or before a blank, is text."""
    words = setting.words[1:]
    if not isinstance(setting.value, list) or list(words) != setting.value:
        return False
    is_joined = len(words) == 1 and "," in words[0] and ", " not in words[0]
    return is_joined or any(word.endswith(",") for word in words[:-1])
