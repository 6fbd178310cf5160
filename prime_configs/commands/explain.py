"""`prime-configs explain`: prints a summary of the run, or where one key's value came from."""

import argparse
import os
from dataclasses import asdict

from prime_configs.checking.hardware import gpu_and_model_config
from prime_configs.checking.inputs.launch_lines import split_paths
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.workspace import Workspace
from prime_configs.commands.printing.accepted import accepted_or_saved
from prime_configs.commands.printing.output import print_json
from prime_configs.commands.printing.terminal import terminal_page
from prime_configs.core.errors.formatting import shortened
from prime_configs.loading.layers import FORMATS
from prime_configs.tools.explain.explain import Overview, explain
from prime_configs.tools.explain.text import overview_lines, provenance_lines


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    paths, _ = split_paths(options.words, workspace)
    if len(paths) == 2 and not (os.path.lexists(paths[1]) or paths[1].endswith(tuple(FORMATS))):
        raise UsageError(f"to explain a key, write --key {shortened(paths[1])}")
    judge = Judge(workspace)
    verdict = accepted_or_saved(judge, options.words)
    assert verdict.config is not None
    hardware = gpu_and_model_config(workspace.settings, judge.project_of(verdict.launch))
    found = explain(verdict.config, options.key, **hardware)
    page = terminal_page(has_null=verdict.launch.dialect is not None)
    if options.json:
        print_json(verdict.subject | asdict(found))
    elif isinstance(found, Overview):
        print("\n".join(overview_lines(found, page)))
        print(page.paint("--key PATH traces one of them, or a whole section.", "dim"))
    else:
        print("\n".join(provenance_lines(found, page)))
    return 0
