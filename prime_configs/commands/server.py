"""`prime-configs server`: the language server, on standard input and output."""

import gc
import importlib.util

from prime_configs.checking.settings import Keywords
from prime_configs.core.errors.diagnostic import ConfigError


def serve(trusts_all: bool, settings: Keywords) -> int:
    if not importlib.util.find_spec("pygls"):
        hint = "install it with: pip install 'prime-configs[server]'"
        raise ConfigError.of("missing-extra", "the language server needs pygls", hint=hint)

    from prime_configs.server import protocol

    gc.set_threshold(2000)  # Unlike the other commands, it lives long enough to make garbage.
    protocol.serve(trusts_all, settings)
    return 0
