"""A schema for any model or dataclass: one that the caller has imported, or one that is only named."""

import functools
import importlib
import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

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

if TYPE_CHECKING:
    from prime_configs.foreign.process import Worker

_imported: dict[str, "Worker"] = {}
"""The modules of schemas that we imported into this process, each with a worker that has read its file too."""


class NamedSchema(NamedTuple):
    cls: type[BaseConfig]
    worker: "Worker"
    """The process that has imported it, and so knows which files it comes from."""


def mirror_of(cls: Any) -> type[Mirror]:
    """The schema for a model or dataclass of the caller's. Its validators run in this process, unguarded."""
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


def schema_named(name: str, import_paths: Sequence[str]) -> NamedSchema:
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
    try:
        number = worker.number_of(name)
    except ConfigError:
        worker.stop()
        raise
    is_base_config, packages = worker.is_base_config(number), worker.packages()
    if is_base_config and not any(packages.values()):
        worker.stop()
        return NamedSchema(_imported_here(name, worker), worker)
    # Hydra imports OmegaConf too, but reads a command line by rules of its own.
    by_omegaconf = "omegaconf" in packages and "hydra" not in packages
    mirror = Mirrors(worker).subclass(number, __infers_words__=not is_base_config, __has_omegaconf_flags__=by_omegaconf)
    return NamedSchema(mirror, worker)


def _imported_here(name: str, worker: "Worker") -> type[BaseConfig]:
    """Import a BaseConfig into this process, so that our own engine runs it and knows why each value is what it is.

    A module that an earlier call imported is read again after an edit. One that the caller imported is left alone.
    """
    sys.path += [path for path in worker.setup.paths if path not in sys.path]
    for module in [module for module, reader in _imported.items() if reader.is_outdated]:
        del _imported[module]
        sys.modules.pop(module, None)
    importlib.invalidate_caches()
    before = set(sys.modules)
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        cls: Any = import_class(name)
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    files = {module: getattr(sys.modules[module], "__file__", None) for module in set(sys.modules) - before}
    _imported.update({module: worker for module, file in files.items() if file in worker.files})
    assert is_section(cls)
    return cls  # type: ignore[return-value]
