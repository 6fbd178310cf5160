"""`prime-configs schema`."""

import argparse
import sys

from prime_configs.commands.arguments import Parser, add_schema_release, kind_name
from prime_configs.commands.output import print_json
from prime_configs.core.display import listed
from prime_configs.releases import KINDS, schema_for


def add_arguments(parser: Parser) -> None:
    parser.add_argument("kind", type=kind_name, metavar="KIND", help=listed(KINDS))
    add_schema_release(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, as it does anyway")
    parser.epilog = """\
Save it, and name it on a config's first line:
  prime-configs schema rl > rl.schema.json
  #:schema ./rl.schema.json"""


def run(options: argparse.Namespace) -> int:
    from prime_configs.commands.project import Projects
    from prime_configs.tools.json_schema import json_schema

    release, reason = Projects().pin_or_newest(options.release)
    if not options.release:
        print(f"{options.kind}, release {release}: {reason}", file=sys.stderr)
    print_json(json_schema(schema_for(options.kind, release)) | {"title": f"prime-rl {release}: {options.kind}"})
    return 0
