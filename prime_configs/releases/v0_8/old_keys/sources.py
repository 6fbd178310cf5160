"""The move from lists of envs to lists of sources, each with `env`, `serve` and `legacy`."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import AGENT_RUNTIMES, AGENTS, SOURCES, TASKSETS
from prime_configs.releases.history.revisions import Milestone, gains
from prime_configs.releases.history.scopes import ENV, ORCHESTRATOR
from prime_configs.releases.history.steps import Drop, Move, Respell, rewrite

_LEGACY_KEYS = ("id", "args", "extra_env_kwargs")
_JUDGES = ("taskset.task.judge", "taskset.task.judges.*")
_LIMITS = ("max_turns", "max_input_tokens", "max_output_tokens", "max_total_tokens")
_OWN_ADDRESSES = Milestone("0.9.0", gains(ENV, "serve.address"))
_NO_ADDRESS = (
    "0.8 reaches each source on 127.0.0.1, at env_server_base_port plus its position (training first), "
    "and rl starts those servers; a separate server must listen there"
)
_NO_RETRIES = "failed rollouts of a legacy env are not retried"


@rewrite(
    ENV,
    since=TASKSETS,
    when="an entry of `train.env` or `eval.env` with no `id`, `taskset.id` or `env`",
    summary='add `id = "reverse-text"` (0.8: `legacy.id`), the old default',
)
def default_id(env: DraftKey) -> None:
    if env.path[-2] == "env" and not (_has_taskset(env) or any(env[key].exists for key in ("id", "env", "legacy"))):
        env["id"].add("reverse-text", because=env)


@rewrite(
    ENV,
    " ".join(_LEGACY_KEYS),
    since="0.8.0",
    summary="write it under `legacy`, which runs the same env package; beside a `taskset.id`, delete it",
    new="legacy.id",
)
def legacy_keys(env: DraftKey) -> None:
    for key in _LEGACY_KEYS:
        if _has_taskset(env):
            env[key].remove(reason="it was unused beside taskset.id")
        else:
            env[key].move_to(env["legacy"][key])


def _has_taskset(env: DraftKey) -> bool:
    return any(key.is_set and not key.holds("") for key in (env["taskset.id"], env["env.taskset.id"]))


@rewrite(
    ENV,
    " ".join(f"{judge}.prompt_file" for judge in _JUDGES),
    since=AGENTS,
    summary="write `prompt`. By hand for an old `prompt`: it is now a path, so save the text to a file",
)
def judge_prompts(env: DraftKey) -> None:
    for judge in (judge for pattern in _JUDGES for judge in env.matching(pattern)):
        if judge["prompt"].is_set:
            judge["prompt"].ask("prompt is now a path; save the text to a file, and give that file as prompt_file")
        elif judge["prompt_file"].exists:
            judge["prompt"].remove()
            judge["prompt_file"].move_to(judge["prompt"])


@rewrite(
    ENV,
    since=AGENTS,
    when='`harness.skills` with `harness.id = "rlm"`',
    summary="write `builtin_skills`; `skills` still validates, but now lists folders",
)
def builtin_skills(env: DraftKey) -> None:
    if env["harness.id"].holds("rlm"):
        env["harness.skills"].move_to(env["harness.builtin_skills"])


@rewrite(
    ENV,
    since=AGENTS,
    when='`harness.runtime.network_access` with the type `"prime"`',
    summary="delete `true`; for `false`, write `allow = []`, which needs `vm = true`",
)
def network_access(env: DraftKey) -> None:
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
def harness(env: DraftKey) -> None:
    # For a week before 0.8, the agent's harness still had the runtime.
    for old in (env["harness"], env["env.agent.harness"]) if env.target_has(AGENT_RUNTIMES) else ():
        if old["runtime"].exists:
            old["runtime"].move_to(env["env.agent.runtime"])
            old.remove_if_empty()
    env["harness"].remove_if_empty()
    env["harness"].move_to(env["env.agent.harness"])


@rewrite(ENV, "retries", since="0.8.0", summary="write `retries.rollout` as `env.agent.retries`")
def retries(env: DraftKey) -> None:
    env["retries.rollout"].move_to(env["env.agent.retries"])
    env["retries"].remove_if_empty()


@rewrite(
    ENV,
    "timeout timeout_seconds",
    since=TASKSETS,
    refused_since="0.8.0",
    summary='write a number as `env.agent.timeout.rollout`, and a table as `env.agent.timeout`; delete `"None"`',
)
def timeouts(env: DraftKey) -> None:
    new = _agent(env)["timeout"]
    for old in (env["timeout"], env["timeout_seconds"]):
        if old.holds(NONE):
            old.remove()
        if not old.is_table:
            old.move_to(new["rollout"])
        elif old != new:
            old.move_to(new)


def _agent(env: DraftKey) -> DraftKey:
    """The table of the limits on one rollout. In 0.7 that is the env's own."""
    return env["env.agent"] if env.target_has(AGENTS) else env


@rewrite(
    ENV,
    "max_total_completion_tokens",
    since="0.7.0",
    summary="write `env.agent.max_output_tokens` if it is above 0; otherwise delete it",
)
def token_budget(env: DraftKey) -> None:
    budget = env["max_total_completion_tokens"]
    if budget.holds(NONE) or (budget.number is not None and budget.number <= 0):
        budget.remove()
    budget.move_to(_agent(env)["max_output_tokens"])


@rewrite(
    ORCHESTRATOR,
    "train.num_workers eval.num_workers train.source.*.num_workers eval.source.*.num_workers",
    since=TASKSETS,
    refused_since="0.8.0",
    summary='write `serve.pool = { type = "static", num_workers = N }` in each source that has no pool; '
    'delete `"auto"`',
)
def workers(orchestrator: DraftKey) -> None:
    for group in (orchestrator["train"], orchestrator["eval"]):
        shared, envs = group["num_workers"], group.envs()
        pool_key = "serve.pool" if group.target_has(SOURCES) else "pool"
        if not envs or any(env[pool_key].exists for env in envs):
            shared.ask_without_base("give each env its own serve.pool, in the file that lists them")
        for env in envs:
            own, pool = env["num_workers"], env[pool_key]
            count = own if own.exists else shared
            if count.is_set and not count.holds("auto") and not pool.exists:
                static = {"type": "static", "num_workers": count.value}
                if own.exists:
                    own.move_to(pool, static)
                else:
                    pool.add(static, because=shared)
            own.remove()
        shared.remove(reason="each source now has its own pool")


@rewrite(
    ENV,
    "address",
    since="0.8.0",
    summary=f'delete it if it is `"None"`; write `serve.address` where the target has it. Else by hand: {_NO_ADDRESS}',
)
def address(env: DraftKey) -> None:
    old = env["address"]
    if old.holds(NONE):
        old.remove()
    elif env.target_has(_OWN_ADDRESSES):
        old.move_to(env["serve.address"])
    elif old.exists:
        old.ask(_NO_ADDRESS)


STEPS = (
    default_id,
    Move(ORCHESTRATOR, "train.env", "train.source", since=SOURCES, only_lists=True),
    Move(ORCHESTRATOR, "eval.env", "eval.source", since=SOURCES, only_lists=True),
    legacy_keys,
    judge_prompts,
    Respell(ENV, "harness.id", {"default": "bash"}, since=AGENTS),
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
    address,
)
