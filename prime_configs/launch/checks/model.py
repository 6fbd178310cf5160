"""Checks that the options suit the kind of model, and the model suits the card."""

from collections.abc import Callable
from typing import Any

from prime_configs.launch.checks.messages import FAILS, Warnings, for_each, warning
from prime_configs.launch.facts import Fact, if_known
from prime_configs.launch.gpus import ADA, AMPERE, BLACKWELL, HOPPER, RTX_BLACKWELL, Gpu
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
_WITH_VISION_CODE = ("qwen3_5", "qwen3_5_moe")
_CUSTOM_ATTENTION = ("flash_attention_3", "flash_attention_4")


def _facts(names: str) -> Callable[[Run], list[Fact[Any]]]:
    return lambda run: [getattr(run.trainer, name) for name in names.split()]


@for_each(_facts("freeze_router balanced_routing fused_moe router_replay"))
def trainer_moe_options_have_experts(option: Fact[Any], run: Run) -> Warnings:
    """No verified revision has one of them on by default, and a later one that does lets dense models pass."""
    is_asked = option.get() is True and option.is_written
    if (
        is_asked
        and run.shape.is_dense
        and (option is not run.trainer.freeze_router or run.is_surely_between("0.5.1", "0.9"))
    ):
        message = f"{option.name} needs a mixture of experts, and this model is dense"
        yield warning(FAILS, message, option, run.model, hint="delete it")


def ep_has_experts(run: Run) -> Warnings:
    if run.trainer.ep.size > 1 and run.shape.is_dense:
        message = "ep has no experts to spread: this model is dense"
        yield warning("no-effect", message, run.trainer.ep, run.model, hint="delete it")


def server_moe_options_have_experts(run: Run) -> Warnings:
    option = run.server.expert_parallel
    if option and run.server_shape.is_dense:
        message = "vLLM refuses expert parallelism for a dense model"
        cause = option if option.is_written else run.server.layout  # Disaggregated serving switches it on.
        yield warning(FAILS, message, cause, option, run.server.model, hint=f"set {option.key} to false")


def _has_no_custom_code(run: Run) -> bool:
    return if_known(lambda: run.shape.model_type) in _WITHOUT_CUSTOM_CODE


def custom_code_exists(run: Run) -> Warnings:
    trainer, impl = run.trainer, run.trainer.impl
    if impl.value == "custom" and _has_no_custom_code(run) and "vision_config" not in run.shape.outer:
        message = f'impl = "custom" needs prime-rl\'s own model code, which it lacks for {run.shape.model_type} models'
        yield warning(FAILS, message, impl, trainer.model, hint='set it to "auto"')
    elif impl.value == "auto" and trainer.recompute_mode.get() == "selective" and _has_no_custom_code(run):
        message = "selective checkpointing needs prime-rl's own model code, which it lacks for this model"
        yield warning(FAILS, message, trainer.recompute_mode, trainer.model, hint='set it to "full"')


def attention_has_custom_code(run: Run) -> Warnings:
    trainer, attention = run.trainer, run.trainer.attention
    kernel = _automatic_attention(run.gpu) if attention.value == "auto" else attention.value
    if kernel not in _CUSTOM_ATTENTION or trainer.impl.get() == "custom":
        return
    has_none = _has_no_custom_code(run)
    if (has_none or trainer.impl.get() == "hf") and run.is_between("0.8", "0.9"):
        name = f'{kernel}, which "auto" picks on this card,' if attention.value == "auto" else kernel
        why = "which it lacks for this model" if has_none else 'and impl is "hf"'
        hint = f'set {attention.key} to "flash_attention_2"' + ', or impl to "custom"' * (not has_none)
        cause = trainer.model if has_none else trainer.impl
        yield warning(FAILS, f"{name} needs prime-rl's own model code, {why}", attention, cause, hint=hint)


def cp_has_custom_code(run: Run) -> Warnings:
    trainer = run.trainer
    if (
        trainer.cp.size > 1
        and trainer.impl.get() in ("auto", None)
        and _has_no_custom_code(run)
        and run.is_between("0.8", "0.9")
    ):
        message = "context parallelism needs prime-rl's own model code, which it lacks for this model"
        yield warning(FAILS, message, trainer.cp, trainer.model, hint=f"set {trainer.cp.key} to 1")


