"""The `[model]` section of the RL and SFT trainers."""

from typing import Literal

from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases.common.training_model import USE_CUSTOM_IMPL, BaseTrainingModelConfig


@sets("attn")
def shorten_attention_name(model: "TrainingModelConfig") -> Outcomes:
    if model.attn == "flash_attention_4":
        yield derive("attn", "fa4", why="it is another name for the same kernel", quiet=True)


def attention_is_supported(model: "TrainingModelConfig") -> Outcomes:
    if model.attn == "fa4" and model.impl != "custom":
        yield reject("FlashAttention 4 needs prime-rl's own model code", "attn", "impl", hint=USE_CUSTOM_IMPL)
    elif model.attn in ("eager", "sdpa") and model.cp > 1:
        yield reject("context parallelism needs flash attention", "attn", "cp", hint='set attn = "flash_attention_2"')
    elif model.attn == "flash_attention_3" and model.cp > 1 and model.impl != "custom":
        message = "context parallelism with FlashAttention 3 needs prime-rl's own model code"
        yield reject(message, "attn", "cp", "impl", hint=USE_CUSTOM_IMPL)


def fp8_needs_custom_code(model: "TrainingModelConfig") -> Outcomes:
    if model.fp8 and model.impl == "hf":
        yield reject("fp8 needs prime-rl's own model code", "fp8", "impl", hint=USE_CUSTOM_IMPL)


class TrainingModelConfig(BaseTrainingModelConfig):
    attn: Literal["eager", "sdpa", "flash_attention_2", "flash_attention_3", "fa4", "flash_attention_4"] = (
        "flash_attention_2"
    )
    """The attention implementation. FlashAttention 4 has two names, and resolves to "fa4"."""
    ep: int = 1
    fp8: bool = False
    """Train with FP8 matrix products, on Hopper GPUs."""
    fused_lm_head_token_chunk_size: int | Literal["auto", "disabled"] = "disabled"
    """Fuse the output layer with the loss, in chunks of this many tokens, so that the full logits never exist."""

    __rules__ = [shorten_attention_name, attention_is_supported, fp8_needs_custom_code]
