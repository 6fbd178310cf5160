"""The functions that turn layers into a config."""

import functools
import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from prime_configs.core.config import BaseConfig
from prime_configs.core.engine.resolve import Resolution, resolve_table
from prime_configs.core.errors.diagnostic import ConfigError, ConfigWarning, Diagnostic
from prime_configs.core.errors.secrets import secrets_in
from prime_configs.core.paths import KeyPath, as_path
from prime_configs.core.provenance import completed, edits, given, snapshot, trace_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.shapes import require_config
from prime_configs.core.tables import NONE
from prime_configs.loading.any_class import as_instance, as_schema
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.flags.parser import Setting, split_key
from prime_configs.loading.formats.text_files import pipes_remembered
from prime_configs.loading.layers import Document, Layer, Source
from prime_configs.loading.locate import (
    in_reading_order,
    locate,
    rests_on,
    without_copies,
    without_moot,
    without_secrets,
)
from prime_configs.loading.misreads import misreads
from prime_configs.loading.references.marks import escaped, is_marked
from prime_configs.loading.sources import add_files_of, add_settings, add_sources
from prime_configs.loading.stack import Stack

C = TypeVar("C", bound=BaseConfig)
T = TypeVar("T")


@dataclass(frozen=True)
class Report(Generic[T]):
    """The outcome of `check`."""

    ok: bool
    """There is no error. There may be warnings."""
    config: T | None
    """None if there is an error, and for a partial config."""
    diagnostics: tuple[Diagnostic, ...]


class Policy(NamedTuple):
    """The options of `check` and `load` that apply once the layers are merged."""

    references: bool | None = None
    """Whether to resolve `${...}` and `???`. None leaves that to the stack."""
    partial: bool = False
    allow_keys: tuple[KeyPath, ...] = ()
    allow_missing: bool = False
    unknown_values: frozenset[str] = frozenset()
    """Flags, as labelled, whose values only a shell knows. Their keys are checked, and there is no config."""
    takes_guesses: bool = False
    """There is a config all the same, if the schema can put something in their place."""


class Loaded(NamedTuple):
    """The layers and options that a config was loaded with, for `override`, `dumps` and `explain`."""

    stack: Stack
    policy: Policy
    written: dict[str, Any] | None = None
    """The merged table before its references were resolved; None if it had neither those nor `???`."""
    secrets: Mapping[str, str] = {}
    """The names of the secret variables that references read, by their text."""

    def without_layers(self, texts: Sequence[str]) -> "Loaded":
        """What one section of the config needs of this, given the text of each of its values."""
        secrets = {secret: name for secret, name in self.secrets.items() if any(secret in text for text in texts)}
        return Loaded(Stack(None), self.policy, None, secrets)


def check(
    cls: type[T],
    *layers: Source,
    args: Sequence[str] = (),
    env_prefix: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    references: bool | None = None,
    partial: bool = False,
    allow_keys: Iterable[str] = (),
    allow_missing: bool = False,
    dialect: Dialect | None = None,
) -> Report[T]:
    """Like `load`, but reports instead of raising or warning.

    With `partial`, the layers are an overlay: what they leave out is neither demanded nor assumed.
    """
    schema = as_schema(cls)
    stack = Stack(schema, dialect=dialect)
    gather(stack, layers, args, env_prefix=env_prefix, env_file=env_file, references=references)
    report = resolve(schema, stack, Policy(references, partial, tuple(map(as_path, allow_keys)), allow_missing))
    return Report(report.ok, None if report.config is None else as_instance(cls, report.config), report.diagnostics)


