"""The orchestrator, which collects rollouts and turns them into batches."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.shorthands import Moved
from prime_configs.releases import RELEASES
from prime_configs.releases.common import checkpoints
from prime_configs.releases.common.client import BaseClientConfig
from prime_configs.releases.common.filters import (
    FilterConfig,
    OneFilterOfEachType,
    default_filters,
)
from prime_configs.releases.common.model import tokenizer_follows
from prime_configs.releases.common.orchestrator import BaseOrchestratorConfig, PolicyModelConfig
from prime_configs.releases.common.renderer_rules import renderer_swallows_no_key
from prime_configs.releases.common.transport import FileSystemBroadcastConfig, OrchestratorNCCLBroadcastConfig
from prime_configs.releases.common.types import Count
from prime_configs.releases.v0_5_1 import orchestrator_rules as rules
from prime_configs.releases.v0_5_1.environments import EvalConfig, TrainConfig, TrainEnvConfig
from prime_configs.releases.v0_5_1.experimental import EmptyConfig
from prime_configs.releases.v0_5_1.renderers import AutoRendererConfig, RendererConfig
from prime_configs.releases.v0_5_1.rewards import AdvantageConfig, BufferConfig, DefaultAdvantageConfig


class ClientConfig(BaseClientConfig):
    timeout: int = 1200
    """How long a request may take, in seconds."""
    connect_timeout: float = 30.0
    """How long connecting may take, in seconds."""
    dp_rank_count: Count = 1
    """How many data-parallel ranks stand behind each URL. A rollout stays with one of them."""


class RolloutModelConfig(BaseConfig):
    model: PolicyModelConfig = Field(default_factory=PolicyModelConfig)
    """The model, under the name that its servers have for it."""
    client: ClientConfig = Field(default_factory=ClientConfig)
    """The servers that run it."""


class OrchestratorCheckpointConfig(checkpoints.OrchestratorCheckpointConfig):
    skip_buffer: bool = False
    """When resuming, forget which examples were retired as easy or hard."""


class OrchestratorConfig(BaseOrchestratorConfig):
    """The orchestrator of prime-rl 0.5.1."""

    __release__ = RELEASES["0.5.1"]
    __policy_key__ = "student.model"
    __client_key__ = "student.client"
    __inflight_key__ = "max_inflight_rollouts"
    __auto_renderer__ = AutoRendererConfig

    training_mode: Literal["rl", "opd", "sft"] = "rl"
    """Learn from rewards (rl), from a teacher's log-probabilities on the student's rollouts (opd), or from
    a teacher's own rollouts (sft)."""
    student: RolloutModelConfig = Field(default_factory=RolloutModelConfig)
    """The model being trained, and its servers."""
    teacher: RolloutModelConfig | None = None
    """The model to distil from, and its servers, which you start yourself."""
    train: TrainConfig = Field(default_factory=TrainConfig)
    """What to train on."""
    renderer: RendererConfig | None = Field(default_factory=AutoRendererConfig)
    """What turns messages into tokens. With "None", the inference server does."""
    pool_size: Count | None = None
    """How many renderers tokenize at the same time. It needs a renderer."""
    eval: EvalConfig | None = None
    buffer: BufferConfig = Field(default_factory=BufferConfig)
    """How examples are drawn, and retired as too easy or too hard."""
    advantage: AdvantageConfig | None = Field(default_factory=DefaultAdvantageConfig)
    """The advantage function. With "None", rewards are used as they are."""
    filters: list[FilterConfig] = Field(default_factory=default_filters)
    """What to flag or drop among finished rollouts. By default, one filter of each type."""
    ckpt: OrchestratorCheckpointConfig | None = None
    weight_broadcast: Annotated[
        FileSystemBroadcastConfig | OrchestratorNCCLBroadcastConfig, Field(discriminator="type")
    ] = Field(default_factory=FileSystemBroadcastConfig)
    max_inflight_rollouts: Count | None = None
    """How many rollouts may run at once. By default, `batch_size` times `oversampling_factor`."""
    seed: int | None = 42
    """Accepted, but not read. See `buffer.seed` and `train.sampling.seed`."""
    env_install_prerelease: bool = False
    """Allow pre-release versions when environments are installed."""
    experimental: EmptyConfig = Field(default_factory=EmptyConfig)
    """Features that may change or go away. There are none at present."""

    __shorthands__ = [
        Moved("model", "student", deprecated=False, both="later"),
        Moved("teacher_model", "teacher", deprecated=False, both="later"),
        Moved("rollouts_per_example", "group_size", deprecated=False, both="later"),
        Moved("train.sampling.max_tokens", "train.sampling.max_completion_tokens", both="later"),
        *(
            Moved(f"student.{key}", f"student.model.{key}", deprecated=False, both="old")
            for key in PolicyModelConfig.model_fields
        ),
        rules.discard_unusable_client,
        Moved("client", "student.client", deprecated=False, both="merge"),
        Moved("env", "train.env", both="new"),
        Moved("sampling", "train.sampling", both="new"),
    ]
    __rules__ = [
        *tokenizer_follows("student.model"),
        OneFilterOfEachType("filters"),
        rules.teacher_matches_the_mode,
        rules.teacher_rollouts_need_no_renderer,
        rules.renderer_is_there_when_needed,
        rules.auto_knows_the_model,
        rules.set_up_training_environments,
        rules.teacher_is_named,
        renderer_swallows_no_key,
    ]

    @property
    def training_environments(self) -> list[TrainEnvConfig]:
        return self.train.env
