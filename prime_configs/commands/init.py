"""`prime-configs init`: copies a named config to a new file."""

import argparse
import shlex
import sys

from prime_configs.commands.output import print_json
from prime_configs.commands.pins import pins_of
from prime_configs.core.errors.formatting import printable
from prime_configs.releases import NEWEST, RELEASES
from prime_configs.tools.named_configs import find_config_for, release_of_example


def run(options: argparse.Namespace) -> int:
    release = pins_of(options).or_newest().release
    config = find_config_for(release, options.name, options.search_dir)
    copy = config.copy_to(options.to)
    if options.json:
        print_json({"ok": True, "name": config.name, "source": str(config.path), "file": str(copy)})
        return 0
    print(printable(f"wrote {copy}"))
    if (written_for := release_of_example(config)) not in (None, release):
        can_move = release not in RELEASES or written_for != NEWEST
        remedy = f"; to move it, run prime-configs migrate {shlex.quote(str(copy))} --to {shlex.quote(release)}"
        print(printable(f"it is written for release {written_for}, not {release}{remedy * can_move}"), file=sys.stderr)
    return 0
