"""`prime-configs schema`: prints a kind's JSON Schema."""

import argparse
import sys

from prime_configs.commands.output import print_json
from prime_configs.commands.pins import checked_kind, pins_of
from prime_configs.commands.usage import UsageError
from prime_configs.core.errors.formatting import listed, printable
from prime_configs.releases import kinds_of, schema_for, title_of
from prime_configs.tools.json_schema import json_schema, json_schema_of_any

_ANY = "any"


def run(options: argparse.Namespace) -> int:
    release, reason = pin = pins_of(options).or_newest()
    first, *others = kinds = kinds_of(release)
    if others and not options.kind:
        raise UsageError(f"a KIND is required: {listed([*kinds, _ANY])}")
    kind = _ANY if options.kind == _ANY else checked_kind(options.kind, pin) or first
    if not (options.release or options.schema):
        print(printable(f"{kind}, {title_of(release)}: {reason}"), file=sys.stderr)
    if kind == _ANY:
        schema = json_schema_of_any([schema_for(each, release) for each in kinds])
    else:
        schema = json_schema(schema_for(kind, release))
    print_json(schema | ({"title": f"prime-rl {release}: {kind}"} if others else {}))
    return 0
