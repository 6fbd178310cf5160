"""Every command's options. Nothing here imports pydantic, so `--help` is quick."""

import argparse
from collections.abc import Callable

from prime_configs.commands.arguments import Parser, one_of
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

OUTPUT_FORMATS = ("text", "github")

SIDES_HELP = """\
A side is a file, or a launch line in quotes. Words after -- are added to B,
which is A again if it is left out:
  prime-configs diff old.toml new.toml
  prime-configs diff rl.toml '@ rl.toml @ slurm.toml --max-steps 5'
  prime-configs diff rl.toml -- --trainer.model.lora.rank 16"""


def release_name(word: str) -> str:
    """A `type` for an option that names a release."""
    try:
        return word if is_path(word) else release_named(word).name
    except LookupError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def add_search_dir(parser: Parser) -> None:
    parser.add_argument(
        "--search-dir", action="append", default=[], metavar="DIR", help="look for named configs here too; repeatable"
    )


def add_imports(parser: Parser) -> None:
    """For a command that may run a checkout's code."""
    add = parser.add_argument
    add("--import-path", action="append", default=[], metavar="DIR", help="where plugins or packages are; repeatable")
    add("--real-imports", action="store_true", help="use installed packages in place of placeholders")
    add("--isolated", action="store_true", help="read no settings from pyproject.toml")


def add_release(parser: Parser, otherwise: str = "newest") -> None:
    """The options that say what a config is judged against."""
    default = f"by default the pinned, installed or {otherwise} one"
    parser.add_argument("--release", type=release_name, help=f"{RELEASES_HELP}; {default}")
    parser.add_argument("--schema", metavar="MODULE:CLASS", help="in place of a release: any model or dataclass")
    add_imports(parser)


def add_config_arguments(parser: Parser, usage: str = "CONFIG", *, prints_warnings: bool = True) -> None:
    """For a command that takes a config or a launch line."""
    parser.takes_launch_line = True
    parser.usage = f"%(prog)s {usage} [OPTIONS]"
    parser.epilog = CONFIG_HELP
    add = parser.add_argument
    add_release(parser, "newest fitting")
    add("--kind", help=f"{KINDS_HELP}; by default told from the keys")
    add("--config", action="append", default=[], metavar="NAME", help="start from this named config; repeatable")
    add_search_dir(parser)
    add("--allow-key", action="append", default=[], metavar="PATH", help="accept this key of a fork; repeatable")
    if prints_warnings:
        add("--ignore", action="append", default=[], metavar="CODE", help="leave out warnings of this code; repeatable")
    add("--dialect", type=one_of("dialect", DIALECTS), help="hydra or gym: compose files and overrides as it does")
    add("--references", action="store_true", help="resolve ${...} and ???, which prime-rl itself does not")
    add("--env-prefix", metavar="PREFIX", help="read variables such as PREFIXTRAINER__OPTIM__LR")
    add("--env-file", metavar="FILE", help="read such variables from this .env file too")
    add("--json", action="store_true", help="print JSON")


def _add_hardware(parser: Parser) -> None:
    parser.add_argument(
        "--gpu", metavar="NAME|GIB", help="compare the memory floors with this card, such as H100 or 80"
    )
    parser.add_argument("--model-config", metavar="FILE", help="the model's config.json, if it is not found by name")


def _validate(parser: Parser) -> None:
    add_config_arguments(parser, "(CONFIG | PATH...)")
    parser.epilog = f"""{parser.epilog}

Files and folders without an @ are checked each on its own, an overlay on the
base that it declares. A .sh or .sbatch script is read, never run. Defaults for
the options come from [tool.prime-configs] in the nearest pyproject.toml."""
    switch = argparse.BooleanOptionalAction
    parser.add_argument("--strict", action=switch, help="fail on warnings too")
    parser.add_argument("--partial", action=switch, help="check an overlay, without demanding what its base supplies")
    parser.add_argument("--format", type=one_of("format", OUTPUT_FORMATS), help="text, or github for annotations")
    _add_hardware(parser)
    parser.add_argument(
        "--exclude", action="append", default=[], metavar="PATTERN", help="leave this out of a folder; repeatable"
    )
    parser.add_argument(
        "--changed",
        action="store_true",
        help="the files have changed: check the overlays and scripts that use them too",
    )


