"""Old keys for sampling, filtering and evaluation."""

from typing import Any

from prime_configs.core.tables import NONE, plain
from prime_configs.releases.upgrading.draft import Spot
from prime_configs.releases.upgrading.scopes import ORCHESTRATOR, entries_of
from prime_configs.releases.upgrading.steps import Drop, Move, rewrite

# Each key, with the value that training sent when nothing was written.
_BODY_KEYS: dict[str, Any] = {"min_tokens": 0, "repetition_penalty": 1.0, "seed": NONE}
_SAMPLING_TABLES = ("train.sampling", "eval.sampling", "train.source.*.sampling", "eval.source.*.sampling")
_NO_RETIRING = "problems are no longer retired as easy or hard"
_NO_SEED = "the order of the problems cannot be seeded"


@rewrite(
    ORCHESTRATOR,
    " ".join(f"{table}.{key}" for table in _SAMPLING_TABLES for key in _BODY_KEYS),
    since="0.6.0",
    when="`min_tokens`, `repetition_penalty` or `seed` in a `sampling` table",
    summary="write it in that table's `extra_body`; a source's `extra_body` replaces its group's, so it repeats "
    "what it inherited",
)
def extra_body(orchestrator: Spot) -> None:
    for name in ("train", "eval"):
        group, is_training = orchestrator[name]["sampling"], name == "train"
        for env in entries_of(orchestrator[name]):
            own = env["sampling"]
            if own["extra_body"].exists or any(own[key].exists for key in _BODY_KEYS):
                _inherit(own, group, is_training)
                _move_into_body(own, is_training)
        _move_into_body(group, is_training)


def _inherit(own: Spot, group: Spot, is_training: bool) -> None:
    """Copy what an env took from its group, which its own `extra_body` is about to cut off."""
    sent = [key for key in _BODY_KEYS if _is_sent(group[key], is_training)]
    if not own["extra_body"].exists and (sent or group["extra_body"].is_table):
        own["extra_body"].add(plain(group["extra_body"].get({})), because=own)
    for key in sent:
        if not own[key].exists:
            own["extra_body"][key].add(group[key].value, because=group[key])


def _move_into_body(sampling: Spot, is_training: bool) -> None:
    for key in _BODY_KEYS:
        if _is_sent(sampling[key], is_training):
            sampling[key].move_to(sampling["extra_body"][key])
        else:
            sampling[key].remove()


def _is_sent(key: Spot, is_training: bool) -> bool:
    return key.is_set and not (is_training and key.holds(_BODY_KEYS[str(key.path[-1])]))


@rewrite(
    ORCHESTRATOR,
    "buffer.online_difficulty_filtering",
    since="0.6.0",
    summary='for `true`, write `pre_batch_filters = [{ type = "zero_advantage", enforce = true }]`, which skips '
    "every group with equal rewards; delete `false`",
)
def difficulty_filtering(orchestrator: Spot) -> None:
    switch = orchestrator["buffer.online_difficulty_filtering"]
    if switch.holds(True):
        effect = "every group with equal rewards is skipped, not only those that average 0 or 1"
        switch.move_to(orchestrator["pre_batch_filters"], [{"type": "zero_advantage", "enforce": True}], effect)
    switch.remove()


STEPS = (
    extra_body,
    Move(ORCHESTRATOR, "filters", "post_batch_filters", since="0.6.0"),
    difficulty_filtering,
    Drop(ORCHESTRATOR, "buffer.seed", since="0.6.0", safe=(NONE,), effect=_NO_SEED),
    Drop(ORCHESTRATOR, "buffer.easy_threshold buffer.hard_threshold", since="0.6.0", safe=(NONE,), effect=_NO_RETIRING),
    Drop(ORCHESTRATOR, "buffer.easy_fraction buffer.hard_fraction buffer.hash_keys ckpt.skip_buffer", since="0.6.0"),
    Drop(
        ORCHESTRATOR,
        "buffer",
        since="0.6.0",
        safe=({},),
        effect=f"{_NO_RETIRING}; pre_batch_filters can skip groups with equal rewards",
    ),
    Drop(ORCHESTRATOR, "seed", since="0.6.0", safe=(42, NONE), effect=_NO_SEED),
    Move(ORCHESTRATOR, "eval.eval_base_model", "eval.skip_first_step", negated=True, since="0.6.0"),
    Move(
        ORCHESTRATOR,
        "eval.skip_eval_on_resume eval.skip_eval_on_restart",
        "eval.retrigger_on_resume",
        negated=True,
        since="0.6.0",
    ),
    Drop(
        ORCHESTRATOR,
        "eval.cancel_inflight_rollouts_on_eval",
        since="0.6.0",
        safe=(False,),
        effect="running rollouts finish before an evaluation",
    ),
    Drop(
        ORCHESTRATOR,
        "env_install_prerelease",
        since="0.7.0",
        safe=(False,),
        effect="pre-releases of envs have to be installed by hand",
    ),
    Drop(ORCHESTRATOR, "pool_size", since="0.8.0", safe=(NONE,), effect="the renderer pool has no size option"),
    Move(ORCHESTRATOR, "max_inflight_rollouts", "max_inflight_episodes", since="0.8.0"),
)
