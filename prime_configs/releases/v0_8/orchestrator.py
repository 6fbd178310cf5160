"""The orchestrator, which collects rollouts and turns them into batches."""

import functools
from typing import Annotated

from pydantic import Field

from prime_configs.core.relations import Follows
from prime_configs.releases import RELEASES
from prime_configs.releases.common import filters, transport
from prime_configs.releases.common.client import BaseClientConfig
from prime_configs.releases.common.model import tokenizer_follows
from prime_configs.releases.common.orchestrator import BaseOrchestratorConfig, PolicyModelConfig
from prime_configs.releases.common.renderer_rules import renderer_swallows_no_key
from prime_configs.releases.common.types import Count, Port
from prime_configs.releases.v0_8 import orchestrator_rules as rules
from prime_configs.releases.v0_8.algorithms import AlgorithmConfig, GRPOConfig
from prime_configs.releases.v0_8.launching import HasFileMonitor, LogConfig
from prime_configs.releases.v0_8.plugin_checks import note_what_is_unchecked
from prime_configs.releases.v0_8.renderers import AutoRendererConfig, RendererConfig
from prime_configs.releases.v0_8.sources import EvalConfig, TrainConfig, TrainSourceConfig
from prime_configs.releases.v0_8.transport import OrchestratorNIXLBroadcastConfig


@functools.cache
def monitoring_filters() -> list[filters.FilterConfig]:
    return [type(entry)(enforce=False) for entry in filters.default_filters()]


class ServedPolicyConfig(PolicyModelConfig):
    client: BaseClientConfig = Field(default_factory=BaseClientConfig)
    """The servers that run it."""


class OrchestratorConfig(HasFileMonitor, BaseOrchestratorConfig):
    """The orchestrator of prime-rl 0.8."""

    __release__ = RELEASES["0.8"]
    __policy_key__ = "model"
    __client_key__ = "model.client"
    __inflight_key__ = "max_inflight_episodes"
    __auto_renderer__ = AutoRendererConfig

    algo: AlgorithmConfig = Field(default_factory=GRPOConfig)
    """The training algorithm, for every source that has none of its own."""
    model: ServedPolicyConfig = Field(default_factory=ServedPolicyConfig)
    """The model being trained, and its servers."""
    train: TrainConfig = Field(default_factory=TrainConfig)
    """What to train on."""
    renderer: RendererConfig = Field(default_factory=AutoRendererConfig)
    """What turns messages into tokens."""
    eval: EvalConfig | None = None
    pre_batch_filters: list[filters.FilterConfig] = Field(default_factory=monitoring_filters)
    """Filters whose dropped rollouts are replaced, so that the batch stays full. By default they only flag."""
    post_batch_filters: list[filters.FilterConfig] = Field(default_factory=filters.default_filters)
    """Filters that run on the full batch, and shrink it. By default, one of each type."""
    log: LogConfig = Field(default_factory=LogConfig)
    weight_broadcast: Annotated[
        transport.FileSystemBroadcastConfig
        | transport.OrchestratorNCCLBroadcastConfig
        | OrchestratorNIXLBroadcastConfig,
        Field(discriminator="type"),
    ] = Field(default_factory=transport.FileSystemBroadcastConfig)
    rollout_transport: transport.TransportConfig = Field(default_factory=transport.ZMQTransportConfig)
    env_server_base_port: Port = 5000
    """The sources' servers listen on this port and those after it, training sources first."""
    max_inflight_episodes: Count | None = None
    """How many episodes may run at once. By default, `batch_size` times `oversampling_factor`."""

    __rules__ = [
        *tokenizer_follows("model"),
        Follows("train.source.*.group_size", "group_size"),
        filters.OneFilterOfEachType("pre_batch_filters"),
        filters.OneFilterOfEachType("post_batch_filters"),
        rules.auto_knows_the_model,
        rules.sources_follow_the_algorithm,
        rules.set_up_training_sources,
        rules.hierarchy_has_its_env,
        renderer_swallows_no_key,
        note_what_is_unchecked,
    ]

    @property
    def training_environments(self) -> list[TrainSourceConfig]:
        return self.train.source
