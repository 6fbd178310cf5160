from typing import Literal

from prime_rl.configs.inference import InferenceConfig
from prime_rl.configs.orchestrator import OrchestratorConfig
from prime_rl.configs.shared import Broadcast, Checkpoints, Job
from prime_rl.configs.trainer import TrainerCheckpoints, TrainerConfig
from prime_rl.utils.config import BaseConfig
from pydantic import model_validator


class SharedModel(BaseConfig):
    name: str


class RLConfig(Job):
    mode: Literal["rl"] | None = None
    trainer: TrainerConfig
    orchestrator: OrchestratorConfig
    inference: InferenceConfig | None = None
    model: SharedModel | None = None
    max_steps: int | None = None
    seq_len: int | None = None
    ckpt: Checkpoints | None = None
    weight_broadcast: Broadcast | None = None

    @model_validator(mode="after")
    def _share(self):
        trainer, orchestrator = self.trainer, self.orchestrator
        if self.model:
            trainer.model.name = orchestrator.model.name = self.model.name
        if self.seq_len:
            trainer.model.seq_len = orchestrator.seq_len = self.seq_len
        if self.max_steps:
            trainer.max_steps = orchestrator.max_steps = self.max_steps
        if self.ckpt:
            trainer.ckpt, orchestrator.ckpt = trainer.ckpt or TrainerCheckpoints(**dict(self.ckpt)), self.ckpt
        if self.resume:
            trainer.resume = orchestrator.resume = self.resume
        in_memory = self.inference and not trainer.model.lora
        self.weight_broadcast = self.weight_broadcast or Broadcast(type="nccl" if in_memory else "filesystem")
        trainer.weight_broadcast = orchestrator.weight_broadcast = self.weight_broadcast
        return self

    @model_validator(mode="after")
    def _fill_the_servers(self):
        if self.inference:
            vllm, layout = self.inference.vllm, self.deployment
            gpus = layout.num_infer_gpus if layout.type == "single_node" else layout.gpus_per_node
            if gpus % vllm.tensor_parallel_size:
                raise ValueError("the inference GPUs do not make whole servers")
            vllm.model = self.orchestrator.model.name
            vllm.data_parallel_size = vllm.api_server_count = gpus // vllm.tensor_parallel_size
            self.weight_broadcast.inference_world_size = gpus * (getattr(layout, "num_infer_nodes", 1) or 1)
        return self
