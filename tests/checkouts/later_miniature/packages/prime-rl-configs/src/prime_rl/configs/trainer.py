from pathlib import Path
from typing import ClassVar, Literal

from prime_rl.configs.shared import Broadcast, Checkpoints, Monitors, Resume, Transport
from prime_rl.utils.config import BaseConfig, output_dir, tagged
from pydantic import model_validator


class Recompute(BaseConfig):
    mode: Literal["full", "selective"] = "full"
    freq: int = 1
    targets: list[str] | None = None


class ActivationOffload(BaseConfig):
    max_inflight_activations: int = 5


class Quantization(BaseConfig):
    type: Literal["fp8", "mxfp8"]
    recipe: str = "mxfp8_rceil"


class Compute(BaseConfig):
    type: Literal["bf16", "deepgemm_fp8", "mxfp8", "nvfp4"] = "bf16"
    recipe: str = "mxfp8_rceil"


class TorchDispatch(BaseConfig):
    type: Literal["torch"] = "torch"
    transport: Literal["bf16", "mxfp8"] = "bf16"


class DeepEPDispatch(BaseConfig):
    type: Literal["deepep"] = "deepep"
    num_sms: int = 32


class MoE(BaseConfig):
    compute: Compute = Compute()
    dispatch: TorchDispatch | DeepEPDispatch = tagged(TorchDispatch())


class LoRA(BaseConfig):
    rank: int = 16
    alpha: float = 32.0
    target_modules: list[str] = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj", "experts"]


class Debug(BaseConfig):
    num_layers: int | None = None
    force_balanced_routing: bool = False


class Init(BaseConfig):
    type: Literal["pretrained", "scratch"] = "pretrained"


class Model(BaseConfig):
    name: str = "Qwen/Qwen3-0.6B"
    vlm: dict[str, str] | None = None
    conversion_dir: Path | None = None
    init: Init = Init()
    seq_len: int = 2048
    attn: Literal["flash_attention_2", "flash_attention_3", "flash_attention_4", "auto"] = "auto"
    ac: Recompute | None = Recompute()
    ac_offloading: ActivationOffload | None = ActivationOffload()
    offload: Literal["none", "optimizer", "full"] = "optimizer"
    reshard_after_forward: bool = True
    dp_replicate: int = 1
    ep: int | Literal["auto"] = "auto"
    cp: int = 1
    moe: MoE = MoE()
    optimization_dtype: Literal["bfloat16", "float32"] = "float32"
    quantization: Quantization | None = None
    freeze_moe_router: bool | Literal["auto"] = "auto"
    lora: LoRA | None = None
    debug: Debug = Debug()
    fused_lm_head_token_chunk_size: int | Literal["disabled"] = 8192


class Optimizer(BaseConfig):
    type: Literal["adamw", "muon", "sign_sgd"] = "adamw"
    lr: float = 1e-6
    weight_decay: float | Literal["auto"] = "auto"
    max_norm: float | None = 1.0


class Constant(BaseConfig):
    type: Literal["constant"] = "constant"


class Linear(BaseConfig):
    type: Literal["linear"] = "linear"
    warmup_steps: int = 10
    decay_steps: int = 10
    min_lr: float = 0.0


class TrainerCheckpoints(Checkpoints):
    skip_optimizer: bool = False


class Training(BaseConfig):
    """What RL, SFT and pretraining share."""

    is_rl: ClassVar[bool] = False

    model: Model = Model()
    optim: Optimizer = Optimizer()
    scheduler: Constant | Linear = tagged(Constant())
    ckpt: TrainerCheckpoints | None = None
    max_steps: int | None = None
    dist_timeout_seconds: int = 900

    @model_validator(mode="after")
    def _settle_auto(self):
        if self.model.freeze_moe_router == "auto":
            self.model.freeze_moe_router = self.is_rl
        if self.optim.weight_decay == "auto":
            self.optim.weight_decay = 0.0 if self.is_rl else 0.01
        return self


class IPO(BaseConfig):
    type: Literal["ipo"] = "ipo"
    eps: float = 0.3
    adv_tau: float = 1.0


class IcePop(BaseConfig):
    type: Literal["icepop"] = "icepop"


class FakeBatches(BaseConfig):
    batch_size: int = 2


class Batches(BaseConfig):
    fake: FakeBatches | None = None


class TrainerConfig(Training):
    is_rl = True

    data: Batches = Batches()
    loss: IPO | IcePop = tagged(IPO())
    resume: Resume | None = None
    weight_broadcast: Broadcast = Broadcast()
    rollout_transport: Transport = Transport()
    monitors: Monitors = Monitors()
    output_dir: Path = output_dir()
    enable_router_replay: bool = False
