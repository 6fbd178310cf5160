"""What makes the mirror of a checkout's class the root of a prime-rl config."""

import functools
from collections.abc import Iterator
from typing import Any

from prime_configs.core.config import Explanation
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.rule_messages import RuleMessages
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.core.provenance import trace_of
from prime_configs.foreign.process import Worker
from prime_configs.launch.checks.cautions import cautions_of
from prime_configs.releases import Release
from prime_configs.releases.common.base import RootConfig, synonyms
from prime_configs.releases.common.swallowed_keys import all_swallowed_keys
from prime_configs.stacks.prime_rl.plugins import Plugins

_MODEL_RENDERERS = "renderers.base:MODEL_RENDERER_MAP"


def root_attributes(kind: str, release: Release, plugins: Plugins, worker: Worker) -> dict[str, Any]:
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
        "__plugins__": staticmethod(lambda table, selector: dict.fromkeys(plugins.ids_in(table))),
        "__cautions__": staticmethod(_cautions),
        "__model_renderers__": staticmethod(functools.cache(lambda: worker.constant(_MODEL_RENDERERS) or {})),
    }


def _cautions(config: Any, table: dict[str, Any], is_whole: bool) -> Iterator[Finding]:
    yield from all_swallowed_keys(config, table)
    if trace := trace_of(config):
        messages = cautions_of(
            config, config.__kind__, None if is_whole else lambda path: lookup(table, path) is ABSENT
        )
        findings = (RuleMessages(config, trace.record, {}).rule_message((), message) for message in messages)
        yield from {(finding.path, finding.message): finding for finding in findings}.values()
