"""`prime-configs list`: prints the named configs that match a query."""

import argparse
import sys
from typing import Any

from prime_configs.checking.named_configs import list_configs, nearest_built_in, release_of_example
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.output import paint, print_json, with_progress
from prime_configs.commands.printing.terminal import beside
from prime_configs.core.errors.formatting import printable, shortened, shown

_WIDEST_COLUMN = 28


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    query = " ".join(options.query)
    release = nearest_built_in(workspace.pin_or_newest().release)
    found = list_configs(query, options.search_dir)
    found.sort(key=lambda config: release_of_example(config) not in (None, release))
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
        for config in with_progress(found, "reading")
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
