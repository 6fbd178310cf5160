"""`prime-configs sweep`."""

import json
import re
from pathlib import Path

import pytest
import tomli

from prime_configs.core.paths import leaves, lookup


def test_it_prints_launch_lines_that_pass_and_the_total(run, write):
    outcome = run("sweep new.toml --slurm.time 2:00:00 --vary trainer.optim.lr=1e-6,3e-6 --out 'my runs'")
    assert outcome.out.splitlines()[0] == "uv run rl @ 'my runs/lr-1e-6.toml'"
    assert outcome.out.splitlines()[-1].startswith("# 2 points; 32 GPU-hours reserved")
    assert "2 ok, 0 failed" in run(f"validate {write('all.sh', outcome.out)}").out


def test_one_bad_point_means_that_nothing_is_written(run):
    line = "sweep new.toml --vary orchestrator.group-size=7,8 --out out"
    outcome = run(line)
    assert (outcome.status, outcome.out, Path("out").exists()) == (1, "", False)
    assert "1 of 2 points failed" in outcome.err
    report = run(f"{line} --skip-invalid --json").json
    assert [point["file"] for point in report["points"]] == [str(file) for file in Path("out").iterdir()]
    assert [point["values"] for point in report["skipped"]] == [{"orchestrator.group-size": "7"}]


def test_a_second_run_overwrites_nothing(run):
    assert run("sweep new.toml --vary max_steps=1,2 --out out").status == 0
    assert "error[exists]" in run("sweep new.toml --vary max_steps=3,2 --out out").err
    assert len(list(Path("out").iterdir())) == 2


def test_the_varied_key_may_be_what_makes_the_config_valid(run):
    assert run("sweep new.toml --orchestrator.group-size 7 --vary orchestrator.batch_size=7,14 --out out").status == 0


def test_an_overlay_is_written_with_its_base(run, write):
    write("small.toml", "# prime-configs: base new.toml\nmax_steps = 3\n")
    run("sweep small.toml --vary seq_len=64 --out out")
    assert run("show --json uv run rl @ out/seq_len-64.toml").json.keys() >= {"max_steps", "trainer"}


def test_a_comma_in_a_list_or_in_quotes_is_part_of_the_value(run):
    report = run(
        """sweep new.toml --zip --vary 'wandb.tags=[a,b],[]' --vary 'wandb.group="x,y",z' --out o --json"""
    ).json
    found = [run(f"show --json {point['file']}").json["wandb"] for point in report["points"]]
    assert [(wandb["tags"], wandb["group"]) for wandb in found] == [(["a", "b"], "x,y"), ([], "z")]


def test_a_start_up_warning_is_given_for_its_point(run):
    outcome = run("sweep new.toml --vary orchestrator.train.sampling.temperature=1,0 --out out")
    assert "note: in temperature-0\n" in outcome.err


def test_a_point_that_will_not_fit_the_card_is_named(run):
    line = "sweep new.toml --vary model.name=Qwen/Qwen3-0.6B,Qwen/Qwen3-8B"
    assert "note: in model.name-Qwen3-8B\n" not in run(f"{line} --out a").err
    assert "note: in model.name-Qwen3-8B\n" in run(f"{line} --gpu 40 --out b").err


@pytest.mark.parametrize(
    "options",
    [
        "--vary max_steps",
        "--vary max_steps=1,,2",
        "--vary =1",
        "--vary max_steps=1 --vary max-steps=2",
        "--vary max_steps=1 --vary seq_len=1,2 --zip",
        "--vary wandb.tags=[a",
        "",
    ],
)
def test_a_bad_vary_is_bad_usage(run, options):
    assert (run(f"sweep new.toml --out out {options}").status, Path("out").exists()) == (2, False)


@pytest.mark.parametrize(
    "vary", ["api_key=s3cret1,s3cret2", "hub=s3cret1,s3cret2", "'inner={hub: s3cret1},{hub: s3cret2}'"]
)
def test_a_varied_secret_stands_only_in_the_values_of_the_files(run, write, vary):
    fields = "hub: SecretStr | None = None; api_key: str = ''"
    classes = f"class Inner(BaseModel): {fields}\nclass Job(Inner): inner: Inner = Inner()"
    write("job.py", f"from pydantic import BaseModel, SecretStr\n{classes}")
    status, out, err = run(f"sweep --schema job.py:Job --vary {vary} --out grid --json")
    assert (status, "s3cret" in out + err) == (0, False)
    header, _, values = Path(json.loads(out)["points"][1]["file"]).read_text().partition("\n")
    assert ("s3cret" in header, "s3cret2" in values) == (False, True)


