"""Old keys for sampling, filtering and evaluation."""

from typing import Any

from prime_configs.core.tables import NONE, plain
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import EVAL_ON_RESUME
from prime_configs.releases.history.scopes import ORCHESTRATOR
from prime_configs.releases.history.steps import Drop, Move, rewrite

# Each key, with the value that training sent when nothing was written.
_BODY_KEYS: dict[str, Any] = {"min_tokens": 0, "repetition_penalty": 1.0, "seed": NONE}
_SAMPLING_TABLES = ("train.sampling", "eval.sampling", "train.source.*.sampling", "eval.source.*.sampling")
_ONLY_COUNTING = [{"type": name, "enforce": False} for name in ("gibberish", "repetition", "zero_advantage")]
_SKIP_ON_RESUME = "eval.skip_eval_on_resume eval.skip_eval_on_restart"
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
def extra_body(orchestrator: DraftKey) -> None:
    for name in ("train", "eval"):
        group, is_training = orchestrator[name]["sampling"], name == "train"
        for env in orchestrator[name].envs():
            own = env["sampling"]
            written = [own[key] for key in _BODY_KEYS if own[key].exists]
            if written and written[0].ask_without_base("write it in extra_body, with all of the group's extra_body"):
                continue
            if own["extra_body"].exists or written:
                _inherit(own, group, is_training)
                _move_into_body(own, is_training)
        _move_into_body(group, is_training)


def _inherit(own: DraftKey, group: DraftKey, is_training: bool) -> None:
    """Copy what an env took from its group, which its own `extra_body` is about to cut off."""
    sent = [key for key in _BODY_KEYS if _is_sent(group[key], is_training)]
    if not own["extra_body"].exists and (sent or group["extra_body"].is_table):
        own["extra_body"].add(plain(group["extra_body"].get({})), because=own)
    for key in sent:
        if not own[key].exists:
            own["extra_body"][key].add(group[key].value, because=group[key])


def _move_into_body(sampling: DraftKey, is_training: bool) -> None:
    for name, neutral in _BODY_KEYS.items():
        key, new = sampling[name], sampling["extra_body"][name]
        if _is_sent(key, is_training):
            key.move_to(new)
        elif key.is_set:
            key.switch_off(new, neutral)
        elif key.is_in_list or not key.ask_without_base("delete it if the base does not set it either"):
            key.remove()


def _is_sent(key: DraftKey, is_training: bool) -> bool:
    return key.is_set and not (is_training and key.holds(_BODY_KEYS[str(key.path[-1])]))


@rewrite(
    ORCHESTRATOR,
    "buffer.online_difficulty_filtering",
    since="0.6.0",
    summary='for `true`, write `pre_batch_filters = [{ type = "zero_advantage", enforce = true }]`, which skips '
    "every group with equal rewards; delete `false`",
)
def difficulty_filtering(orchestrator: DraftKey) -> None:
    switch, filters = orchestrator["buffer.online_difficulty_filtering"], orchestrator["pre_batch_filters"]
    if filters.exists and switch.ask_without_base("write all the pre_batch_filters that you mean"):
        return
    if switch.holds(True):
        effect = "every group with equal rewards is skipped, not only those that average 0 or 1"
        switch.move_to(filters, [{"type": "zero_advantage", "enforce": True}], effect)
    elif switch.holds(False) and not filters.exists:
        switch.switch_off(filters, _ONLY_COUNTING)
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
    Move(ORCHESTRATOR, _SKIP_ON_RESUME, "eval.retrigger_on_resume", negated=True, since=EVAL_ON_RESUME),
    Drop(
        ORCHESTRATOR,
        _SKIP_ON_RESUME,
        since="0.6.0",
        until=EVAL_ON_RESUME,
        safe=(True,),
        effect="a resumed run does not repeat the evaluation of its checkpoint",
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
