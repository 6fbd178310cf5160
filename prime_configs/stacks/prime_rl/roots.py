"""What makes the mirror of a checkout's class the root of a prime-rl config."""

from typing import Any

from prime_configs.core.config import Explanation
from prime_configs.core.paths import KeyPath
from prime_configs.releases import Release
from prime_configs.releases.common.base import RootConfig, synonyms
from prime_configs.releases.common.swallowed_keys import all_swallowed_keys
from prime_configs.stacks.prime_rl.plugins import Plugins


def root_attributes(kind: str, release: Release, plugins: Plugins) -> dict[str, Any]:
    def explain_unknown(path: KeyPath, value: Any) -> Explanation | None:
        from prime_configs.releases.history.unknown_keys import explain_unknown_to_checkout

        return explain_unknown_to_checkout(kind, release, path, value)

    return {
        "__kind__": kind,
        "__release__": release,
        "__options__": RootConfig.__options__,
        "__synonyms__": staticmethod(synonyms),
        "__reads_none_itself__": True,
        "__explain_unknown__": staticmethod(explain_unknown),
        "__stand_ins__": staticmethod(plugins.stand_ins),
        "__plugin_sections__": staticmethod(plugins.sections),
        "__cautions__": staticmethod(all_swallowed_keys),
    }
