"""`prime-configs migrate`."""

import argparse

from prime_configs.commands.arguments import Parser, kind_name, release_name
from prime_configs.core.display import listed
from prime_configs.releases import KINDS, RELEASES


def add_arguments(parser: Parser) -> None:
    parser.usage = "%(prog)s PATH... --to RELEASE [OPTIONS]"
    parser.epilog = """\
Prints a diff, what each change means, and the changed defaults that a file
relies on. Exits with 1 if something is left for you to decide; --write leaves
such a file alone."""
    add = parser.add_argument
    add("paths", nargs="+", metavar="PATH", help="a TOML file, or a folder of them")
    add("--to", type=release_name, required=True, metavar="RELEASE", help=listed(RELEASES))
    add("--from", dest="written_for", metavar="VERSION", help="list only the defaults that changed after it, as 0.6.0")
    add("--write", action="store_true", help="replace the files")
    add("--check", action="store_true", help="exit with 1 if a file would change")
    add("--partial", action=argparse.BooleanOptionalAction, help="the files are overlays: assume nothing of their base")
    add("--kind", type=kind_name, help=f"{listed(KINDS)}; by default told from the keys")
    add("--allow-key", action="append", default=[], metavar="PATH", help="accept this key of a fork; repeatable")
    add("--json", action="store_true", help="print JSON")


def run(options: argparse.Namespace) -> int:
    from prime_configs.commands.migration import migrate_files  # Not for --help, which does without pydantic.

    return migrate_files(options)
