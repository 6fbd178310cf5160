"""The checks of a run on a checkout whose keys have moved, and on ones that have lost a fact."""

import shlex
import shutil
from pathlib import Path

import pytest
from checkouts.later import later  # noqa: F401

from prime_configs import Checker, explain, load, schema_for

pytestmark = pytest.mark.slow

RL = """\
model.name = "Qwen/Qwen3-4B"
[trainer]
[inference]
[orchestrator.train]
group_size = 8
[[orchestrator.train.source]]
env.taskset.id = "counting"
"""
MOE = "--model.name Qwen/Qwen3-30B-A3B"
TRAINER = "packages/prime-rl-configs/src/prime_rl/configs/trainer.py"


@pytest.fixture(scope="module")
def checker(later):  # noqa: F811
    with Checker(release=later, gpu="H200") as checker:
        yield checker


def warnings_in(result):
    assert result.ok, result.diagnostics
    return [f"{item.code} {item.path}" for item in result.diagnostics if item.severity == "warning"]


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("", []),
        ("--trainer.model.freeze-moe-router true", []),
        (f"{MOE} --deployment.num-train-gpus 6", []),
        ("--inference.vllm.gpu-memory-utilization 90", ["out-of-range inference.vllm.gpu_memory_utilization"]),
        ("--inference.vllm.max-model-len 99999", ["fails-at-launch inference.vllm.max_model_len"]),
        ("--inference.vllm.enable-expert-parallel", ["fails-at-launch inference.vllm.enable_expert_parallel"]),
        (
            "--inference.vllm.tensor-parallel-size 3 --deployment.num-infer-gpus 3",
            ["fails-at-launch inference.vllm.tensor_parallel_size"],
        ),
        ("--orchestrator.train.source []", ["fails-at-launch orchestrator.train.source"]),
        ("--trainer.optim.lr 5", ["wasted-run trainer.optim.lr"]),
        ("--trainer.model.seq-len 8192", ["mismatch trainer.model.seq_len"]),
        ("--trainer.model.cp 3 --deployment.num-train-gpus 3", ["fails-at-launch trainer.model.cp"]),
        ("--trainer.model.moe.compute.type mxfp8", ["fails-at-launch trainer.model.moe.compute.type"]),
        ("--max-steps 0", ["out-of-range max_steps"]),
    ],
)
def test_a_later_checkout_is_checked_where_its_keys_are_now(checker, write, flags, expected):
    write("rl.toml", RL)
    assert warnings_in(checker.check("@", "rl.toml", *shlex.split(flags))[0]) == expected


def test_pretraining_is_checked_like_fine_tuning(checker, write):
    write("run.toml", '[optim]\nlr = 5\n[[data.source]]\nname = "web"\npath = "tokens"\n')
    assert warnings_in(checker.check("run.toml", "--kind", "pretrain")[0]) == ["wasted-run optim.lr"]


def test_an_overlay_gets_the_cautions_about_what_it_writes(checker, write):
    write("over.toml", "[inference.vllm]\ngpu_memory_utilization = 90\n[orchestrator]\n")
    [result] = checker.check("over.toml", "--partial", "--kind", "rl")
    assert warnings_in(result) == ["out-of-range inference.vllm.gpu_memory_utilization"]


def test_a_value_that_only_the_shell_knows_hides_what_their_code_derives_from_it(checker, write):
    write("rl.toml", RL)
    line = "uv run rl @ rl.toml --orchestrator.train.sampling.max-completion-tokens 4096 --trainer.optim.lr 5 --seq-len"
    write("job.sh", f"{line} $LENGTH\n{line} 2048\n")
    assert [len(warnings_in(result)) for result in checker.check("job.sh")] == [1, 2]


def test_a_rule_that_only_the_default_of_such_a_value_breaks_is_no_error(checker, write):
    write("rl.toml", RL)
    line = (
        "uv run rl @ rl.toml --inference.vllm.tensor-parallel-size 4 --trainer.optim.lr 5 --deployment.num-infer-gpus"
    )
    write("job.sh", f"{line} $GPUS\n{line} 1\n")
    unknown, known = checker.check("job.sh")
    assert (warnings_in(unknown), known.ok) == (["wasted-run trainer.optim.lr"], False)


def test_a_warning_that_is_verified_only_up_to_august_is_listed_as_not_checked(checker, write):
    write("rl.toml", RL)
    plain, [result] = (
        checker.check("rl.toml"),
        checker.check("@", "rl.toml", "--trainer.model.lora.target-modules", '["lm_head"]'),
    )
    assert warnings_in(result) == []
    assert "what depends on the revision" in {item.what for item in set(result.not_checked) - set(plain[0].not_checked)}


def test_a_key_that_failed_gets_no_caution_too(checker, write):
    write("rl.toml", RL)
    [result] = checker.check("@", "rl.toml", "--trainer.model.ac.targets", "[1]", "--trainer.model.cp", "0")
    assert [item.code for item in result.diagnostics] == ["bad-value", "out-of-range"]


def test_a_fork_that_gives_a_key_another_type_is_not_checked_there(later, write, run):  # noqa: F811
    file = Path(shutil.copytree(later, "fork")) / TRAINER
    file.write_text(file.read_text().replace("    lr: float", "    betas1: str = 'low'\n    lr: float", 1))
    write("rl.toml", RL)
    [result] = run("validate @ rl.toml --trainer.optim.betas1 high --release ./fork --json").json["results"]
    assert (result["ok"], "a retyped key" in [item["what"] for item in result["not_checked"]]) == (True, True)


def test_full_offload_lowers_the_floor_under_its_later_name(later, write):  # noqa: F811
    write("rl.toml", RL)
    floors = [
        explain(load(schema_for("rl", later), "rl.toml", args=["--trainer.model.offload", offload])).run.memory
        for offload in ("optimizer", "full")
    ]
    assert floors[0].trainer_gib > 4 * floors[1].trainer_gib


@pytest.mark.parametrize(
    ("old", "new"),
    [("    offload: ", "    cpu_policy: "), ("    dp_replicate: int = 1", "    dp_replicate: str = 'auto'")],
)
def test_a_fact_that_has_lost_its_key_is_named_and_never_assumed(later, write, run, old, new):  # noqa: F811
    file = Path(shutil.copytree(later, "moved")) / TRAINER
    file.write_text(file.read_text().replace(old, new, 1))
    write("rl.toml", RL)
    line = f"@ rl.toml {MOE} --trainer.optim.lr 5 --gpu H200 --json --release"
    [before], [after] = (run(f"validate {line} {tree}").json["results"] for tree in (later, "./moved"))
    assert [item["code"] for item in before["diagnostics"]] == ["out-of-memory", "wasted-run"]
    assert [item["code"] for item in after["diagnostics"]] == ["wasted-run"]
    lost = [item["what"] for item in after["not_checked"] if item not in before["not_checked"]]
    assert lost == [f"trainer.model.{old.split(':')[0].strip()}"]
    assert run(f"explain {line} ./moved").json["run"]["memory"]["trainer_gib"] is None
