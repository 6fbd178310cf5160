"""The RL trainer."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.releases import RELEASES
from prime_configs.releases.common import transport
from prime_configs.releases.common.trainer import (
    BaseTrainerConfig,
    CustomLossConfig,
    DefaultLossConfig,
    PolicyLossConfig,
)
from prime_configs.releases.common.types import NonNegative
from prime_configs.releases.v0_8.launching import HasFileMonitor, TrainerLogConfig
from prime_configs.releases.v0_8.training_model import TrainingModelConfig
from prime_configs.releases.v0_8.transport import TrainerNIXLBroadcastConfig


class IPOLossConfig(PolicyLossConfig):
    type: Literal["ipo"] = "ipo"
    """Like the default loss, with one mask for both directions."""
    ipo_threshold: NonNegative = 0.1
    """Leave a token out of the loss once its probability has moved this far since it was sampled."""


class TrainerConfig(HasFileMonitor, BaseTrainerConfig):
    """The RL trainer of prime-rl 0.8."""

    __release__ = RELEASES["0.8"]

    model: TrainingModelConfig = Field(default_factory=TrainingModelConfig)
    loss: Annotated[DefaultLossConfig | IPOLossConfig | CustomLossConfig, Field(discriminator="type")] = Field(
        default_factory=DefaultLossConfig
    )
    weight_broadcast: Annotated[
        transport.TrainerFileSystemBroadcastConfig | transport.TrainerNCCLBroadcastConfig | TrainerNIXLBroadcastConfig,
        Field(discriminator="type"),
    ] = Field(default_factory=transport.TrainerFileSystemBroadcastConfig)
    rollout_transport: transport.TransportConfig = Field(default_factory=transport.ZMQTransportConfig)
    log: TrainerLogConfig = Field(default_factory=TrainerLogConfig)
    dist_timeout_seconds: int = 3600
    enable_token_export: bool = False
    """Write each token's log-probabilities, advantage and masks to JSONL files."""
