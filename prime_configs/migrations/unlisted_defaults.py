"""Changed defaults that no table lists, found by comparing a checkout's fields with those of an earlier prime-rl."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from prime_configs.core.paths import ABSENT, KeyPath, as_path, leaves, lookup, matches, pattern_of, same
from prime_configs.core.schema.fields import walk_keys
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.core.tables import NONE
from prime_configs.releases import NEWEST
from prime_configs.releases.history.draft import Draft
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import VERSIONS, Milestone, Revision, revision_of
from prime_configs.releases.history.steps import Move
from prime_configs.releases.history.versions import steps_between


class UnlistedDefault(NamedTuple):
    key: DraftKey
    before: Any
    after: Any
    baseline: Revision


def unlisted_defaults(draft: Draft, values: Any) -> Iterator[UnlistedDefault]:
    """Those that a migrated draft relies on. `values` is what the target resolves it to."""
    baseline = _baseline(draft)
    if baseline is None or values is None:
        return
    moves = [step for step in steps_between(baseline, draft.target) if isinstance(step, Move) and not step.negated]
    roots = baseline.schema(draft.kind), draft.target.schema(draft.kind)
    before = {_moved(path, draft.kind, moves): value for path, value in _plain_defaults(roots[0]).items()}
    after = _plain_defaults(roots[1])
    for defaults, root in zip((before, after), roots, strict=True):
        defaults |= _defaults_of_plugins(root, values)
    for path, value in leaves(values):
        old, new = (defaults.get(path, defaults.get(pattern_of(path), ABSENT)) for defaults in (before, after))
        is_changed = old is not ABSENT and new is not ABSENT and not same(old, new)
        # A key that could be None and no longer can was filled in by a validator, so its default was never its value.
        is_changed = is_changed and not (
            old == NONE and not any(t.shape.nullable for t in find_targets(roots[1], path))
        )
        if is_changed and same(NONE if value is None else value, new) and not (key := DraftKey(draft, path)).exists:
            yield UnlistedDefault(key, old, new, baseline)


def _baseline(draft: Draft) -> Revision | None:
    """The checkout that the config was written for, or else the newest built-in release if that lies on the way."""
    source, target = draft.source.oldest, draft.target
    if target.version is not None:
        return None
    if source.version is not None:
        source, is_later = revision_of(NEWEST), source.reached(Milestone(VERSIONS[-1]))
        if is_later or not target.reached(Milestone(str(source.version))):
            return None
    return source if draft.kind in source.kinds else None


def _defaults_of_plugins(root: type[Section], values: Any) -> dict[KeyPath, Any]:
    """Those of each plugin that the config names, by their path in it."""
    sections = functools.cache(lambda plugin_id: list(root.__plugin_sections__(plugin_id)))
    defaults: dict[KeyPath, Any] = {}
    for path, value in leaves(values):
        for tables, selector, cls in sections(value) if path[-1:] == ("id",) and isinstance(value, str) else ():
            above = path[: -len(as_path(selector))]
            if lookup(values, (*above, *as_path(selector))) == value and _name_of(above) in tables:
                defaults |= {(*above, *key): default for key, default in _plain_defaults(cls).items()}
    return defaults


def _name_of(table: KeyPath) -> str | None:
    return next((part for part in reversed(table) if isinstance(part, str)), None)


def _plain_defaults(cls: type[Section]) -> dict[KeyPath, Any]:
    """Each default that is one value as TOML writes it; ABSENT for the others, and where variants differ."""
    defaults: dict[KeyPath, Any] = {}
    for path, key, _ in walk_keys(cls):
        value = ABSENT if key.required or key.may_vary or key.shape.nested else key.default()
        value = NONE if value is None else value if isinstance(value, (str, int, float)) else ABSENT
        defaults[path] = value if same(defaults.get(path, value), value) else ABSENT
    return defaults


def _moved(path: KeyPath, kind: str, moves: list[Move]) -> KeyPath:
    for move in moves:
        for section in (section.path for section in move.scope if section.kind == kind):
            for old in ((*section, *as_path(key)) for key in move.keys):
                if matches(path[: len(old)], old):
                    path = (*section, *as_path(move.new), *path[len(old) :])
    return path
