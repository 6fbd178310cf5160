"""Lays plain data out as YAML that reads the same here, in OmegaConf and in PyYAML."""

import datetime
import sys
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.paths import KeyPath
from prime_configs.loading.formats.yaml_scalars import STANDARD_TAG, read_plain
from prime_configs.loading.saving.json_losses import keeps_text
from prime_configs.loading.saving.nulls import unsayable


def write_yaml(cls: type[BaseConfig], table: dict[str, Any]) -> str:
    """`table` is the input of a `cls`. Raises ConfigError."""
    try:
        import yaml
    except ImportError:
        hint = "install it with: pip install 'prime-configs[yaml]'"
        raise ConfigError.of("missing-extra", "writing YAML needs PyYAML", hint=hint) from None

    class Dumper(yaml.SafeDumper):
        def represent_text(self, text: str) -> yaml.ScalarNode:
            return self.represent_scalar(STANDARD_TAG + "str", text, _quotes_for(text))

    Dumper.add_representer(str, Dumper.represent_text)
    return yaml.dump(_plain(cls, table, ()), Dumper=Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


def _quotes_for(text: str) -> str | None:
    """None leaves it to PyYAML, which would write `1e-5` bare, and some line breaks so that they read as blanks."""
    # In double quotes, the escapes that keep a log free of workflow commands read back unchanged.
    if not text.isprintable() or text.startswith("::") or "##[" in text:
        return '"'
    try:
        return None if isinstance(read_plain(text), str) else "'"
    except ValueError:
        return "'"


def _plain(cls: type[BaseConfig], value: Any, path: KeyPath) -> Any:
    """A copy made of Python's own types, since PyYAML refuses their subclasses. A date is text."""
    if isinstance(value, dict):
        return {str(key): _plain(cls, inner, (*path, key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [_plain(cls, item, (*path, index)) for index, item in enumerate(value)]
    if isinstance(value, (datetime.date, datetime.time)):
        if keeps_text(cls, path):
            raise ConfigError([unsayable(path, "is a date or a time, which would load back from YAML as text")])
        return value.isoformat()
    return next((kind(value) for kind in (bool, int, float, str) if isinstance(value, kind)), value)
