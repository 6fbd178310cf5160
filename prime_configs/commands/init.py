"""`prime-configs init`."""

import argparse

from prime_configs.commands.arguments import Parser, add_search_dir
from prime_configs.commands.output import print_json
from prime_configs.core.display import printable


def add_arguments(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="a name that prime-configs list shows")
    parser.add_argument("to", nargs="?", default=".", metavar="TO", help="a new file, or a folder; by default this one")
    add_search_dir(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = "A file that exists is never overwritten."


def run(options: argparse.Namespace) -> int:
    from prime_configs.tools.named_configs import find_config

    config = find_config(options.name, options.search_dir)
    copy = config.copy_to(options.to)
    if options.json:
        print_json({"ok": True, "name": config.name, "source": str(config.path), "file": str(copy)})
    else:
        print(printable(f"wrote {copy}"))
    return 0
