"""Keys as text, for `keys` and for a script's `--help`."""

from collections.abc import Iterable, Sequence

from prime_configs.commands.printing.terminal import beside, wrapped
from prime_configs.core.errors.formatting import listed, nearest, shown
from prime_configs.tools.keys.search import KeyInfo, names_in

_INDENT = 6


def default_text(key: KeyInfo) -> str:
    if isinstance(key.default, list) and not key.is_section:
        return f"[{', '.join(map(shown, key.default))}]"
    return shown(key.default)


def facts(key: KeyInfo) -> str:
    """A key's type, bounds and default in words, such as `an integer; at least 1; default 8`."""
    words = [key.type, key.bounds, "required" * key.required]
    if key.has_default and not (key.is_section and key.default == {}):
        words.append(f"default {default_text(key)}")
    return "; ".join(filter(None, words))


def condition(key: KeyInfo) -> str:
    """When a key exists, in words such as `optim.type is "sgd" or "muon"`. Empty if every variant has it."""
    tags = (f"{'.'.join(names_in(tag)[-2:])} is {listed(map(shown, values))}" for tag, values in key.variants.items())
    return ", and ".join(tags)


def details(key: KeyInfo) -> list[str]:
    """The indented lines that follow a key's name."""
    lines = [*wrapped(key.description, _INDENT), *wrapped(facts(key), _INDENT)]
    widest = max((len(shown(value)) for value in key.choices), default=0)
    for value, meaning in key.choices.items():
        lines += beside(f"{'':{_INDENT + 2}}{shown(value)}  ", meaning, _INDENT + widest + 4) if meaning else []
    if key.variants:
        lines += wrapped(f"only if {condition(key)}", _INDENT)
    return lines


def alias_lines(aliases: Sequence[str]) -> list[str]:
    return wrapped(f"also written {listed(aliases)}", _INDENT) if aliases else []


def no_match(query: str, keys: Iterable[KeyInfo]) -> str:
    paths = [key.path for key in keys]
    close = nearest(query, paths if "." in query else (path.rpartition(".")[2] for path in paths))
    return f"no key matches {shown(query)}" + (f"; did you mean {close}?" if close else "")
