"""A run's folder as a config, for `explain` and `diff`."""

import json
import os
from pathlib import Path

import pytest


@pytest.mark.parametrize(("file", "release"), [("old.toml", "0.5.1"), ("new.toml", "0.8")])
def test_a_run_is_explained_from_its_saved_files(run, file, release):
    run(f"show {file} --trainer.optim.lr 2e-5 --split first/configs")
    found = run("explain first --key trainer.optim.lr --json").json
    assert (found["kind"], found["release"], found["value"]) == ("rl", release, 2e-5)
    assert found["origin"]["file"] == os.path.join("first", "configs", "trainer.toml")


def test_what_a_launcher_does_not_save_is_not_assumed(run):
    run("show new.toml --deployment.num-train-gpus 4 --split first/configs")
    summary = run("explain first --json").json["run"]
    assert (summary["environments"], summary["nodes"], summary["memory"]["trainer_gib"]) == ({"a": 1.0}, [], None)


NODES = "--deployment.type multi_node --deployment.num-train-nodes 1 --slurm.job-name a"


def paths(outcome):
    return [change["path"] for change in outcome.json["changes"]]


def save_whole(run, write, line, file, *left_out):
    table = {key: value for key, value in run(f"show {line} --resolved --json").json.items() if key not in left_out}
    write(file, json.dumps(table))


@pytest.mark.parametrize("file", ["old.toml", "new.toml"])
@pytest.mark.parametrize(
    "flags",
    [
        "--seq-len 64 --deployment.num-train-gpus 4 --wandb.name a --trainer.model.ac None",
        "--trainer.model.lora.rank 12",
        "--slurm.job-name a --deployment.num-infer-gpus 4 --weight-broadcast.type nccl",
        f"{NODES} --deployment.num-infer-nodes 2",
    ],
)
def test_a_run_is_the_config_that_launched_it(run, file, flags):
    assert run(f"show {file} {flags} --split first/configs").status == 0
    for sides in (f"first '{file} {flags}'", f"'{file} {flags}' first/configs"):
        outcome = run(f"diff {sides} --exit-code --json")
        assert (outcome.status, paths(outcome)) == (0, [])
        assert outcome.json["not_compared"][:2] == ["deployment", "slurm"]


def test_a_none_that_the_launcher_dropped_is_no_difference(run, write):
    run("show old.toml --trainer.optim.max-norm None --split first/configs")
    file = Path("first/configs/trainer.toml")
    assert 'max_norm = "None"\n' in file.read_text()
    write(file, file.read_text().replace('max_norm = "None"\n', ""))
    assert paths(run("diff first 'old.toml --trainer.optim.max-norm None' --json")) == []
    assert paths(run("diff first 'old.toml --trainer.optim.max-norm 2' --json")) == ["trainer.optim.max_norm"]


def test_changes_since_a_run_have_their_causes(run):
    line = "new.toml --weight-broadcast.type filesystem"
    run(f"show {line} --trainer.optim.lr 2e-5 --split first/configs")
    outcome = run(f"diff first '{line} --trainer.model.lora.rank 8' --json")
    changes = {change["path"]: change for change in outcome.json["changes"]}
    assert sorted(changes) == ["trainer.model.lora.rank", "trainer.optim.lr"]
    assert "inference.enable_lora" in [effect["path"] for effect in changes["trainer.model.lora.rank"]["effects"]]
    assert changes["trainer.optim.lr"]["effects"] == []
    assert [conflict["path"] for conflict in outcome.json["resume_conflicts"]] == ["trainer.model.lora"]
    assert "inference" in paths(run(f"diff first '{line} --inference None' --json"))


def test_a_plugins_defaults_are_not_compared_under_a_built_in_release(run):
    key = "orchestrator.train.source.0.env.taskset.split"
    run(f"show new.toml --{key} test --split first/configs")
    run("show new.toml --split second/configs")
    outcome = run("diff first new.toml")
    assert "No differences" in outcome.out
    assert "a plugin's unwritten keys" in " ".join(outcome.out.split())
    for other in ("second", f"'new.toml --{key} train'"):
        assert paths(run(f"diff first {other} --json")) == [key.replace(".0", "[a]")]


