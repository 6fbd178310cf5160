"""Launches as people have them: pasted, in quotes, in scripts and on standard input."""

import io
import shlex
from pathlib import Path

import pytest

from prime_configs.stacks.prime_rl.entry_points import find_entry_point


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("CUDA_VISIBLE_DEVICES=0,1 uv run rl @ a.toml", "rl"),
        ("uv run --no-sync --extra inference sft --max-steps 1", "sft"),
        ("srun -J rl --nodes=2 .venv/bin/inference", "inference"),
        ("nohup env A=1 timeout 5h orchestrator @ a.toml", "orchestrator"),
        ("uv run torchrun --nproc-per-node 8 src/prime_rl/trainer/sft/train.py @ a.toml", "sft"),
        ("torchrun --tee 3 -m prime_rl.trainer.rl.train --max-steps 1", "trainer"),
        ("python -m prime_rl.entrypoints.env_server @ a.toml", "env-server"),
        ("docker run --gpus all image uv run evals @ a.toml", "evals"),
        ("docker run --rm --gpus all image sft --max-steps 1", "sft"),
        ("docker run \0 inference --model.name a", "inference"),
        ("apptainer exec --nv prime.sif rl @ a.toml", "rl"),
        ("nsys profile -o report rl @ a.toml", "rl"),
        ("accelerate launch --num_processes 8 -m prime_rl.trainer.rl.train", "trainer"),
        ("deepspeed --num_gpus 8 src/prime_rl/trainer/sft/train.py", "sft"),
        ("pretrain @ a.toml", "pretrain"),
        ("python -m prime_rl.entrypoints.env_worker_pool", "env-worker-pool"),
        ("uv run eval gsm8k -n 5", "eval"),
        ("srun eval @ a.toml", "eval"),
        ("uv run launch @ a.toml", "launch"),
        ("eval uv run rl @ a.toml", "rl"),
        ("A=1 eval @ a.toml", None),
        ("uv run accelerate launch --num_processes 8 other.py", None),
        ("\0 launch --num_processes 8 other.py", None),
        ("docker run trainer", None),
        ("docker stop inference", None),
        ("srun --job-name rl --gpus 8 python other.py", None),
        ("uv run pytest trainer", None),
        ("echo uv run rl @ a.toml", None),
        ("mkdir inference", None),
    ],
)
def test_the_entry_point_is_found_behind_wrappers(command, kind):
    found = find_entry_point(command.split())
    assert (found and found.kind) == kind


@pytest.mark.parametrize("quote", [str, shlex.quote], ids=["as words", "in quotes"])
@pytest.mark.parametrize("start", ["CUDA_VISIBLE_DEVICES=0,1 uv run rl", "uv run --env-file .env rl", "rl", ""])
def test_a_pasted_line_is_a_config(run, start, quote):
    line = quote(f"{start} @ new.toml --max-steps 5")
    assert run(f"show --json {line} --seq-len 64").json.items() >= {"max_steps": 5, "seq_len": 64}.items()


def test_the_entry_point_settles_the_kind(run):
    assert run("validate --json uv run inference --model.name a/b").json["results"][0]["kind"] == "inference"
    assert run("validate --kind sft uv run inference").status == 2


def test_a_value_or_a_file_name_with_blanks_is_no_command(run):
    assert run("""validate --kind sft "wandb.name=it's sft" """).status == 0
    assert "there is no such file" in run("""validate "Al's rl run.toml" """).out


def test_a_forgotten_at_sign_is_pointed_out(run):
    assert "a file needs an @ before it" in run("validate uv run rl new.toml").out


def test_a_folder_may_be_named_like_an_entry_point(run, write):
    write("sft/a.toml", "max_steps = 1\n")
    assert run("validate --json sft --max-steps 2").json["results"][0]["files"] == ["sft/a.toml"]


def test_diff_takes_pasted_sides(run):
    quoted = run("diff --json 'uv run rl @ new.toml' '$ uv run rl @ new.toml \\\n --max-steps 5 | tee log'").json
    assert quoted["changes"] == run("diff --json uv run rl @ new.toml -- --max-steps 5").json["changes"] != []


@pytest.fixture
def check(run, write):
    """The result for a script's one launch, with each diagnostic as its code and line."""

    def check(script, name="job.sh"):
        (result,) = run(f"validate --json --release 0.8 --ignore wasted-run {write(name, script)}").json["results"]
        return result["ok"], [(item["code"], item["line"]) for item in result["diagnostics"]]

    return check


def test_each_launch_is_checked_at_its_line(run, write):
    write("job.sbatch", "#!/bin/bash\nuv run inference &\nsrun uv run rl @ new.toml \\\n  --max-stepz 5 > log 2>&1\n")
    outcome = run("validate job.sbatch")
    assert outcome.status == 1
    assert "job.sbatch:2: command line: ok (inference" in outcome.out
    assert "job.sbatch:4:3: error[unknown-key]" in outcome.out
    assert "job.sbatch:3: new.toml: failed, 1 error" in outcome.out


