"""Checks that an adapter has modules to adapt, reaches the server, and is saved."""

import re

from prime_configs.core.errors.formatting import listed, nearest, shown
from prime_configs.launch.checks.messages import FAILS, WASTED, Warnings, for_kind, warning
from prime_configs.launch.parts import LORA_RANKS
from prime_configs.launch.run import Run

_PROJECTIONS = ("q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj")
_HOLDERS = ("model", "layers", "self_attn", "mlp", "lm_head")
_OF_EXPERTS = ("experts", "shared_expert", "shared_experts", "router", "gate", "w1", "w2", "w3")
_OF_OTHER_FAMILIES = ("experts", "fc1_latent_proj", "fc2_latent_proj")
"""prime-rl's default list has these, for whichever model can use them."""
_KNOWN_FAMILIES = ("llama", "mistral", "qwen2", "qwen3", "gemma", "gemma2", "gemma3_text", "qwen3_moe", "glm4_moe")
"""The model types whose linear layers all have the names above."""


def _is_a_pattern(target: str) -> bool:
    """Whether the trainer searches for it as a regular expression, and not as a part of a module's dotted name."""
    return not set(target).isdisjoint(".*+?^$[]{}|()\\")


def targets_are_readable(run: Run) -> Warnings:
    targets = run.trainer.lora_targets
    for target in map(str, targets.value):
        if target == "lm_head" and run.until("0.9"):
            message = "the trainer passes lm_head its labels, which a layer with an adapter does not take"
            yield warning(FAILS, message, targets, hint='remove "lm_head"')
        elif _is_a_pattern(target):
            try:
                re.compile(target)
            except (re.error, RecursionError, OverflowError) as error:
                hint = 'write a module\'s own name, such as "q_proj"'
                yield warning(FAILS, f"{shown(target)} is taken for a regular expression: {error}", targets, hint=hint)


def targets_match_the_model(run: Run) -> Warnings:
    targets = run.trainer.lora_targets
    if not targets.is_written or not targets.key or run.shape.model_type not in _KNOWN_FAMILIES:
        return
    names = (*_PROJECTIONS, *_HOLDERS, *(() if run.shape.is_dense else _OF_EXPERTS))
    idle = [name for name in map(str, targets.value) if not (name in names or name.isdigit() or _is_a_pattern(name))]
    close = next(filter(None, (nearest(name, _PROJECTIONS) for name in idle)), None)
    hint = f"did you mean {shown(close)}?" if close else f"it has {listed(map(shown, _PROJECTIONS), 'and')}"
    if len(idle) == len(targets.value):
        stops = not run.is_surely_between("0.5.1", "0.7")
        outcome = "the trainer stops" if stops else "no adapter is made"
        message = f"no LoRA target is a module of this model, so {outcome}"
        yield warning(FAILS if stops else WASTED, message, targets, run.model, hint=hint)
    elif typos := [shown(name) for name in idle if name not in _OF_OTHER_FAMILIES]:
        yield warning("no-effect", f"this model has no module {listed(typos[:3])}", targets, run.model, hint=hint)


def adapter_is_not_zeroed(run: Run) -> Warnings:
    trainer = run.trainer
    if trainer.lora_alpha.value == 0 and not trainer.serves_several_runs:
        message = "the adapter is scaled by alpha over rank, so with an alpha of 0 nothing is learnt"
        hint = f"set it to {2 * trainer.lora_rank.size}, twice the rank"
        yield warning(WASTED, message, trainer.lora_alpha, hint=hint)
    elif trainer.lora_dropout.get() == 1:
        message = "a dropout of 1 zeroes the adapter's whole input, so nothing is learnt"
        yield warning(WASTED, message, trainer.lora_dropout, hint="use 0 to 0.1")


def adapter_is_saved(run: Run) -> Warnings:
    trainer = run.trainer
    weights_only, separately = trainer.at("ckpt.weights_only"), trainer.at("ckpt.weights.save_adapter_separately")
    if trainer.lora_rank and weights_only and separately.get() is False and not trainer.serves_several_runs:
        message = "the exported weights are the base model's, without the adapter, and weights_only saves nothing else"
        yield warning("data-loss", message, weights_only, trainer.lora_rank, hint=f"set {separately.key} = true")


def only_the_adapter_is_trained(run: Run) -> Warnings:
    saved = run.trainer.lora_saved
    if {"embed_tokens", "lm_head", "norm"}.intersection(saved.value) and run.trainer.fake_data.get() is None:
        yield warning(FAILS, "vLLM refuses an adapter that has modules_to_save", saved, hint="delete it")


def adapter_can_be_served(run: Run) -> Warnings:
    trained, rank, sampled = run.trainer.at("model.lora"), run.trainer.lora_rank, run.orchestrator.lora
    if trained.get() is None:
        if sampled.get() is not None:
            message = "the orchestrator has an adapter, but the trainer trains none"
            yield warning("mismatch", message, sampled, hint=f"add [{trained.key}]")
    elif not run.server:
        message = "there is no [inference] section, so the server that you start has to be set up for LoRA"
        hint = f"give it enable_lora = true and a max_lora_rank of at least {shown(rank.value)}"
        yield warning("external-server", message, trained, hint=hint)
    elif rank.value > LORA_RANKS[-1]:
        yield warning(FAILS, f"vLLM supports LoRA ranks up to {LORA_RANKS[-1]}", rank)


CAUTIONS = for_kind("rl", adapter_can_be_served)
CHECKS = (
    targets_are_readable,
    targets_match_the_model,
    adapter_is_not_zeroed,
    adapter_is_saved,
    *for_kind("rl", only_the_adapter_is_trained),
)
