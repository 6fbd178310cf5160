"""Old keys for envs, sampling, evaluation and advantages."""

from typing import Any

from prime_configs.core.errors.formatting import shown
from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import EVAL_MAX_TOKENS
from prime_configs.releases.history.scopes import ENV, EVALUATION_ENV, ORCHESTRATOR, TRAINING_ENV
from prime_configs.releases.history.steps import Ask, Drop, Move, Respell, rewrite
from prime_configs.releases.history.trained_model import is_vision_run, policy_name

_PENALTIES = {"tokens": {"type": "tokens", "tool_response_weight": 0.0}, "turns": {"type": "turns"}}
_QWEN3_VL = {"vision_encoder_attr": "model.visual", "language_model_attr": "model.language_model"}
_NO_LIMIT = "the limit is gone; to cap the load, use max_inflight_rollouts (0.8: max_inflight_episodes)"
_ALWAYS_SCORED = "every rollout is now scored"
_ALIAS: dict[str, Any] = {"since": "0.5.1", "refused_since": "0.8.0"}
_GONE = "the option is gone"


@rewrite(
    ORCHESTRATOR,
    "train.sampling.temp_scheduler",
    since="0.5.1",
    summary="schedules are gone, so pick one `temperature`",
)
def temperature_schedule(orchestrator: DraftKey) -> None:
    schedule = orchestrator["train.sampling.temp_scheduler"]
    if schedule.is_set:
        start, end = schedule["start_temperature"], schedule["end_temperature"]
        span = (
            f" (this one went from {shown(start.value)} to {shown(end.value)})" if start.exists and end.exists else ""
        )
        schedule.ask(f"schedules are gone, so pick one temperature{span}")
    else:
        schedule.remove()


@rewrite(ORCHESTRATOR, "buffer.env_ratios", since="0.5.1", summary="put a `ratio` on each training env")
def env_ratios(orchestrator: DraftKey) -> None:
    ratios, envs = orchestrator["buffer.env_ratios"], orchestrator["train"].envs()
    if not envs and ratios.ask_without_base("list the training envs here, each with its ratio or all without"):
        return
    if not ratios.is_set:
        ratios.remove()
    elif not isinstance(ratios.value, list) or len(ratios.value) != len(envs):
        ratios.ask("put a ratio on each training env", f"does not fit the {len(envs)} training envs in this file")
    else:
        for env, ratio in zip(envs, ratios.value, strict=True):
            env["ratio"].add(ratio, because=ratios)
        ratios.remove(reason="each env now has its own ratio")


@rewrite(
    ORCHESTRATOR,
    "advantage.length_shaping",
    since="0.5.1",
    summary='for `true`, write `advantage.length_penalty = { type = "tokens", tool_response_weight = 0.0 }`; '
    "delete `false`",
)
def length_shaping(orchestrator: DraftKey) -> None:
    penalty = orchestrator["advantage.length_penalty"]
    for old in (penalty, orchestrator["advantage.length_shaping"]):
        if old.holds(False):
            old.switch_off(penalty, NONE)
        elif old.holds(True, *_PENALTIES):
            old.move_to(penalty, _PENALTIES.get(old.value, _PENALTIES["tokens"]))


@rewrite(
    ORCHESTRATOR,
    since="0.5.0",
    when="`trajectory_strategy` with a `Qwen/Qwen3-VL` model and no `vlm`",
    summary="add the top-level `model.vlm`, as 0.4.0 recognised these models by name",
)
def vision_model_by_name(orchestrator: DraftKey) -> None:
    strategy = orchestrator["trajectory_strategy"]
    if strategy.exists and policy_name(orchestrator).startswith("Qwen/Qwen3-VL") and not is_vision_run(orchestrator):
        orchestrator.top["model.vlm"].add(_QWEN3_VL, because=strategy)


STEPS = (
    Move(ORCHESTRATOR, "env", "train.env", **_ALIAS),
    Move(ORCHESTRATOR, "sampling", "train.sampling", **_ALIAS),
    Move(ORCHESTRATOR, "train.sampling.max_tokens", "train.sampling.max_completion_tokens", **_ALIAS),
    Move(
        ORCHESTRATOR, "eval.sampling.max_tokens", "eval.sampling.max_completion_tokens", until=EVAL_MAX_TOKENS, **_ALIAS
    ),
    Move(TRAINING_ENV, "sampling.max_tokens", "sampling.max_completion_tokens", **_ALIAS),
    Move(EVALUATION_ENV, "sampling.max_tokens", "sampling.max_completion_tokens", until=EVAL_MAX_TOKENS, **_ALIAS),
    Move(ORCHESTRATOR + ENV, "rollouts_per_example", "group_size", **_ALIAS),
    Move(ORCHESTRATOR, "eval.rollouts_per_example", "eval.group_size", **_ALIAS),
    Drop(ORCHESTRATOR, "train.sampling.temperature", values=(NONE,), since="0.5.1", neutral=1.0),
    Drop(EVALUATION_ENV, "num_examples group_size", values=(NONE,), since="0.5.1"),
    temperature_schedule,
    env_ratios,
    Move(ORCHESTRATOR, "workers_per_env", "train.num_workers", since="0.5.0"),
    Drop(ORCHESTRATOR, "max_concurrent", since="0.5.1", safe=(NONE,), effect=_NO_LIMIT),
    Drop(ORCHESTRATOR, "max_env_worker_restarts", since="0.5.0", safe=(5,), effect=_NO_LIMIT),
    Drop(ORCHESTRATOR, "max_error_reschedule_attempts", since="0.5.1", effect=_NO_LIMIT),
    Drop(ORCHESTRATOR, "mask_env_responses reload_weights_on_start", since="0.5.0"),
    Drop(
        ORCHESTRATOR, "val", since="0.5.1", safe=(NONE,), effect="validation rollouts stop; eval can take their place"
    ),
    Drop(ORCHESTRATOR, "verification", since="0.5.1", safe=({}, {"enabled": True}), effect=_ALWAYS_SCORED),
    Drop(ORCHESTRATOR, "buffer.skip_verification", since="0.5.0", safe=(False,), effect=_ALWAYS_SCORED),
    Drop(ORCHESTRATOR, "eval.save eval.retry", since="0.5.0", safe=({},), effect=_GONE),
    Drop(ORCHESTRATOR, "eval.reasoning_field", since="0.5.0", safe=("reasoning_content",), effect=_GONE),
    Drop(ORCHESTRATOR, "eval.per_rollout", since="0.5.0", safe=(False,), effect=_GONE),
    Drop(EVALUATION_ENV, "skip_first", since="0.5.1", safe=(0,), effect="evaluation now starts at the first example"),
    Drop(
        ORCHESTRATOR,
        "advantage.length_weighted_mean",
        since="0.5.0",
        safe=(False,),
        effect="the baseline is now the plain group mean",
    ),
    Ask(
        ORCHESTRATOR,
        "advantage.length_shaping_alpha",
        since="0.5.1",
        safe=(NONE,),
        advice="its formula is gone; choose advantage.length_penalty (0.8: algo.length_penalty) or no penalty",
    ),
    Respell(ORCHESTRATOR, "advantage.length_penalty", _PENALTIES, since="0.5.1"),
    length_shaping,
    vision_model_by_name,
    Drop(
        ORCHESTRATOR,
        "trajectory_strategy",
        since="0.5.0",
        safe=("interleaved",),
        effect="turns are merged into one sample wherever their tokens line up",
    ),
)
