"""Saves None in TOML, which has no null: as "None" or by leaving the key out, whichever loads back equal."""

from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, leaves, lookup
from prime_configs.core.provenance import given, snapshot, trace_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.tables import NONE
from prime_configs.loading.layers import Layer
from prime_configs.loading.loader import Policy, resolve
from prime_configs.loading.stack import Stack


def saved_table(config: BaseConfig, unresolved: dict[str, Any] | None) -> dict[str, Any]:
    """The config's input without nulls. `unresolved` is that input with its references, if those are to be kept.

    Some shorthands treat "None" and a true null differently, so each spelling is checked by loading it again.
    """
    cls, trace = type(config), trace_of(config)
    if trace is None or trace.path:  # A section need not equal itself when it is loaded alone.
        return with_sentinels(cls, given(config))
    written = given(config) if unresolved is None else snapshot(unresolved)

    spellings = {path: [NONE, ABSENT] for path in _null_keys(cls, written)}
    for path, options in spellings.items():
        if lookup(trace.table, path) is None and trace.record.origin(path) is None:
            options.reverse()  # A shorthand took this null for an unwritten key.

    def reloads(table: dict[str, Any]) -> bool:
        return _reloads_as(table, config, references=unresolved is not None)

    likeliest = snapshot(written)
    for path, options in spellings.items():
        _spell(likeliest, path, options[0])
    if not spellings or reloads(likeliest):
        return likeliest  # type: ignore[no-any-return]

    problems = []
    for path, options in spellings.items():
        if not any(reloads(_spell(written, path, option)) for option in options):
            _spell(written, path, None)
            problems.append(unsayable(path, 'is a null that neither "None" nor leaving it out would bring back'))
    if problems:
        raise ConfigError(problems)
    return written


def with_sentinels(cls: type[BaseConfig], table: dict[str, Any]) -> dict[str, Any]:
    """`table`, edited so that no section's key is null. A null in an open table or a list has no spelling."""
    for path in _null_keys(cls, table):
        sections = [section for holder in find_targets(cls, path[:-1], table) for section in holder.shape.sections]
        _spell(table, path, NONE if all(section.__options__.reads_none for section in sections) else ABSENT)
    return table


def unsayable(path: KeyPath, reason: str) -> Diagnostic:
    return Diagnostic("error", "unsavable", f"{shown_key(path)} cannot be saved: it {reason}", shown_key(path))


def _null_keys(cls: type[BaseConfig], table: dict[str, Any]) -> list[KeyPath]:
    def is_in_a_section(path: KeyPath) -> bool:
        holders = find_targets(cls, path[:-1], table)
        return isinstance(path[-1], str) and (not holders or any(holder.shape.sections for holder in holders))

    return [path for path, value in leaves(table) if value is None and is_in_a_section(path)]


def _spell(table: dict[str, Any], path: KeyPath, spelling: Any) -> dict[str, Any]:
    holder = lookup(table, path[:-1])
    holder[path[-1]] = spelling
    if spelling is ABSENT:
        del holder[path[-1]]
    return table


def _reloads_as(table: dict[str, Any], config: BaseConfig, *, references: bool) -> bool:
    trace = trace_of(config)
    stack, loaded = Stack(type(config)), trace.record.loaded_from if trace else None
    stack.references = references
    stack.variables.update(loaded.stack.variables if loaded else {})
    stack.add(Layer(snapshot(table)))
    policy = loaded.policy._replace(references=references) if loaded else Policy()
    return resolve(type(config), stack, policy, verdict_only=True).config == config
