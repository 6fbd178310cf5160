"""`cli()`: a config from a script's own command line."""

import os
import sys
from collections.abc import Sequence
from typing import TypeVar

from prime_configs.core.config import BaseConfig
from prime_configs.loading.loader import check

C = TypeVar("C", bound=BaseConfig)


def cli(
    cls: type[C],
    args: Sequence[str] | None = None,
    *,
    env_prefix: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    references: bool | None = None,
    allow_missing: bool = False,
) -> C:
    """`load` for a script's `main`, from `sys.argv` by default.

    Prints help for `--help` and exits with 0. Prints warnings and errors to stderr, and exits with 1 on an error.
    """
    words = sys.argv[1:] if args is None else args
    if "--help" in words or "-h" in words:
        from prime_configs.commands.script_help import print_help

        sys.exit(print_help(cls, words))

    report = check(
        cls, args=words, env_prefix=env_prefix, env_file=env_file, references=references, allow_missing=allow_missing
    )
    if told := [item for item in report.diagnostics if item.severity != "note"]:
        from prime_configs.commands.output import print_diagnostics

        print_diagnostics(told, sys.stderr)
    if report.config is None:
        sys.exit(1)
    return report.config
