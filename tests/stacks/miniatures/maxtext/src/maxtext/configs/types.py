import jax
from pydantic import BaseModel, model_validator


@jax.custom_vjp
def kernel(x):
    return x


kernel.defvjp(None, None)
HALF = float(jax.numpy.float32(0.5))


class MaxTextConfig(BaseModel, extra="forbid"):
    base_config: str | None = None
    steps: int = 1
    learning_rate: float = 1e-5
    enable_checkpointing: bool = True
    load_parameters_path: str = ""
    shards: int = 1

    @model_validator(mode="after")
    def fits_together(self):
        if self.load_parameters_path and not self.enable_checkpointing:
            raise ValueError("loading needs checkpoints")
        if self.shards > 1 and len(jax.devices()) % self.shards:
            raise ValueError(f"{len(jax.devices())} devices cannot be sharded so")
        return self


class Grpo(BaseModel):
    num_generations: int = 2
    agentic: bool = False


class RLConfig(MaxTextConfig):
    slices: int = 1
    rl: Grpo = Grpo()
    rollout_data_parallelism: int = -1
    rollout_tensor_parallelism: int = 1
