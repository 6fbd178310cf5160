"""Checks for runs that start, and then learn little or nothing."""

import re

from prime_configs.launch.checks.messages import FAILS, WASTED, Warnings, warning
from prime_configs.launch.facts import Fact, if_known
from prime_configs.launch.parts import EnvSource
from prime_configs.launch.run import Run

_GROUP_BASELINES = ("grpo", "max_rl")
_SANE_RATES = (1e-10, 0.1)
_LARGEST_SANE_SGD_RATE = 10


def _sampled_sources(run: Run) -> list[EnvSource]:
    """Those whose rollouts the policy samples and is trained on."""
    if run.trainer.fake_data.get() is not None or run.job.bench:
        return []
    return [source for source in run.sources if (source.algorithm or run.orchestrator.algorithm).get() != "sft"]


def _own_or_shared(own: Fact[int], shared: Fact[int]) -> Fact[int]:
    """The shared key if it gave the source its value, so that one mistake is reported once."""
    return shared if own.get() in (None, shared.get()) else own


def groups_can_be_compared(run: Run) -> Warnings:
    orchestrator = run.orchestrator
    for source in _sampled_sources(run):
        algorithm, advantage = source.algorithm or orchestrator.algorithm, source.advantage or orchestrator.advantage
        has_baseline = algorithm.get() in _GROUP_BASELINES or (algorithm.get(), advantage.get()) == ("rl", "default")
        size = _own_or_shared(source.group_size, orchestrator.group_size)
        if has_baseline and size.get() == 1 and source.has_one_agent:
            message = "in a group of one, a rollout is its own baseline, so every advantage is zero"
            yield warning(WASTED, message, size, hint=f"set {size.key} to 2 or more; 8 and 16 are usual")


def rollouts_differ(run: Run) -> Warnings:
    shared = run.orchestrator.temperature
    for source in _sampled_sources(run):
        if source.temperature.get() == 0:
            message = "at temperature 0 a group's rollouts are all the same, and the trainer divides the logits by zero"
            hint = "use a temperature above 0; 1.0 is usual"
            yield warning(WASTED, message, shared if shared.get() == 0 else source.temperature, hint=hint)


def answers_fit(run: Run) -> Warnings:
    orchestrator, server = run.orchestrator, run.server
    context = server.max_model_len.get()
    if context is None and server and not server.stretches_context:
        context = if_known(lambda: run.server_shape.context)
    trained = _sampled_sources(run)
    for source in (*trained, *run.evaluations):
        shared = orchestrator.max_tokens if source in trained else orchestrator.eval_max_tokens
        limit = _own_or_shared(source.max_tokens, shared) if source.max_tokens else source.max_tokens
        if limit and context and 0 < context < limit.size:
            message = f"answers may be longer than the server's whole context of {context:,} tokens"
            hint = f"set it below {context}, with room for the prompt"
            yield warning("mismatch", message, limit, server.max_model_len or server.model, hint=hint)
        elif limit and source in trained and limit.size > orchestrator.seq_len.size:
            message = "answers may be longer than seq_len, and the trainer never sees the tokens beyond it"
            hint = f"set it below {orchestrator.seq_len.size}, or raise seq_len above {limit.size}"
            yield warning(WASTED, message, limit, orchestrator.seq_len, hint=hint)


def learning_rate_is_sane(run: Run) -> Warnings:
    lr, (least, most) = run.trainer.lr, _SANE_RATES
    usual = "usual rates are 1e-06 to 1e-04"
    if run.trainer.serves_several_runs:
        return  # Each run brings its own.
    if lr.value >= (_LARGEST_SANE_SGD_RATE if run.trainer.optimizer.value == "sgd" else most):
        hint = f"did you mean {lr.value:.3g}?".replace("e+", "e-") if 1e3 <= lr.value < 1e10 else usual
        yield warning(WASTED, "a learning rate this high destroys the model in a few steps", lr, hint=hint)
    elif lr.value < least:
        yield warning(WASTED, "at this learning rate the weights never move", lr, hint=usual)


def updates_are_not_zeroed(run: Run) -> Warnings:
    trainer = run.trainer
    if trainer.max_norm.get() == 0:
        message = "gradients are clipped to a norm of 0, so nothing is learnt"
        yield warning(WASTED, message, trainer.max_norm, hint='write "None" to switch clipping off')
    if trainer.lora_alpha.get() == 0 and not trainer.serves_several_runs:
        message = "the adapter is scaled by alpha over rank, so with an alpha of 0 nothing is learnt"
        yield warning(
            WASTED, message, trainer.lora_alpha, hint=f"set it to {2 * trainer.lora_rank.size}, twice the rank"
        )


def nesterov_has_momentum(run: Run) -> Warnings:
    trainer = run.trainer
    if trainer.nesterov and trainer.momentum.value <= 0:
        hint = f"set {trainer.nesterov.key} to false"
        yield warning(
            FAILS, "torch refuses Nesterov SGD without momentum", trainer.momentum, trainer.nesterov, hint=hint
        )


def schedule_fits_the_run(run: Run) -> Warnings:
    trainer = run.trainer
    kind, steps, warmup, decay = trainer.scheduler, trainer.max_steps, trainer.warmup_steps, trainer.decay_steps
    if steps.key and steps.get() is None and (kind.value == "cosine" or decay):
        yield warning(FAILS, "a schedule that decays needs max_steps", decay, kind, steps, hint="set max_steps")
    elif decay and (needed := decay.size + (warmup.size if warmup else 0)) > steps.size:
        hint = f"keep the two within {steps.size} steps, or raise max_steps to {needed}"
        yield warning(FAILS, "the warm-up and the decay are longer than the run", decay, warmup, kind, steps, hint=hint)
    elif warmup.size >= steps.size:
        message = "the warm-up lasts the whole run, so no step is taken at the full learning rate"
        hint = f"set {warmup.key} below {steps.size}; a tenth of the run is {steps.size // 10}"
        yield warning(WASTED, message, warmup, steps, kind, hint=hint)


def floor_is_below_the_peak(run: Run) -> Warnings:
    trainer, floor = run.trainer, run.trainer.min_lr
    if floor.value > trainer.lr.value and not trainer.serves_several_runs:
        # torch's LinearLR refuses a factor above 1. A cosine schedule without a warm-up does not use it.
        is_refused = trainer.scheduler.value == "linear" or trainer.warmup_steps
        outcome = "torch refuses the schedule" if is_refused else "the rate rises instead of decaying"
        hint = f"set {floor.key} to at most {trainer.lr.value:g}"
        yield warning(
            FAILS if is_refused else WASTED, f"min_lr is above lr, so {outcome}", floor, trainer.lr, hint=hint
        )


def steps_remain_after_resuming(run: Run) -> Warnings:
    trainer, steps = run.trainer, run.trainer.max_steps
    folder = re.search(r"step_(\d{1,9})$", trainer.resume_dir.get() or "")
    start = int(folder[1]) if folder else trainer.resume_step.size
    if start >= steps.size and not trainer.skip_progress:
        message = f"the run resumes at step {start}, but ends at step {steps.size}"
        hint = f"raise max_steps above {start}: it counts from the start of training, not from the checkpoint"
        yield warning(WASTED, message, trainer.resume_dir or trainer.resume_step, steps, hint=hint)


CHECKS = (
    groups_can_be_compared,
    rollouts_differ,
    answers_fit,
    learning_rate_is_sane,
    updates_are_not_zeroed,
    nesterov_has_momentum,
    schedule_fits_the_run,
    floor_is_below_the_peak,
    steps_remain_after_resuming,
)
