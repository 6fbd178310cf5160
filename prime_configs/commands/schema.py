"""`prime-configs schema`: prints a kind's JSON Schema."""

import argparse
import sys

from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace, checked_kind
from prime_configs.commands.printing.output import print_json
from prime_configs.core.errors.formatting import listed, printable
from prime_configs.tools.json_schema import json_schema, json_schema_of_any

_ANY = "any"


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    release, reason = pin = workspace.pin_or_newest()
    first, *others = kinds = release.kinds
    if others and not options.kind:
        raise UsageError(f"a KIND is required: {listed([*kinds, _ANY])}")
    kind = _ANY if options.kind == _ANY else checked_kind(options.kind, pin) or first
    if not (options.release or options.schema):
        print(printable(f"{kind}, {release.title}: {reason}"), file=sys.stderr)
    if kind == _ANY:
        schema = json_schema_of_any([release.declared_keys(each) for each in kinds])
    else:
        schema = json_schema(release.declared_keys(kind))
    print_json(schema | ({"title": f"prime-rl {release}: {kind}"} if others and release.is_prime_rl else {}))
    return 0
