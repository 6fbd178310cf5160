"""`prime-configs show`."""

import argparse
import os
import sys

from prime_configs.commands.arguments import Parser, add_config_arguments
from prime_configs.commands.judging import accepted
from prime_configs.commands.main import UsageError
from prime_configs.commands.output import print_diagnostics, print_json
from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import ConfigError
from prime_configs.core.display import printable
from prime_configs.core.records import given
from prime_configs.loading.atomic import write_atomically
from prime_configs.loading.saving import dumps
from prime_configs.tools.splitting import split

_HEADER = "# Written by prime-configs show --split.\n"


def add_arguments(parser: Parser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--resolved", action="store_true", help="every value, with defaults and derived ones")
    parser.add_argument("--split", metavar="DIR", help="write an rl config's trainer, orchestrator and inference files")


def run(options: argparse.Namespace) -> int:
    verdict = accepted(options)
    config = verdict.config
    assert config is not None
    print(printable(f"# {verdict.description}"), file=sys.stderr)
    if options.split is not None:
        if verdict.kind != "rl":
            raise UsageError(f"--split takes an rl config, and this is of kind {verdict.kind}")
        _write_parts(config, options)
    elif options.json:
        print_json(config.model_dump() if options.resolved else given(config))
    else:
        print(dumps(config, options.resolved), end="")
    return 0


def _write_parts(config: BaseConfig, options: argparse.Namespace) -> None:
    parts = {os.path.join(options.split, f"{part.name}.toml"): part for part in split(config, options.resolved)}
    for path in parts:
        if os.path.lexists(path) and not _is_ours(path):
            message = "this file is in the way, and was not written by --split"
            raise ConfigError.of("exists", message, file=path, hint="move it, or choose another folder")
    os.makedirs(options.split or ".", exist_ok=True)
    for path, part in parts.items():
        write_atomically(path, f"{_HEADER}\n{part.text}".encode())
    warnings = [warning for path, part in parts.items() for warning in part.reload_warnings(path)]
    if options.json:
        print_json({"files": list(parts), "diagnostics": [warning.as_json() for warning in warnings]})
    else:
        print_diagnostics(warnings, sys.stderr)
        print("\n".join(map(printable, parts)))


def _is_ours(path: str) -> bool:
    with open(path, "rb") as file:
        return file.read(len(_HEADER)) == _HEADER.encode()
