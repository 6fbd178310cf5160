"""What this release's orchestrator derives and checks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases.common.renderer_rules import unknown_model
from prime_configs.releases.common.sampling import request_token_ids
from prime_configs.releases.v0_8.plugins import package_name

if TYPE_CHECKING:
    from prime_configs.releases.v0_8.orchestrator import OrchestratorConfig
    from prime_configs.releases.v0_8.sources import TrainSourceConfig


def samples_from_the_policy(source: TrainSourceConfig) -> bool:
    return source.algo is not None and source.algo.sampling.source == "policy"


def auto_knows_the_model(config: OrchestratorConfig) -> Outcomes:
    if error := unknown_model(config, '; or set it to "default" for the model\'s chat template'):
        yield error


@sets("train.source.*.algo")
def sources_follow_the_algorithm(config: OrchestratorConfig) -> Outcomes:
    for index, source in enumerate(config.train.source):
        if source.algo is None:
            why = "it follows the orchestrator's algo"
            yield derive(f"train.source.{index}.algo", config.algo, "algo", why=why, quiet=True)


def set_up_training_sources(config: OrchestratorConfig) -> Outcomes:
    for index, source in enumerate(config.train.source):
        key = f"train.source.{index}"
        if samples_from_the_policy(source):
            yield from request_token_ids(key, source.sampling)
        if source.legacy.id:
            why, hint = "it is taken from the orchestrator's seq_len", "set seq_len instead"
            yield derive(f"{key}.legacy.extra_env_kwargs.max_seq_len", config.seq_len, "seq_len", why=why, hint=hint)


def hierarchy_has_its_env(config: OrchestratorConfig) -> Outcomes:
    for index, source in enumerate(config.train.source):
        if source.algo is None or source.algo.type != "hierarchical_grpo":
            continue
        package = package_name(source.env.id or source.env.taskset.id) or ""
        if package.lower().replace("-", "_") != "proposer_solver_v1":
            keys = (f"train.source.{index}.{key}" for key in (source.name_key, "algo.type"))
            hint = 'set env.id = "proposer-solver-v1", or give this source another algo'
            yield reject("hierarchical_grpo only works with the proposer-solver env", *keys, hint=hint)
