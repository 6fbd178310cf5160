"""The keys that the RL trainer and the SFT trainer share."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.base import RootConfig
from prime_configs.releases.common.checkpoints import TrainerCheckpointConfig
from prime_configs.releases.common.model import TokenizerConfig, tokenizer_follows
from prime_configs.releases.common.monitoring import HeartbeatConfig, TrainerLogConfig, WandbConfig
from prime_configs.releases.common.optimizer import (
    AdamWConfig,
    ConstantSchedulerConfig,
    OptimizerConfig,
    SchedulerConfig,
)
from prime_configs.releases.common.training_model import BaseTrainingModelConfig
from prime_configs.releases.common.types import Count


class BenchConfig(BaseConfig):
    output_json: Path | None = None
    """A file to write the benchmark's results to."""


class GCConfig(BaseConfig):
    interval: Count = 50
    """Collect garbage at every multiple of this step."""


class BaseTrainingConfig(RootConfig):
    model: BaseTrainingModelConfig = Field(default_factory=BaseTrainingModelConfig)
    """The model to train, with its parallelism and memory savings."""
    tokenizer: TokenizerConfig = Field(default_factory=TokenizerConfig)
    """The tokenizer, where it is not the model's own."""
    optim: OptimizerConfig = Field(default_factory=AdamWConfig)
    """The optimizer and its learning rate."""
    scheduler: SchedulerConfig = Field(default_factory=ConstantSchedulerConfig)
    """How the learning rate changes over the run."""
    ckpt: TrainerCheckpointConfig | None = None
    """Checkpoints. Without this section, the run leaves no weights behind."""
    log: TrainerLogConfig = Field(default_factory=TrainerLogConfig)
    """What the trainer logs, and how."""
    wandb: WandbConfig | None = None
    """Report the trainer's metrics to Weights & Biases."""
    output_dir: Path = Path("outputs")
    """The folder for checkpoints, weights and logs."""
    matmul_precision: Literal["highest", "high", "medium"] = "high"
    """The argument of `torch.set_float32_matmul_precision`. Use "highest" on ROCm."""
    max_steps: int | None = None
    """How many optimizer steps to take. Without it, the run goes on until it is stopped."""
    memory_profiler_path: Path | None = None
    """Record GPU memory use, and save the snapshots here."""
    bench: BenchConfig | None = None
    """Measure throughput over four steps, without checkpoints, and stop."""
    gc: GCConfig | None = Field(default_factory=GCConfig)
    """Collect garbage on all ranks at the same step, so that no rank holds up the others."""
    trace_path: Path | None = None
    """Run the PyTorch profiler, and save its trace here. Needs `max_steps` below 10."""
    dist_timeout_seconds: int = 600
    """The timeout of `torch.distributed` operations."""
    heartbeat: HeartbeatConfig | None = None
    """Tell an uptime monitor that the trainer is still running."""

    __rules__ = [
        *tokenizer_follows("model"),
    ]
