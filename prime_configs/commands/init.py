"""`prime-configs init`: copies a named config to a new file."""

import argparse
import shlex
import sys

from prime_configs.checking.named_configs import find_config_for, release_of_example
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.output import print_json
from prime_configs.core.errors.formatting import printable
from prime_configs.releases import NEWEST


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    release = workspace.pin_or_newest().release
    config = find_config_for(release, options.name, options.search_dir)
    copy = config.copy_to(options.to)
    if options.json:
        print_json({"ok": True, "name": config.name, "source": str(config.path), "file": str(copy)})
        return 0
    print(printable(f"wrote {copy}"))
    if (written_for := release_of_example(config)) not in (None, release.name):
        can_move = release.is_prime_rl and (not release.is_built_in or written_for != NEWEST.name)
        remedy = f"; to move it, run prime-configs migrate {shlex.quote(str(copy))} --to {shlex.quote(release.name)}"
        print(printable(f"it is written for release {written_for}, not {release}{remedy * can_move}"), file=sys.stderr)
    return 0
