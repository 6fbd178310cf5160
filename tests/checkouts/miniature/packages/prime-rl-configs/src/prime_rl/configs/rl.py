import uuid
from pathlib import Path
from typing import Annotated, Literal

import httpx
from prime_rl.configs.sources import SourceConfig
from prime_rl.utils.config import BaseConfig
from pydantic import AliasChoices, Field, model_validator
from renderers import AutoRendererConfig, RendererConfig


class AdamWConfig(BaseConfig):
    type: Literal["adamw"] = "adamw"
    lr: float = Field(1e-6, gt=0)
    """The peak learning rate."""
    max_norm: float | None = 1.0


class SGDConfig(BaseConfig):
    type: Literal["sgd"] = "sgd"
    lr: float = 1e-3
    momentum: float = 0.9


class ModelConfig(BaseConfig):
    name: str = "tiny"


class TrainerConfig(BaseConfig):
    model: ModelConfig = ModelConfig()
    optim: Annotated[AdamWConfig | SGDConfig, Field(discriminator="type")] = AdamWConfig()
    max_steps: int | None = None


class TrainConfig(BaseConfig):
    source: list[SourceConfig] = []


class OrchestratorConfig(BaseConfig):
    batch_size: int | None = 128
    group_size: int = Field(8, validation_alias=AliasChoices("group_size", "rollouts_per_example"))
    train: TrainConfig = TrainConfig()
    renderer: RendererConfig = AutoRendererConfig()
    allowed_hosts: list[str] = []

    @model_validator(mode="after")
    def _has_whole_groups(self):
        if (self.batch_size or 0) % self.group_size:
            raise ValueError("the batch size has to be a multiple of a group")
        return self

    @model_validator(mode="after")
    def _names_hosts(self):
        if any(httpx.URL(f"https://{host}").host != host for host in self.allowed_hosts):
            raise ValueError("that is no host")
        return self


class InferenceConfig(BaseConfig):
    replicas: int = 1


class DeploymentConfig(BaseConfig):
    num_train_gpus: int = 1
    num_infer_gpus: int = 1


class CheckpointConfig(BaseConfig):
    output_dir: Path | None = None
    resume_step: int | None = None


class SlurmConfig(BaseConfig):
    job_name: str = "job"
    time: str | None = None
    template_path: Path = Path(__file__).parents[5] / "src/prime_rl/templates/rl.sbatch.j2"
    pre_run_command: str = ""


class RLConfig(BaseConfig):
    trainer: TrainerConfig
    orchestrator: OrchestratorConfig
    inference: InferenceConfig | None = None
    deployment: DeploymentConfig = DeploymentConfig()
    max_steps: int | None = None
    name: str | None = None
    template: Path = Path(__file__).with_name("job.sbatch")
    output_dir: Path = Path("outputs")
    clean_output_dir: bool = False
    ckpt: CheckpointConfig | None = None
    slurm: SlurmConfig | None = None
    env_vars: dict[str, str] = {}
    dry_run: bool = False

    @model_validator(mode="before")
    @classmethod
    def _share_the_length(cls, data):
        if "max_steps" in data and isinstance(data.get("trainer"), dict):
            data["trainer"].setdefault("max_steps", data["max_steps"])
        return data

    @model_validator(mode="after")
    def _fits_on_a_node(self):
        if (total := self.deployment.num_train_gpus + self.deployment.num_infer_gpus) > 8:
            raise ValueError(f"{total} GPUs do not fit on a node")
        return self

    @model_validator(mode="after")
    def _derive(self):
        if self.inference:
            self.inference.replicas = self.deployment.num_infer_gpus
        self.name = self.name or f"{self.trainer.model.name}--{uuid.uuid4().hex[:8]}"
        return self