def test_no_two_sweeps_share_their_folders(run, write, monkeypatch):
    def folder(out):
        (point,) = run(f"sweep {config} --vary max_steps=1 --out {out} --json").json["points"]
        return tomli.loads(Path(point["file"]).read_text())["output_dir"]

    config = Path("new.toml").absolute()
    write("pyproject.toml", "[tool.prime-configs]")
    folders = [folder(out) for out in ("./lr/", "small/lr", "big/lr", "small-lr", "学习率", "批大小")]
    monkeypatch.chdir("small")
    folders += [folder("small-lr")]
    assert (folders[0], len(set(folders))) == ("outputs/lr/max_steps-1", 7)


@pytest.mark.parametrize(
    ("words", "table", "entries"),
    [
        ("--vary orchestrator.model.client.headers.X-Route=false", "headers", {"X-Route": "false"}),
        ("--vary env-vars.my-name=1", "env_vars", {"my-name": "1"}),
        ("--vary inference.vllm-extra.async-scheduling=false", "vllm_extra", {"async_scheduling": False}),
        ("""--vary 'inference.vllm_extra.Seed-Text="3"'""", "vllm_extra", {"Seed-Text": "3"}),
        ("--vary 'inference.vllm_extra={a: false, b: [1, x]}'", "vllm_extra", {"a": False, "b": [1, "x"]}),
    ],
)
def test_a_key_of_an_open_table_is_written_as_it_is_meant(run, words, table, entries):
    (point,) = run(f"sweep new.toml {words} --out out --json").json["points"]
    found = leaves(tomli.loads(Path(point["file"]).read_text()))
    assert {path[-1]: value for path, value in found if table in path} == entries


def test_a_varied_number_leaves_the_flags_beside_it_their_types(run):
    body = "orchestrator.train.sampling.extra_body"
    run(f"sweep new.toml --{body}.top_k 5 --vary {body}.seed=1 --out out")
    shown = run("show --resolved --json out/seed-1.toml").json
    assert lookup(shown, body).items() >= {"top_k": 5, "seed": 1}.items()


def test_without_a_folder_it_prints_a_table_and_writes_nothing(run, tmp_path):
    line = "sweep new.toml --model.name Qwen/Qwen3-4B --slurm.time 2:00:00 --orchestrator.group-size 8 --gpu 42"
    line += " --inference.model.max-model-len 2048 --vary deployment.num_train_gpus=1,x,2,4"
    outcome = run(line)
    assert [re.split("  +", row) for row in outcome.out.splitlines()[:5]] == [
        ["deployment.num_train_gpus", "trainer", "inference", "room", "GPU-hours", "verdict"],
        ["1", "74.9 GiB", "7.5 GiB", "-32.9 GiB, cannot fit", "16", "warning: out-of-memory"],
        ["x", "-", "-", "-", "-", "error: bad-value"],
        ["2", "37.5 GiB", "7.5 GiB", "4.5 GiB, tight", "16", "ok"],
        ["4", "18.7 GiB", "7.5 GiB", "23.3 GiB", "16", "ok"],
    ]
    assert (outcome.status, run(f"{line} --skip-invalid").status) == (1, 0)
    assert "out-of-memory" not in run(f"{line} --ignore out-of-memory").out
    found = run(f"{line} --json").json
    assert [point["memory"]["outlook"] for point in found["points"]] == ["cannot fit", "tight", None]
    assert (found["reserved_gpu_hours"], len(found["skipped"])) == (48, 1)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.toml", "old.toml"]


def test_the_table_of_another_schema_has_just_the_verdicts(run, write):
    write("plain.yaml", "lr: 1\napi_key: none\n")
    outcome = run("sweep plain.yaml --dialect hydra --zip --vary lr=2,3 --vary api_key=hidden1value,hidden2value")
    rows = [row.split() for row in outcome.out.splitlines()[:3]]
    assert rows == [["lr", "api_key", "verdict"], ["2", "***", "ok"], ["3", "***", "ok"]]
