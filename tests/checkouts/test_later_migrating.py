"""Old keys and changed defaults on a checkout from after August 2026."""

# ruff: noqa: F811

import pytest
import tomli
from checkouts.conftest import MINIATURE, RL
from checkouts.later import later  # noqa: F401

import prime_configs as pc

pytestmark = pytest.mark.slow  # They share one worker.

SOURCE = {"env": {"taskset": {"id": "counting"}}}
AUGUST = """\
monitors = {}
slurm = {}
[trainer.model]
optim_cpu_offload = false
full_offload = true
quantization.type = "fp8"
[orchestrator]
group_size = 8
concurrency = {}
train.source = [{ env.taskset.id = "counting" }]
"""


def errors(release, text):
    report = pc.check(pc.schema_for("rl", release), tomli.loads(text))
    return [item for item in report.diagnostics if item.severity == "error"]


def test_a_file_for_0_7_takes_every_step_although_train_env_is_back(later):
    old = "wandb.name = 'a'\n[trainer]\n[orchestrator]\ngroup_size = 4\ntrain.env = [{ taskset.id = 'counting' }]\n"
    result = pc.migrate(old, later)
    assert result.manual == ()
    assert tomli.loads(result.text) == {
        "monitors": {"wandb": {"name": "a"}},
        "trainer": {},
        "orchestrator": {"train": {"group_size": 4, "source": [SOURCE]}},
    }


def test_a_file_that_is_up_to_date_is_left_alone(later):
    text = (
        "[trainer]\n[orchestrator.train]\ngroup_size = 4\nenv.timeout = 5\nsource = [{ env.taskset.id = 'counting' }]\n"
    )
    result = pc.migrate(text, later)
    assert (result.text, result.manual, result.defaults) == (text, (), ())


def test_the_old_defaults_can_be_kept(later):
    result = pc.migrate(AUGUST, later, keep_defaults=True)
    table = tomli.loads(result.text)
    assert result.manual == ()
    assert (table["output_dir"], table["slurm"]) == ("outputs", {"job_name": "prime-rl", "partition": "cluster"})
    assert table["trainer"]["optim"] == {"weight_decay": 0.01}
    assert table["trainer"]["model"] == {
        "offload": "full",
        "quantization": {"type": "fp8"},
        "moe": {"compute": {"type": "deepgemm_fp8"}},
        "freeze_moe_router": False,
    }
    assert any(note.message.startswith("trainer.loss.type:") for note in result.defaults)


def test_a_timeout_that_cannot_be_kept_is_said(later):
    result = pc.migrate(AUGUST, later, keep_defaults=True)
    assert any("weight_broadcast.timeout = 1200 cannot be kept" in item.message for item in result.changes)


def test_a_step_waits_for_the_checkout_that_has_its_change():
    text = RL.replace("[orchestrator]\n", "[orchestrator]\ngroup_size = 4\n")
    assert pc.migrate(text, MINIATURE).text == text


def test_an_overlay_whose_offload_depends_on_its_base_is_left_to_a_person(later):
    (question,) = pc.migrate("trainer.model.optim_cpu_offload = false\n", later, partial=True).manual
    assert "depends on the base" in question.message


def test_the_file_of_an_env_server_suits_a_worker_pool(later):
    assert pc.migrate('env.taskset.id = "counting"\n', later, kind="env-server").manual == ()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("orchestrator.group_size = 4", "replaced in 0.9 to 0.11: it is now orchestrator.train.group_size"),
        ("orchestrator.rollouts_per_example = 4", "it is now orchestrator.train.group_size"),
        ("orchestrator.train.env = [{ id = 'a' }]", "it is now orchestrator.train.source"),
        ("orchestrator.max_inflight_episodes = 4", "concurrency.max_inflight"),
        ("orchestrator.batch_size = 'None'", "delete it"),
        ("trainer.model.full_offload = true", "write model.offload"),
        ("trainer.model.ep_comm_backend = 'deepep'", "it is now trainer.model.moe.dispatch.type"),
        ("trainer.loss.type = 'default'", 'write "ipo"'),
        ("trainer.optim.type = 'sgd'", '"sign_sgd"'),
    ],
)
def test_validate_says_what_became_of_an_old_key(later, line, words):
    (error,) = errors(later, f"trainer.max_steps = 1\norchestrator.max_steps = 1\n{line}")
    assert (error.code, words in error.message) == ("old-key", True)


@pytest.mark.parametrize("release", ["0.8", MINIATURE], ids=["built in", "a checkout"])
def test_an_earlier_release_knows_a_later_key(release):
    (error,) = errors(release, "[trainer]\n[orchestrator]\nmax_staleness = 4\n")
    assert (error.code, "is from a prime-rl newer than" in error.message) == ("other-release", True)


def test_nobody_is_told_to_update_a_later_checkout(later):
    (error,) = errors(later, "[trainer]\n[orchestrator]\npad_to_multiple_of = 4\n")
    assert error.code == "unknown-key"
