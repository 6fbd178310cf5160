"""A whole RL run: a trainer, an orchestrator, inference servers, and the keys that they share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases.common.base import RootConfig
from prime_configs.releases.common.checkpoints import BaseCheckpointConfig
from prime_configs.releases.common.deployment import BaseDeploymentConfig
from prime_configs.releases.common.inference import BaseInferenceConfig
from prime_configs.releases.common.model import DEFAULT_MODEL, TokenizerConfig, VLMConfig
from prime_configs.releases.common.monitoring import WandbRun
from prime_configs.releases.common.orchestrator import BaseOrchestratorConfig
from prime_configs.releases.common.slurm import SlurmConfig
from prime_configs.releases.common.trainer import BaseTrainerConfig
from prime_configs.releases.common.types import Count, Natural


def gpus_fit_the_node(deployment: "SingleNodeDeploymentConfig") -> Outcomes:
    if deployment.num_train_gpus + deployment.num_infer_gpus > deployment.gpus_per_node:
        yield reject(
            "training and inference together need more GPUs than the node has",
            "num_train_gpus",
            "num_infer_gpus",
            "gpus_per_node",
            hint='use fewer, raise gpus_per_node, or set type = "multi_node"',
        )


class SharedLogConfig(BaseConfig):
    level: str | None = None
    """Lowest level that the parts log."""
    json_logging: bool = False
    """Have the parts log JSON lines, for a log collector, in place of text."""


class SharedCheckpointConfig(BaseCheckpointConfig):
    output_dir: Path | None = None
    """A folder for the trainer's checkpoints other than the run's, such as one on a larger disk."""
    interval: int | None = None
    resume_step: int | None = None


class SharedWandbConfig(WandbRun):
    project: str | None = "prime-rl"
    """The W&B project to log to."""
    offline: bool | None = False
    """Keep the W&B run on disk, to sync later."""


class SharedModelConfig(BaseConfig):
    name: str = DEFAULT_MODEL
    """The model's Hugging Face id, or the folder that holds it."""
    vlm: VLMConfig | None = None
    """Write this section for a model that takes images as well as text."""


class SingleNodeDeploymentConfig(BaseDeploymentConfig):
    type: Literal["single_node"] = "single_node"
    """Split one machine's GPUs between training and inference."""
    num_train_gpus: int = 1
    """GPUs for the trainer."""
    num_infer_gpus: int = 1
    """GPUs for the inference server."""

    __rules__ = [
        gpus_fit_the_node,
    ]


class BaseMultiNodeDeploymentConfig(BaseDeploymentConfig):
    type: Literal["multi_node"] = "multi_node"
    """Give training and inference whole machines, through SLURM."""
    num_train_nodes: int
    """Nodes for the trainer."""
    num_infer_nodes: Natural | None = None
    """Nodes for each inference replica. With 0, the trainer runs by itself on fake data."""
    num_infer_replicas: Count = 1
    """How many independent inference replicas there are."""
    nodes_per_fsdp_group: int | None = None
    """Shard the model within groups of this many nodes, and replicate it across the groups."""


class BaseRLConfig(RootConfig):
    __kind__ = "rl"
    # Nothing reads these but through their copies in the parts, so to `diff` they are a matter of spelling.
    __only_copied__ = ("model", "tokenizer", "max_steps", "seq_len")

    if TYPE_CHECKING:
        weight_broadcast: Any = None
        deployment: SingleNodeDeploymentConfig | BaseMultiNodeDeploymentConfig = SingleNodeDeploymentConfig()

    trainer: BaseTrainerConfig
    """The trainer, which updates the weights."""
    orchestrator: BaseOrchestratorConfig
    """The orchestrator, which collects rollouts from the environments."""
    inference: BaseInferenceConfig | None = None
    """The inference server to launch. Without this section, you start one yourself."""
    output_dir: Path = Path("outputs")
    """Where the parts' logs, rollouts and checkpoints go."""
    clean_output_dir: bool = False
    """Delete `output_dir`, checkpoints included, before starting."""
    log: SharedLogConfig = Field(default_factory=SharedLogConfig)
    """Log settings, copied into the parts."""
    ckpt: SharedCheckpointConfig | None = None
    """Switch on checkpoints in the trainer and the orchestrator, with these settings."""
    wandb: SharedWandbConfig | None = None
    """Switch on Weights & Biases in the trainer and the orchestrator, with these settings."""
    model: SharedModelConfig | None = None
    """The model, copied into all three parts."""
    tokenizer: TokenizerConfig | None = None
    """The tokenizer, copied into the parts."""
    max_steps: int | None = None
    """How many steps the run takes. Without it, the run goes on until it is stopped."""
    seq_len: int | None = None
    """The most tokens that a training sample may have, copied into the trainer and the orchestrator."""
    bench: bool = False
    """Measure throughput with fake training data, and stop."""
    slurm: SlurmConfig | None = None
    """Submit the run with sbatch, in place of starting it here."""
    dry_run: bool = False
    """Only check the config and save each part's file, without launching."""
