"""The move from lists of envs to lists of sources, each with `env`, `serve` and `legacy`."""

from prime_configs.core.tables import NONE
from prime_configs.releases.upgrading.draft import Spot
from prime_configs.releases.upgrading.scopes import ENV, ORCHESTRATOR, entries_of, spots_at
from prime_configs.releases.upgrading.steps import Ask, Drop, Move, Respell, rewrite

_LEGACY_KEYS = ("id", "args", "extra_env_kwargs")
_JUDGES = ("taskset.task.judge", "taskset.task.judges.*")
_LIMITS = ("max_turns", "max_input_tokens", "max_output_tokens", "max_total_tokens")
_NO_RETRIES = "failed rollouts of a legacy env are not retried"


@rewrite(
    ENV,
    since="0.8.0",
    when="an entry of `train.env` or `eval.env` with neither `id` nor `taskset.id`",
    summary='add `legacy.id = "reverse-text"`, the old default',
)
def default_id(env: Spot) -> None:
    if env.path[-2] == "env" and not env["id"].exists and not _has_taskset(env):
        env["legacy.id"].add("reverse-text", because=env)


@rewrite(
    ENV,
    " ".join(_LEGACY_KEYS),
    since="0.8.0",
    summary="write it under `legacy`, which runs the same env package; beside a `taskset.id`, delete it",
    new="legacy.id",
)
def legacy_keys(env: Spot) -> None:
    for key in _LEGACY_KEYS:
        if _has_taskset(env):
            env[key].remove(reason="it was unused beside taskset.id")
        else:
            env[key].move_to(env["legacy"][key])


def _has_taskset(env: Spot) -> bool:
    return env["taskset.id"].is_set and not env["taskset.id"].holds("")


@rewrite(
    ENV,
    " ".join(f"{judge}.prompt_file" for judge in _JUDGES),
    since="0.8.0",
    summary="write `prompt`. By hand for an old `prompt`: it is now a path, so save the text to a file",
)
def judge_prompts(env: Spot) -> None:
    for judge in (judge for pattern in _JUDGES for judge in spots_at(env, pattern)):
        if judge["prompt"].is_set:
            judge["prompt"].ask("prompt is now a path; save the text to a file, and give that file as prompt_file")
        elif judge["prompt_file"].exists:
            judge["prompt"].remove()
            judge["prompt_file"].move_to(judge["prompt"])


@rewrite(
    ENV,
    since="0.8.0",
    when='`harness.skills` with `harness.id = "rlm"`',
    summary="write `builtin_skills`; `skills` still validates, but now lists folders",
)
def builtin_skills(env: Spot) -> None:
    if env["harness.id"].holds("rlm"):
        env["harness.skills"].move_to(env["harness.builtin_skills"])


@rewrite(
    ENV,
    since="0.8.0",
    when='`harness.runtime.network_access` with the type `"prime"`',
    summary="delete `true`; for `false`, write `allow = []`, which needs `vm = true`",
)
def network_access(env: Spot) -> None:
    runtime = env["harness.runtime"]
    access = runtime["network_access"]
    if not runtime["type"].holds("prime"):
        return
    if access.holds(True):
        access.remove()
    elif access.holds(False) and runtime["vm"].holds(True):
        access.move_to(runtime["allow"], [], "the block now covers execution, and leaves the framework reachable")
    elif access.holds(False):
        access.ask("only a VM can be cut off; set vm = true and allow = [], or accept an open network")


@rewrite(
    ENV,
    "harness",
    since="0.8.0",
    summary="write its `runtime` as `env.agent.runtime`, and the rest as `env.agent.harness`",
)
def harness(env: Spot) -> None:
    env["harness.runtime"].move_to(env["env.agent.runtime"])
    if env["harness"].holds({}):
        env["harness"].remove()
    env["harness"].move_to(env["env.agent.harness"])


@rewrite(ENV, "retries", since="0.8.0", summary="write `retries.rollout` as `env.agent.retries`")
def retries(env: Spot) -> None:
    env["retries.rollout"].move_to(env["env.agent.retries"])
    if env["retries"].holds({}):
        env["retries"].remove()


@rewrite(
    ENV,
    "timeout timeout_seconds",
    since="0.7.0",
    summary='write a number as `env.agent.timeout.rollout`, and a table as `env.agent.timeout`; delete `"None"`',
)
def timeouts(env: Spot) -> None:
    for old in (env["timeout"], env["timeout_seconds"]):
        if old.holds(NONE):
            old.remove()
        old.move_to(env["env.agent.timeout" if old.is_table else "env.agent.timeout.rollout"])


@rewrite(
    ENV,
    "max_total_completion_tokens",
    since="0.7.0",
    summary="write `env.agent.max_output_tokens` if it is above 0; otherwise delete it",
)
def token_budget(env: Spot) -> None:
    budget = env["max_total_completion_tokens"]
    if budget.holds(NONE) or (budget.number is not None and budget.number <= 0):
        budget.remove()
    budget.move_to(env["env.agent.max_output_tokens"])


@rewrite(
    ORCHESTRATOR,
    "train.num_workers eval.num_workers train.source.*.num_workers eval.source.*.num_workers",
    since="0.7.0",
    summary='write `serve.pool = { type = "static", num_workers = N }` in each source that has no pool; '
    'delete `"auto"`',
)
def workers(orchestrator: Spot) -> None:
    for group in (orchestrator["train"], orchestrator["eval"]):
        shared, envs = group["num_workers"], entries_of(group)
        if orchestrator.draft.partial and not envs and shared.is_set and not shared.holds("auto"):
            shared.ask("this file lists no envs; give each its own serve.pool, where they are listed")
        for env in envs:
            own = env["num_workers"]
            count = own if own.exists else shared
            if count.is_set and not count.holds("auto") and not env["serve.pool"].exists:
                pool = {"type": "static", "num_workers": count.value}
                if own.exists:
                    own.move_to(env["serve.pool"], pool)
                else:
                    env["serve.pool"].add(pool, because=shared)
            own.remove()
        shared.remove(reason="each source now has its own pool")


STEPS = (
    default_id,
    Move(ORCHESTRATOR, "train.env", "train.source", since="0.8.0"),
    Move(ORCHESTRATOR, "eval.env", "eval.source", since="0.8.0"),
    legacy_keys,
    judge_prompts,
    Respell(ENV, "harness.id", {"default": "bash"}, since="0.8.0"),
    builtin_skills,
    network_access,
    Move(ENV, "taskset", "env.taskset", since="0.8.0"),
    harness,
    *(Move(ENV, limit, f"env.agent.{limit}", since="0.8.0") for limit in _LIMITS),
    retries,
    Move(ENV, "multiplex", "env.interception.multiplex", since="0.8.0"),
    Move(ENV, "pool", "serve.pool", since="0.8.0"),
    timeouts,
    token_budget,
    Drop(ENV, "ratio", values=(NONE,), since="0.7.0"),
    workers,
    Drop(ORCHESTRATOR, "train.max_retries eval.max_retries", since="0.7.0", safe=(0,), effect=_NO_RETRIES),
    Drop(ENV, "max_retries", since="0.7.0", safe=(0,), effect=_NO_RETRIES),
    Drop(ENV, "state_columns", since="0.7.0", safe=([],), effect="extra state is not saved"),
    Ask(
        ENV,
        "address",
        since="0.8.0",
        safe=(NONE,),
        advice="0.8 reaches each source on 127.0.0.1, at env_server_base_port plus its position (training first), "
        "and rl starts those servers; a separate server must listen there",
    ),
)
