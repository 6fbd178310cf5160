"""The start-up checks, the memory floor and resume conflicts, as the commands show them."""

import pytest

RL = """\
[model]
name = "Qwen/Qwen3-4B"
[trainer.model]
cp = 1
[orchestrator]
group_size = 8
[[orchestrator.train.source]]
env.taskset.id = "math"
[inference]
"""
SEVEN_HEADS = '{"model_type": "qwen3", "num_attention_heads": 7}'
TP_2 = "--inference.parallel.tp 2 --deployment.num-infer-gpus 2 --inference.parallel.dp 1"


@pytest.fixture(autouse=True)
def rl_file(write):
    write("rl.toml", RL)


def test_a_warning_has_its_line_and_leaves_the_verdict_alone(run, write):
    write("rl.toml", RL.replace("cp = 1", "cp = 2"))
    status, out, _ = run("validate rl.toml")
    assert status == 0
    assert out.startswith("rl.toml:4:1: warning[fails-at-launch]")
    assert run("validate rl.toml --strict").status == 1
    assert run("validate rl.toml --strict --ignore fails-at-launch").status == 0


@pytest.mark.parametrize(
    "flags",
    [
        "--trainer.model.cp 4 --deployment.num-train-gpus 2",
        "--inference.server.port 8001",
        "--slurm.project-dir '~/prime-rl'",
        "--trainer.scheduler.type cosine",
        "--trainer.scheduler.type linear --max-steps 5",
    ],
)
def test_a_mistake_that_the_release_warns_of_is_told_once(run, flags):
    assert run(f"validate @ rl.toml {flags}").out.count("warning[") == 1


def test_the_card_and_the_model_are_options_and_settings(run, write):
    write("team/rl.toml", RL)
    write("team/model/config.json", SEVEN_HEADS)
    assert "out-of-memory" in run("validate team/rl.toml --gpu 24").out
    assert "7 attention heads" in run(f"validate @ team/rl.toml {TP_2} --model-config team/model").out

    write("team/pyproject.toml", "[tool.prime-configs]\ngpu = 24\n")
    assert "out-of-memory" in run("validate team/rl.toml").out
    assert "out-of-memory" not in run("validate team/rl.toml --gpu H200").out
    assert run("explain team/rl.toml --json").json["run"]["memory"]["gpu_gib"] == 24
    write("team/pyproject.toml", '[tool.prime-configs]\nmodel-config = "model/config.json"\n')
    assert "7 attention heads" in run(f"validate @ team/rl.toml {TP_2}").out


@pytest.mark.parametrize("command", ["validate", "explain"])
def test_a_card_or_model_that_cannot_be_read_is_a_mistake_in_the_command(run, write, command):
    status, _, err = run(f"{command} rl.toml --gpu H1000")
    assert (status, "--gpu" in err, "H100" in err) == (2, True, True)
    status, _, err = run(f"{command} rl.toml --model-config nowhere.json")
    assert (status, "--model-config" in err, "nowhere.json" in err) == (2, True, True)
    write("pyproject.toml", "[tool.prime-configs]\ngpu = true\n")
    status, _, err = run(f"{command} rl.toml")
    assert (status, "pyproject.toml" in err) == (2, True)


def test_explain_shows_the_floors_and_the_reservation(run):
    line = "explain @ rl.toml --slurm.time 1-12 --gpu H100"
    found, out = run(f"{line} --json").json["run"], run(line).out
    assert (found["reserved_gpus"], found["reserved_gpu_hours"]) == (8, 288)
    assert "8 GPUs for up to 36 h = 288 GPU-hours" in out
    assert f"at least {found['memory']['trainer_gib']:.1f}" in out
    assert f"at least {found['memory']['inference_gib']:.1f} for the weights" in out
    assert f"at most {found['memory']['cached_sequences']} sequences of 2,048 tokens" in out
    assert "lower bound" in out


def test_diff_says_when_checkpoints_cannot_be_resumed(run):
    assert "cannot resume" not in run("diff rl.toml -- --trainer.optim.lr 1e-5").out
    line = "diff --json rl.toml -- --trainer.optim.type muon"
    assert [item["path"] for item in run(line).json["resume_conflicts"]] == ["trainer.optim.type"]
    assert "B cannot resume from the checkpoints of A" in run(line.replace("--json", "")).out


@pytest.mark.parametrize(
    ("kind", "flags", "hint"),
    [
        ("sft", "--data.seq-len 4095", "4094 or 4096"),
        ("sft", "--max-steps 100 --scheduler.type linear --scheduler.warmup-steps 500", "max_steps to 510 or more"),
        ("inference", "--deployment.type disaggregated --slurm --parallel.tp 16", "at most 8"),
    ],
)
def test_a_release_that_has_its_own_warning_names_a_working_value_too(run, write, kind, flags, hint):
    write("part.toml", '[model]\nname = "Qwen/Qwen3-30B-A3B"\n')
    status, out, _ = run(f"validate --release 0.8 --kind {kind} @ part.toml {flags}")
    assert (status, out.count("warning[fails-at-launch]")) == (0, 1), out
    assert hint in out
