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
from prime_configs.releases.history.scopes import ORCHESTRATOR, Scope

Sign = Callable[["Revision"], bool]
"""Tells from a checkout's fields whether it has a change."""


class Milestone(NamedTuple):
    """One change to prime-rl's keys."""

    version: str
    """The first version that has it."""
    sign: Sign | None = None
    """Without one, a checkout has the change if it has most of that version."""


def lacks(scope: Scope, keys: str) -> Sign:
    """The sign that none of these keys, parted by spaces, is left."""
    return lambda revision: not any(revision.declared(scope, key) for key in keys.split())


# For each version, a key that went on the way to it. A removal is the better sign, as it stays true.
_VERSION_SIGNS: dict[str, Sign] = {
    "0.4.0": lambda revision: True,
    "0.5.0": lacks(ORCHESTRATOR, "trajectory_strategy"),
    "0.5.1": lacks(ORCHESTRATOR, "use_renderer"),
    "0.6.0": lacks(ORCHESTRATOR, "buffer"),
    "0.7.0": lacks(ORCHESTRATOR, "train.max_retries"),
    "0.8.0": lacks(ORCHESTRATOR, "train.env"),
    "0.9.0": lacks(ORCHESTRATOR, "wandb"),
}
VERSIONS = tuple(_VERSION_SIGNS)
"""Oldest first."""


def number(version: str) -> tuple[int, ...]:
    """A version in a form that can be compared, in which "0.8" and "0.8.0" are the same."""
    return (*map(int, version.split(".")), 0, 0)[:3]


class Revision:
    """A version of prime-rl, or a checkout. Only a built-in release and a checkout have fields."""

    def __init__(self, of: str | Release) -> None:
        self._of = of
        self.name = name = str(of)
        self.kinds = of.kinds if isinstance(of, Release) else list(KINDS)
        self.version = next((version for version in VERSIONS if name in (version, version.removesuffix(".0"))), None)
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

    def _schema(self, kind: str) -> type[BaseConfig]:
        return self.release.schema(kind)

    def _reached(self, milestone: Milestone) -> bool:
        if self.version is not None:
            return number(milestone.version) <= number(self.version)
        # A key is also lacking before it was introduced, so the versions before the change have to show too.
        earlier = VERSIONS[: VERSIONS.index(milestone.version)]
        sign = milestone.sign or _VERSION_SIGNS[milestone.version]
        return all(self.reached(Milestone(version)) for version in earlier[-1:]) and sign(self)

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
