"""`cli()`: a config from a script's own command line."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeVar

from prime_configs.loading.any_class import as_instance, as_schema
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.loader import check

if TYPE_CHECKING:
    from prime_configs.commands.app.reports import Request

C = TypeVar("C")


def cli(
    cls: type[C],
    args: Sequence[str] | None = None,
    *,
    env_prefix: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    references: bool | None = None,
    allow_missing: bool = False,
    dialect: Dialect | None = None,
) -> C:
    """`load` for a script's `main`, from `sys.argv` by default.

    Prints help for `--help` and exits with 0. Prints warnings and errors to stderr, and exits with 1 on an error.
    `--print-config` and `--explain KEY` report on the config and exit, unless the schema has a key of that name.
    """
    words = sys.argv[1:] if args is None else args
    schema = as_schema(cls)
    if "--help" in words or "-h" in words:
        from prime_configs.commands.app.help import print_help

        sys.exit(print_help(schema, words, dialect))

    requests: list[Request] = []
    if any(str(word).startswith(("--print-config", "--explain")) for word in words):
        from prime_configs.commands.app.reports import answer, options_of, without_requests

        words, requests = without_requests(words, options_of(schema, dialect))

    report = check(
        schema,
        args=words,
        env_prefix=env_prefix,
        env_file=env_file,
        references=references,
        allow_missing=allow_missing,
        dialect=dialect,
    )
    if told := [item for item in report.diagnostics if item.severity != "note"]:
        from prime_configs.commands.printing.output import print_diagnostics

        print_diagnostics(told, sys.stderr)
    if report.config is None:
        sys.exit(1)
    if requests:
        sys.exit(answer(requests, report.config, dialect))
    return as_instance(cls, report.config)