def vision_has_custom_code(run: Run) -> Warnings:
    vlm = run.trainer.vlm
    if vlm.get() is not None and run.shape.model_type not in ("", *_WITH_VISION_CODE) and run.is_between("0.8", "0.9"):
        message = "vision training needs prime-rl's own model code, which it lacks for this model"
        yield warning(FAILS, message, vlm, run.model, hint="train a Qwen3.5 model, or delete vlm")


def recomputed_experts_exist(run: Run) -> Warnings:
    trainer, parts = run.trainer, run.trainer.recomputed_parts
    is_asked = trainer.recompute_mode.value == "selective" and "routed_experts" in parts.value
    if is_asked and run.shape.is_dense and run.is_surely_between("0.5.1", "0.9"):
        message = 'the trainer refuses to recompute "routed_experts" in a dense model'
        yield warning(FAILS, message, parts, trainer.model, hint='write "mlp" in its place')


def weights_can_be_quantized_in_transit(run: Run) -> Warnings:
    option = run.job.at("weight_broadcast.quantize_in_weight_transfer") or run.trainer.quantized_broadcast
    if option and run.shape.model_type not in ("", "glm_moe_dsa"):
        yield warning(
            FAILS, f"prime-rl has the code for {option.name} only for GLM-5", option, run.model, hint="delete it"
        )


def _automatic_attention(gpu: Gpu | None) -> str | None:
    """Of the Blackwell cards, only those of compute capability 10.0 get version 4."""
    if gpu and gpu.name in ("B200", "GB200"):
        return "flash_attention_4"
    return "flash_attention_3" if gpu and gpu.generation == HOPPER else None


def _generation(run: Run, needed_for: str) -> str:
    """The card's generation. Raises MissingFact if no card is named."""
    if run.gpu and run.gpu.generation:
        return run.gpu.generation
    raise run.gaps.missing(f"{needed_for} on the card", "it works only on some cards; name yours with --gpu")


def attention_suits_the_card(run: Run) -> Warnings:
    attention = run.trainer.attention
    refusing = {"flash_attention_3": (BLACKWELL, RTX_BLACKWELL), "flash_attention_4": (RTX_BLACKWELL,)}
    if attention.value in refusing and (generation := _generation(run, attention.value)) in refusing[attention.value]:
        message = f"{attention.value} has no kernels for {generation} cards"
        if attention.value == "flash_attention_3" or run.until("0.9"):
            yield warning(FAILS, message, attention, hint=f'set {attention.key} to "flash_attention_2"')


@for_each(_facts("quantization expert_quantization fp8"))
def quantization_suits_the_card(option: Fact[Any], run: Run) -> Warnings:
    if option.value == "mxfp8" and (generation := _generation(run, "mxfp8")) not in (BLACKWELL, RTX_BLACKWELL):
        yield warning(
            FAILS, f"mxfp8 needs a {BLACKWELL} card, not {generation}", option, hint="delete the quantization"
        )
    elif option.value in (True, "fp8", "deepgemm_fp8") and (generation := _generation(run, "fp8")) in (AMPERE, ADA):
        message = f"fp8 training runs on DeepGEMM, which has no kernels for {generation} cards"
        yield warning(FAILS, message, option, hint="delete the quantization")


def gpt_oss_suits_the_card(run: Run) -> Warnings:
    if run.trainer and run.shape.model_type == "gpt_oss" and (generation := _generation(run, "GPT-OSS")) != HOPPER:
        message = f"prime-rl trains GPT-OSS only on {HOPPER} cards, not {generation}"
        if run.until("0.9"):
            yield warning(FAILS, message, run.model, hint="use an H100 or H200")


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
    ep_has_experts,
    server_moe_options_have_experts,
    custom_code_exists,
    attention_has_custom_code,
    cp_has_custom_code,
    vision_has_custom_code,
    recomputed_experts_exist,
    weights_can_be_quantized_in_transit,
    attention_suits_the_card,
    quantization_suits_the_card,
    gpt_oss_suits_the_card,
    sequences_are_within_the_context,
)
