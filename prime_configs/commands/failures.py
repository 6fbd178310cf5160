"""Reports the error that ends a command: on stderr and, with `--json`, in the form that `validate` prints."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.commands.output import print_diagnostics, print_json, verdict_line
from prime_configs.commands.usage import UsageError
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shortened

if TYPE_CHECKING:
    from prime_configs.releases.detect.release import Verdict


class RefusedConfigError(ConfigError):
    """The config that a command was given is not valid."""

    def __init__(self, verdict: "Verdict") -> None:
        super().__init__(verdict.diagnostics)
        self.verdict = verdict


def failed_result(diagnostics: Sequence[Diagnostic]) -> dict[str, Any]:
    """An entry of `results`, for a failure that comes before any verdict."""
    return {
        "files": list(dict.fromkeys(item.file for item in diagnostics if item.file)),
        **dict.fromkeys(("kind", "release", "release_reason")),
        "ok": False,
        "diagnostics": [item.as_json() for item in diagnostics],
    }


def report_failure(error: Exception, *, as_json: bool) -> int:
    """Print what went wrong, and return the exit status."""
    if isinstance(error, ConfigError):
        diagnostics = error.diagnostics
        print_diagnostics(diagnostics, sys.stderr)
    else:
        diagnostics = (_as_diagnostic(error),)
        print(f"prime-configs: {diagnostics[0].message}", file=sys.stderr)
    result = failed_result(diagnostics)
    if isinstance(error, RefusedConfigError):
        print(verdict_line(error.verdict, sys.stderr), file=sys.stderr)
        result = error.verdict.as_json()
    if as_json:
        print_json({"ok": False, "results": [result]})
        sys.stdout.flush()  # Now, while a closed pipe can still end the run quietly.
    return 2 if isinstance(error, UsageError) else 1


def _as_diagnostic(error: Exception) -> Diagnostic:
    if isinstance(error, UsageError):
        return Diagnostic("error", "bad-usage", str(error))
    if isinstance(error, FileNotFoundError) and _is_working_folder_gone():
        return Diagnostic("error", "system", "the working folder has been deleted; change to one that exists")
    if isinstance(error, OSError):
        reason = f"{error.filename}: {error.strerror}" if error.filename else str(error)
        return Diagnostic("error", "system", shortened(reason, 500))
    return Diagnostic("error", "bug", f"this is a bug ({type(error).__name__}); --verbose shows where")


def _is_working_folder_gone() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False
