"""Old keys for clients, filters, the number of episodes in flight, and several runs on one trainer."""

from typing import Any

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import CONCURRENCY, ONE_RUN_PER_TRAINER
from prime_configs.releases.history.scopes import ORCHESTRATOR, RL, SFT, TRAINER, TRAINING_ENV, in_each_client
from prime_configs.releases.history.steps import Ask, Drop, Move, rewrite

_BATCH_SIZE = 128
_ZERO_ADVANTAGE = "zero_advantage"
_ONE_URL = "a client now has one URL; put a router in front of the servers, and list them in admin_base_url"
_NO_DETECTION = "rollouts are no longer dropped for gibberish or repetition"


@rewrite(
    ORCHESTRATOR + TRAINING_ENV,
    since=ONE_RUN_PER_TRAINER,
    when="a list as a client's `base_url`",
    summary=f"write its one URL without the brackets. By hand for several: {_ONE_URL}",
)
def one_url(section: DraftKey) -> None:
    for key in (section[name] for name in in_each_client("base_url").split()):
        if isinstance(key.value, list) and len(key.value) == 1:
            key.replace(key.value[0])
        elif isinstance(key.value, list):
            key.ask(_ONE_URL)


@rewrite(
    ORCHESTRATOR,
    "pre_batch_filters",
    since="0.9.0",
    summary='for an enforced `zero_advantage`, write `curriculum.gates.zero_advantage.type = "advantage_range"` in '
    f"each training source; {_NO_DETECTION}",
)
def pre_batch_filters(orchestrator: DraftKey) -> None:
    filters, sources = orchestrator["pre_batch_filters"], orchestrator["train"].envs()
    if not sources and filters.ask_without_base("list the training sources here, each with the gates that you mean"):
        return
    enforced = _enforced(filters)
    for source in sources if _ZERO_ADVANTAGE in enforced else ():
        source["curriculum.gates"][_ZERO_ADVANTAGE].add({"type": "advantage_range"}, because=filters)
    reason = "each source now has a gate" if enforced else "it only counted"
    filters.remove(_NO_DETECTION if enforced - {_ZERO_ADVANTAGE} else None, reason=reason)


@rewrite(
    ORCHESTRATOR,
    "post_batch_filters",
    since="0.9.0",
    summary=f"write `train.filter_zero_advantages = false` unless `zero_advantage` is enforced; {_NO_DETECTION}",
    new="train.filter_zero_advantages",
)
def post_batch_filters(orchestrator: DraftKey) -> None:
    filters, switch = orchestrator["post_batch_filters"], orchestrator["train.filter_zero_advantages"]
    enforced = _enforced(filters)
    if enforced == {_ZERO_ADVANTAGE}:
        filters.switch_off(switch, True)
    elif isinstance(filters.value, list):
        filters.move_to(switch, _ZERO_ADVANTAGE in enforced, _NO_DETECTION if enforced else None)


def _enforced(filters: DraftKey) -> set[str]:
    """The types of the filters that drop rollouts. Only `zero_advantage` does so by default."""
    return {
        str(entry["type"].value)
        for entry in filters.matching("*")
        if entry["enforce"].holds(True) or (entry["type"].holds(_ZERO_ADVANTAGE) and not entry["enforce"].exists)
    }


def fixed_concurrency(orchestrator: DraftKey, factor: float = 1.0) -> dict[str, Any]:
    """The keys that hold the episodes in flight at `factor` times the batch, as 0.8 did."""
    episodes = int((orchestrator["batch_size"].number or _BATCH_SIZE) * factor)
    return _bounds(max(episodes, orchestrator["group_size"].number or 1))


def _bounds(episodes: Any) -> dict[str, Any]:
    return {"concurrency.min_inflight": episodes, "concurrency.max_inflight": episodes}


@rewrite(
    ORCHESTRATOR,
    "max_inflight_episodes oversampling_factor",
    since=CONCURRENCY,
    summary="write the number of episodes as both `concurrency.min_inflight` and `concurrency.max_inflight`, which "
    "keeps it fixed; without the first, it adapts to the load",
    new="concurrency.max_inflight",
)
def concurrency(orchestrator: DraftKey) -> None:
    episodes, factor = orchestrator["max_inflight_episodes"], orchestrator["oversampling_factor"]
    cause = episodes if episodes.is_set or not factor.exists else factor
    is_known = episodes.is_set or (factor.is_set and orchestrator["batch_size"].exists)
    if not is_known and cause.ask_without_base("write the number of episodes in [concurrency]"):
        return
    if cause.number is not None and 0 < cause.number < float("inf"):
        bounds = _bounds(cause.value) if cause == episodes else fixed_concurrency(orchestrator, cause.number)
        (lower, count), (upper, _) = bounds.items()
        orchestrator[lower].add(count, because=cause)
        cause.move_to(orchestrator[upper], count)
        factor.remove(reason="the number of episodes was written too")
    for key in (episodes, factor):
        if key.holds(NONE):
            key.remove()


STEPS = (
    Ask(
        TRAINER,
        "max_concurrent_runs",
        since=ONE_RUN_PER_TRAINER,
        safe=(1,),
        advice="a trainer now serves one run; start one for each orchestrator",
    ),
    Drop(
        ORCHESTRATOR, "optim", since="0.9.0", safe=({}, {"lr": 1e-4}), effect="only the trainer's optim.lr counts now"
    ),
    one_url,
    Ask(
        ORCHESTRATOR + TRAINING_ENV,
        f"{in_each_client('elastic')} {in_each_client('router_url')}",
        since="0.9.0",
        safe=(NONE,),
        advice="servers are no longer discovered; give a router's URL as base_url, and the servers' as admin_base_url",
    ),
    Ask(
        RL + TRAINER + ORCHESTRATOR + SFT,
        "bench",
        since="0.9.0",
        safe=(False, NONE),
        advice="the benchmark mode is gone; write max_steps = 4 and fake data, and leave out checkpoints",
    ),
    pre_batch_filters,
    post_batch_filters,
    concurrency,
    Move(SFT, "deployment.num_gpus", "deployment.num_train_gpus", since="0.9.0"),
    Move(SFT, "deployment.num_nodes", "deployment.num_train_nodes", since="0.9.0"),
)
