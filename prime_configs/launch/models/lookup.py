"""Where a model's `config.json` is looked for. Nothing is downloaded."""

import functools
import json
import os
import re
from typing import Any

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown
from prime_configs.launch.models.shape import ModelShape
from prime_configs.loading.formats.text_files import read_text

_MAIN_FIGURES = ("hidden_size", "num_attention_heads", "num_hidden_layers", "vocab_size")
_HINT = "name the config.json that is in the model's folder, or on its Hugging Face page"


def read_shape(path: str | os.PathLike[str]) -> ModelShape:
    """The shape in a `config.json`, or in that of a folder. Raises ConfigError if there is none."""
    file = os.path.join(path, "config.json") if os.path.isdir(path) else os.fspath(path)
    try:
        config = json.loads(read_text(file).text)  # Not our own JSON reader: published files hold `Infinity`.
    except ConfigError:
        raise
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise ConfigError.of("syntax", "the model's config is not JSON", file=file, line=line, hint=_HINT) from None
    shape = ModelShape(config if isinstance(config, dict) else {}, file)
    if not (shape.heads or shape.model_type):
        message = "this is not a model's config: it has neither model_type nor num_attention_heads"
        raise ConfigError.of("bad-value", message, file=file, hint=_HINT)
    for key in _MAIN_FIGURES:
        if isinstance(value := shape.config.get(key), (str, int, float)) and not shape.size(key):
            raise ConfigError.of("bad-value", f"{key} must be a positive integer, not {shown(value)}", file=file)
    return shape


def find_shape(name: str) -> ModelShape | None:
    """The shape of the model of this name: from its folder, the Hugging Face cache, or our table."""
    is_local = os.path.isdir(name)
    file = os.path.join(name, "config.json") if is_local else _cached_config(name)
    if file and os.path.isfile(file):
        try:
            return read_shape(file)
        except ConfigError:
            pass  # Nobody asked for this file, so the model merely counts as unknown.
    config = None if is_local else published_configs().get(name)
    return None if config is None else ModelShape(config, "the built-in table")


@functools.cache
def published_configs() -> dict[str, dict[str, Any]]:
    """By model name, the keys that matter here from its published `config.json`."""
    with open(os.path.join(os.path.dirname(__file__), "published.json"), encoding="utf-8") as file:
        entries = json.load(file)
    configs = {name: entry["config"] for entry in entries for name in entry.get("names", ())}
    for entry in entries:  # Models that differ only in their context share one. A context that is not known is null.
        configs |= {n: entry["config"] | {"max_position_embeddings": c} for n, c in entry.get("contexts", {}).items()}
    return configs


def _cached_config(name: str) -> str | None:
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)?", name):
        return None
    variable = os.environ.get
    home = variable("HF_HOME") or os.path.join(variable("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    hub = variable("HF_HUB_CACHE") or variable("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    folder = os.path.join(os.path.expandvars(os.path.expanduser(hub)), "models--" + name.replace("/", "--"))
    main = os.path.join(folder, "refs", "main")
    try:
        snapshots = os.listdir(os.path.join(folder, "snapshots"))
        commit = read_text(main).text.strip() if os.path.isfile(main) else max(snapshots)
    except (OSError, ValueError):
        return None
    return os.path.join(folder, "snapshots", commit, "config.json") if commit in snapshots else None
