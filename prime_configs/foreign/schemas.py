"""A schema for any model or dataclass: one that the caller has imported, or one that is only named."""

import functools
import os
import sys
from collections.abc import Sequence
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown
from prime_configs.core.provenance import trace_of
from prime_configs.core.schema.shapes import is_section
from prime_configs.foreign.classes import LocalClasses, import_class
from prime_configs.foreign.description import has_fields
from prime_configs.foreign.mirror import Mirror, Mirrors
from prime_configs.foreign.record import ForeignRecord
from prime_configs.foreign.setup import Setup


def mirror_of(cls: Any) -> type[Mirror]:
    """For a model or dataclass of the caller's. Its validators run in this process, unguarded."""
    if not has_fields(cls):
        raise TypeError(f"a schema is a subclass of BaseConfig, a pydantic model or a dataclass, not {cls!r:.80}")
    return _mirror_of(cls)


@functools.cache
def _mirror_of(cls: type) -> type[Mirror]:
    classes = LocalClasses()
    return Mirrors(classes).subclass(classes.catalogue.number(cls), __infers_words__=True)


def original_of(config: BaseConfig) -> Any:
    """The object of their own class that a config of `mirror_of` stands for."""
    trace = trace_of(config)
    assert trace is not None and isinstance(trace.record, ForeignRecord)
    return trace.record.original


def schema_named(name: str, import_paths: Sequence[str]) -> type[BaseConfig]:
    """The schema for `module:Class` or `file.py:Class`. A package that it lacks is a placeholder.

    Raises ConfigError if it cannot be imported.
    """
    from prime_configs.foreign.process import Worker

    home, colon, cls = name.rpartition(":")
    if not (colon and home and cls):
        hint = "write package.module:Class, or file.py:Class"
        raise ConfigError.of("schema-failed", f"{shown(name)} does not name a class", hint=hint)
    paths = tuple(import_paths)
    if home.endswith(".py"):
        if not os.path.isfile(home):
            raise ConfigError.of("unreadable-file", "there is no such file", file=home)
        name, paths = f"{os.path.abspath(home)}:{cls}", (*paths, os.path.dirname(os.path.abspath(home)))
    elif any(os.path.exists(home.partition(".")[0] + ending) for ending in ("", ".py")):
        paths = (*paths, os.getcwd())  # As `python -m` would find it.
    worker = Worker(Setup(paths, real_imports=True), f"the schema {cls}")
    number = worker.number_of(name)
    is_base_config, packages = worker.is_base_config(number), worker.packages()
    if is_base_config and not any(packages.values()):
        return _imported_here(name, paths)
    # Hydra imports OmegaConf too, but reads a command line by rules of its own.
    by_omegaconf = "omegaconf" in packages and "hydra" not in packages
    return Mirrors(worker).subclass(number, __infers_words__=not is_base_config, __has_omegaconf_flags__=by_omegaconf)


def _imported_here(name: str, paths: Sequence[str]) -> type[BaseConfig]:
    """A BaseConfig that needs no placeholder is run by our own engine, which knows why each value is what it is."""
    sys.path += [path for path in paths if path not in sys.path]
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        cls: Any = import_class(name)
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    assert is_section(cls)
    return cls  # type: ignore[return-value]
