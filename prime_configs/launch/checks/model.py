"""Checks that the options suit the kind of model, and the model suits the card."""

from prime_configs.launch.checks.messages import FAILS, Warnings, warning
from prime_configs.launch.facts import if_known
from prime_configs.launch.gpus import BLACKWELL, HOPPER, Gpu
from prime_configs.launch.run import Run

_WITHOUT_CUSTOM_CODE = (
    "gemma",
    "gemma2",
    "gemma3",
    "gemma3_text",
    "mistral",
    "phi3",
    "qwen2",
    "qwen2_5_vl",
    "qwen3_vl",
)
"""Common model types for which `impl = "auto"` has always meant Hugging Face's code."""
_CUSTOM_ATTENTION = ("flash_attention_3", "flash_attention_4")


def trainer_moe_options_have_experts(run: Run) -> Warnings:
    trainer = run.trainer
    if not run.shape.is_dense:
        return
    for option in (trainer.freeze_router, trainer.balanced_routing, trainer.fused_moe, trainer.router_replay):
        if option:
            message = f"{option.key.rpartition('.')[2]} needs a mixture of experts, and this model is dense"
            yield warning(FAILS, message, option, trainer.model, hint="delete it")
    if trainer.ep.value != "auto" and trainer.ep.size > 1:
        message = "ep has no experts to spread: this model is dense"
        yield warning("no-effect", message, trainer.ep, trainer.model, hint="delete it")


def server_moe_options_have_experts(run: Run) -> Warnings:
    option = run.server.expert_parallel
    if option and run.server_shape.is_dense:
        message = "vLLM refuses expert parallelism for a dense model"
        yield warning(FAILS, message, option, run.server.model, hint=f"set {option.key} to false")


def features_have_custom_code(run: Run) -> Warnings:
    trainer, attention = run.trainer, run.trainer.attention
    has_none = if_known(lambda: run.shape.model_type) in _WITHOUT_CUSTOM_CODE
    if not trainer.surely_restricts_hf_models or not (trainer.impl.value == "hf" or has_none):
        return
    why = "which it lacks for this model" if has_none else 'and impl is "hf"'
    cause = trainer.model if has_none else trainer.impl
    kernel = _automatic_attention(run.gpu) if attention.value == "auto" else attention.value
    if kernel in _CUSTOM_ATTENTION:
        name = f'{kernel}, which "auto" picks on this card,' if attention.value == "auto" else kernel
        hint = f'set {attention.key} to "flash_attention_2"' + ', or impl to "custom"' * (not has_none)
        yield warning(FAILS, f"{name} needs prime-rl's own model code, {why}", attention, cause, hint=hint)
    if has_none and trainer.cp.size > 1:
        message = f"context parallelism needs prime-rl's own model code, {why}"
        yield warning(FAILS, message, trainer.cp, cause, hint=f"set {trainer.cp.key} to 1")
    if has_none and trainer.vlm.get() is not None:
        message = f"vision training needs prime-rl's own model code, {why}"
        yield warning(FAILS, message, trainer.vlm, cause, hint="train a Qwen3.5 model, or delete vlm")


def _automatic_attention(gpu: Gpu | None) -> str | None:
    """Of the Blackwell cards, only those of compute capability 10.0 get version 4."""
    if gpu and gpu.name in ("B200", "GB200"):
        return "flash_attention_4"
    return "flash_attention_3" if gpu and gpu.generation == HOPPER else None


def kernels_suit_the_card(run: Run) -> Warnings:
    trainer, generation = run.trainer, run.gpu and run.gpu.generation
    if not (generation and trainer):
        return
    if trainer.quantization.get() == "mxfp8" and generation != BLACKWELL:
        message = f"mxfp8 needs a {BLACKWELL} card, not {generation}"
        yield warning(FAILS, message, trainer.quantization, hint="delete the quantization")
    if run.shape.model_type == "gpt_oss" and generation != HOPPER:
        message = f"prime-rl trains GPT-OSS only on {HOPPER} cards, not {generation}"
        yield warning(FAILS, message, trainer.model, hint="use an H100 or H200")


def sequences_are_within_the_context(run: Run) -> Warnings:
    trainer = run.trainer
    length = run.orchestrator.seq_len or trainer.seq_len
    if run.kind == "trainer" or run.server.stretches_context or run.server.max_model_len:
        return  # An RL trainer's own seq_len is that of a pack of samples, and a server's limit cuts a sample first.
    has_real_data = trainer.fake_data.get() is None and trainer.dataset.get() != "fake"
    if has_real_data and length.size > (context := run.shape.context) > 0:
        outcome = "rollouts end there" if run.orchestrator else "a long sample has positions that it never learnt"
        message = f"seq_len is above the model's context of {context:,} tokens, so {outcome}"
        yield warning("mismatch", message, length, run.model, hint=f"set it to {context}")


CHECKS = (
    trainer_moe_options_have_experts,
    server_moe_options_have_experts,
    features_have_custom_code,
    kernels_suit_the_card,
    sequences_are_within_the_context,
)
