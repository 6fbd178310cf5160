"""The config for a command that needs a valid one, with its warnings printed."""

import sys
from collections.abc import Sequence

from prime_configs.checking.inputs.launch_lines import LaunchLine
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.verdict import Verdict
from prime_configs.commands.printing.failures import RefusedConfigError
from prime_configs.commands.printing.output import print_diagnostics
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.releases import Pin

_FOR_VALIDATE_ONLY = ("unchecked", "missing-value")  # Notes that most launches have.


def accepted(
    judge: Judge,
    line: LaunchLine,
    release: str | Pin | None = None,
    kind: str | None = None,
    already_told: Sequence[Diagnostic] = (),
) -> Verdict:
    """The verdict on a launch, with its warnings printed. Raises ConfigError if it is not valid."""
    verdict = judge.as_shown(judge.verdict(line, release=release, kind=kind), line)
    if not verdict.ok:
        raise RefusedConfigError(verdict)
    told = set(already_told)
    print_diagnostics(
        (d for d in verdict.diagnostics if d.code not in _FOR_VALIDATE_ONLY and d not in told), sys.stderr
    )
    if verdict.config is None:
        raise UsageError("this command needs the whole launch; paste it with what only the shell knows filled in")
    return verdict
