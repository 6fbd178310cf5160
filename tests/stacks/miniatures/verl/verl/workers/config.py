from dataclasses import dataclass, field

from transformers import AutoConfig


@dataclass
class Optimizer:
    lr: float = 1e-6


@dataclass
class Actor:
    strategy: str = "fsdp"
    ppo_mini_batch_size: int = 16
    use_kl_loss: bool = False
    loss_agg_mode: str = "token-mean"
    policy_loss: dict = field(default_factory=dict)
    optim: Optimizer = field(default_factory=Optimizer)

    def __post_init__(self):
        if self.loss_agg_mode not in ["token-mean", "seq-mean"]:
            raise ValueError("no such way to average")

    def validate(self, nodes, prompts):
        if prompts < self.ppo_mini_batch_size:
            raise ValueError("a mini-batch is larger than the batch")


@dataclass
class Rollout:
    name: str
    mode: str = "async"
    n: int = 1
    tensor_model_parallel_size: int = 1
    max_tokens: int = 512
    seed: int | None = None


@dataclass
class Model:
    path: str
    external_lib: str | None = None
    needs_layers: int = 0

    def __post_init__(self):
        published = AutoConfig.from_pretrained(self.path)
        assert len(published.architectures) == 1
        if self.needs_layers:
            layers = AutoConfig.for_model(self.path).layers
            assert layers == self.needs_layers, "the model has another depth"
