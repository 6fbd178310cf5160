"""A point in prime-rl's history, and which changes lie before it.

A version tells that by its number. A checkout tells it by its fields, since its version number says little.
"""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.paths import as_path
from prime_configs.core.schema.fields import Key
from prime_configs.core.schema.key_lookup import declared_at
from prime_configs.releases import KINDS, Release, find_release
from prime_configs.releases.history.dating import GONE_KEYS, HISTORY, LATER, NEW_KEYS, newest_fit, versions_of
from prime_configs.releases.history.dating import VERSIONS as VERSIONS
from prime_configs.releases.history.scopes import Scope

Sign = Callable[["Revision"], bool]
"""Tells from a checkout's fields whether it has a change."""


class Milestone(NamedTuple):
    """One change to prime-rl's keys."""

    version: str
    """The first version that has it."""
    sign: Sign | None = None
    """Without one, a checkout has the change if it has most of that version."""
    can_be_undone: bool = False
    """The sign is about the very key that is to be edited, so it counts even in a checkout from long after."""

    @property
    def date(self) -> str:
        """Its version, for a reader."""
        return "0.9 to 0.11" if self.version == LATER else self.version


def lacks(scope: Scope, keys: str) -> Sign:
    """The sign that none of these keys, parted by spaces, is left."""
    return lambda revision: not any(revision.declared(scope, key) for key in keys.split())


def gains(scope: Scope, key: str) -> Sign:
    """The sign that this key is there."""
    return lambda revision: bool(revision.declared(scope, key))


def number(version: str) -> tuple[int, ...]:
    """A version in a form that can be compared, in which "0.8" and "0.8.0" are the same."""
    return (*map(int, version.split(".")), 0, 0)[:3]


class Revision:
    """A version of prime-rl, or a checkout. Only a built-in release and a checkout have fields."""

    def __init__(self, of: str | Release) -> None:
        self._of = of
        name = str(of)
        self.name = VERSIONS[-1] if name == LATER else name
        """For the changes after August, the first version that may have them."""
        self.kinds = of.kinds if isinstance(of, Release) else list(KINDS)
        self.version = next((version for version in HISTORY if name in (version, version.removesuffix(".0"))), None)
        """None for a checkout."""
        self.schema = functools.cache(self._schema)
        self.reached = functools.cache(self._reached)
        self.auto_renderer_knows = functools.cache(self._auto_renderer_knows)

    def __str__(self) -> str:
        return self.name

    @property
    def release(self) -> Release:
        """What has its fields. Raises ConfigError for a version that is not built in."""
        return self._of if isinstance(self._of, Release) else find_release(self._of)

    def declared(self, scope: Scope, key: str) -> list[Key]:
        """The fields that have this key as their own name, in any variant. An alias does not count."""
        found = []
        for section in scope:
            # Between them, these two have every section. A fork may do without one.
            if section.kind in ("rl", "sft") and section.kind in self.kinds:
                targets = declared_at(self.schema(section.kind), (*section.path, *as_path(key)))
                found += [target.trail[-1] for target in targets]
        return found

    def shows(self, change: Milestone) -> bool:
        """Whether it has reached a change, and has not undone it since."""
        is_undone = change.can_be_undone and self.version is None and change.sign and not change.sign(self)
        return self.reached(change) and not is_undone

    @functools.cached_property
    def _age(self) -> int:
        """The place in history of its version, or of the one that a checkout's keys fit best."""

        def has(scope: Scope, key: str) -> bool:  # One kind tells enough, so no other is imported.
            return bool(self.declared(tuple(section for section in scope if section.kind == "rl"), key))

        # Keys come early on the way to a version and go late, so one that is still there counts double.
        return HISTORY.index(self.version or newest_fit(versions_of(NEW_KEYS, has), 2 * versions_of(GONE_KEYS, has)))

    def _schema(self, kind: str) -> type[BaseConfig]:
        return self.release.schema(kind)

    def _reached(self, milestone: Milestone) -> bool:
        lead = self._age - HISTORY.index(milestone.version)
        # A sign settles only the changes of its own time: a key is also lacking before it came, and may return later.
        if milestone.sign and self.version is None and lead in (-1, 0):
            return milestone.sign(self)
        return lead >= 0

    def _auto_renderer_knows(self, model: str) -> bool:
        def accepts(renderer: str) -> bool:
            table: dict[str, Any] = {"tokenizer": {"name": model}, "renderer": {"name": renderer}}
            return resolve_table(self.schema("orchestrator"), table, verdict_only=True).ok

        return "orchestrator" not in self.kinds or accepts("auto") or not accepts("default")


def revision_of(of: str | Release) -> Revision:
    """The revision of a version or a release. It is the same object each time, and remembers its answers."""
    if isinstance(of, str) or of.is_built_in:
        return _remembered(str(of))
    of.schema("rl")  # A checkout that does not import is to fail here, not in the middle of a step.
    return _remembered(of)


_remembered = functools.lru_cache(maxsize=32)(Revision)