def _show(parser: Parser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--resolved", action="store_true", help="every value, with defaults and derived ones")
    parser.add_argument("--yaml", action="store_true", help="print YAML, as is done anyway in a dialect")
    parser.add_argument("--split", metavar="DIR", help="write an rl config's trainer, orchestrator and inference files")


def _explain(parser: Parser) -> None:
    add_config_arguments(parser)
    parser.add_argument("--key", metavar="PATH", help="explain this key, or each key of this section")
    _add_hardware(parser)


def _diff(parser: Parser) -> None:
    add_config_arguments(parser)
    parser.usage, parser.epilog = "%(prog)s [OPTIONS] A [B] [-- FLAGS]", SIDES_HELP
    add = parser.add_argument
    add("--release-a", type=release_name, metavar="RELEASE", help="the release of A alone")
    add("--release-b", type=release_name, metavar="RELEASE", help="the release of B alone")
    add("--all", action="store_true", help="list every key, even the defaults that come with a section")
    add("--exit-code", action="store_true", help="exit with 1 if there are differences")


def _sweep(parser: Parser) -> None:
    add_config_arguments(parser, "CONFIG --vary KEY=A,B --out DIR")
    parser.epilog = f"""{parser.epilog}

Every point is checked before anything is written, and no file is overwritten.
Each gets its own output folder, job name and W&B name."""
    add = parser.add_argument
    add("--vary", action="append", required=True, metavar="KEY=A,B", help="a key and its values; repeatable")
    add("--out", required=True, metavar="DIR", help="the folder for the files; its name is the sweep's")
    add("--zip", action="store_true", help="pair the first values, the second and so on, in place of a grid")
    add("--skip-invalid", action="store_true", help="write the valid points even if others fail")
    _add_hardware(parser)


def _migrate(parser: Parser) -> None:
    parser.takes_launch_line = True
    parser.usage = "%(prog)s PATH... | LAUNCH LINE --to RELEASE [OPTIONS]"
    parser.epilog = """\
A PATH is a TOML file, or a folder of them. A base and its overlays are migrated
together, whether a first line links them or they are given as a launch line:
@ base.toml @ overlay.toml

Prints what needs a decision, then what changes the run. Exits with 1 if
something is left for you to decide; --write leaves such a file alone."""
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("--to", type=release_name, required=True, metavar="RELEASE", help=RELEASES_HELP)
    add_imports(parser)
    add("--from", dest="written_for", metavar="VERSION", help="as 0.6.0, or a checkout; by default told from the keys")
    add("--keep-defaults", action=switch, help="write the old value of each changed default that a file relies on")
    add("--details", action=switch, help="print the diffs and the harmless changes, as for a single config")
    add("--write", action="store_true", help="replace the files")
    add("--check", action="store_true", help="exit with 1 if a file would change")
    add("--partial", action=switch, help="the files are overlays: assume nothing of their base")
    add("--kind", help=f"{listed(KINDS)}; by default told from the keys")
    add("--allow-key", action="append", default=[], metavar="PATH", help="accept this key of a fork; repeatable")
    add("--json", action="store_true", help="print JSON")


def _releases(parser: Parser) -> None:
    add_config_arguments(parser, "[CONFIG]", prints_warnings=False)


def _keys(parser: Parser) -> None:
    add = parser.add_argument
    add("query", nargs="*", metavar="QUERY", help="a dotted key or section, or words of a path or description")
    add("--kind", help=f"{KINDS_HELP}; by default all, with the three parts as sections of rl")
    add_release(parser)
    add("--json", action="store_true", help="print JSON")


def _schema(parser: Parser) -> None:
    parser.add_argument("kind", nargs="?", metavar="KIND", help=f"{KINDS_HELP}; any covers them all")
    add_release(parser)
    parser.add_argument("--json", action="store_true", help="print JSON, as it does anyway")
    parser.epilog = """\
Save it, and name it on a config's first line:
  prime-configs schema rl > rl.schema.json
  #:schema ./rl.schema.json"""


def _add_example_options(parser: Parser) -> None:
    parser.add_argument(
        "--release", type=release_name, help="whose examples to prefer; by default the pinned or newest"
    )
    add_search_dir(parser)
    add_imports(parser)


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


PARSERS: dict[str, Callable[[Parser], None]] = {
    "validate": _validate,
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
}
"""For each command, the function that adds its options to a parser."""
