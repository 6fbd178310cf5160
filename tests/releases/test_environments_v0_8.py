"""`env`, `serve` and `legacy` in release 0.8, as an env server has them."""

import pytest
from releases.cases import NEW, bad, cases, ok, report_on, warns

from prime_configs.core.paths import ABSENT

TASKSET = 'env.taskset.id = "math"'
JUDGES = f"{TASKSET}; env.taskset.task.judges"
AGENT = f"{TASKSET}; env.agent"
RUNTIME = "env.agent.runtime"


@cases(
    NEW,
    "an id is required",
    bad("", "env.taskset.id"),
    bad('legacy.id = ""', "env.taskset.id"),
    bad('env.id = "a"; legacy.id = ""', "legacy.id"),
    "an id is a name, with at most an owner and a version",
    ok('env.id = "agg"'),
    ok('env.id = "me/a@1.0"; env.taskset.id = "./a/b/c"', {"env.id": "me/a@1.0"}),
    bad('env.id = "a/b/c"', "env.id"),
    bad('env.taskset.id = "me/@1"', "env.taskset.id"),
    bad('legacy.id = "me@1/a"', "legacy.id"),
    "legacy keys need a legacy id",
    ok('legacy = {id = "a", args.n = 1}; env.agent.max_output_tokens = 5', {"legacy.extra_env_kwargs": {}}),
    warns(f"{TASKSET}; legacy.args.n = 1", "no-effect legacy.args"),
    "a pool needs its type, and the env is a table",
    bad(f"{TASKSET}; serve.pool.multiplex = 2", "serve.pool"),
    bad("env = 1", "env"),
)
def test_one_environment_is_named(case):
    case.verify("env-server")


@cases(
    NEW,
    "a taskset takes any key",
    ok(
        f'{TASKSET}; env.taskset.split = "3"; env.taskset.limit = "None"; env.taskset.task.deep.key = "None"',
        {"env.taskset.split": "3", "env.taskset.limit": None, "env.taskset.task.deep.key": "None"},
    ),
    "an env with keys of its own has no default agent",
    ok(f"{TASKSET}; env.solver.model = 1", {"env.agent": ABSENT}),
    ok(f"{AGENT} = {{}}; env.solver.model = 1", {"env.agent.runtime.type": "subprocess"}),
    bad(f'{AGENT} = "None"', "env.agent"),
    "there are no plugin keys without a plugin",
    bad('legacy.id = "a"; env.solver = {}', "env.solver"),
    bad('env.id = "a"; env.taskset.split = 1; env.taskset.task.n = 1', "env.taskset.split", "env.taskset.task.n"),
    "a misspelt or misplaced key is an error",
    bad('env.taskset.idd = "math"', "env.taskset.idd"),
    bad('env.tasket.id = "math"', "env.tasket"),
    bad(f'{TASKSET}; env.harness.id = "bash"', "env.harness"),
    "a key that is almost a declared one gives a warning",
    warns(f"{TASKSET}; env.agnet = {{}}", "near-miss env.agnet"),
    warns(f"{TASKSET}; env.taskset.task.judgs = []", "near-miss env.taskset.task.judgs"),
    warns(f"{AGENT}.harness.tool_timout = 1", "near-miss env.agent.harness.tool_timout"),
)
def test_plugins_take_keys_of_their_own(case):
    case.verify("env-server")


@pytest.mark.parametrize(
    ("kind", "snippet", "notes"),
    [
        ("env-server", TASKSET, []),
        ("env-server", f"{TASKSET}; env.taskset.split = 1", ["env.taskset.split"]),
        ("env-server", 'env = {id = "x", a = 1, b = 1, c = 1, d = 1, e = 1, f = 1, g = 1}', ["env.f and 1 more"]),
        ("env-server", 'legacy.id = "a"; env.refused = 1', []),
        ("env-server", f"{TASKSET}; env.harness = {{}}", []),
        ("rl", 'orchestrator.train.source = [{env = {id = "a", n = 1}}, {env = {id = "b", n = 1}}]', [": env.n"]),
    ],
)
def test_one_note_names_what_went_unchecked(kind, snippet, notes):
    said = [d.message for d in report_on(kind, "0.8", snippet).diagnostics if d.code == "unchecked"]
    assert len(said) == len(notes)
    assert all(map(str.endswith, said, notes))


