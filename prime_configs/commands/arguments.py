"""Parses a command's own options, and sets a launch line's words aside for the config's loader."""

import argparse
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from prime_configs.commands.main import UsageError
from prime_configs.core.display import listed, nearest, printable, shown
from prime_configs.releases import KINDS, RELEASES, release_named

CONFIG_HELP = """\
CONFIG is a file, or prime-rl's own launch line:
  @ base.toml @ overlay.toml --trainer.optim.lr 1e-5
Words after -- always belong to the launch line."""

OUTPUT_FORMATS = ("text", "github")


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
        elif name not in parser.options:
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


def release_name(word: str) -> str:
    """A `type` for an option that names a release."""
    try:
        return release_named(word).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


kind_name = one_of("kind", list(KINDS))


def add_search_dir(parser: Parser) -> None:
    parser.add_argument(
        "--search-dir", action="append", default=[], metavar="DIR", help="look for named configs here too; repeatable"
    )


def add_schema_release(parser: Parser) -> None:
    """For a command that has no config to tell the release from."""
    parser.add_argument(
        "--release", type=release_name, help=f"{listed(RELEASES)}; by default the pinned, installed or newest one"
    )


def add_config_arguments(parser: Parser, usage: str = "CONFIG", *, prints_warnings: bool = True) -> None:
    """For a command that takes a config or a launch line."""
    parser.takes_launch_line = True
    parser.usage = f"%(prog)s {usage} [OPTIONS]"
    parser.epilog = CONFIG_HELP
    add = parser.add_argument
    add(
        "--release",
        type=release_name,
        help=f"{listed(RELEASES)}; by default the pinned, installed or newest fitting one",
    )
    add("--kind", type=kind_name, help=f"{listed(KINDS)}; by default told from the keys")
    add("--config", action="append", default=[], metavar="NAME", help="start from this named config; repeatable")
    add_search_dir(parser)
    add("--allow-key", action="append", default=[], metavar="PATH", help="accept this key of a fork; repeatable")
    if prints_warnings:
        add("--ignore", action="append", default=[], metavar="CODE", help="leave out warnings of this code; repeatable")
    add("--references", action="store_true", help="resolve ${...} and ???, which prime-rl itself does not")
    add("--env-prefix", metavar="PREFIX", help="read variables such as PREFIXTRAINER__OPTIM__LR")
    add("--env-file", metavar="FILE", help="read such variables from this .env file too")
    add("--json", action="store_true", help="print JSON")
