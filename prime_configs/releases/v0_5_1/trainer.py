"""The RL trainer."""

from typing import Annotated

from pydantic import Field

from prime_configs.core.rules import Outcomes, derive
from prime_configs.releases import RELEASES
from prime_configs.releases.common.trainer import BaseTrainerConfig, CustomLossConfig, DefaultLossConfig
from prime_configs.releases.common.transport import TrainerFileSystemBroadcastConfig, TrainerNCCLBroadcastConfig
from prime_configs.releases.v0_5_1.experimental import TrainerExperimentalConfig
from prime_configs.releases.v0_5_1.training_model import TrainingModelConfig


def pick_chunk_size(trainer: "TrainerConfig") -> Outcomes:
    if trainer.model.fused_lm_head_token_chunk_size == "auto":
        yield derive("model.fused_lm_head_token_chunk_size", 8192, why='that is what "auto" means for RL', quiet=True)


class TrainerConfig(BaseTrainerConfig):
    """The RL trainer of prime-rl 0.5.1."""

    __release__ = RELEASES["0.5.1"]

    model: TrainingModelConfig = Field(default_factory=TrainingModelConfig)
    loss: Annotated[DefaultLossConfig | CustomLossConfig, Field(discriminator="type")] = Field(
        default_factory=DefaultLossConfig
    )
    weight_broadcast: Annotated[
        TrainerFileSystemBroadcastConfig | TrainerNCCLBroadcastConfig, Field(discriminator="type")
    ] = Field(default_factory=TrainerFileSystemBroadcastConfig)
    experimental: TrainerExperimentalConfig = Field(default_factory=TrainerExperimentalConfig)
    """Features that may change or go away."""

    __rules__ = [pick_chunk_size]
