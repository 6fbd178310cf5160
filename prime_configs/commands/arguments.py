"""Parses a command's own options, and sets a launch line's words aside for the config's loader."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from prime_configs.commands.usage import UsageError
from prime_configs.core.errors.formatting import listed, nearest, printable, shown


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, summary: str) -> None:
        self.options: dict[str, bool] = {}
        """Each option, and whether it takes a value."""
        self.takes_launch_line = False
        """If so, every word that is no option of the command ends up in `options.words`, in its order."""
        super().__init__(
            prog=f"prime-configs {command}",
            description=f"{summary[0].upper()}{summary[1:]}.",
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
        )

    def add_argument(self, *names: str, **settings: Any) -> argparse.Action:
        action = super().add_argument(*names, **settings)
        self.options |= dict.fromkeys(action.option_strings, action.nargs != 0)
        return action

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{printable(message)}\nsee {self.prog} --help")


def parse_options(
    command: str, summary: str, add_arguments: Callable[[Parser], None], words: Sequence[str]
) -> argparse.Namespace:
    parser = Parser(command, summary)
    add_arguments(parser)
    parser.add_argument("--verbose", action="store_true", help="show a traceback if something goes wrong")
    own, launch_line = _split(parser, words) if parser.takes_launch_line else (list(words), [])
    # Paths may stand on both sides of an option. The parser that allows for this loses track of a `--`.
    options, unknown = (parser.parse_known_args if "--" in own else parser.parse_known_intermixed_args)(own)
    if unknown:
        name = unknown[0].partition("=")[0]  # Its value may be a secret.
        close = nearest(name, parser.options) if name.startswith("-") else None
        parser.error(f"{shown(name)} is not understood" + (f"; did you mean {close}?" if close else ""))
    options.words, options.own_options = launch_line, list(parser.options)
    return options


def _split(parser: Parser, words: Sequence[str]) -> tuple[list[str], list[str]]:
    own: list[str] = []
    launch_line: list[str] = []
    remaining = iter(words)
    for word in remaining:
        name, equals, _ = word.partition("=")
        if word == "--":
            launch_line += [word, *remaining]
        elif name not in parser.options or launch_line[-2:] == ["uv", "run"]:  # uv has an --env-file too.
            launch_line.append(word)
        else:
            own.append(word)
            if parser.options[name] and not equals and (value := next(remaining, None)) is not None:
                own.append(value)
    return own, launch_line


def one_of(what: str, choices: Sequence[str]) -> Callable[[str], str]:
    """A `type` for an option, which suggests the nearest choice."""

    def checked(word: str) -> str:
        if word in choices:
            return word
        close = nearest(word, choices, 0.6)
        advice = f"did you mean {close}?" if close else f"choose {listed(choices)}"
        raise argparse.ArgumentTypeError(f"there is no {what} {shown(word)}; {advice}")

    return checked
