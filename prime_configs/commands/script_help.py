"""`--help` for a script that calls `cli()`: as much about one section as fits on a screen or two."""

import inspect
import os
import sys
import textwrap
from collections.abc import Sequence

from prime_configs.commands.key_text import alias_lines, default_text, details, no_match
from prime_configs.commands.wrapping import width, wrapped
from prime_configs.core.config import BaseConfig
from prime_configs.core.display import printable, shortened
from prime_configs.tools.keys import KeyInfo, find_keys, keys_at, names_in

_MOST_LINES = 64
_LONGEST_DEFAULT = 16
_WIDEST_HEAD = 38


def print_help(cls: type[BaseConfig], words: Sequence[str]) -> int:
    """Print help on what `words` ask about, and return the exit status."""
    keys = find_keys(cls)
    topic = _topic(cls, list(words), keys)
    if not topic:
        lines = _listing(keys, 1)
    elif below := keys_at(cls, topic, keys):
        lines = _listing(below, len(names_in(below[0].path)) + 1)
    elif found := find_keys(cls, topic):
        lines = _listing(found, max(len(names_in(key.path)) for key in found))
    else:
        print(no_match(topic, keys), file=sys.stderr)
        return 2

    program = printable(os.path.basename(sys.argv[0]))
    about = [] if topic else wrapped(" ".join(inspect.cleandoc(cls.__doc__ or "").partition("\n\n")[0].split()))
    footer = [
        'Later files win, and flags win over files. "None" switches a key off.',
        "--help NAME shows one section or key, or searches them all.",
    ]
    parts = ([f"usage: {program} [@ FILE]... [--KEY VALUE]..."], about, lines, footer)
    print("\n\n".join("\n".join(part) for part in parts if part))
    return 0


def _topic(cls: type[BaseConfig], words: list[str], keys: list[KeyInfo]) -> str:
    """The word after `--help`, or else a flag before it that is not a whole setting as it stands."""
    at = next(index for index, word in enumerate(words) if word in ("--help", "-h"))
    after, before = "".join(words[at + 1 : at + 2]), "".join(words[:at][-1:])
    if after and not after.startswith(("@", "-")) and "=" not in after:
        return after
    named = keys_at(cls, before, keys) if before.startswith("--") and "=" not in before else []
    return before if named and not named[0].type.startswith("true or false") else ""


def _listing(keys: list[KeyInfo], depth: int) -> list[str]:
    """Every key in full if that fits; else those down to `depth`, in full or else in a line each."""
    upper = [key for key in keys if len(names_in(key.path)) <= depth]
    for chosen in (keys, upper):
        lines = [line for key in chosen for line in _in_full(key)]
        if len(lines) <= _MOST_LINES or len({key.path for key in chosen}) == 1:
            return lines
    return _in_brief(upper)


def _in_full(key: KeyInfo) -> list[str]:
    return [f"  {_flag(key.path)}", *details(key), *alias_lines([_flag(alias) for alias in key.aliases])]


def _in_brief(keys: list[KeyInfo]) -> list[str]:
    declarations: dict[str, list[KeyInfo]] = {}
    for key in keys:
        declarations.setdefault(key.path, []).append(key)
    section = keys[0].path if all(f"{path}.".startswith(f"{keys[0].path}.") for path in declarations) else ""
    # Below a section's own flag, its long path would leave no room for the descriptions.
    lines = [*_in_full(declarations.pop(section)[0]), ""] if section else []
    heads = {
        path: _head(_flag(path).removeprefix(_flag(section) if section else ""), same)
        for path, same in declarations.items()
    }
    column = min(max(map(len, heads.values())), _WIDEST_HEAD)
    for title, of_sections in (("keys, with their defaults:", False), ("sections:", True)):
        rows = [
            _row(f"  {heads[path]:<{column}}  ", key.description)
            for path, (key, *_) in declarations.items()
            if key.is_section == of_sections
        ]
        lines += [title, *rows, ""] if rows else []
    return lines[:-1]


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
