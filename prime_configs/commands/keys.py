"""`prime-configs keys`."""

import argparse

from prime_configs.commands.arguments import Parser, add_schema_release, kind_name
from prime_configs.core.display import listed
from prime_configs.releases import KINDS


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="a dotted key or section, or words of a path or description")
    add("--kind", type=kind_name, help=f"{listed(KINDS)}; by default all, with the three parts as sections of rl")
    add_schema_release(parser)
    add("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    from prime_configs.commands.key_search import search  # Not for --help, which does without pydantic.

    return search(options)
