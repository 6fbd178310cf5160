"""Saving and resuming."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.types import Count, ResumeStep


class BaseCheckpointConfig(BaseConfig):
    interval: Count | None = None
    """Save at every multiple of this step. Without it, only the end of the run is saved."""
    resume_step: ResumeStep | None = None
    """Resume from this step's checkpoint, or with -1 from the latest."""
    keep_last: Count | None = None
    """Delete all but this many of the latest checkpoints."""
    keep_interval: Count | None = None
    """Never delete a checkpoint whose step is a multiple of this."""


class WeightExportConfig(BaseConfig):
    save_sharded: bool = True
    """Write the exported weights in shards."""
    save_format: Literal["safetensors", "torch"] = "safetensors"
    """The format that the exported weights are written in."""
    save_adapter_separately: bool = False
    """Export the LoRA adapter on its own too, as well as merged into the model."""


class TrainerCheckpointConfig(BaseCheckpointConfig):
    output_dir: Path | None = None
    """A folder for checkpoints other than the run's, such as one on a larger disk."""
    weights: WeightExportConfig | None = Field(default_factory=WeightExportConfig)
    """The Hugging Face copy of the weights that is written with each checkpoint."""
    skip_gather_master_weights: bool = False
    """Do not gather the weights for that copy, which saves time on large models."""
    weights_only: bool = False
    """Save just the weights. The run cannot be resumed from them."""
    skip_progress: bool = False
    """When resuming, count steps and tokens from zero."""
    skip_scheduler: bool = False
    """When resuming, start the learning-rate schedule again."""
    skip_dataloader: bool = False
    """When resuming, start at the beginning of the data."""
    skip_optimizer: bool = False
    """When resuming, start with an empty optimizer state."""

    __cautions__ = cautions_as("ckpt")


class OrchestratorCheckpointConfig(BaseCheckpointConfig):
    wait_for_weights_timeout: Count | None = None
    """When resuming, how long to wait for the trainer to provide the weights, in seconds."""
    skip_progress: bool = False
    """When resuming, count steps and samples from zero."""
