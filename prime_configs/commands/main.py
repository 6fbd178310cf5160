"""Routes a command line to its command, whose module is imported only then."""

from __future__ import annotations

import gc
import importlib
import os
import sys
from collections.abc import Sequence

from prime_configs import __version__

COMMANDS = {
    "validate": ("validate", "check a launch line, or files and folders each on its own"),
    "show": ("show", "print the merged config, or every resolved value"),
    "explain": ("explain", "say where values came from"),
    "diff": ("diff", "compare two configs by meaning, causes apart from effects"),
    "migrate": ("migrate", "rewrite old files for a newer release, comments intact"),
    "releases": ("releases", "list the supported releases, or those that a config fits"),
    "keys": ("keys", "search the keys and their descriptions"),
    "schema": ("schema", "print a JSON Schema for editors"),
    "list": ("list_configs", "list the named configs"),
    "init": ("init", "copy a named config to start from"),
}
"""Each command's module, which has `add_arguments(parser)` and `run(options)`, and what it does."""

_HELP = """\
usage: prime-configs COMMAND [OPTIONS]

Tells you what prime-rl will do with a config, before you launch it.

commands:
{commands}

examples:
  prime-configs validate rl.toml
  prime-configs validate @ rl.toml @ slurm.toml --trainer.optim.lr 1e-5
  prime-configs explain rl.toml --key inference.parallel.dp

See prime-configs COMMAND --help for its options, and prime-configs --version.
Exit status: 0 if all is well, 1 for a bad config, 2 for bad usage."""


class UsageError(Exception):
    """The command line itself is wrong, whatever the config holds."""


def program() -> None:
    """The `prime-configs` process."""
    # Start-up creates hundreds of classes and next to no garbage. Looking for some, as they are created and once
    # more at exit, would take a seventh of the run.
    gc.set_threshold(500_000)
    status = main()
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        return _run_or_report(words)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes stdout once more as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError:
        return 1  # Not even the report of a failure could be written.


def _run_or_report(words: list[str]) -> int:
    try:
        status = _run(words)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except Exception as error:
        from prime_configs.commands.failures import report_failure
        from prime_configs.core.diagnostics import ConfigError

        if "--verbose" in words and not isinstance(error, (UsageError, ConfigError)):
            raise
        return report_failure(error, as_json="--json" in words)
    return status


def _run(words: list[str]) -> int:
    if words[:1] == ["--verbose"]:
        words = [*words[1:2], "--verbose", *words[2:]] if words[1:] else []
    if words[:1] == ["help"] and words[1:]:
        words = [words[1], "--help"]
    if words[:1] in (["--version"], ["-V"]):
        print(f"prime-configs {__version__}")
        return 0
    if not words or words[0] in ("--help", "-h", "help"):
        commands = "\n".join(f"  {name:<10}{summary}" for name, (_, summary) in COMMANDS.items())
        print(_HELP.format(commands=commands), file=sys.stdout if words else sys.stderr)
        return 0 if words else 2
    if words[0] not in COMMANDS:
        raise UsageError(_unknown_command(words))

    from prime_configs.commands.arguments import parse_options

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            # TOML in a pipe has to be UTF-8 under any locale, and a terminal may lack a key's characters.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    module_name, summary = COMMANDS[words[0]]
    module = importlib.import_module(f"{__package__}.{module_name}")
    status: int = module.run(parse_options(words[0], summary, module.add_arguments, words[1:]))
    return status


def _unknown_command(words: list[str]) -> str:
    from prime_configs.core.display import nearest, shown

    word = words[0].partition("=")[0] if words[0].startswith("-") else words[0]
    if word.startswith("-") and (command := next((later for later in words if later in COMMANDS), None)):
        return f"the command comes first, as in: prime-configs {command} {shown(word)[1:-1]} ..."
    if word.startswith("@") or os.path.exists(word):
        return f"a command comes first, as in: prime-configs validate {shown(word)[1:-1]}"
    close = nearest(word, [*COMMANDS, "--version", "--help"], 0.6)
    return f"there is no command {shown(word)}; " + (f"did you mean {close}?" if close else "see prime-configs --help")
