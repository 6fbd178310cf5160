"""The keys that an env of 0.8 passes on to plugins: those that ship with verifiers, and anyone else's."""

import pytest
from releases.cases import NEW, cases, ok, report_on, warns

from prime_configs import check, schema_for
from prime_configs.core.paths import ABSENT
from prime_configs.releases.v0_8 import shipped_plugins

OWN = 'env.taskset.id = "math"'
HARNESS, JUDGES = f"{OWN}; env.agent.harness", f"{OWN}; env.taskset.task.judges"


def refused(snippet, *keys):
    return warns(snippet, *(f"plugin-refuses {key}" for key in keys))


@cases(
    NEW,
    "a harness takes its own keys, and an unknown one any",
    ok(f'{HARNESS} = {{id = "Claude_Code", version = "2.1"}}'),
    ok(f"{HARNESS}.search = true"),
    ok(f'{HARNESS} = {{id = "rlm", summarize_at_tokens = [1, 2], disabled_tools = []}}'),
    ok(f'{HARNESS} = {{id = "mine", anything = 1}}'),
    "a harness refuses other keys and bad values",
    refused(f'{HARNESS} = {{id = "null", search = true}}', "env.agent.harness.search"),
    refused(f'{HARNESS} = {{id = "me/codex@1", multi_agent = 3}}', "env.agent.harness.multi_agent"),
    refused(f'{HARNESS} = {{id = "pool", version = "a b"}}', "env.agent.harness.version"),
    refused(f'{HARNESS} = {{id = "browser-use", browser = "cdp"}}', "env.agent.harness.browser"),
    refused(f'{HARNESS} = {{id = "rlm", summarize_at_tokens = [2, 1]}}', "env.agent.harness.summarize_at_tokens"),
    refused(f'{HARNESS} = {{id = "rlm", disabled_tools = ["a"]}}', "env.agent.harness.disabled_tools"),
    "the harness of an env's own agent is checked once it is named",
    refused(f'{OWN}; env.player.harness = {{id = "null", edit = true}}', "env.player.harness.edit"),
    ok(f"{OWN}; env.player.harness.pinned_by_the_env = true"),
    "a judge has its own keys",
    ok(f'{JUDGES} = [{{id = "rubric", path = "r.toml", weights.a = 1}}]'),
    refused(f'{JUDGES} = [{{id = "rubric"}}]', "env.taskset.task.judges.0.path"),
    refused(f'{JUDGES} = [{{id = "reference", choices = ["a", "A"]}}]', "env.taskset.task.judges.0.choices"),
)
def test_shipped_harnesses_and_judges_are_checked(case):
    case.verify("env-server")


@cases(
    NEW,
    "each takes its own keys",
    ok('env.taskset = {id = "harbor", tasks = ["a"]}; env.verifier_runtime.type = "docker"'),
    ok('env.taskset = {id = "lean", dataset.name = "a", task.compile_timeout = 5}'),
    ok(f'{OWN}; env.id = "agentic-judge"; env.task = {{prompt = "p", hint.path = "h"}}'),
    "a taskset refuses other keys and bad values",
    refused('env.taskset = {id = "harbor", task.compile_timeout = 5}', "env.taskset.task.compile_timeout"),
    refused('env.taskset = {id = "lean", dataset.split = "a"}', "env.taskset.dataset.name"),
    refused('env.taskset.id = "openenv"', "env.taskset.env"),
    refused('env.taskset = {id = "textarena", game = "Chess"}', "env.taskset.game"),
    "an env refuses other keys and bad values",
    refused(f'{OWN}; env.id = "best-of-n"; env.n = 0', "env.n"),
    refused(f'{OWN}; env.id = "user-sim"; env.user.max_turns = "many"', "env.user.max_turns"),
    refused(f'{OWN}; env.id = "user-sim"; env.user.harness.edit = true', "env.user.harness.edit"),
    refused(f'{OWN}; env.id = "user-sim"; env.agent = {{}}', "env.agent"),
)
def test_shipped_tasksets_and_envs_are_checked(case):
    case.verify("env-server")


@cases(
    NEW,
    "these have none",
    ok(f'{OWN}; env.id = "agentic-judge"', {"env.agent": ABSENT}),
    ok('env.taskset = {id = "textarena", game = "Wordle-v0"}', {"env.agent": ABSENT}),
    "this one has",
    ok(f'{OWN}; env.id = "best-of-n"; env.n = 2', {"env.agent.runtime.type": "subprocess"}),
)
def test_an_env_has_an_agent_only_if_its_plugin_does(case):
    case.verify("env-server")


@cases(
    NEW,
    "a key at the wrong level",
    warns(f"{OWN}; env.max_turns = 3", "near-miss env.max_turns"),
    warns(f"{OWN}; env.taskset.judges = []", "near-miss env.taskset.judges"),
    "an id that is almost a shipped one",
    warns(f'{HARNESS}.id = "claude-cod"', "near-miss env.agent.harness.id"),
    warns(f'{OWN}; env.id = "best-off-n"', "near-miss env.id"),
    "anything else is quiet",
    ok(f'{OWN}; env.taskset.max_turns = 3; env.taskset.tasks = ["a"]; env.taskset.task.judge = {{}}'),
    ok(f'{JUDGES} = [{{id = "mine", weights = {{}}}}]; env.agent1 = {{}}'),
    ok('env.taskset.id = "lean-v1"'),
)
def test_other_plugins_are_only_warned_of_likely_slips(case):
    case.verify("env-server")


@pytest.mark.parametrize(
    ("snippet", "hint"),
    [
        (f'{OWN}; env.id = "best-of-n"; env.max_turns = 3', "it belongs in env.agent"),
        (f'{OWN}; env.id = "user-sim"; env.max_turns = 3', "it belongs in env.assistant or env.user"),
        (f'{OWN}; env.id = "user-sim"; env.agent = {{}}', "its agents are called assistant and user"),
        (f"{HARNESS}.serch = true", "did you mean search?"),
        (f"{HARNESS}.max_depth = 1", 'it belongs to "rlm"'),
        (f"{HARNESS}.zzz = 1", "its own keys are edit and search"),
    ],
)
def test_a_refused_key_gets_a_hint_and_is_not_called_unchecked(snippet, hint):
    assert [item.hint for item in report_on("env-server", "0.8", snippet).diagnostics] == [hint]


def test_flags_are_read_by_the_plugins_types():
    flags = ("--env.taskset.tasks", '["a"]', "--env.taskset.timeout-multiplier", "2")
    assert report_on("env-server", "0.8", 'env.taskset.id = "harbor"', *flags).diagnostics == ()


def test_an_overlay_may_leave_required_keys_to_its_base():
    overlay = {"env": {"taskset": {"id": "lean", "docker_image": 1}}}
    report = check(schema_for("env-server", "0.8"), overlay, partial=True)
    assert [item.path for item in report.diagnostics] == ["env.taskset.docker_image"]


def test_a_plugin_without_written_keys_needs_no_class():
    report_on("env-server", "0.8", f'{HARNESS}.id = "kimi-code"')
    assert "section" not in vars(shipped_plugins.HARNESSES["kimi-code"])
