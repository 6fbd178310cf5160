"""The functions that turn layers into a config."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from prime_configs.core.config import BaseConfig
from prime_configs.core.diagnostics import ConfigError, ConfigWarning, Diagnostic
from prime_configs.core.paths import KeyPath, as_path
from prime_configs.core.records import given, snapshot, trace_of
from prime_configs.core.resolving import Resolution
from prime_configs.core.shapes import require_config
from prime_configs.core.tables import NONE
from prime_configs.loading.command_line import Setting, split_key
from prime_configs.loading.key_lookup import find_targets
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.locating import in_reading_order, locate, without_copies
from prime_configs.loading.marks import is_marked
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
    """None leaves it as the stack was gathered."""
    partial: bool = False
    allow_keys: tuple[KeyPath, ...] = ()
    allow_missing: bool = False


class Loaded(NamedTuple):
    """What a config's record keeps of its loading."""

    stack: Stack
    policy: Policy
    written: dict[str, Any] | None = None
    """The merged table before its references were resolved; None if it had neither those nor `???`."""
    secrets: Mapping[str, str] = {}
    """The names of the secret variables that references read, by their text."""


def check(
    cls: type[C],
    *layers: Source,
    args: Sequence[str] = (),
    env_prefix: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    references: bool | None = None,
    partial: bool = False,
    allow_keys: Iterable[str] = (),
    allow_missing: bool = False,
) -> Report[C]:
    """Like `load`, but reports instead of raising or warning.

    With `partial`, the layers are an overlay: what they leave out is neither demanded nor assumed.
    """
    stack = gather(Stack(cls), layers, args, env_prefix=env_prefix, env_file=env_file, references=references)
    return resolve(cls, stack, Policy(references, partial, tuple(map(as_path, allow_keys)), allow_missing))


def load(
    cls: type[C],
    *layers: Source,
    args: Sequence[str] = (),
    env_prefix: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    references: bool | None = None,
    allow_keys: Iterable[str] = (),
    allow_missing: bool = False,
) -> C:
    """Merge files and mappings, then the command line in `args`, and resolve the result.

    Variables that start with `env_prefix`, and those in `env_file`, rank between files and flags. `references`
    switches `${...}` and `???` on or off; by default the class decides. `allow_keys` are dotted keys to accept
    although the schema lacks them. With `allow_missing`, a key that is still `???` counts as unwritten.

    Raises ConfigError with every mistake, and issues a ConfigWarning for each setting that will not do what it says.
    """
    report = check(
        cls,
        *layers,
        args=args,
        env_prefix=env_prefix,
        env_file=env_file,
        references=references,
        allow_keys=allow_keys,
        allow_missing=allow_missing,
    )
    return _config_of(report)


def loads(cls: type[C], text: str) -> C:
    """`load`, for TOML in a string."""
    if not isinstance(text, str):
        raise TypeError(f"loads takes TOML as a str, not {type(text).__name__}")
    document = Document(text.removeprefix("\ufeff"), "toml", "<string>")
    return _config_of(resolve(cls, gather(Stack(cls), [document], ()), Policy()))


def override(config: C, changes: Mapping[str, Any]) -> C:
    """A new config, resolved afresh, as if each dotted key in `changes` had been a flag."""
    require_config(config)
    cls, trace = type(config), trace_of(config)
    loaded: Loaded | None = trace.record.loaded_from if trace and not trace.path else None
    if loaded is None:
        stack = Stack(cls)
        stack.add(Layer(given(config), is_finished=True))
    else:
        stack = loaded.stack.merged_again(references=loaded.stack.references)
        stack.diagnostics.clear()  # They were reported when it was loaded.
    stack.add_settings(_as_setting(cls, key, value) for key, value in changes.items())
    return _config_of(resolve(cls, stack, loaded.policy if loaded else Policy()))


def gather(
    stack: Stack,
    sources: Iterable[Source | Document],
    args: Sequence[str],
    *,
    env_prefix: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    references: bool | None = None,
) -> Stack:
    """Fill the stack in order of strength: `sources`, the command line's files, variables, flags."""
    if references is not None:
        stack.references = references
    stack.add_sources(sources)
    flags = stack.add_files_of(args)
    if env_prefix is not None or env_file is not None:
        from prime_configs.loading.environment import add_environment

        add_environment(stack, env_prefix, env_file)
    stack.add_settings(flags)
    return stack


def resolve(cls: type[C], stack: Stack, policy: Policy, *, verdict_only: bool = False) -> Report[C]:
    """With `verdict_only`, a report that is not ok may lack the reasons, which saves the time to word them."""
    if policy.references not in (None, stack.references):
        stack = stack.merged_again(references=not stack.references)
    if not stack.is_complete:
        return Report(False, None, tuple(stack.diagnostics))

    def validate(table: dict[str, Any], unresolved: Iterable[KeyPath] = ()) -> Resolution[C]:
        return Resolution(
            cls,
            table,
            partial=policy.partial,
            verdict_only=verdict_only and not unresolved,
            allowed_keys=policy.allow_keys,
            unsettled=unresolved,
            is_from_flag=stack.is_from_flag,
            strength=stack.strength,
        )

    if stack.references and is_marked(stack.merged):
        from prime_configs.loading.references.typed import TypedExpansion

        typed = TypedExpansion(cls, stack, validate, partial=policy.partial, allow_missing=policy.allow_missing)
        ok, resolution, findings = typed.ok, typed.resolution, typed.findings
        loaded = Loaded(stack, policy, typed.expansion.written, typed.expansion.secrets)
    else:
        resolution = validate(stack.merged)
        ok, findings, loaded = resolution.ok, resolution.findings, Loaded(stack, policy)

    ok &= all(item.severity != "error" for item in stack.diagnostics)
    located = [locate(finding, stack) for finding in without_copies(findings, stack)] if ok or not verdict_only else []
    diagnostics = in_reading_order([*stack.diagnostics, *located], stack)
    if not ok or resolution is None:
        return Report(False, None, diagnostics)
    resolution.record.loaded_from = loaded
    return Report(True, resolution.config, diagnostics)


def raise_or_warn(diagnostics: Sequence[Diagnostic], *, stacklevel: int) -> None:
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise ConfigError(diagnostics)
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(ConfigWarning(diagnostic), stacklevel=stacklevel + 1)


def _config_of(report: Report[C]) -> C:
    if report.config is None:
        raise ConfigError(report.diagnostics)
    raise_or_warn(report.diagnostics, stacklevel=3)
    return report.config


def _as_setting(cls: type[BaseConfig], key: str, value: Any) -> Setting:
    parts = split_key(key)
    targets = find_targets(cls, parts)
    is_declared = bool(targets) and not targets[0].undeclared
    value = NONE if value is None and is_declared else snapshot(value)
    return Setting((f"override {key}",), targets[0].path if targets else tuple(parts), value, targets)
