"""The config for a command that needs a valid one, with its warnings printed."""

import os
import sys
from collections.abc import Sequence

from prime_configs.checking.inputs.launch_lines import LaunchLine, is_pasted, launch_line
from prime_configs.checking.judge import Judge
from prime_configs.checking.usage import UsageError
from prime_configs.checking.verdict import Verdict
from prime_configs.commands.printing.failures import RefusedConfigError
from prime_configs.commands.printing.output import print_diagnostics
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shown
from prime_configs.releases import Pin

_FOR_VALIDATE_ONLY = ("unchecked",)  # Notes that most launches have.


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


def accepted_or_saved(
    judge: Judge,
    words: Sequence[str],
    release: str | Pin | None = None,
    kind: str | None = None,
    already_told: Sequence[Diagnostic] = (),
) -> Verdict:
    """Like `accepted`, for words that may also name a run's folder."""
    if not (words and os.path.isdir(words[0])) or is_pasted(words, judge.workspace):
        return accepted(judge, launch_line(words, judge.workspace), release, kind, already_told)

    from prime_configs.checking.inputs.run_folder import saved_run

    verdict, name = saved_run(judge, words[0], release), shown(words[0])
    if verdict is None:
        hint = "a run has its launcher's files in configs/; name such a run, or a config file"
        raise ConfigError.of("unreadable-file", "this folder is not that of a run", file=words[0], hint=hint)
    if set(words[1:]) - {"--"} or judge.workspace.settings.config:
        raise UsageError(f"{name} is a run that was launched already, so nothing can be added to it")
    if not verdict.ok:
        raise RefusedConfigError(verdict)
    return verdict
