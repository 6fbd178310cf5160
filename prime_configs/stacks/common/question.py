"""What a stack's code is asked about."""

from typing import Any, NamedTuple

from prime_configs.core.paths import KeyPath


class Question(NamedTuple):
    """One launch, as the worker gets it."""

    program: str
    table: dict[str, Any]
    """The whole config, with its references resolved."""
    words: list[str]
    """The overrides, for a loader that reads them by itself."""
    written: dict[KeyPath, bool]
    """The keys that the user wrote, and whether each is from an override."""
    unknown: frozenset[KeyPath]
    """The keys whose values are made up, as only the shell or the cluster knows them."""
