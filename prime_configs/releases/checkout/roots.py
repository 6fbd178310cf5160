"""What makes the mirror of a checkout's class the root of a prime-rl config."""

from typing import Any

from prime_configs.core.config import Explanation
from prime_configs.core.paths import KeyPath
from prime_configs.foreign.answers import Event
from prime_configs.foreign.resolution import StandIn
from prime_configs.releases.common.base import RootConfig, synonyms
from prime_configs.releases.common.swallowed_keys import all_swallowed_keys


def root_attributes(kind: str, release: str, folders: list[str], sites: list[str], empty: list[str]) -> dict[str, Any]:
    """`folders` and `sites` are where plugins are looked for, and `empty` the submodules that may have had more."""

    def stand_ins(event: Event, table: dict[str, Any]) -> list[StandIn]:
        from prime_configs.releases.checkout import plugins

        return plugins.stand_ins(event, table, folders, sites, empty)

    def explain_unknown(path: KeyPath, value: Any) -> Explanation | None:
        from prime_configs.releases.detect.unknown_keys import explain_unknown_to_checkout

        return explain_unknown_to_checkout(kind, release, path, value)

    return {
        "__kind__": kind,
        "__release__": release,
        "__options__": RootConfig.__options__,
        "__synonyms__": staticmethod(synonyms),
        "__reads_none_itself__": True,
        "__explain_unknown__": staticmethod(explain_unknown),
        "__stand_ins__": staticmethod(stand_ins),
        "__cautions__": staticmethod(all_swallowed_keys),
    }
