"""The `[model]` section of the RL and SFT trainers."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases.common.training_model import (
    USE_CUSTOM_IMPL,
    ActivationCheckpointConfig,
    ActivationOffloadingConfig,
    BaseTrainingModelConfig,
    CompileConfig,
)


def transformers_has_the_attention(model: "TrainingModelConfig") -> Outcomes:
    if model.impl == "hf" and model.attn in ("auto", "flash_attention_4"):
        message = 'impl = "hf" works only with FlashAttention 2 or 3, and needs attn to name one'
        yield reject(message, "attn", "impl", hint='set attn = "flash_attention_2"')


def context_parallel_needs_custom_code(model: "TrainingModelConfig") -> Outcomes:
    if model.impl == "hf" and model.cp > 1:
        yield reject("context parallelism needs prime-rl's own model code", "cp", "impl", hint=USE_CUSTOM_IMPL)


def quantization_needs_custom_code(model: "TrainingModelConfig") -> Outcomes:
    if model.impl == "hf" and model.quantization is not None:
        yield reject("quantization needs prime-rl's own model code", "quantization", "impl", hint=USE_CUSTOM_IMPL)


def transformers_keeps_experts_together(model: "TrainingModelConfig") -> Outcomes:
    if model.impl == "hf" and model.ep != "auto" and model.ep < 1:
        yield reject('with impl = "hf", ep must be 1 or "auto"', "ep", "impl")


def vision_is_supported(model: "TrainingModelConfig") -> Outcomes:
    if model.vlm is None:
        return
    if model.impl != "custom":
        yield reject("a vision model needs prime-rl's own model code", "impl", "vlm", hint=USE_CUSTOM_IMPL)
    if model.cp > 1 and model.cp_style != "ulysses":
        message = "context parallelism for a vision model has to be Ulysses"
        yield reject(message, "cp_style", "cp", "vlm", hint='set cp_style = "ulysses"')


def mxfp8_has_its_own_traffic(model: "TrainingModelConfig") -> Outcomes:
    if model.ep_comm_backend == "deepep" and model.quantization and model.quantization.type == "mxfp8":
        hint = 'set ep_comm_backend = "torch"'
        yield reject("MXFP8 does not work with DeepEP", "ep_comm_backend", "quantization.type", hint=hint)


class BaseQuantizationConfig(BaseConfig):
    enable_grouped_gemm: bool = True
    """Quantize the experts of an MoE model as well as the dense layers."""
    ignore_patterns: list[str] = [
        *("lm_head", "router", r"mlp\.gate\.", "shared_expert_gate"),
        *("eh_proj", "weights_proj", "in_proj_a", "in_proj_b"),
    ]
    """Modules whose names match one of these regular expressions keep their precision."""


class FP8Config(BaseQuantizationConfig):
    type: Literal["fp8"] = "fp8"
    """Block-wise FP8, for Hopper GPUs."""


class MXFP8Config(BaseQuantizationConfig):
    type: Literal["mxfp8"] = "mxfp8"
    """Microscaling FP8, for Blackwell GPUs."""
    recipe: Literal["mxfp8_rceil", "mxfp8_rceil_wgrad_with_hp"] = "mxfp8_rceil"
    """The MXFP8 recipe. The longer one computes weight gradients in high precision."""
    enable_a2a: bool = True
    """Send MXFP8 in the all-to-all of expert parallelism."""


class TrainingModelConfig(BaseTrainingModelConfig):
    conversion_dir: Path | None = None
    """A folder for the weights once they are converted to prime-rl's layout. By default, next to the model."""
    attn: Literal["flash_attention_2", "flash_attention_3", "flash_attention_4", "auto"] = "auto"
    """The attention implementation. "auto" picks by the GPU when the run starts."""
    compile: CompileConfig | None = Field(default_factory=CompileConfig)
    ac: ActivationCheckpointConfig | None = Field(default_factory=ActivationCheckpointConfig)
    ac_offloading: ActivationOffloadingConfig | None = Field(default_factory=ActivationOffloadingConfig)
    optim_cpu_offload: bool = True
    ep: int | Literal["auto"] = "auto"
    """Degree of expert parallelism. "auto" picks by the model when the run starts."""
    moe_router_dtype: Literal["bfloat16", "float32"] = "float32"
    """The dtype that the MoE router computes in."""
    quantization: Annotated[FP8Config | MXFP8Config, Field(discriminator="type")] | None = None
    """Train with 8-bit matrix products."""
    fused_lm_head_token_chunk_size: int | Literal["disabled"] = 1024
    """Fuse the output layer with the loss, in chunks of this many tokens, so that the full logits never exist."""

    __rules__ = [
        vision_is_supported,
        transformers_has_the_attention,
        context_parallel_needs_custom_code,
        quantization_needs_custom_code,
        transformers_keeps_experts_together,
        mxfp8_has_its_own_traffic,
    ]