@cases(
    NEW,
    "each judge has an id, a name of its own and a finite weight",
    bad(f"{JUDGES} = [{{}}]", "env.taskset.task.judges.0.id"),
    bad(f'{JUDGES} = [{{id = "me/j@1"}}, {{id = "j"}}]', "env.taskset.task.judges.1.id"),
    ok(f'{JUDGES} = [{{id = "j"}}, {{id = "j", name = "second", rubric = 1}}]'),
    bad(f'{JUDGES} = [{{id = "j", weight = inf}}]', "env.taskset.task.judges.0.weight"),
    "the harness is bash unless another is named",
    ok(f'{AGENT}.harness.id = ""', {"env.agent.harness.id": "bash"}),
    bad(f'{AGENT}.harness.id = "default"', "env.agent.harness.id"),
    bad(f'{AGENT}.harness = "None"', "env.agent.harness"),
    "a client needs its type",
    bad(f"{AGENT}.client = {{}}", "env.agent.client"),
    "max_completion_tokens stands for max_tokens, unless that is written",
    ok(f"{AGENT}.sampling.max_completion_tokens = 5", {"env.agent.sampling.max_tokens": 5}),
    ok(
        f'{AGENT}.sampling = {{max_tokens = 1, max_completion_tokens = 2, stop = "None"}}',
        {
            "env.agent.sampling.max_tokens": 1,
            "env.agent.sampling.max_completion_tokens": 2,
            "env.agent.sampling.stop": "None",
        },
    ),
    "sampling takes no None text, and warns of a typo",
    bad(f'{AGENT}.sampling.top_p = "None"', "env.agent.sampling.top_p"),
    warns(f"{AGENT}.sampling.temprature = 1", "near-miss env.agent.sampling.temprature"),
)
def test_judges_and_agents_are_checked(case):
    case.verify("env-server")


@cases(
    NEW,
    "only a container has an image",
    bad(f'{AGENT}.runtime.image = "i"', f"{RUNTIME}.image"),
    "an empty allow list and blocking everything are the same",
    ok(f'{AGENT}.runtime = {{type = "docker", allow = []}}', {f"{RUNTIME}.block": ["*"]}),
    ok(
        f'{AGENT}.runtime = {{type = "docker", block = ["a", "*"]}}',
        {f"{RUNTIME}.allow": [], f"{RUNTIME}.block": ["*"]},
    ),
    warns(f'{AGENT}.runtime = {{type = "docker", allow = ["a"], block = ["*"]}}', f"overwritten {RUNTIME}.allow"),
    "allow and block exclude each other",
    ok(f'{AGENT}.runtime = {{type = "docker", block = ["b"]}}'),
    bad(f'{AGENT}.runtime = {{type = "docker", allow = ["a"], block = ["b"]}}', f"{RUNTIME}.block"),
    "prime's network rules need a VM",
    bad(f'{AGENT}.runtime = {{type = "prime", allow = ["a"]}}', f"{RUNTIME}.allow"),
    ok(f'{AGENT}.runtime = {{type = "prime", allow = ["a"], vm = true}}'),
    "the idle timeout is at most a day",
    ok(f'{AGENT}.runtime = {{type = "prime", idle_timeout = 86400}}'),
    bad(f'{AGENT}.runtime = {{type = "prime", idle_timeout = 86401}}', f"{RUNTIME}.idle_timeout"),
    "a tunnel's url loses its last slashes",
    ok(
        f'{TASKSET}; env.interception = {{type = "server", tunnel = {{type = "custom", url = "u//", port = 1}}}}',
        {"env.interception.tunnel.url": "u"},
    ),
    "static interception needs a server",
    bad(f'{TASKSET}; env.interception = {{type = "static", servers = []}}', "env.interception.servers"),
)
def test_runtimes_and_proxies_are_checked(case):
    case.verify("env-server")
