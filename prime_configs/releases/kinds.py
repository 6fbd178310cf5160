"""Tells which kind of config a table is."""

import os
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import KeyPath
from prime_configs.loading.key_lookup import OPEN, find_targets
from prime_configs.releases import KINDS, RELEASES, schema_for

# An `rl` file is told by its sections, so the word "rl" in a name means the RL trainer.
_NAME_WORDS = {"sft": "sft", "orch": "orchestrator", "infer": "inference", "env": "env-server", "train": "trainer"}
_DEEPEST_COMPARED = 3


class Detection(NamedTuple):
    kind: str
    guessed_among: tuple[str, ...] = ()
    """The kinds that fit equally well, if neither the keys nor the file's name settle it."""
    known: int = 0
    """How many of the table's keys that kind has."""


def detect_kind(table: dict[str, Any], file_name: str = "", releases: Iterable[str] = RELEASES) -> Detection:
    """`rl` if there is a trainer or orchestrator section; otherwise the kind that knows most of the keys."""
    if "trainer" in table or "orchestrator" in table:
        return Detection("rl", known=len(table))
    paths, releases = set(_key_paths(table, ())), list(releases)
    # `rl` comes last: without those sections it can only be an overlay, which must know more keys than the rest.
    kinds = [*(kind for kind in KINDS if kind != "rl"), "rl"]
    scores = {kind: max(_count_known(schema_for(kind, release), paths) for release in releases) for kind in kinds}
    best = max(scores.values())
    tied = [kind for kind in kinds if scores[kind] == best]

    words = re.findall(r"[a-z]+", os.path.splitext(os.path.basename(file_name))[0].lower())
    named = [kind for start, kind in _NAME_WORDS.items() if any(word.startswith(start) for word in words)]
    if "rl" in words:
        named += ["trainer", "rl"]
    if kind := next((kind for kind in named if kind in tied), None):
        return Detection(kind, known=best)
    complete = [kind for kind in tied if kind != "rl"]
    return Detection(tied[0], tuple(complete) if len(complete) > 1 else (), best)


def _key_paths(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    if isinstance(value, list):
        for entry in value:
            yield from _key_paths(entry, (*path, 0))
    elif isinstance(value, dict) and len(path) <= _DEEPEST_COMPARED:
        for key, inner in value.items():
            yield (*path, key)
            yield from _key_paths(inner, (*path, key))


def _count_known(cls: type[BaseConfig], paths: set[KeyPath]) -> int:
    return sum(
        any(target.shape is not OPEN or target.trail[-1].shape.entry for target in find_targets(cls, path))
        for path in paths
    )
