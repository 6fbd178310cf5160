"""Routes a command line to its command, whose module is imported only then."""

from __future__ import annotations

import contextlib
import gc
import importlib
import os
import sys
from collections.abc import Iterator, Sequence

from prime_configs import __version__
from prime_configs.commands.printing.streams import guarded_output

COMMANDS = {
    "validate": ("validate", "check a project, files, scripts or a launch line"),
    "dry-run": ("dry_run", "say what a launch would write, delete and submit here and now"),
    "show": ("show", "print the merged config, or every resolved value"),
    "explain": ("explain", "say where values came from"),
    "diff": ("diff", "compare two configs by meaning, causes apart from effects"),
    "sweep": ("sweep", "write a config and a launch line for each combination of values"),
    "migrate": ("migrate", "rewrite old files for a newer release, comments intact"),
    "releases": ("releases", "list the supported releases, or those that a config fits"),
    "keys": ("keys", "search the keys and their descriptions"),
    "schema": ("schema", "print a JSON Schema for editors"),
    "list": ("list_configs", "list the named configs"),
    "init": ("init", "copy a named config to start from"),
    "server": ("server", "run the language server, for an editor"),
}
"""Each command's module, which has `run(options, workspace)`, and what it does."""

_OTHER_RELEASES = ("release_a", "release_b", "to")
_OBJECTS_BETWEEN_COLLECTIONS = 500_000

_HELP = """\
usage: prime-configs COMMAND [OPTIONS]

Tells you what prime-rl will do with a config, before you launch it.

commands:
{commands}

examples:
  prime-configs validate
  prime-configs validate rl.toml --release ../prime-rl
  prime-configs validate @ rl.toml @ slurm.toml --trainer.optim.lr 1e-5
  prime-configs explain rl.toml --key inference.parallel.dp

See prime-configs COMMAND --help for its options, and prime-configs --version.
Exit status: 0 if all is well, 1 for a bad config, 2 for bad usage."""


def program() -> None:
    """Run `main` as the whole of the `prime-configs` process, and exit with its status."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)  # So that main() leaves it so.
    status = main()
    gc.freeze()  # Spares the collection at exit.
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command line, by default the process's own, and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    with guarded_output(), _rare_collections():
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


@contextlib.contextmanager
def _rare_collections() -> Iterator[None]:
    """Collect garbage less often in this block, since a command keeps nearly all that it creates."""
    before = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*before)


def _run_or_report(words: list[str]) -> int:
    try:
        status = _run(words)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except Exception as error:
        from prime_configs.checking.usage import UsageError
        from prime_configs.commands.printing.failures import report_failure
        from prime_configs.core.errors.diagnostic import ConfigError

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

    from prime_configs.checking.usage import UsageError

    if words[0] not in COMMANDS:
        raise UsageError(_unknown_command(words))

    from prime_configs.commands.options.arguments import parse_options, parser_for, settings_in
    from prime_configs.commands.options.parsers import PARSERS

    module_name, summary = COMMANDS[words[0]]
    options = parse_options(parser_for(words[0], summary, PARSERS[words[0]]), words[1:])
    if words[0] == "server":  # It gets no workspace, since opening one runs the project's code.
        from prime_configs.commands.server import serve

        return serve(options.trust, settings_in(options))

    from prime_configs.checking.checker import for_one_command
    from prime_configs.commands.printing.output import config_warnings_printed

    others = list(filter(None, (getattr(options, name, None) for name in _OTHER_RELEASES)))
    with config_warnings_printed(), for_one_command(settings_in(options), options.own_options, others) as workspace:
        status: int = importlib.import_module(f"{__package__}.{module_name}").run(options, workspace)
    return status


def _unknown_command(words: list[str]) -> str:
    from prime_configs.core.errors.formatting import nearest, shown

    word = words[0].partition("=")[0] if words[0].startswith("-") else words[0]
    if word.startswith("-") and (command := next((later for later in words if later in COMMANDS), None)):
        return f"the command comes first, as in: prime-configs {command} {shown(word)[1:-1]} ..."
    if word.startswith("@") or os.path.exists(word):
        return f"a command comes first, as in: prime-configs validate {shown(word)[1:-1]}"
    close = nearest(word, [*COMMANDS, "--version", "--help"], 0.6)
    return f"there is no command {shown(word)}; " + (f"did you mean {close}?" if close else "see prime-configs --help")
