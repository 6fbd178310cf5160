"""Tells which kind of config a table is."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import listed
from prime_configs.core.paths import KeyPath
from prime_configs.core.schema.key_lookup import OPEN, find_targets
from prime_configs.releases import KINDS, RELEASES, Release
from prime_configs.releases.history.later_keys import later_kind

_NAME_WORDS = {
    r"rl": "rl",
    r"sft": "sft",
    r"orch[a-z]*": "orchestrator",
    r"train(er|ing)?": "trainer",
    r"infer[a-z]*": "inference",
    r"env[a-z]*": "env-server",
}
_DEEPEST_COMPARED = 3


class Detection(NamedTuple):
    kind: str
    guessed_among: tuple[str, ...] = ()
    """The kinds that fit equally well, if neither the keys nor the file's name settle it."""

    @property
    def doubt(self) -> Finding | None:
        """The note for a kind that is only a guess."""
        if not self.guessed_among:
            return None
        message = f"the kind {self.kind} is a guess: the keys fit {listed(self.guessed_among, 'and')} alike"
        return Finding("note", "guessed-kind", message, (), "name it with --kind")


def detect_kind(
    table: dict[str, Any], file_name: str = "", releases: Iterable[Release] = RELEASES.values()
) -> Detection:
    """The kind of a table: `rl` if it has a trainer or an orchestrator, else the one that knows most of its keys."""
    releases = list(releases)
    kinds = releases[0].kinds
    if len(kinds) == 1:
        return Detection(kinds[0])
    if "rl" in kinds and ("trainer" in table or "orchestrator" in table):
        return Detection("rl")
    if releases[0].is_built_in and (kind := later_kind(table)):
        return Detection(kind)
    paths = set(_key_paths(table, ()))

    @functools.cache
    def known(kind: str) -> int:
        most = 0
        for release in releases:
            if most < len(paths):
                most = max(most, _count_known(release.schema(kind), paths))
        return most

    words = re.findall(r"[a-z]+", os.path.splitext(os.path.basename(file_name))[0].lower())
    named = [kind for pattern, kind in _NAME_WORDS.items() if any(re.fullmatch(pattern, word) for word in words)]
    named = [kind for kind in dict.fromkeys([*named, *words]) if kind in kinds]
    if named and known(named[0]) == len(paths):
        return Detection(named[0])  # Nothing can beat it, so the other schemas need not be imported.

    scores = {kind: known(kind) for kind in kinds}
    leader = max(scores, key=scores.__getitem__)
    if all(any(not find_targets(release.schema(leader), path) for path in paths) for release in releases):
        scores = {kind: _count_old_too(kind, releases, paths) for kind in kinds}
    elif named and all(scores[kind] < scores[leader] for kind in named):  # Its keys may be old, and now another's.
        scores |= {kind: _count_old_too(kind, releases, paths) for kind in named}
    tied = [kind for kind in kinds if scores[kind] == max(scores.values())]
    if kind := next((kind for kind in named if kind in tied), None):
        return Detection(kind)
    # Without its two sections, `rl` can only be an overlay, which has to know more keys than the other kinds.
    whole = [kind for kind in tied if kind != "rl"] or tied
    return Detection(whole[0], tuple(whole) if len(whole) > 1 else ())


def _key_paths(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(value, list):
        for entry in value:
            yield from _key_paths(entry, (*path, 0))
    elif isinstance(value, dict) and len(path) <= _DEEPEST_COMPARED:
        for key, inner in value.items():
            yield (*path, key)
            yield from _key_paths(inner, (*path, key))


def _count_old_too(kind: str, releases: list[Release], paths: set[KeyPath]) -> int:
    """How many of `paths` the kind has now or had in an earlier version."""
    from prime_configs.releases.history.messages import was_known

    current = {path for path in paths if not (kind in KINDS and was_known(kind, path))}
    schemas = (release.schema(kind) for release in {*releases, *RELEASES.values()} if kind in release.kinds)
    return len(paths - current) + max(_count_known(cls, current) for cls in schemas)


def _count_known(cls: type[BaseConfig], paths: set[KeyPath]) -> int:
    return sum(
        any(target.shape is not OPEN or target.trail[-1].shape.entry for target in find_targets(cls, path))
        for path in paths
    )
