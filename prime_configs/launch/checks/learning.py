"""Checks of the optimizer, the schedule and the checkpoints: for runs that learn little, or lose what they learnt."""

import re
from typing import Any

from prime_configs.launch.checks.messages import FAILS, WASTED, Warnings, on_keys, warning
from prime_configs.launch.facts import Fact, Part
from prime_configs.launch.run import Run

_SANE_RATES = (1e-10, 0.1)
_LARGEST_SANE_SGD_RATE = 10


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


def nesterov_has_momentum(run: Run) -> Warnings:
    trainer = run.trainer
    if trainer.nesterov and trainer.momentum.value <= 0:
        hint = f"set {trainer.nesterov.key} to false"
        yield warning(
            FAILS, "torch refuses Nesterov SGD without momentum", trainer.momentum, trainer.nesterov, hint=hint
        )


def deepep_is_meant_to_stop_clipping(run: Run) -> Warnings:
    trainer, norm = run.trainer, run.trainer.max_norm
    if trainer.ep_backend.value == "deepep" and norm.get() is None and not norm.is_written:
        message = "DeepEP does not support gradient clipping, so it is switched off"
        yield warning("surprising-default", message, trainer.ep_backend, hint='set optim.max_norm = "None"')


def schedule_fits_the_run(run: Run) -> Warnings:
    trainer = run.trainer
    kind, steps, warmup, decay = trainer.scheduler, trainer.max_steps, trainer.warmup_steps, trainer.decay_steps
    if kind.value == "cosine" and steps.get() is None:
        yield warning(FAILS, "a cosine schedule has to know where the run ends", kind, steps, hint="set max_steps")
    elif (needed := warmup.value + decay.value) == 0:
        hint = 'set scheduler.type = "constant"'
        yield warning(FAILS, "a linear schedule needs a warm-up or a decay", decay, warmup, hint=hint)
    elif decay and (steps.get() or 0) < needed:
        message = "a linear schedule that decays needs max_steps to cover warmup_steps and decay_steps"
        hint = f"set max_steps to {needed} or more, or decay_steps to 0"
        yield warning(FAILS, message, decay, warmup, kind, steps, hint=hint)


def warm_up_ends(run: Run) -> Warnings:
    trainer, steps, warmup = run.trainer, run.trainer.max_steps, run.trainer.warmup_steps
    if warmup.size >= steps.size and not trainer.decay_steps:  # With a decay, the schedule is refused.
        message = "the warm-up lasts the whole run, so no step is taken at the full learning rate"
        hint = f"set {warmup.key} below {steps.size}; a tenth of the run is {steps.size // 10}"
        yield warning(WASTED, message, warmup, steps, trainer.scheduler, hint=hint)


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
    if start >= steps.size and not (run.is_supervised and trainer.skip_progress):  # The RL trainer does not read it.
        message = f"the run resumes at step {start}, but ends at step {steps.size}"
        hint = f"raise max_steps above {start}: it counts from the start of training, not from the checkpoint"
        yield warning(WASTED, message, trainer.resume_dir or trainer.resume_step, steps, hint=hint)


def final_checkpoint_is_kept(run: Run) -> Warnings:
    trainer, interval = run.trainer, run.trainer.keep_interval
    is_off_the_interval = interval and trainer.max_steps.size % interval.size
    if is_off_the_interval and not (trainer.keep_last or trainer.serves_several_runs) and run.until("0.9"):
        message = "the final checkpoint is deleted once it is saved, as max_steps is no multiple of keep_interval"
        yield warning("data-loss", message, interval, trainer.max_steps, hint="set keep_last = 1 as well")


@on_keys("data.loss_mask")
def some_role_is_learnt(mask: Fact[Any], data: Part, run: Run) -> Warnings:
    if all(data.at(f"loss_mask.{role}").value is False for role in type(mask.value).model_fields):
        message = "every role is masked, so every sample is skipped, and the first step never comes"
        yield warning(WASTED, message, mask, hint="set assistant = true")


CAUTIONS = (schedule_fits_the_run, deepep_is_meant_to_stop_clipping)
CHECKS = (
    learning_rate_is_sane,
    updates_are_not_zeroed,
    nesterov_has_momentum,
    schedule_fits_the_run,
    warm_up_ends,
    floor_is_below_the_peak,
    steps_remain_after_resuming,
    final_checkpoint_is_kept,
    some_role_is_learnt,
)