def load(
    cls: type[T],
    *layers: Source,
    args: Sequence[str] = (),
    env_prefix: str | None = None,
    env_file: str | os.PathLike[str] | None = None,
    references: bool | None = None,
    allow_keys: Iterable[str] = (),
    allow_missing: bool = False,
    dialect: Dialect | None = None,
) -> T:
    """Merge files and mappings, then the command line in `args`, and resolve the result.

    `cls` is a BaseConfig, a plain pydantic model or a dataclass.
    Variables that start with `env_prefix`, and those in `env_file`, rank between files and flags. `references`
    switches `${...}` and `???` on or off; by default the class decides. `allow_keys` are dotted keys to accept
    although the schema lacks them. With `allow_missing`, a key that is still `???` counts as unwritten.
    With `dialect`, "hydra" or "gym", the files include others and `args` are overrides, as that tool has them.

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
        dialect=dialect,
    )
    return _config_of(report)


def loads(cls: type[T], text: str) -> T:
    """`load`, for TOML in a string."""
    if not isinstance(text, str):
        raise TypeError(f"loads takes TOML as a str, not {type(text).__name__}")
    document = Document(text.removeprefix("\ufeff"), "toml", "<string>")
    schema = as_schema(cls)
    return as_instance(cls, _config_of(resolve(schema, gather(Stack(schema), [document], ()), Policy())))


def override(config: C, changes: Mapping[str, Any]) -> C:
    """A new config, resolved afresh, as if each dotted key in `changes` had been a flag."""
    stack, policy = stack_of(config)
    add_settings(stack, (as_setting(type(config), key, value) for key, value in changes.items()))
    return _config_of(resolve(type(config), stack, policy))


def stack_of(config: BaseConfig) -> tuple[Stack, Policy]:
    """A new stack of the layers that a config came from, and how they were resolved."""
    require_config(config)
    cls, trace = type(config), trace_of(config)
    loaded: Loaded | None = trace.record.loaded_from if trace and not trace.path else None
    if loaded is None:
        stack = Stack(cls)
        stack.add(Layer(given(config), is_finished=True))
    else:
        stack = loaded.stack.continued()
        if any(edits(config)):
            escape = functools.partial(escaped, secrets=loaded.secrets) if stack.references else snapshot
            stack.rewrite(completed(snapshot(stack.merged), config, escape))
    return stack, loaded.policy if loaded else Policy()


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
    with pipes_remembered():
        add_flags = _add_files(stack, sources, args)
    if env_prefix is not None or env_file is not None:
        from prime_configs.loading.environment import add_environment

        add_environment(stack, env_prefix, env_file)
    add_flags()
    if stack.diagnostics:
        stack.add_secrets(secrets_in(list(map(str, args))))  # A flag that was refused is in no layer.
        stack.diagnostics = [without_secrets(item, stack.secrets) for item in stack.diagnostics]
    return stack


def _add_files(stack: Stack, sources: Iterable[Source | Document], args: Sequence[str]) -> Callable[[], None]:
    """Returns a function that adds the rest of the command line."""
    if stack.dialect == "hydra":
        from prime_configs.loading.dialects.hydra import compose

        return compose.add_files(stack, sources, args)
    if stack.dialect == "gym":
        from prime_configs.loading.dialects import gym

        return gym.add_files(stack, sources, args)
    add_sources(stack, sources)
    return functools.partial(add_settings, stack, add_files_of(stack, args))


def resolve(cls: type[C], stack: Stack, policy: Policy, *, verdict_only: bool = False) -> Report[C]:
    """Resolve and validate the merged layers. With `verdict_only`, a failure may lack its reasons, which saves time."""
    if policy.references not in (None, stack.references):
        stack = stack.merged_again(references=not stack.references)
    if not stack.is_complete:
        return Report(False, None, tuple(stack.diagnostics))

    unknown = [layer.at for layer in stack.layers if layer.origin in policy.unknown_values]

    def validate(table: dict[str, Any], unresolved: Iterable[KeyPath] = ()) -> Resolution[C]:
        return resolve_table(
            cls,
            table,
            partial=policy.partial,
            verdict_only=verdict_only and not (unresolved or unknown),
            allowed_keys=policy.allow_keys,
            unsettled=[*unresolved, *(path for path in unknown if find_targets(cls, path, table))],
            is_from_flag=stack.is_from_flag,
            strength=stack.strength,
            stack=stack,
        )

    if stack.references and is_marked(stack.merged):
        from prime_configs.loading.references.typed import TypedExpansion

        typed = TypedExpansion(cls, stack, validate, partial=policy.partial, allow_missing=policy.allow_missing)
        ok, resolution, findings = typed.ok, typed.resolution, typed.findings
        stack.add_secrets(typed.expansion.secret_texts())
        loaded = Loaded(stack, policy, typed.expansion.written, typed.expansion.secrets)
    else:
        resolution = validate(stack.merged)
        ok, findings, loaded = resolution.ok, resolution.findings, Loaded(stack, policy)

    if resolution and not cls.__options__.read_by:
        findings = [*findings, *misreads(stack, resolution.record.given)]
    if unknown:
        findings = [finding for finding in findings if not rests_on(finding, unknown)]
        ok, resolution = all(f.severity != "error" for f in findings), resolution if policy.takes_guesses else None
    ok &= all(item.severity != "error" for item in stack.diagnostics)
    told = without_moot(findings) if ok or not verdict_only else []
    located = [locate(finding, stack) for finding in without_copies(told, stack)]
    diagnostics = in_reading_order([*stack.diagnostics, *located], stack)
    if not ok or resolution is None:
        return Report(ok and bool(unknown), None, diagnostics)
    resolution.record.loaded_from = loaded
    return Report(True, resolution.config, diagnostics)


def raise_or_warn(diagnostics: Sequence[Diagnostic], *, stacklevel: int) -> None:
    if any(diagnostic.severity == "error" for diagnostic in diagnostics):
        raise ConfigError(diagnostics)
    for diagnostic in diagnostics:
        if diagnostic.severity == "warning":
            warnings.warn(ConfigWarning(diagnostic), stacklevel=stacklevel + 1)


def _config_of(report: Report[T]) -> T:
    if report.config is None:
        raise ConfigError(report.diagnostics)
    raise_or_warn(report.diagnostics, stacklevel=3)
    return report.config


def as_setting(cls: type[BaseConfig], key: str, value: Any) -> Setting:
    parts = split_key(key)
    targets = find_targets(cls, parts)
    is_declared = bool(targets) and not targets[0].undeclared
    value = NONE if value is None and is_declared else snapshot(value)
    return Setting((f"override {key}",), targets[0].path if targets else tuple(parts), value, targets)
