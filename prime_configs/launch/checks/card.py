"""Checks of the memory floors against the card. Without one, a floor is held against the largest that is known."""

from typing import Any

from prime_configs.launch.any_run import AnyRun
from prime_configs.launch.checks.messages import Warnings, warning
from prime_configs.launch.facts import Fact
from prime_configs.launch.gpus import GPUS, Gpu
from prime_configs.launch.memory import cached_tokens, inference_engine, trainer_moments
from prime_configs.launch.run import Run

_TOO_LARGE = "out-of-memory"
_LARGEST = Gpu("largest known card", max(gib for gib, _ in GPUS.values()))


def _card(run: AnyRun) -> Gpu:
    if run.gpu is None:
        run.gaps.note("memory", "it is only held against the largest known card; name yours with --gpu")
    return run.gpu or _LARGEST


def floor_fits(run: AnyRun, gib: float, facts: list[Fact[Any]], hint: str) -> Warnings:
    if gib > (gpu := _card(run)).gib:
        message = f"each trainer GPU needs at least {gib:,.1f} GiB, and the {gpu.name} has {gpu.gib:g}"
        yield warning(_TOO_LARGE, message, *facts, hint=hint)


def trainer_fits(run: Run) -> Warnings:
    if not run.trainer:
        return
    trainer, terms = run.trainer, max(trainer_moments(run).values(), key=sum)
    if sum(terms) <= _card(run).gib:
        return
    largest = max(terms._fields, key=lambda name: getattr(terms, name))
    count = run.trainer_gpu_facts[0]
    facts: list[Fact[Any]]
    if largest == "logits":
        facts = [trainer.seq_len, trainer.logit_chunk]
        fused = (
            f'{trainer.loss_impl.key} to "liger_fused"' if trainer.loss_impl else f"{trainer.logit_chunk.key} to 1024"
        )
        remedy = f"set {fused}, or lower seq_len"
    elif largest == "activations":
        facts = [trainer.seq_len, trainer.recompute, trainer.cp]
        section = trainer.recompute if trainer.recompute.get() is None else trainer.offload_activations
        remedy = f"add [{section.key}], " * (section.get() is None) + "raise cp, or lower seq_len"
    else:
        facts = [trainer.model, trainer.dp_replicate]
        remedy = f"raise {count.key}" + ", or train a LoRA" * (not trainer.lora_rank)
    hint = f"the largest term is {largest}, {getattr(terms, largest):,.1f} GiB; {remedy}. explain shows each term"
    yield from floor_fits(run, sum(terms), [*facts, count], hint)


def server_fits(run: Run) -> Warnings:
    if not run.server:
        return
    server, weights = run.server, inference_engine(run).weights
    share, gpu = server.memory_share.value, _card(run)
    if not 0 < share <= 1:
        return
    if weights > (usable := gpu.gib * share):
        message = (
            f"each inference GPU needs at least {weights:,.1f} GiB for the weights, "
            f"and vLLM may use {usable:.1f} of the {gpu.name}'s {gpu.gib:g}"
        )
        hint = f"the weights need {server.tp.size * weights / usable:.1f} such GPUs or more; raise {server.tp.key}"
        yield warning(_TOO_LARGE, message, server.tp, server.model, server.memory_share, hint=hint)
        return
    length = server.max_model_len.get() or (0 if server.stretches_context else run.server_shape.context)
    if run.gpu and length > (tokens := cached_tokens(run)):
        message = f"vLLM does not start unless its KV cache holds one sequence of {length:,} tokens"
        hint = f"it holds {tokens:,} at most; set {server.max_model_len.key} below that, or raise {server.tp.key}"
        yield warning(_TOO_LARGE, message, server.max_model_len, server.tp, server.model, hint=hint)


CHECKS = (trainer_fits, server_fits)
