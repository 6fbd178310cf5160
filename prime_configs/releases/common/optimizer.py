"""Optimizers and learning-rate schedules."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.types import Natural, NonNegative


class BaseOptimizerConfig(BaseConfig):
    lr: NonNegative = 1e-6
    """The peak learning rate."""
    weight_decay: NonNegative = 0.01
    """The weight decay coefficient."""
    max_norm: NonNegative | None = 1.0
    """Gradients are clipped to this norm. With "None" they are not clipped."""

    __cautions__ = cautions_as("optim")


class SGDConfig(BaseOptimizerConfig):
    type: Literal["sgd"] = "sgd"
    """Stochastic gradient descent with momentum."""
    nesterov: bool = True
    """Use Nesterov momentum."""
    momentum: float = 0.9
    """The momentum factor."""


class AdamWConfig(BaseOptimizerConfig):
    type: Literal["adamw"] = "adamw"
    """Adam with decoupled weight decay."""
    betas1: NonNegative = 0.9
    """Decay rate of the first moment estimate."""
    betas2: NonNegative = 0.999
    """Decay rate of the second moment estimate."""


class MuonConfig(BaseOptimizerConfig):
    type: Literal["muon"] = "muon"
    """Muon for weight matrices, and AdamW for the other parameters."""
    mu: NonNegative = 0.95
    """Muon's momentum factor."""
    betas1: NonNegative = 0.9
    """Decay rate of the first moment estimate, for parameters that Muon leaves to AdamW."""
    betas2: NonNegative = 0.95
    """Decay rate of the second moment estimate, for parameters that Muon leaves to AdamW."""


class SignSGDConfig(BaseOptimizerConfig):
    type: Literal["sign_sgd"] = "sign_sgd"
    """Step by the sign of the gradient, which needs no optimizer state."""


OptimizerConfig = Annotated[SGDConfig | AdamWConfig | MuonConfig | SignSGDConfig, Field(discriminator="type")]


class ConstantSchedulerConfig(BaseConfig):
    type: Literal["constant"] = "constant"
    """Keep the learning rate at `optim.lr`."""


class WarmupSchedulerConfig(BaseConfig):
    warmup_steps: Natural = 10
    """Steps over which the learning rate climbs to its peak."""
    min_lr: NonNegative = 0.0
    """The lowest learning rate of the schedule."""


class LinearSchedulerConfig(WarmupSchedulerConfig):
    type: Literal["linear"] = "linear"
    """Warm up, hold, then decay in a straight line."""
    decay_steps: Natural = 10
    """Steps at the end of the run over which the learning rate falls to `min_lr`."""


class CosineSchedulerConfig(WarmupSchedulerConfig):
    type: Literal["cosine"] = "cosine"
    """Warm up, then follow a cosine down until `max_steps`."""


SchedulerConfig = Annotated[
    ConstantSchedulerConfig | LinearSchedulerConfig | CosineSchedulerConfig, Field(discriminator="type")
]
