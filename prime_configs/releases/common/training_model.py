"""The `[model]` section of the RL and SFT trainers."""

from typing import Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.launch.parts import RECOMPUTABLE_PARTS
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.model import BaseModelConfig
from prime_configs.releases.common.types import Count, Fraction, NonNegative

USE_CUSTOM_IMPL = 'set impl = "custom"'


def list_targets_once(ac: "ActivationCheckpointConfig") -> Outcomes:
    if len(set(ac.targets)) < len(ac.targets):
        yield derive("targets", list(dict.fromkeys(ac.targets)), why="repeats are left out", quiet=True)


def selective_mode_has_targets(ac: "ActivationCheckpointConfig") -> Outcomes:
    if ac.mode == "selective" and not ac.targets:
        choices = f"choose from {listed(map(shown, RECOMPUTABLE_PARTS))}"
        yield reject("selective checkpointing needs at least one target", "targets", "mode", hint=choices)


@sets("ac")
def offloading_needs_checkpointing(model: "BaseTrainingModelConfig") -> Outcomes:
    if model.ac_offloading is not None and model.ac is None:
        why, hint = "ac_offloading needs activation checkpointing", 'set ac_offloading = "None" as well'
        yield derive("ac", ActivationCheckpointConfig(), "ac_offloading", why=why, hint=hint)


def remote_code_needs_transformers(model: "BaseTrainingModelConfig") -> Outcomes:
    if model.trust_remote_code and model.impl == "custom":
        hint = 'set impl = "hf" or "auto"; for a tokenizer, set tokenizer.trust_remote_code instead'
        yield reject("prime-rl's own model code cannot run remote code", "trust_remote_code", "impl", hint=hint)


def selective_mode_needs_custom_code(model: "BaseTrainingModelConfig") -> Outcomes:
    if model.impl == "hf" and model.ac is not None and model.ac.mode == "selective":
        yield reject("selective checkpointing needs prime-rl's own model code", "ac.mode", "impl", hint=USE_CUSTOM_IMPL)


def one_kind_of_cpu_offload(model: "BaseTrainingModelConfig") -> Outcomes:
    if model.fsdp_cpu_offload and model.optim_cpu_offload:
        message = "fsdp_cpu_offload and optim_cpu_offload cannot both be on"
        hint = "set optim_cpu_offload = false, as fsdp_cpu_offload moves the optimizer state too"
        yield reject(message, "optim_cpu_offload", "fsdp_cpu_offload", hint=hint)


def deepep_needs_split_experts(model: "BaseTrainingModelConfig") -> Outcomes:
    if model.ep_comm_backend == "deepep" and model.ep != "auto" and model.ep <= 1:
        hint = 'raise ep, or set ep_comm_backend = "torch"'
        yield reject("DeepEP needs ep above 1", "ep_comm_backend", "ep", hint=hint)


class CompileConfig(BaseConfig):
    fullgraph: bool = False
    """Compile each transformer block as one graph, and fail if it cannot be."""


class ActivationCheckpointConfig(BaseConfig):
    mode: Literal["full", "selective"] = "full"
    """Whether whole blocks are recomputed in the backward pass, or just the parts in `targets`."""
    freq: Count = 1
    """Apply it to every n-th layer."""
    targets: list[str] = ["norm"]
    """For selective mode: any of norm, attn_proj, mlp, mla_up_proj, routed_experts and linear_attn."""

    __rules__ = [
        list_targets_once,
        selective_mode_has_targets,
    ]
    __cautions__ = cautions_as("ac")


class ActivationOffloadingConfig(BaseConfig):
    pin_memory: bool = True
    """Offload to pinned memory, which is faster to copy to and from."""
    max_inflight_activations: Count = 5
    """How many activations may be in transit. More hides latency, and holds more GPU memory."""


class IndexCacheConfig(BaseConfig):
    topk_freq: Count = 1
    """Recompute the sparse-attention indices in every n-th layer, and reuse them in between."""
    topk_pattern: str | None = None
    """One letter for each layer, F to recompute and S to reuse. Takes the place of `topk_freq`."""


class LoRAConfig(BaseConfig):
    rank: Count = 16
    """Rank of the low-rank update."""
    alpha: NonNegative = 32.0
    """LoRA's scaling numerator: the update is multiplied by alpha over rank."""
    dropout: Fraction = 0.0
    """Dropout rate in front of the adapters."""
    target_modules: list[str] = [
        *("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"),
        *("experts", "fc1_latent_proj", "fc2_latent_proj"),
    ]
    """Names or regular expressions of the modules to adapt. One that matches nothing is ignored."""
    modules_to_save: list[str] = []
    """Modules whose own weights are trained as well."""


class DebugModelConfig(BaseConfig):
    num_layers: int | None = None
    """Cut the model down to this many layers."""
    random_init: bool = False
    """Skip loading the pretrained weights."""
    force_balanced_routing: bool = False
    """Override the MoE router so that every expert gets the same load."""


class BaseTrainingModelConfig(BaseModelConfig):
    seq_len: int = 2048
    """Length that RL samples are packed to, in tokens."""
    compile: CompileConfig | None = None
    """Compile the model with `torch.compile`."""
    ac: ActivationCheckpointConfig | None = None
    """Activation checkpointing: trade a second forward pass for memory."""
    ac_offloading: ActivationOffloadingConfig | None = None
    """Park checkpointed activations in CPU memory. Switches `ac` on."""
    fsdp_cpu_offload: bool = False
    """FSDP's CPU offload: everything but the activations leaves the GPU between uses."""
    optim_cpu_offload: bool = False
    """Move the optimizer's moments off the GPU between steps, and nothing else."""
    reshard_after_forward: bool = True
    """Shard parameters again after the forward pass: less memory, more communication."""
    dp_replicate: int = 1
    """How many copies of the sharded model there are, for hybrid sharding."""
    ep: int | Literal["auto"] = 1
    """Degree of expert parallelism."""
    ep_comm_backend: Literal["torch", "deepep"] = "torch"
    """What carries the all-to-all of expert parallelism."""
    deepep_num_sms: Count = 20
    """How many streaming multiprocessors DeepEP's kernels may take."""
    deepep_token_chunk_size: Count | None = None
    """Dispatch tokens to DeepEP in chunks of this size, to pipeline them with the experts' work."""
    cp: int = 1
    """Degree of context parallelism."""
    cp_style: Literal["ring", "ulysses"] = "ring"
    """The context-parallel attention algorithm."""
    impl: Literal["hf", "custom", "auto"] = "auto"
    """The implementation to run: "hf" is Transformers, "custom" is prime-rl, and "auto" prefers "custom"."""
    optimization_dtype: Literal["bfloat16", "float32"] = "float32"
    """The dtype of the master weights."""
    reduce_dtype: Literal["bfloat16", "float32"] = "float32"
    """The dtype that gradients are reduced in."""
    moe_use_grouped_mm: bool = True
    """Run the experts as one grouped matrix product. Needs compute capability 9.0."""
    index_cache: IndexCacheConfig | None = None
    """Reuse sparse-attention indices from layer to layer."""
    freeze_moe_router: bool = False
    """Keep the MoE router's weights as they are."""
    lora: LoRAConfig | None = None
    """Train LoRA adapters, not the full model."""
    debug: DebugModelConfig = Field(default_factory=DebugModelConfig)
    """Ways to shrink or simplify the model for a quick test."""

    __rules__ = [
        offloading_needs_checkpointing,
        remote_code_needs_transformers,
        selective_mode_needs_custom_code,
        one_kind_of_cpu_offload,
        deepep_needs_split_experts,
    ]
    __cautions__ = cautions_as("model")
