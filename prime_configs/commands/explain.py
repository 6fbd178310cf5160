"""`prime-configs explain`."""

import argparse
from dataclasses import asdict

from prime_configs.commands.arguments import Parser, add_config_arguments
from prime_configs.commands.judging import accepted
from prime_configs.commands.output import print_json
from prime_configs.commands.terminal import terminal_page
from prime_configs.core.diagnostics import ConfigError
from prime_configs.tools.explain import Overview, explain
from prime_configs.tools.explain_text import overview_lines, provenance_lines


def add_arguments(parser: Parser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--key", metavar="PATH", help="explain this key, or each key of this section")


def run(options: argparse.Namespace) -> int:
    verdict = accepted(options)
    assert verdict.config is not None
    try:
        found = explain(verdict.config, options.key)
    except ConfigError as error:
        if options.json:
            diagnostics = [item.as_json() for item in error.diagnostics]
            print_json({"ok": False, "results": [verdict.as_json() | {"ok": False, "diagnostics": diagnostics}]})
        raise

    page = terminal_page()
    if options.json:
        print_json({"files": verdict.launch.files, "kind": verdict.kind, "release": verdict.release, **asdict(found)})
    elif isinstance(found, Overview):
        print("\n".join(overview_lines(found, page)))
        print(page.paint("--key PATH traces one of them, or a whole section.", "dim"))
    else:
        print("\n".join(provenance_lines(found, page)))
    return 0
