"""`prime-configs show`: prints the merged or resolved config, or writes an rl config's parts."""

import argparse
import os
import sys

from prime_configs.checking.inputs.launch_lines import launch_line
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.accepted import accepted
from prime_configs.commands.printing.output import print_diagnostics, print_json
from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import printable
from prime_configs.core.provenance import given
from prime_configs.loading.saving.dump import dumps
from prime_configs.loading.saving.json_losses import json_losses
from prime_configs.releases import Release
from prime_configs.tools.config_values import plain_values


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    if options.yaml and (options.json or options.split is not None):
        raise UsageError("--yaml goes with neither --json nor --split")
    verdict = accepted(Judge(workspace), launch_line(options.words, workspace))
    config = verdict.config
    assert config is not None and verdict.release is not None
    print(printable(f"# {verdict.description}"), file=sys.stderr)
    if options.split is not None:
        if verdict.kind != "rl":
            raise UsageError(f"--split takes an rl config, and this is of kind {verdict.kind}")
        _write_parts(config, verdict.release, options)
    elif options.json:
        table = config.model_dump() if options.resolved else given(config)
        print_diagnostics(json_losses(type(config), table), sys.stderr)
        print_json(plain_values(table))
    else:
        is_yaml = options.yaml or verdict.launch.dialect or verdict.release.roots
        print(dumps(config, options.resolved, format="yaml" if is_yaml else "toml"), end="")
    return 0


def _write_parts(config: BaseConfig, release: Release, options: argparse.Namespace) -> None:
    from prime_configs.tools.split import split
    from prime_configs.tools.split_folder import replace_parts

    parts = {os.path.join(options.split, part.file): part for part in split(config)}
    removed = replace_parts(options.split, {part.file: part.text for part in parts.values()})
    told = [warning for path, part in parts.items() for warning in part.reload_warnings(release, path)]
    told += [Diagnostic("note", "removed", "the config no longer has this part", file=path) for path in removed]
    if options.json:
        print_json({"files": list(parts), "diagnostics": [item.as_json() for item in told]})
    else:
        print_diagnostics(told, sys.stderr)
        print("\n".join(map(printable, parts)))
