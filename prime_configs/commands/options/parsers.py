"""Every command's options, each in its group of the help."""

import argparse
from collections.abc import Callable

from prime_configs.checking.settings import OUTPUT_FORMATS
from prime_configs.commands.options.arguments import CODE, COMMON, FILTERS, LAYERS, RARE, Parser, one_of
from prime_configs.core.errors.formatting import listed
from prime_configs.loading.dialects import DIALECTS
from prime_configs.releases import KINDS, RELEASES, is_path, release_named

CONFIG_HELP = """\
CONFIG is a file, - for standard input, a script, or prime-rl's own launch line:
  @ base.toml @ overlay.toml --trainer.optim.lr 1e-5
  CUDA_VISIBLE_DEVICES=0,1 uv run rl @ rl.toml
Words after -- always belong to the launch line."""

RELEASES_HELP = f"{', '.join(RELEASES)}, or a prime-rl checkout as PATH or PATH@REV"
KINDS_HELP = f"{', '.join(KINDS)}, or another that a checkout has"

SIDES_HELP = """\
A side is a file, a run's folder, or a launch line in quotes. Three or more give
a table. Words after -- are added to B, which is A again if it is left out:
  prime-configs diff outputs/first new.toml
  prime-configs diff rl.toml '@ rl.toml @ slurm.toml --max-steps 5'
  prime-configs diff rl.toml -- --trainer.model.lora.rank 16"""


def release_name(word: str) -> str:
    """A `type` for an option that names a release."""
    try:
        return word if is_path(word) else release_named(word).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _add_list(parser: Parser, option: str, metavar: str, text: str, group: str) -> None:
    parser.add_argument(option, action="append", default=[], metavar=metavar, group=group, help=f"{text}; repeatable")


def _add_search_dir(parser: Parser, group: str) -> None:
    _add_list(parser, "--search-dir", "DIR", "look for named configs here too", group)


def _add_allow_key(parser: Parser) -> None:
    _add_list(parser, "--allow-key", "PATH", "accept this key of a fork", FILTERS)


def _add_imports(parser: Parser) -> None:
    """Add the options of a command that may run a checkout's code."""
    add = parser.add_argument
    _add_list(parser, "--import-path", "DIR", "where plugins or packages are", CODE)
    add("--real-imports", action="store_true", group=CODE, help="use installed packages in place of placeholders")
    add("--isolated", action="store_true", group=RARE, help="read no settings from pyproject.toml")


def _add_release(parser: Parser, otherwise: str = "newest") -> None:
    """Add the options that say what a config is judged against."""
    add, default = parser.add_argument, f"by default the pinned, installed or {otherwise} one"
    stacks = "the PATH of verl, SkyRL, NeMo Gym or MaxText"
    add("--release", type=release_name, help=f"{RELEASES_HELP}; or {stacks}; {default}")
    add("--schema", metavar="MODULE:CLASS", group=CODE, help="in place of a release: any model or dataclass")
    _add_imports(parser)


def _add_config(parser: Parser, usage: str = "CONFIG", *, prints_warnings: bool = True) -> None:
    """Add the options of a command that takes a config or a launch line. Its own come before, to lead its help."""
    parser.takes_launch_line = True
    parser.usage = f"%(prog)s {usage} [OPTIONS]"
    parser.epilog = CONFIG_HELP
    add, dialect = parser.add_argument, one_of("dialect", DIALECTS)
    _add_release(parser, "newest fitting")
    add("--kind", help=f"{KINDS_HELP}; by default told from the keys")
    add("--json", action="store_true", help="print JSON")
    if prints_warnings:
        _add_list(parser, "--ignore", "CODE", "leave out warnings of this code", FILTERS)
    _add_allow_key(parser)
    _add_list(parser, "--config", "NAME", "start from this named config", LAYERS)
    _add_search_dir(parser, LAYERS)
    add("--env-prefix", metavar="PREFIX", group=LAYERS, help="read variables such as PREFIXTRAINER__OPTIM__LR")
    add("--env-file", metavar="FILE", group=LAYERS, help="read such variables from this .env file too")
    add("--references", action="store_true", group=LAYERS, help="resolve ${...} and ???, which prime-rl does not")
    add("--dialect", type=dialect, group=CODE, help="hydra or gym: compose files and overrides as it does")


