"""Bounds what aliases and references may add to a config, so that a small file cannot fill the memory."""

from typing import Any, NamedTuple

from prime_configs.core.provenance import DEEPEST_NESTING
from prime_configs.loading.formats.text_files import LARGEST_FILE

MOST_VALUES = 1_000_000


class Overspent(Exception):
    """Raised when a config grows past a limit. Its text ends a sentence such as "references expand to ..."."""


class Size(NamedTuple):
    values: int
    characters: int
    depth: int = 0


class Budget:
    def __init__(self) -> None:
        self._values = self._characters = 0
        # Each container is kept with its size, so that its id is not reused.
        self._sizes: dict[int, tuple[Size, Any]] = {}

    def __reduce__(self) -> tuple[type["Budget"], tuple[()]]:
        return Budget, ()

    def spend(self, values: int = 0, characters: int = 0) -> None:
        self._values += values
        self._characters += characters
        if self._values > MOST_VALUES:
            raise Overspent("more than a million values")
        if self._characters > LARGEST_FILE:
            raise Overspent(f"more than {LARGEST_FILE >> 20} MiB of text")

    def spend_on_copy(self, value: Any, depth: int) -> None:
        """Count a copy of `value`, `depth` keys below the root, against the limits."""
        size = self._size(value)
        self.spend(size.values, size.characters)
        if depth + size.depth > DEEPEST_NESTING + 1:
            raise Overspent(f"more than {DEEPEST_NESTING} levels of tables and lists")

    def forget_sizes(self) -> None:
        """Drop the cached sizes, since the containers that were measured may change."""
        self._sizes.clear()

    def _size(self, value: Any) -> Size:
        """The size of `value`. A shared container counts each time that it occurs, but is measured once."""
        if isinstance(value, str):
            return Size(1, len(value))
        if not isinstance(value, (dict, list)):
            return Size(1, value.bit_length() // 4 if isinstance(value, int) and value.bit_length() > 64 else 0)
        if id(value) not in self._sizes:
            inner = [self._size(item) for item in (value.values() if isinstance(value, dict) else value)]
            keys = sum(len(key) for key in value if isinstance(key, str)) if isinstance(value, dict) else 0
            size = Size(
                1 + sum(item.values for item in inner),
                keys + sum(item.characters for item in inner),
                1 + max((item.depth for item in inner), default=0),
            )
            self._sizes[id(value)] = size, value
        return self._sizes[id(value)][0]
