"""Which of the revisions whose source we have read a checkout is nearest to, and which facts it therefore owes us.

`verified.json` has the places of `parts.py` that each of those revisions declares.
"""

import functools
import json
import os
from collections.abc import Sequence
from typing import Any

from prime_configs.core.paths import KeyPath, as_path, dotted, pattern_of
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.shapes import Shape

VERSIONS = ("0.5.1", "0.6", "0.7", "0.8", "0.9", "0.11")
"""Oldest first. 0.9 stands for main on 21 August 2026, and 0.11 for what is known of the time after it."""
LAST_READ = "0.9"
"""Of later ones, only the config classes are known."""


class Likeness:
    """How the root class of a checkout compares with the verified revisions of its kind."""

    def __init__(self, cls: Any, kind: str) -> None:
        self._places = _places().get(kind, {})
        self._shapes: dict[KeyPath, list[Shape]] = {(): [Shape(cls)]}
        known = [version for version in VERSIONS if any(version in versions for versions in self._places.values())]
        known = known or list(VERSIONS)
        signs = {key: versions for key, versions in self._places.items() if len(versions) < len(known)}
        declared = {key for key in signs if self._shapes_at(as_path(key))}
        differing = [{key for key in signs if (key in declared) != (version in signs[key])} for version in known]
        least = min(map(len, differing))
        is_like_none = least > len(declared)
        nearest = [at for at, keys in enumerate(differing) if len(keys) == least or is_like_none]
        # A checkout that sides with a neighbour on any key may lie between the two.
        self.versions = tuple(
            version
            for at, version in enumerate(known)
            if at in nearest or any(abs(at - near) == 1 and differing[near] - differing[at] for near in nearest)
        )
        """Those that it may be, oldest first."""

    def lost_key(self, keys: Sequence[str]) -> str | None:
        """Of a fact's places, the one that the checkout ought to declare, if it declares none."""
        paths = [pattern_of(as_path(key)) for key in keys]
        places = [
            [key for key in map(dotted, paths) if version in self._places.get(key, ())] for version in self.versions
        ]
        return places[-1][0] if all(places) and not any(map(self._shapes_at, paths)) else None

    def _shapes_at(self, path: KeyPath) -> list[Shape]:
        if path not in self._shapes:
            above, name = self._shapes_at(path[:-1]), str(path[-1])
            keys = (fields_of(section).keys.get(name) for shape in above for section in shape.sections)
            shapes = (shape.item for shape in above) if name == "*" else (key and key.shape for key in keys)
            self._shapes[path] = [shape for shape in shapes if shape]
        return self._shapes[path]


@functools.cache
def _places() -> dict[str, dict[str, list[str]]]:
    """For each kind and dotted key, the versions that have it."""
    with open(os.path.join(os.path.dirname(__file__), "verified.json"), encoding="utf-8") as file:
        return {
            kind: {key: versions.split() for versions, keys in groups.items() for key in keys.split()}
            for kind, groups in json.load(file).items()
        }


def likeness_of(cls: Any, kind: str) -> Likeness:
    """Kept on the class, so that it goes when a changed checkout's classes do."""
    if "__likeness__" not in vars(cls):
        cls.__likeness__ = Likeness(cls, kind)
    likeness: Likeness = cls.__likeness__
    return likeness
