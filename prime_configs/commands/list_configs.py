"""`prime-configs list`."""

import argparse
import sys
from typing import Any

from prime_configs.commands.arguments import Parser, add_search_dir
from prime_configs.commands.output import paint, print_json, with_progress
from prime_configs.commands.terminal import beside
from prime_configs.core.display import printable, shortened, shown

_WIDEST_COLUMN = 28


def add_arguments(parser: Parser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words of a name or first comment; a kind; a release")
    add_search_dir(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = "Use one as a layer with --config NAME, or copy it with: prime-configs init NAME"


def run(options: argparse.Namespace) -> int:
    from prime_configs.tools.named_configs import list_configs

    query = " ".join(options.query)
    configs = [
        {
            "name": config.name,
            "path": str(config.path),
            "kind": config.kind,
            "release": config.releases[-1] if config.releases else None,
            "releases": config.releases,
            "partial": config.partial,
            "summary": config.summary,
        }
        for config in with_progress(list_configs(query, options.search_dir), "reading")
    ]
    if options.json:
        print_json({"configs": configs})
    elif configs:
        _print_table([("name", "kind", "release", "about"), *map(_row, configs)])
    else:
        print(f"no named config matches {shown(query)}", file=sys.stderr)
    return 0


def _row(config: dict[str, Any]) -> tuple[str, ...]:
    releases = ", ".join(config["releases"]) or "invalid"
    return printable(config["name"]), config["kind"] or "?", releases, shortened(config["summary"], 300)


def _print_table(rows: list[tuple[str, ...]]) -> None:
    widths = [min(max(len(row[column]) for row in rows), _WIDEST_COLUMN) for column in range(3)]
    for number, (*cells, summary) in enumerate(rows):
        head = "".join(f"{cell:<{width}}  " for cell, width in zip(cells, widths, strict=True))
        text = "\n".join(beside(head, summary, sum(widths) + 2 * len(widths)))
        print(text if number else paint(text, "bold"))
