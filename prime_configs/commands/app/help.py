"""`--help` for a script that calls `cli()`: lists one section's keys, in as much detail as fits two screens."""

import inspect
import os
import sys
import textwrap
from collections.abc import Sequence

from prime_configs.commands.app.reports import HELP, options_of
from prime_configs.commands.printing.key_text import alias_lines, default_text, details, no_match
from prime_configs.commands.printing.terminal import beside, width, wrapped
from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import printable, shortened
from prime_configs.loading.dialects import Dialect
from prime_configs.tools.keys.search import KeyInfo, find_keys, keys_at, names_in

_MOST_LINES = 60
_LONGEST_DEFAULT = 16
_LONGEST_PREFIX = 14
_WIDEST_HEAD = 38
_USAGE = {
    None: "[@ FILE]... [--KEY VALUE]...",
    "hydra": "[FILE | --config-path DIR --config-name NAME] [KEY=VALUE]...",
    "gym": "[FILE]... [++KEY=VALUE]...",
}
_KEYS, _VARIANT_KEYS, _SECTIONS = "keys, with their defaults:", "keys that depend on the variant:", "sections:"


def print_help(cls: type[BaseConfig], words: Sequence[str], dialect: Dialect | None) -> int:
    """Print help on what `words` ask about, and return the exit status."""
    keys = find_keys(cls)
    topic = _topic(cls, list(words), keys)
    if not topic:
        lines = _listing(keys, 1)
    elif below := keys_at(cls, topic, keys):
        lines = _listing(below, len(names_in(below[0].path)) + 1)
    elif found := find_keys(cls, topic):
        lines = _best_of(found)
    else:
        print(no_match(topic, keys), file=sys.stderr)
        return 2

    program = printable(os.path.basename(sys.argv[0]))
    about = [] if topic else wrapped(" ".join(inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0].split()))
    footer = [
        'Later files win, and flags win over files. "None" switches a key off.',
        "--help NAME shows one section or key, or searches them all.",
        *(f"{option} {HELP[option]}" for option in options_of(cls, dialect)),
    ]
    if dialect:
        footer[0] = f"Write each key as {'++' * (dialect == 'gym')}a.b_c=VALUE, in place of --a.b-c VALUE."
    parts = ([f"usage: {program} {_USAGE[dialect]}"], about, lines, footer)
    print("\n\n".join("\n".join(part) for part in parts if part))
    return 0


def _topic(cls: type[BaseConfig], words: list[str], keys: list[KeyInfo]) -> str:
    """What help is asked about: the word after `--help`, or a flag beside it that lacks its value."""
    at = next(index for index, word in enumerate(words) if word in ("--help", "-h"))
    following = words[at + 1 :]
    if following and not following[0].startswith(("@", "-")) and "=" not in following[0]:
        return following[0]
    flag = "".join(following if len(following) == 1 else words[:at][-1:])
    named = keys_at(cls, flag, keys) if flag.startswith("--") else []
    return flag if named and not named[0].type.startswith("true or false") else ""


def _listing(keys: list[KeyInfo], depth: int) -> list[str]:
    """The most detailed listing that fits the screen. It drops the keys below `depth`, or their descriptions."""
    upper = [key for key in keys if len(names_in(key.path)) <= depth]
    # Below a section, the flags of its subsections are too long to share a line with their descriptions.
    whole = [_in_full(keys), _in_brief(keys)] if depth == 1 else [_in_full(keys)]
    return next((lines for lines in (*whole, _in_full(upper)) if len(lines) <= _MOST_LINES), _in_brief(upper))


def _best_of(found: list[KeyInfo]) -> list[str]:
    count = 1
    while count < len(found) and len(_in_full(found[: count + 1])) <= _MOST_LINES:
        count += 1
    return _in_full(found[:count]) + [f"  ... and {len(found) - count} more"] * (count < len(found))


def _in_full(keys: list[KeyInfo]) -> list[str]:
    lines = []
    for key in keys:
        lines += [f"  {_flag(key.path)}", *details(key), *alias_lines([_flag(alias) for alias in key.aliases])]
    return lines


def _in_brief(keys: list[KeyInfo]) -> list[str]:
    if not keys:
        return []
    declarations: dict[str, list[KeyInfo]] = {}
    for key in keys:
        declarations.setdefault(key.path, []).append(key)
    lines, prefix, top = [], "", keys[0]
    if len(declarations) > 1 and all(f"{path}.".startswith(f"{top.path}.") for path in declarations):
        lines = [*_in_full(declarations.pop(top.path)[:1]), ""]
        # Repeating a long path would leave no room for the descriptions.
        prefix = _flag(top.path) if len(top.path) > _LONGEST_PREFIX else ""

    heads = {path: _head(_flag(path).removeprefix(prefix), same) for path, same in declarations.items()}
    column = min(max(map(len, heads.values())), _WIDEST_HEAD)
    groups: dict[str, list[str]] = {_KEYS: [], _VARIANT_KEYS: [], _SECTIONS: []}
    for path, (key, *_) in declarations.items():
        is_conditional = key.variants.keys() - top.variants.keys()
        rows = groups[_SECTIONS if key.is_section else _VARIANT_KEYS if is_conditional else _KEYS]
        head = f"  {heads[path]:<{column}}  "
        rows += beside(head, key.type, column + 4) if key.choices else [_row(head, key.description)]
    return [*lines, *(line for title, rows in groups.items() if rows for line in (title, *rows, ""))][:-1]


def _head(flag: str, declarations: list[KeyInfo]) -> str:
    key = declarations[0]
    if key.required:
        return f"{flag} (required)"
    if key.is_section or not key.has_default or any(other.default != key.default for other in declarations):
        return flag
    return f"{flag} {shortened(default_text(key), _LONGEST_DEFAULT)}"


def _row(head: str, description: str) -> str:
    room = width() - len(head)
    sentence = printable(description).partition(". ")[0].removesuffix(".")
    return (head + (textwrap.shorten(sentence, room, placeholder="...") if room > 10 else "")).rstrip()


def _flag(path: str) -> str:
    return "--" + printable(path).replace("_", "-").replace("*", "N")
