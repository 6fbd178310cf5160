"""Reports the error that ends a command: on stderr and, with `--json`, in the form that `validate` prints."""

import sys
from typing import TYPE_CHECKING

from prime_configs.checking.result import diagnostics_of, failure
from prime_configs.checking.usage import UsageError
from prime_configs.commands.printing.output import print_diagnostics, print_json, verdict_line
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic

if TYPE_CHECKING:
    from prime_configs.checking.verdict import Verdict


class RefusedConfigError(ConfigError):
    """The config that a command was given is not valid."""

    def __init__(self, verdict: "Verdict") -> None:
        super().__init__(verdict.diagnostics)
        self.verdict = verdict


def report_failure(error: Exception, *, as_json: bool) -> int:
    """Print what went wrong, and return the exit status."""
    if isinstance(error, (ConfigError, UsageError, OSError)):
        result = failure(diagnostics_of(error))
    else:
        result = failure([Diagnostic("error", "bug", f"this is a bug ({type(error).__name__}); --verbose shows where")])
    if isinstance(error, ConfigError):
        print_diagnostics(result.diagnostics, sys.stderr)
    else:
        print(f"prime-configs: {result.diagnostics[0].message}", file=sys.stderr)
    if isinstance(error, RefusedConfigError):
        print(verdict_line(error.verdict, sys.stderr), file=sys.stderr)
        result = error.verdict.result()
    if as_json:
        print_json({"ok": False, "results": [result.as_json()]})
        sys.stdout.flush()  # Now, while a closed pipe can still end the run quietly.
    return 2 if isinstance(error, UsageError) else 1
