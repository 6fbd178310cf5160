import uuid
from pathlib import Path
from typing import Literal

from prime_rl.utils.config import BaseConfig, output_dir, tagged
from pydantic import Field, model_validator


class Run(BaseConfig):
    name: str | None = None
    dir: str | None = None


class Resume(BaseConfig):
    step: int | None = None
    dir: Path | None = None


class Checkpoints(BaseConfig):
    output_dir: Path | None = None
    interval: int | None = None


class Wandb(BaseConfig):
    name: str | None = None


class Monitors(BaseConfig):
    wandb: Wandb | None = None


class Slurm(BaseConfig):
    job_name: str | None = None
    project_dir: Path = Path(".")
    template_path: Path | None = None
    partition: str | None = None
    nodelist: str | None = None
    exclude: str | None = None
    account: str | None = None
    time: str | None = None
    pre_run_command: str | None = None


class SingleNode(BaseConfig):
    type: Literal["single_node"] = "single_node"
    gpus_per_node: int = 8
    num_train_gpus: int = 1
    num_infer_gpus: int = 1


class MultiNode(BaseConfig):
    type: Literal["multi_node"] = "multi_node"
    gpus_per_node: int = 8
    num_train_nodes: int = 2
    num_infer_nodes: int = 0
    num_infer_replicas: int = 1


class Broadcast(BaseConfig):
    type: Literal["filesystem", "nccl", "nixl", "modelexpress"] = "filesystem"
    port: int = 29501
    inference_world_size: int = 1


class Transport(BaseConfig):
    type: Literal["zmq", "filesystem"] = "zmq"
    port: int = 5555


class Job(BaseConfig):
    """What every launcher reads."""

    run: Run = Field(default_factory=Run)
    output_dir: Path = output_dir()
    clean: bool = False
    dry_run: bool = False
    resume: Resume | None = None
    monitors: Monitors = Monitors()
    env_vars: dict[str, str] = {}
    deployment: SingleNode | MultiNode = tagged(SingleNode())
    slurm: Slurm | None = None

    @model_validator(mode="after")
    def _name_the_run(self):
        self.run.name = self.run.name or f"run--{uuid.uuid4().hex[:8]}"
        self.run.dir = self.run.dir or self.run.name
        if self.slurm:
            self.slurm.job_name = self.slurm.job_name or self.run.name
        return self