def test_a_single_node_job_is_read_whole_until_another_launch_replaces_its_parts(run, write):
    line = "new.toml --slurm.job-name a --deployment.num-infer-gpus 4"
    save_whole(run, write, line, "first/configs/rl.json", "slurm")
    whole = json.loads(Path("first/configs/rl.json").read_text())
    os.utime("first/configs/rl.json", (1, 1))
    write("first/configs/orchestrator.json", json.dumps(whole["orchestrator"]))
    write("first/configs/trainer.json", json.dumps(whole["trainer"] | {"weight_broadcast": {"type": "nccl"}}))
    assert run("explain first --json").json["run"]["nodes"][0]["gpus"]["inference"] == 4
    assert paths(run(f"diff first '{line}' --json")) == []
    write("first/configs/trainer.json", json.dumps(whole["trainer"] | {"max_steps": 7}))
    assert run("explain first --key trainer.max_steps --json").json["value"] == 7


@pytest.mark.parametrize("place", ["configs", "configs/resolved", "configs/latest/resolved"])
def test_an_sft_run_on_several_nodes_has_no_deployment(run, write, place):
    line = f"{write('sft.toml', '')} --deployment.type multi_node --slurm.job-name a"
    save_whole(run, write, f"{line} --dry-run", f"first/{place}/sft.json", "slurm", "deployment")
    assert paths(run(f"diff first '{line}' --json")) == []
    assert paths(run(f"diff first '{line} --optim.lr 0.5' --json")) == ["optim.lr"]
    assert run("explain first --json").json["run"]["nodes"] == []


def test_a_folder_of_handwritten_configs_is_no_run(run, write):
    write("project/configs/rl.toml", Path("new.toml").read_text())
    outcome = run("explain project")
    assert (outcome.status, "this folder is not that of a run" in outcome.err) == (1, True)


def test_a_run_takes_no_flags_and_needs_its_own_release(run, write):
    run("show new.toml --split first/configs")
    assert run("diff first -- --max-steps 3").status == run("explain first --max-steps 3").status == 2
    outcome = run("explain first --release 0.5.1")
    assert (outcome.status, "the --release that this run was launched with" in outcome.err) == (1, True)
    write("first/configs/trainer.toml", "[")
    assert "error[syntax]" in run("explain first").err


def test_three_configs_give_a_table(run):
    line = "diff new.toml 'new.toml --seq-len 64' 'new.toml --trainer.model.lora.rank 8' --exit-code"
    outcome = run(line)
    rows = [row.split() for row in outcome.out.splitlines()]
    assert (outcome.status, rows[4:7]) == (
        1,
        [["key", "A", "B", "C"], ["seq_len", '"None"', "64", '"None"'], ["trainer.model.lora.rank", "-", "-", "8"]],
    )
    assert "C cannot resume" in outcome.out
    found = run(f"{line} --json --all").json
    assert [cell["value"] for cell in found["keys"]["orchestrator.seq_len"]] == [2048, 64, 2048]
    assert list(map(len, found["resume_conflicts"])) == [0, 0, 1]
    assert run("diff new.toml new.toml new.toml --exit-code").status == 0
    assert run("diff new.toml new.toml new.toml -- --max-steps 3").status == 2


def test_a_table_claims_nothing_that_a_run_does_not_hold(run):
    run("show new.toml --trainer.optim.lr 2e-5 --split first/configs")
    keys = run("diff first new.toml 'new.toml --deployment.num-train-gpus 2' --json").json["keys"]
    assert keys == {
        "trainer.optim.lr": [{"value": 2e-5}, {"value": 1e-6}, {"value": 1e-6}],
        "deployment.num_train_gpus": [None, {"value": 1}, {"value": 2}],
    }


def test_a_table_masks_secrets(run):
    sides = " ".join(f"'new.toml --env-vars.HF_TOKEN hidden{n}value'" for n in range(3))
    outcome = run(f"diff {sides}")
    assert ("env_vars.HF_TOKEN" in outcome.out.split("key")[1], "hidden" in outcome.out) == (True, False)
