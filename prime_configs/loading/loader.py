"""The functions that turn layers into a config."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import ConfigError, ConfigWarning, Diagnostic
from prime_configs.core.paths import KeyPath, as_path
from prime_configs.core.records import given, snapshot, trace_of
from prime_configs.core.resolving import Resolution
from prime_configs.core.shapes import is_section
from prime_configs.core.tables import NONE
from prime_configs.loading.command_line import Setting, split_key
from prime_configs.loading.key_lookup import find_targets
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.locating import in_reading_order, locate
from prime_configs.loading.stack import Stack

C = TypeVar("C", bound=BaseConfig)


@dataclass(frozen=True)
class Report(Generic[C]):
    """The outcome of `check`."""

    ok: bool
    """There is no error. There may be warnings."""
    config: C | None
    """None if there is an error, and for a partial config."""
    diagnostics: tuple[Diagnostic, ...]


class Policy(NamedTuple):
    """How a stack is to be resolved."""

    references: bool | None = None
    partial: bool = False
    allow_keys: tuple[KeyPath, ...] = ()


class Loaded(NamedTuple):
    """What a config's record keeps of its loading."""

    stack: Stack
    policy: Policy


def check(
    cls: type[C],
    *layers: Source,
    args: Sequence[str] = (),
    references: bool | None = None,
    partial: bool = False,
    allow_keys: Iterable[str] = (),
) -> Report[C]:
    """Like `load`, but reports instead of raising or warning.

    With `partial`, the layers are an overlay: what they leave out is neither demanded nor assumed.
    """
    policy = Policy(references, partial, tuple(map(as_path, allow_keys)))
    return resolve(cls, gather(Stack(cls), layers, args), policy)


def load(
    cls: type[C],
    *layers: Source,
    args: Sequence[str] = (),
    references: bool | None = None,
    allow_keys: Iterable[str] = (),
) -> C:
    """Merge files and mappings, then the command line in `args`, and resolve the result.

    `allow_keys` are dotted keys to accept although the schema lacks them. Raises ConfigError with every
    mistake, and issues a ConfigWarning for each setting that will not do what it says.
    """
    return _config_of(check(cls, *layers, args=args, references=references, allow_keys=allow_keys))


def loads(cls: type[C], text: str) -> C:
    """`load`, for TOML in a string."""
    document = Document(text.removeprefix("\ufeff"), "toml", "<string>")
    return _config_of(resolve(cls, gather(Stack(cls), [document], ()), Policy()))


def override(config: C, changes: Mapping[str, Any]) -> C:
    """A new config, resolved afresh, as if each dotted key in `changes` had been a flag."""
    cls, trace = type(config), trace_of(config)
    loaded: Loaded | None = trace.record.loaded_from if trace and not trace.path else None
    stack = Stack(cls)
    if loaded is None:
        stack.add(Layer(given(config)))
    else:
        stack.layers, stack.merged = list(loaded.stack.layers), loaded.stack.merged
    stack.add_settings(_as_setting(cls, key, value) for key, value in changes.items())
    # Text that was a value the first time must not become a reference now.
    return _config_of(resolve(cls, stack, loaded.policy if loaded else Policy(references=False)))


def gather(stack: Stack, sources: Iterable[Source | Document], args: Sequence[str]) -> Stack:
    """Fill the stack in order of strength: `sources`, the command line's files, its flags."""
    if stack.cls is not None and not is_section(stack.cls):
        raise TypeError(f"a schema is a subclass of BaseConfig, not {stack.cls!r}")
    stack.add_sources(sources)
    stack.add_settings(stack.add_files_of(args))
    return stack


def resolve(cls: type[C], stack: Stack, policy: Policy, *, verdict_only: bool = False) -> Report[C]:
    """With `verdict_only`, a report that is not ok may lack the reasons, which saves the time to word them."""
    if not stack.is_complete:
        return Report(False, None, tuple(stack.diagnostics))
    resolution = Resolution(
        cls,
        stack.merged,
        partial=policy.partial,
        verdict_only=verdict_only,
        allowed_keys=policy.allow_keys,
        is_from_flag=stack.is_from_flag,
    )
    resolution.record.loaded_from = Loaded(stack, policy)
    ok = resolution.ok and all(item.severity != "error" for item in stack.diagnostics)
    located = [locate(finding, stack) for finding in resolution.findings] if ok or not verdict_only else []
    return Report(ok, resolution.config if ok else None, in_reading_order([*stack.diagnostics, *located], stack))


def _config_of(report: Report[C]) -> C:
    if report.config is None:
        raise ConfigError(report.diagnostics)
    for diagnostic in report.diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(ConfigWarning(diagnostic), stacklevel=3)
    return report.config


def _as_setting(cls: type[BaseConfig], key: str, value: Any) -> Setting:
    parts = split_key(key)
    targets = find_targets(cls, parts)
    is_declared = bool(targets) and not targets[0].undeclared
    value = NONE if value is None and is_declared else snapshot(value)
    return Setting((f"override {key}",), targets[0].path if targets else tuple(parts), value, targets)
