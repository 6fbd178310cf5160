"""The programs of a prime-rl from after August 2026."""

# ruff: noqa: F811

import pytest
from checkouts.conftest import RL
from checkouts.later import later  # noqa: F401

import prime_configs as pc

pytestmark = pytest.mark.slow  # They share one worker.

PRETRAIN = 'data.source = [{ name = "web", path = "shards" }]\n'
POOL = 'env.taskset.id = "counting"\n'


@pytest.mark.parametrize(
    ("kind", "text"),
    [("rl", RL), ("sft", ""), ("pretrain", PRETRAIN), ("eval", f"[[source]]\n{POOL}"), ("env-worker-pool", POOL)],
)
def test_each_program_is_a_kind(later, write, kind, text):
    schema = pc.schema_for(kind, later)
    assert pc.check(schema, write("good.toml", text)).diagnostics == ()
    (error,) = pc.check(schema, write("bad.toml", f"nonsense = 1\n{text}")).diagnostics
    assert error.code == "unknown-key"


@pytest.fixture(scope="module")
def checker(later):
    with pc.Checker(release=later) as checker:
        yield checker


@pytest.fixture
def launch(checker, write):
    """The result for a command, beside a few configs."""
    write("pretrain.toml", f'mode = "pretrain"\n{PRETRAIN}')
    write("sft.toml", 'mode = "sft"\n')
    write("plain.toml", "max_steps = 5\n")
    write("eval.toml", f'mode = "eval"\n[[source]]\n{POOL}')
    write("odd.toml", "mode = ['rl']\n")
    write("broken.toml", "mode = \n")
    return lambda command: checker.check(*command.split())[0]


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("uv run launch @ pretrain.toml --max-steps 3", "pretrain"),
        ("uv run launch @ plain.toml @ sft.toml", "sft"),
        ("uv run launch @ eval.toml -n 4 -c 2", "eval"),
        ("sft.toml", "sft"),
        ("uv run eval counting -n 4 -r=2 -s -m tiny -c 8", "eval"),
        ("uv run eval --env.taskset.id counting --env.agent.max-turns=3", "eval"),
        ("uv run eval @ eval.toml --env.timeout 60", "eval"),
    ],
)
def test_a_sound_launch_is_accepted_as_its_kind(launch, command, kind):
    result = launch(command)
    assert (result.kind, result.ok, result.diagnostics) == (kind, True, ())


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("uv run launch @ plain.toml --mode sft", "no file of this launch has one"),
        ("uv run launch @ odd.toml", 'not ["rl"]'),
        ("uv run launch @ sft.toml @ pretrain.toml", '"sft" in sft.toml and "pretrain" in pretrain.toml'),
        ("uv run launch @ broken.toml", "syntax"),
        ("uv run launch @ missing.toml", "unreadable-file"),
        ("uv run launch @ sft.toml --max-step 3", "did you mean"),
        ("uv run eval counting -n 0", "select.limit must be at least 1"),
        ("uv run eval counting -r many", "group_size must be"),
        ("uv run eval counting -c many", "concurrency.min_inflight must be"),
        ("uv run eval counting -c -n 3", "-c needs a value"),
        ("uv run eval counting -x 3", "this is not a flag"),
        ("uv run eval counting --env.taskset.highest many", "source.0.env.taskset.highest must be"),
        ("uv run eval counting @ eval.toml", "beside a file that has sources"),
        ("uv run sft @ sft.toml -n 4", "this is not a flag"),
        ("uv run evals @ eval.toml", "run eval"),
        ("uv run env-server @ eval.toml", "run env-worker-pool"),
    ],
)
def test_a_launch_that_would_fail_says_why(launch, command, words):
    result = launch(command)
    assert not result.ok
    assert words in str(result.diagnostics[0])


def test_a_shorthand_whose_value_only_the_shell_knows_is_not_judged(launch, write):
    write("job.sh", "uv run eval counting --env.taskset.highest=$HIGHEST -c $CONCURRENT --group-size 2 -n $COUNT\n")
    assert launch("job.sh").ok


def test_a_script_may_run_launch(launch, write):
    write("job.sh", "uv run launch @ pretrain.toml --max-steps many\n")
    assert (launch("job.sh").kind, launch("job.sh").diagnostics[0].path) == ("pretrain", "max_steps")