def test_a_script_is_never_run(check):
    assert check("touch ran\nuv run rl @ new.toml --max-steps $(touch ran)\n") == (True, [("shell-value", 2)])
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("script", "ok", "found"),
    [
        ("N=many\nuv run rl @ new.toml --max-steps $N", False, [("bad-value", 2)]),
        ('A=(\n--max-stepz 1\n)\nuv run rl @ new.toml "${A[@]}"', False, [("unknown-key", 2)]),
        ("uv run rl @ new.toml --max-steps ${N:-many}", False, [("bad-value", 1), ("shell-value", 1)]),
        ("uv run rl @ new.toml --max-stepz $N", False, [("unknown-key", 1), ("shell-value", 1)]),
        ("uv run rl @ new.toml --model.name $MODEL", True, [("shell-value", 1)]),
        ("uv run rl @ new.toml --orchestrator.group-size 7 --orchestrator.batch-size $N", True, [("shell-value", 1)]),
        ("uv run rl @ new.toml --trainer.optim.type $T --trainer.optim.momentum 0.5", True, [("shell-value", 1)]),
        ('uv run rl @ new.toml --dry-run $A --$B 1 "$@"', True, [("shell-value", 1)] * 3),
        ('uv run rl @ "$1" --max-steps 5', True, [("shell-value", 1)]),
        ("uv run rl @ $1 --max-steps x", False, [("bad-value", 1), ("shell-value", 1)]),
        ("\nuv run rl @ gone.toml", False, [("unreadable-file", 2)]),
        ("sed s/a/b/ new.toml > made.toml\nuv run rl @ made.toml", True, [("shell-value", 2)]),
        ("cd $WORK\nuv run rl @ there.toml", True, [("shell-value", 2)]),
        ("uv run rl @ /only/on/the/cluster.toml", True, [("shell-value", 1)]),
        ("uv run rl @ new.toml \\\n # --seq-len 8 \\\n --max-steps 1", True, [("launch-line", 3)]),
        ("uv run evals @ new.toml", True, [("skipped", 1)]),
        ("\nuv run rl @ 'new.toml", False, [("syntax", 2)]),
        ("\r\nuv run rl @ new.toml \\\r\n --max-steps 1\r\n", True, [("encoding", 2)]),
    ],
    ids=[
        "a plain assignment is followed",
        "a flag in an array is found there",
        "a default is checked",
        "the key of an unknown value is checked",
        "no rule reads an unknown text",
        "no rule reads an unknown number",
        "an unknown tag",
        "unknown flags",
        "an unknown file makes it partial",
        "flags on an unknown file are checked",
        "a missing file",
        "a file that the script makes",
        "a file in an unknown folder",
        "a file on another machine",
        "a comment that cuts a launch short",
        "an entry point that the release lacks",
        "an open quote",
        "Windows line ends",
    ],
)
def test_what_a_script_gives(check, script, ok, found):
    assert check(script) == (ok, found)


def test_files_are_found_from_the_scripts_folder_upwards(check, write):
    write("team/configs/rl.toml", Path("new.toml").read_text())
    assert check("uv run rl @ configs/rl.toml", "team/scripts/a.sh") == (True, [])
    assert check("cd configs && uv run rl @ rl.toml", "team/scripts/a.sh") == (True, [])


def test_a_secret_on_the_line_is_not_shown(run, write):
    write("job.sh", "HF_TOKEN=hunter2hunter2 uv run rl @ new.toml --max-stepz 1 --api-key swordfish1\n")
    out = run("validate job.sh").out
    assert "--max-stepz" in out
    assert "hunter2" not in out
    assert "swordfish" not in out


def test_a_script_without_a_launch_fails_only_if_it_was_asked_for(run, write):
    write("install.sh", "uv sync\nuv run rl --help\n")
    assert [run(f"validate {words}").status for words in ("install.sh", ".", "--changed install.sh")] == [1, 0, 0]


def test_other_commands_take_a_script_with_one_whole_launch(run, write):
    assert run(f"show --json {write('a.sh', 'N=3; uv run rl @ new.toml --max-steps $N')}").json["max_steps"] == 3
    assert run(f"show {write('b.sh', 'uv run rl @ new.toml --max-steps $N')}").status == 2
    assert "not 2" in run(f"show {write('c.sh', 'uv run sft; uv run inference')}").err


@pytest.mark.parametrize(
    ("text", "line", "status", "words"),
    [
        ("\nmax_stepz = 1", "validate -", 1, "<stdin>:2:1: error[unknown-key]"),
        ('{"max_steps": 7}', "show @ new.toml @ -", 0, "max_steps = 7"),
        ("# prime-configs: base new.toml\nmax_steps = 7", "diff new.toml -", 0, "max_steps"),
        ("uv run rl @ new.toml --max-stepz 1", "validate -", 1, "<stdin>:1:22: error[unknown-key]"),
        ("max_steps = ", "validate -", 1, "error[syntax]"),
        ("use_renderer = false", "migrate - --kind orchestrator --to 0.5.1", 0, '+renderer = "None"'),
        ("", "validate -", 1, "standard input is empty"),
    ],
    ids=["TOML", "JSON as a layer", "an overlay", "a launch", "broken", "to migrate", "empty"],
)
def test_a_dash_reads_standard_input(run, monkeypatch, text, line, status, words):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    outcome = run(line)
    assert outcome.status == status
    assert words in outcome.out


@pytest.mark.parametrize(("launch", "kind"), [("sft @ new.toml", "rl"), ("rl @ tuning.toml", "sft")])
def test_the_config_of_another_entry_point_gives_one_error_that_says_so(launch, kind, run, write):
    write("tuning.toml", "max_steps = 1\ndata.type = 'fake'\n")
    (error,) = run(f"validate --json uv run {launch}").json["results"][0]["diagnostics"]
    assert error["code"] == "wrong-kind"
    assert error["message"].endswith(f"one for {kind}")


def test_an_entry_point_of_a_newer_prime_rl_asks_for_a_checkout(run):
    outcome = run("validate uv run evals @ new.toml")
    assert outcome.status == 1
    assert "--release PATH" in outcome.out + outcome.err
