"""What every launched process has in this release: its logs, its environment and its SLURM job."""

from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases.common import monitoring, slurm
from prime_configs.releases.common.types import Natural, Positive, TextTable

_LAUNCHER_VARIABLES = ("CUDA_VISIBLE_DEVICES", "WANDB_SHARED_MODE", "WANDB_SHARED_RUN_ID", "WANDB_SHARED_LABEL")


class LeavesLauncherVariablesAlone:
    def __init__(self, *keys: str) -> None:
        self.keys = keys

    def __call__(self, section: Any) -> Outcomes:
        for key in self.keys:
            for name in sorted(getattr(section, key).keys() & _LAUNCHER_VARIABLES):
                hint = "delete it; to limit the GPUs, export it before you launch" if "CUDA" in name else "delete it"
                yield reject(f"the launcher sets {name} itself", (key, name), hint=hint, code="bad-value")


class HasEnvVars(BaseConfig):
    env_vars: TextTable = {}
    """Environment variables to set for the processes that this section starts."""

    __rules__ = [LeavesLauncherVariablesAlone("env_vars")]


class FileMonitorConfig(BaseConfig):
    filename: str = "metrics.jsonl"
    """The name of the metrics file, inside `output_dir`."""


class HasFileMonitor(HasEnvVars):
    file_monitor: FileMonitorConfig | None = None
    """Append the metrics to a local JSON Lines file."""


class LogConfig(monitoring.LogConfig):
    interval: Positive = 10.0
    """How often progress is logged, in seconds."""


class TrainerLogConfig(LogConfig, monitoring.TrainerLogConfig):
    pass


class SlurmConfig(slurm.SlurmConfig):
    cleanup_grace_period: Natural = 3600
    """After a failure, how long the other nodes get to finish writing checkpoints, in seconds."""
    shared_fs: bool = True
    """Whether `project_dir` and its virtual environment are on a file system that every node mounts."""
