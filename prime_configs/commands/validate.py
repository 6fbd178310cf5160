"""`prime-configs validate`."""

import argparse

from prime_configs.commands.arguments import OUTPUT_FORMATS, Parser, add_config_arguments, one_of


def add_arguments(parser: Parser) -> None:
    add_config_arguments(parser, "(CONFIG | PATH...)")
    parser.epilog = f"""{parser.epilog}

Files and folders without an @ are checked each on its own. Defaults for the
options come from [tool.prime-configs] in the nearest pyproject.toml."""
    switch = argparse.BooleanOptionalAction
    parser.add_argument("--strict", action=switch, help="fail on warnings too")
    parser.add_argument("--partial", action=switch, help="check an overlay, without demanding what its base supplies")
    parser.add_argument("--format", type=one_of("format", OUTPUT_FORMATS), help="text, or github for annotations")


def run(options: argparse.Namespace) -> int:
    from prime_configs.commands.validation import validate  # Not for --help, which does without pydantic.

    return validate(options)
