"""Parses a command's own options, and sets a launch line's words aside for the config's loader."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, cast

from prime_configs.checking.settings import YIELDING_OPTIONS, Keywords, Settings, split_options
from prime_configs.checking.usage import UsageError, not_among
from prime_configs.core.errors.formatting import nearest, printable, shown

COMMON = "options"
FILTERS = "what is reported"
LAYERS = "further input"
CODE = "plugins and other stacks"
RARE = "other options"


class Parser(argparse.ArgumentParser):
    """A command's parser. Its help has the common options first, and the others in groups."""

    def __init__(self, command: str, summary: str) -> None:
        super().__init__(
            prog=f"prime-configs {command}",
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            add_help=False,
        )
        self.options: dict[str, bool] = {}
        """Each option, and whether it takes a value."""
        self.takes_launch_line = False
        """If so, every word that is no option of the command ends up in `options.words`, in its order."""
        self._groups = {title: self.add_argument_group(title) for title in (FILTERS, LAYERS, CODE, RARE)}

    def add_argument(self, *names: str, group: str = COMMON, **settings: Any) -> argparse.Action:
        add = super().add_argument if group == COMMON else self._groups[group].add_argument
        action = add(*names, **settings)
        self.options |= dict.fromkeys(action.option_strings, action.nargs != 0)
        return action

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{printable(message)}\nsee {self.prog} --help")


def parser_for(command: str, summary: str, add_arguments: Callable[[Parser], None]) -> Parser:
    parser = Parser(command, summary)
    add_arguments(parser)
    parser.add_argument("--verbose", action="store_true", group=RARE, help="show a traceback if something goes wrong")
    parser.add_argument("-h", "--help", action="help", group=RARE, help="show this help")
    return parser


def parse_options(parser: Parser, words: Sequence[str]) -> argparse.Namespace:
    """The command's options. A yielding one stays among the `words`, as only the schema can tell whose it is."""
    own, launch_line = list(words), list[str]()
    if parser.takes_launch_line:
        certain = {name: takes_value for name, takes_value in parser.options.items() if name not in YIELDING_OPTIONS}
        groups, launch_line = split_options(words, certain)
        own = [word for group in groups for word in group]
    # Paths may stand on both sides of an option. The parser that allows for this loses track of a `--`.
    options, unknown = (parser.parse_known_args if "--" in own else parser.parse_known_intermixed_args)(own)
    if unknown:
        name = unknown[0].partition("=")[0]  # Its value may be a secret.
        close = nearest(name, parser.options) if name.startswith("-") else None
        parser.error(f"{shown(name)} is not understood" + (f"; did you mean {close}?" if close else ""))
    options.words, options.own_options = launch_line, list(parser.options)
    return options


def settings_in(options: argparse.Namespace) -> Keywords:
    """Those of a command's options that are a `Checker`'s keywords."""
    return cast(Keywords, {name: value for name, value in vars(options).items() if name in Settings._fields})


def one_of(what: str, choices: Sequence[str]) -> Callable[[str], str]:
    """A `type` for an option, which suggests the nearest choice."""

    def checked(word: str) -> str:
        if word not in choices:
            raise argparse.ArgumentTypeError(not_among(what, word, choices))
        return word

    return checked
