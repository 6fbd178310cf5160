"""A whole RL run."""

from typing import Annotated

from pydantic import Field

from prime_configs.releases import RELEASES
from prime_configs.releases.common import rl as common
from prime_configs.releases.common import rl_agreement, rl_deployment, rl_features, transport
from prime_configs.releases.common.shared_keys import (
    BOTH,
    SHARED_IN_EVERY_RELEASE,
    SharedKeys,
    SwitchesOn,
    same_path,
)
from prime_configs.releases.v0_8 import rl_rules
from prime_configs.releases.v0_8.inference import InferenceConfig
from prime_configs.releases.v0_8.launching import HasFileMonitor, SlurmConfig
from prime_configs.releases.v0_8.orchestrator import OrchestratorConfig
from prime_configs.releases.v0_8.plugin_checks import note_what_is_unchecked
from prime_configs.releases.v0_8.trainer import TrainerConfig
from prime_configs.releases.v0_8.transport import (
    NIXLBroadcastConfig,
    OrchestratorNIXLBroadcastConfig,
    TrainerNIXLBroadcastConfig,
)

SharedBroadcastConfig = Annotated[
    transport.FileSystemBroadcastConfig | transport.NCCLBroadcastConfig | NIXLBroadcastConfig,
    Field(discriminator="type"),
]


class MultiNodeDeploymentConfig(common.BaseMultiNodeDeploymentConfig):
    orchestrator_on_inference: bool = False
    """Run the orchestrator on an inference node, which leaves the first trainer node more CPU memory."""


class RLConfig(HasFileMonitor, common.BaseRLConfig):
    """An RL run of prime-rl 0.8."""

    __release__ = RELEASES["0.8"]

    trainer: TrainerConfig
    orchestrator: OrchestratorConfig
    inference: InferenceConfig | None = None
    weight_broadcast: SharedBroadcastConfig | None = None
    """How updated weights reach inference. It replaces the parts' own sections.
    By default NCCL, or files with LoRA or without `[inference]`."""
    rollout_transport: transport.TransportConfig | None = None
    """The channel for training batches, copied into the trainer and the orchestrator."""
    deployment: Annotated[
        common.SingleNodeDeploymentConfig | MultiNodeDeploymentConfig, Field(discriminator="type")
    ] = Field(default_factory=common.SingleNodeDeploymentConfig)
    """The run's GPUs or nodes, and how many of them train and serve."""
    slurm: SlurmConfig | None = None

    __shorthands__ = [
        SwitchesOn("ckpt", "wandb", "file_monitor", even_if_none=False),
        SharedKeys(
            *SHARED_IN_EVERY_RELEASE,
            *same_path("name vlm", ("orchestrator",), "model"),
            *same_path("level json_logging", ("inference",), "log"),
            *same_path("name", BOTH, "wandb"),
            *same_path("filename", BOTH, "file_monitor"),
            *same_path("rollout_transport", BOTH),
            *same_path("slurm", ("inference",)),
            equal_values_agree=True,
        ),
        rl_rules.ImpliesTheTransportType(),
    ]
    # prime-rl's order, in which each rule sees what those before it left.
    __rules__ = [
        rl_rules.shared_run_is_online,
        rl_rules.transports_agree,
        rl_rules.count_inference_nodes,
        rl_rules.nodes_need_slurm,
        *rl_deployment.HARDWARE_CHECKS,
        rl_features.quantized_transfer_is_possible,
        *rl_agreement.AGREEMENT,
        rl_rules.pick_the_broadcast,
        rl_features.SpreadsBroadcast(
            {
                "filesystem": (transport.TrainerFileSystemBroadcastConfig, transport.FileSystemBroadcastConfig),
                "nccl": (transport.TrainerNCCLBroadcastConfig, transport.OrchestratorNCCLBroadcastConfig),
                "nixl": (TrainerNIXLBroadcastConfig, OrchestratorNIXLBroadcastConfig),
            }
        ),
        *rl_features.FEATURES,
        rl_rules.router_fits_the_run,
        rl_rules.mooncake_is_started,
        *rl_deployment.SIZING,
        rl_rules.size_multi_node_broadcast,
        rl_rules.label_each_engine,
        rl_rules.point_the_client_at_the_server,
        note_what_is_unchecked,
    ]
