import re
import shutil

import pytest
from stacks.conftest import MAXTEXT, MAXTEXT_RL, MINIATURES, named, only, problems, unchecked


@pytest.mark.parametrize("line", [MAXTEXT, MAXTEXT_RL, f"{MAXTEXT_RL} src/maxtext/configs/post_train/rl.yml"])
def test_a_sound_launch_passes(check, line):
    result = check("maxtext", f"{line} steps=5")
    assert (result.ok, problems(result)) == (True, [])


def test_independent_mistakes_come_in_one_run(check):
    result = check("maxtext", f"{MAXTEXT} learning_rat=1 steps=many load_parameters_path=a enable_checkpointing=false")
    assert problems(result) == [
        ("unknown-key", "learning_rat"),
        ("bad-value", "steps"),
        ("conflict", "load_parameters_path"),
    ]
    assert result.diagnostics[0].hint == "did you mean learning_rate?"


def test_a_key_that_their_class_ignores_is_said(check):
    warning = only(check("maxtext", f"{MAXTEXT_RL} rl.num_generation=8"))
    assert (warning.code, warning.hint) == ("dropped", "did you mean num_generations?")


def test_a_file_stands_on_its_parents(check, write):
    write("small.yml", "base_config: post_train/rl.yml\nenable_checkpointing: false\n")
    write("mine.yml", "base_config: small.yml\nload_parameters_path: a\n")
    result = check("maxtext", "mine.yml")
    assert (result.kind.rpartition(".")[2], only(result).file, only(result).line) == ("train_rl", "mine.yml", 2)
    assert "enable_checkpointing = false (small.yml:2)" in only(result).related


@pytest.mark.parametrize("parent", ["gone.yml", "mine.yml"])
def test_a_parent_that_cannot_be_followed(check, write, parent):
    write("mine.yml", f"steps: 1\nbase_config: {parent}\n")
    error = only(check("maxtext", "mine.yml"))
    assert (error.code, error.file, error.line) == ("bad-include", "mine.yml", 2)


@pytest.mark.parametrize("shards", [16, 7])
def test_what_hangs_on_the_number_of_devices_is_not_checked(check, shards):
    result = check("maxtext", f"{MAXTEXT} shards={shards}")
    assert result.ok and "the device count" in unchecked(result)


def test_the_rl_set_up_runs_without_importing_its_program(check):
    assert check("maxtext", f"{MAXTEXT_RL} rollout_data_parallelism=3 rollout_tensor_parallelism=5").ok
    error = only(check("maxtext", f"{MAXTEXT_RL} rollout_tensor_parallelism=-1"))
    assert named(error) == ["rollout_tensor_parallelism", "rollout_data_parallelism"]


def test_a_refusal_counts_only_if_no_cluster_would_do(check):
    assert check("maxtext", f"{MAXTEXT_RL} slices=4").ok
    assert problems(check("maxtext", f"{MAXTEXT_RL} slices=0")) == [("conflict", "slices")]


def test_only_the_programs_own_options_have_dashes(check):
    assert check("maxtext", f"{MAXTEXT} --export_to out steps=2").ok
    assert only(check("maxtext", f"{MAXTEXT} --steps=2")).hint == "write steps=VALUE, without dashes"


def test_a_script_names_its_file_from_a_variable(check, write):
    write("job.sh", f"{MAXTEXT_RL} ${{ROOT}}/src/maxtext/configs/post_train/rl.yml \\\n  steps=many\n")
    assert (only(check("maxtext", "job.sh")).line, only(check("maxtext", "job.sh")).code) == (2, "bad-value")


def arguments(result):
    return [
        (item.message.split()[4].rstrip(","), item.line)
        for item in result.diagnostics
        if item.code == "unknown-argument"
    ]


def test_keywords_that_tunix_lacks_come_all_at_once_at_their_lines(check):
    result = check("maxtext", MAXTEXT_RL, "--import-path", MINIATURES / "tunix")
    assert (result.ok, arguments(result)) == (False, [("data_parallel_size", 14), ("chunk_size", 22)])
    assert all(item.file.endswith("train_rl.py") for item in result.diagnostics if item.severity == "error")
    agentic = check("maxtext", f"{MAXTEXT_RL} rl.agentic=true", "--import-path", MINIATURES / "tunix")
    assert ("logprobs", 23) in arguments(agentic)
    assert "each call of tunix" in unchecked(check("maxtext", MAXTEXT_RL))


@pytest.mark.slow
def test_tunix_is_found_in_the_trees_own_environment(run, copy):
    shutil.copytree(MINIATURES / "tunix", copy("maxtext") / ".venv/lib/python3.12/site-packages")
    assert "takes no argument chunk_size" in run(f"validate {MAXTEXT_RL} --release ./maxtext").out


@pytest.mark.slow
def test_the_other_commands(run):
    release = f"--release {(MINIATURES / 'maxtext').as_posix()}"
    assert run(f"show {release} --resolved --json {MAXTEXT_RL}").json["rl"]["num_generations"] == 4
    assert "base.yml:1" in run(f"explain {release} --key steps {MAXTEXT_RL}").out
    assert "steps" in run(f"diff {release} '{MAXTEXT}' '{MAXTEXT} steps=3'").out
    assert "rl.num_generations" in run(f"keys {release} generations").out
    sweep = run(f"sweep {release} --out points --json --skip-invalid --vary steps=8,many {MAXTEXT}").json
    assert re.fullmatch(r"python3 -m maxtext\.\S+ \S+/base\.yml steps=8", sweep["points"][0]["launch"])
    assert (len(sweep["points"]), len(sweep["skipped"])) == (1, 1)
