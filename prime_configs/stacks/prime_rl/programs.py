"""What prime-rl's programs do before they load a config: `launch` picks a kind, and `eval` expands shorthands."""

import contextlib
import json
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.paths import with_value
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.section import Section
from prime_configs.loading.flags.parser import label

MODES = ("rl", "sft", "pretrain", "eval")


def mode_of(tables: Mapping[str, Any], *, is_needed: bool) -> str | None:
    """The top-level `mode` of a launch's files. Raises ConfigError if they disagree, or `launch` would find none."""
    modes = {file: table["mode"] for file, table in tables.items() if "mode" in table}
    first = next(iter(modes.values()), None)
    if any(mode != first for mode in modes.values()):
        places = listed((f"{shown(mode)} in {file}" for file, mode in modes.items()), "and")
        raise ConfigError.of("wrong-kind", f"the files have to agree on the mode, which is {places}")
    if is_needed and first not in MODES:
        found = f"not {shown(first)}" if modes else "and no file of this launch has one"
        message = f"launch needs a top-level mode of {listed(map(shown, MODES))}, {found}"
        raise ConfigError.of("unknown-kind", message, file=next(iter(modes), None))
    return first if first in MODES else None


def with_long_flags(cls: type[Section], words: Sequence[str]) -> list[str]:
    """The words with each short flag spelt out. A key's alias of one letter is such a flag."""
    flags = dict(_short_flags(cls, "--"))
    return [flags.get(name, name) + equals + value for name, equals, value in (word.partition("=") for word in words)]


def _short_flags(cls: type[Section], prefix: str) -> Iterator[tuple[str, str]]:
    for key in fields_of(cls).keys.values():
        flag = prefix + key.name.replace("_", "-")
        yield from ((f"-{alias}", flag) for alias in key.aliases if len(alias) == 1)
        if len(key.shape.sections) == 1:
            yield from _short_flags(key.shape.sections[0], f"{flag}.")


def without_shorthands(words: Sequence[str], has_sources: bool, unknown_values: Collection[str]) -> list[str]:
    """The words that `eval` gives its loader: `-c N` as two bounds, and a taskset's id with `--env.*` as a source."""
    rest, kept, source = list(words), [], {}
    if rest and not rest[0].startswith(("-", "@")):
        if has_sources:
            message = "a taskset's id cannot stand beside a file that has sources"
            raise ConfigError.of("bad-flag", message, origin=label(rest[:1]), hint="add it to the file as a [[source]]")
        source = {"env": {"taskset": {"id": rest.pop(0)}}}
    while rest:
        flag, equals, text = (word := rest.pop(0)).partition("=")
        if flag != "-c" and (has_sources or not flag.startswith("--env.")):
            kept.append(word)
            continue
        if not equals and (not rest or re.match(r"-(?!\d+(\.\d+)?$)", rest[0])):
            raise ConfigError.of("bad-flag", f"{flag} needs a value", origin=label([flag]))
        value: Any = text if equals else rest.pop(0)
        if label([word]) in unknown_values:
            continue
        if flag == "-c":
            kept += ["--concurrency.min-inflight", value, "--concurrency.max-inflight", value]
            continue
        with contextlib.suppress(ValueError):
            value = json.loads(value) if value.startswith(("[", "{")) else value
        source = with_value(source, tuple(flag[2:].replace("-", "_").split(".")), value)
    return [*kept, "--source", json.dumps([source])] if source else kept
