"""`--print-config` and `--explain`, with which a script that calls `cli()` reports on its config and stops."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

from prime_configs.commands.printing.output import print_diagnostics
from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.layers import FORMATS

PRINT, EXPLAIN = "--print-config", "--explain"
HELP = {
    PRINT: "[toml|yaml] prints the resolved config, and stops.",
    EXPLAIN: "[KEY] says where a value came from, and stops.",
}


class Request(NamedTuple):
    option: str
    argument: str | None


def options_of(cls: type[BaseConfig], dialect: Dialect | None) -> list[str]:
    """The report options that a program offers: all but those that a flag for one of its own keys would spell."""
    return [option for option in HELP if dialect or not find_targets(cls, [option[2:]])]


def without_requests(words: Sequence[str], options: Sequence[str]) -> tuple[list[str], list[Request]]:
    """The words that are left for the config, and what the options among them ask for."""
    rest, requests = list(words), []
    while (
        at := next((at for at, word in enumerate(rest) if str(word).partition("=")[0] in options), None)
    ) is not None:
        option, equals, argument = rest.pop(at).partition("=")
        if not equals and rest[at:] and _is_argument(str(rest[at])):
            argument = rest.pop(at)
        requests.append(Request(option, argument or None))
    return rest, requests


def _is_argument(word: str) -> bool:
    return not (word.startswith(("-", "@", "~")) or "=" in word or word.endswith(tuple(FORMATS)))


def answer(requests: Sequence[Request], config: BaseConfig, dialect: Dialect | None) -> int:
    """Print what is asked for, and return the exit status."""
    try:
        texts = [_text(request, config, dialect) for request in requests]
    except ConfigError as error:
        print_diagnostics(error.diagnostics, sys.stderr)
        return 1
    print("\n".join(texts), end="")
    return 0


def _text(request: Request, config: BaseConfig, dialect: Dialect | None) -> str:
    if request.option == EXPLAIN:
        from prime_configs.tools.explain.explain import explain

        return f"{explain(config, request.argument)}\n"

    from prime_configs.loading.saving.dump import dumps

    language = request.argument or ("yaml" if dialect else "toml")
    if language not in ("toml", "yaml"):
        raise ConfigError.of("bad-flag", "this takes toml, yaml or nothing", origin=PRINT)
    return dumps(config, resolved=True, format="yaml" if language == "yaml" else "toml")
