"""`prime-configs explain`."""

import argparse
import os
from dataclasses import asdict

from prime_configs.commands.arguments import Parser, add_config_arguments
from prime_configs.commands.judging import accepted, split_paths
from prime_configs.commands.main import UsageError
from prime_configs.commands.output import print_json
from prime_configs.commands.terminal import terminal_page
from prime_configs.core.display import shortened
from prime_configs.loading.layers import FORMATS
from prime_configs.tools.explain import Overview, explain
from prime_configs.tools.explain_text import overview_lines, provenance_lines


def add_arguments(parser: Parser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--key", metavar="PATH", help="explain this key, or each key of this section")


def run(options: argparse.Namespace) -> int:
    paths, _ = split_paths(options.words)
    if len(paths) == 2 and not (os.path.lexists(paths[1]) or paths[1].endswith(tuple(FORMATS))):
        raise UsageError(f"to explain a key, write --key {shortened(paths[1])}")
    verdict = accepted(options)
    assert verdict.config is not None
    found = explain(verdict.config, options.key)
    page = terminal_page()
    if options.json:
        print_json(verdict.subject | asdict(found))
    elif isinstance(found, Overview):
        print("\n".join(overview_lines(found, page)))
        print(page.paint("--key PATH traces one of them, or a whole section.", "dim"))
    else:
        print("\n".join(provenance_lines(found, page)))
    return 0