def _add_hardware(parser: Parser) -> None:
    add = parser.add_argument
    add("--gpu", metavar="NAME|GIB", help="compare the memory floors with this card, such as H100 or 80")
    add("--model-config", metavar="FILE", group=LAYERS, help="the model's config.json, if it is not found by name")


def _validate(parser: Parser) -> None:
    _add_config(parser, "[CONFIG | PATH...]")
    parser.epilog = f"""{parser.epilog}

Files and folders without an @ are checked each on its own, an overlay on the
base that it declares. With no path, the whole project is. A .sh or .sbatch
script is read, never run. Defaults for the options come from
[tool.prime-configs] in the nearest pyproject.toml."""
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("--fix", action="store_true", help="apply the safe edits, and report what remains")
    add("--diff", action="store_true", help="print the safe edits, write nothing, and fail if there are any")
    add("--strict", action=switch, help="fail on warnings too")
    add("--complete", action=switch, group=FILTERS, help="fail if anything is not checked, and say why")
    _add_hardware(parser)
    add("--partial", action=switch, group=FILTERS, help="check an overlay, without demanding what its base supplies")
    _add_list(parser, "--exclude", "PATTERN", "leave this out of a folder", FILTERS)
    add("--changed", action="store_true", group=FILTERS, help="check the overlays and scripts that use the files too")
    add("--format", type=one_of("format", OUTPUT_FORMATS), group=FILTERS, help="text, or github for annotations")
    add("--stdin-filename", metavar="PATH", group=LAYERS, help="check standard input as if it were this file")


def _dry_run(parser: Parser) -> None:
    parser.add_argument("--show", metavar="NAME", help="print one of the files that it would write, such as rl.sbatch")
    _add_config(parser)
    parser.epilog = (
        f"{parser.epilog}\n\nIt runs a checkout's own launcher, so --release has to be one. No file changes."
    )


def _show(parser: Parser) -> None:
    parser.add_argument("--resolved", action="store_true", help="every value, with defaults and derived ones")
    parser.add_argument("--yaml", action="store_true", help="print YAML, as is done anyway in a dialect")
    parser.add_argument("--split", metavar="DIR", help="write an rl config's trainer, orchestrator and inference files")
    _add_config(parser)


def _explain(parser: Parser) -> None:
    parser.add_argument("--key", metavar="PATH", help="explain this key, or each key of this section")
    _add_config(parser)
    _add_hardware(parser)


def _diff(parser: Parser) -> None:
    add = parser.add_argument
    add("--release-a", type=release_name, metavar="RELEASE", help="the release of A alone")
    add("--release-b", type=release_name, metavar="RELEASE", help="the release of B alone")
    add("--all", action="store_true", help="list every key, even the defaults that come with a section")
    add("--exit-code", action="store_true", help="exit with 1 if there are differences")
    _add_config(parser)
    parser.usage, parser.epilog = "%(prog)s [OPTIONS] A [B...] [-- FLAGS]", SIDES_HELP


def _sweep(parser: Parser) -> None:
    add = parser.add_argument
    add("--vary", action="append", required=True, metavar="KEY=A,B", help="a key and its values; repeatable")
    add("--out", metavar="DIR", help="write the files here, and name the sweep for it; else print a table")
    add("--zip", action="store_true", help="pair the first values, the second and so on, in place of a grid")
    add("--skip-invalid", action="store_true", help="write the valid points even if others fail")
    _add_config(parser, "CONFIG --vary KEY=A,B [--out DIR]")
    _add_hardware(parser)
    parser.epilog = f"""{parser.epilog}

Every point is checked before anything is written, and no file is overwritten.
Each gets its own output folder, job name and W&B name."""


