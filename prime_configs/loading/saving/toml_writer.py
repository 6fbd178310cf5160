"""Lays plain data out as TOML the way people write it: a header for each table, `[[...]]` for lists of them."""

from collections.abc import Iterator
from typing import Any

import tomli_w


def write_toml(table: dict[str, Any]) -> str:
    return "\n".join(_blocks(table, "", None))


def format_key(key: str) -> str:
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


def format_value(value: Any) -> str:
    """The value as TOML on one line."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{format_key(key)} = {format_value(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(format_value, value))}]"
    return tomli_w.dumps({"v": value}).removeprefix("v = ").removesuffix("\n")


def _is_table_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _blocks(table: dict[str, Any], name: str, header: str | None) -> Iterator[str]:
    nested = {key: value for key, value in table.items() if isinstance(value, dict) or _is_table_list(value)}
    lines = [f"{format_key(key)} = {format_value(value)}\n" for key, value in table.items() if key not in nested]
    if header and (lines or not nested or header.startswith("[[")):
        lines.insert(0, f"{header}\n")
    if lines:
        yield "".join(lines)
    for key, value in nested.items():
        inner = f"{name}.{format_key(key)}" if name else format_key(key)
        if isinstance(value, dict):
            yield from _blocks(value, inner, f"[{inner}]")
        else:
            for entry in value:
                yield from _blocks(entry, inner, f"[[{inner}]]")
