"""A whole RL run."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.releases import RELEASES
from prime_configs.releases.common import rl as common
from prime_configs.releases.common import rl_agreement, rl_deployment, rl_features, transport
from prime_configs.releases.common.deployment import NeedsSlurm
from prime_configs.releases.common.types import Natural
from prime_configs.releases.v0_5_1 import rl_rules, rl_warnings
from prime_configs.releases.v0_5_1.experimental import EmptyConfig
from prime_configs.releases.v0_5_1.inference import InferenceConfig
from prime_configs.releases.v0_5_1.orchestrator import OrchestratorConfig
from prime_configs.releases.v0_5_1.shared_keys import SHORTHANDS
from prime_configs.releases.v0_5_1.trainer import TrainerConfig


class SharedWandbConfig(common.SharedWandbConfig):
    shared: bool = True
    """Log the trainer and the orchestrator to the same W&B run. Otherwise each has its own."""

    __rules__ = [rl_rules.shared_run_is_online]


class SharedBroadcastConfig(BaseConfig):
    type: Literal["nccl", "filesystem"] = "filesystem"
    """Send weights straight from the trainer's GPUs (nccl), or through the output folder (filesystem)."""
    port: int = 29501
    """Port of the NCCL rendezvous."""
    timeout: int = 1200
    """How long an NCCL broadcast may take, in seconds."""
    quantize_in_weight_transfer: bool = False
    """Quantize to FP8 on the trainer, and send that."""


class MultiNodeDeploymentConfig(common.BaseMultiNodeDeploymentConfig):
    num_infer_nodes: Natural


class RLConfig(common.BaseRLConfig):
    """An RL run of prime-rl 0.5.1."""

    __release__ = RELEASES["0.5.1"]

    trainer: TrainerConfig
    orchestrator: OrchestratorConfig
    inference: InferenceConfig | None = None
    wandb: SharedWandbConfig | None = None
    weight_broadcast: SharedBroadcastConfig | None = None
    """How updated weights reach inference. It replaces the parts' own sections."""
    deployment: Annotated[
        common.SingleNodeDeploymentConfig | MultiNodeDeploymentConfig, Field(discriminator="type")
    ] = Field(default_factory=common.SingleNodeDeploymentConfig)
    """The run's GPUs or nodes, and how many of them train and serve."""
    experimental: EmptyConfig = Field(default_factory=EmptyConfig)
    """Features that may change or go away. There are none at present."""

    __shorthands__ = SHORTHANDS
    # prime-rl's order, in which each rule sees what those before it left.
    __rules__ = [
        NeedsSlurm("multi_node"),
        *rl_deployment.HARDWARE_CHECKS,
        rl_features.quantized_transfer_is_possible,
        *rl_agreement.AGREEMENT,
        rl_features.SpreadsBroadcast(
            {
                "filesystem": (transport.TrainerFileSystemBroadcastConfig, transport.FileSystemBroadcastConfig),
                "nccl": (transport.TrainerNCCLBroadcastConfig, transport.OrchestratorNCCLBroadcastConfig),
            }
        ),
        rl_rules.broadcasts_agree,
        *rl_features.FEATURES,
        *rl_deployment.SIZING,
        rl_rules.size_multi_node_broadcast,
        rl_rules.label_each_node,
        rl_rules.point_the_client_at_the_server,
        *rl_warnings.WARNINGS,
    ]