def _migrate(parser: Parser) -> None:
    parser.takes_launch_line = True
    parser.usage = "%(prog)s PATH... | LAUNCH LINE --to RELEASE [OPTIONS]"
    parser.epilog = """\
A PATH is a TOML file, a launch script, or a folder of them. A base and its
overlays are migrated together, whether a first line links them or they are
given as a launch line: @ base.toml @ overlay.toml

Prints what needs a decision, then what changes the run. Exits with 1 if
something is left for you to decide; --write leaves such a file alone."""
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("--to", type=release_name, required=True, metavar="RELEASE", help=RELEASES_HELP)
    _add_imports(parser)
    add("--from", dest="written_for", metavar="VERSION", help="as 0.6.0, or a checkout; by default told from the keys")
    add("--keep-defaults", action=switch, help="write the old value of each changed default that a file relies on")
    add(
        "--details",
        action=switch,
        group=FILTERS,
        help="print the diffs and the harmless changes, as for a single config",
    )
    add("--write", action="store_true", help="replace the files")
    add("--check", action="store_true", help="exit with 1 if a file would change")
    add("--partial", action=switch, group=FILTERS, help="the files are overlays: assume nothing of their base")
    add("--kind", group=RARE, help=f"{listed(KINDS)}; by default told from the keys")
    _add_allow_key(parser)
    add("--json", action="store_true", help="print JSON")


def _releases(parser: Parser) -> None:
    _add_config(parser, "[CONFIG]", prints_warnings=False)


def _keys(parser: Parser) -> None:
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="a dotted key or section, or words of a path or description")
    add("--kind", help=f"{KINDS_HELP}; by default all, with the three parts as sections of rl")
    _add_release(parser)
    add("--json", action="store_true", help="print JSON")


def _schema(parser: Parser) -> None:
    parser.add_argument("kind", nargs="?", metavar="KIND", help=f"{KINDS_HELP}; any covers them all")
    _add_release(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, as it does anyway")
    parser.epilog = """\
Save it, and name it on a config's first line:
  prime-configs schema rl > rl.schema.json
  #:schema ./rl.schema.json"""


def _add_example_options(parser: Parser) -> None:
    parser.add_argument(
        "--release", type=release_name, help="whose examples to prefer; by default the pinned or newest"
    )
    _add_search_dir(parser, COMMON)
    _add_imports(parser)


def _list(parser: Parser) -> None:
    parser.add_argument("query", nargs="*", metavar="QUERY", help="words of a name or first comment; a kind; a release")
    _add_example_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = "Use one as a layer with --config NAME, or copy it with: prime-configs init NAME"


def _init(parser: Parser) -> None:
    parser.add_argument("name", metavar="NAME", help="a name that prime-configs list shows")
    parser.add_argument("to", nargs="?", default=".", metavar="TO", help="a new file, or a folder; by default this one")
    _add_example_options(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.epilog = "A file that exists is never overwritten."


def _server(parser: Parser) -> None:
    parser.add_argument("--trust", action="store_true", help="run the code that any opened file's project names")
    _add_release(parser, "newest fitting")
    parser.add_argument("--stdio", action="store_true", group=RARE, help="talk on standard streams, as it does anyway")


PARSERS: dict[str, Callable[[Parser], None]] = {
    "validate": _validate,
    "dry-run": _dry_run,
    "show": _show,
    "explain": _explain,
    "diff": _diff,
    "sweep": _sweep,
    "migrate": _migrate,
    "releases": _releases,
    "keys": _keys,
    "schema": _schema,
    "list": _list,
    "init": _init,
    "server": _server,
}
"""For each command, the function that adds its options to a parser."""
