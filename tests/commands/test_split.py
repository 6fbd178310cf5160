"""`prime-configs show --split`."""

import json
import os
from pathlib import Path

import pytest
import tomli

import prime_configs as pc
from prime_configs.tools.split import split

NODES = "--deployment.type multi_node --deployment.num-train-nodes 1 --slurm.job-name a"
MOONCAKE = "--inference.kv-cache-offload.type mooncake --inference.kv-cache-offload.cpu.num-bytes 1"
EVALUATION = """
[[orchestrator.eval.source]]
legacy.id = "owner/old"

[[orchestrator.eval.source]]
env.id = "best-of-n"
env.taskset.id = "b"
"""


def part(name):
    return tomli.loads(Path("out", name).read_text())


def contents():
    return {path.as_posix(): path.read_bytes() for path in Path("out").rglob("*") if path.is_file()}


@pytest.mark.parametrize(("file", "release"), [("old.toml", "0.5.1"), ("new.toml", "0.8")])
@pytest.mark.parametrize("option", ["", "--resolved"])
@pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")
def test_split_writes_files_that_load_as_the_parts(run, file, release, option):
    flags = ["--max-steps", "5", "--trainer.optim.max-norm", "None"]
    status, out, err = run(f"show {file} {' '.join(flags)} --split out {option}")
    assert (status, "reloads-differently" in err) == (0, False)
    whole = pc.load(pc.schema_for("rl", release), file, args=flags)
    for kind, path in zip(("trainer", "orchestrator", "inference"), out.split()[:3], strict=True):
        assert pc.load(pc.schema_for(kind, release), path) == getattr(whole, kind)


def test_split_says_where_a_part_reloads_differently(run):
    assert "max_lora_rank = 12 becomes 16" in run("show old.toml --trainer.model.lora.rank 12 --split out").err
    (warning,) = run("show old.toml --trainer.model.lora.rank 600 --split out --json").json["diagnostics"]
    assert (warning["file"], warning["message"]) == (
        os.path.join("out", "inference.toml"),
        "the inference will refuse this file",
    )


def test_split_overwrites_only_its_own_files(run, write, tmp_path):
    write("out/orchestrator.toml", "# mine")
    assert run("show old.toml --split out").status == 1
    assert [(path.name, path.read_text()) for path in (tmp_path / "out").iterdir()] == [("orchestrator.toml", "# mine")]
    assert run(f"show {write('sft.toml', '')} --split elsewhere").status == 2
    assert run("show old.toml --split sft.toml/out").status == 1


def test_each_source_gets_an_env_server_on_its_own_port(run, write):
    status, out, err = run(
        f"show @ new.toml @ {write('eval.toml', EVALUATION)} --orchestrator.log.vf-level debug --split out"
    )
    names = ["envs/train/a.toml", "envs/eval/owner%2Fold.toml", "envs/eval/best-of-n+b.toml"]
    assert (status, out.split()[3:], "reloads-differently" in err) == (0, [f"out/{name}" for name in names], False)
    assert [part(name)["serve"]["address"] for name in names] == [f"tcp://127.0.0.1:{5000 + n}" for n in range(3)]
    server = pc.load(pc.schema_for("env-server", "0.8"), "out/envs/train/a.toml")
    assert (server.env.taskset.id, server.log.level) == ("a", "debug")


def test_a_multi_node_server_is_a_bare_engine_that_submits_no_job(run):
    assert run(f"show new.toml {NODES} {MOONCAKE} --split out").status == 0
    assert part("inference.toml")["router"] == "None"
    assert part("inference.toml").keys().isdisjoint({"slurm", "deployment", "output_dir", "dry_run"})
    assert run("validate out/inference.toml --strict --release 0.8").status == 0


def test_a_single_node_job_is_split_as_it_resolves_the_config_again(run):
    assert run("show new.toml --slurm.job-name a --deployment.num-infer-gpus 4 --split out").status == 0
    assert part("trainer.toml")["weight_broadcast"]["inference_world_size"] == 4
    assert run(f"show new.toml --slurm.job-name a {MOONCAKE} --split out").status == 0
    assert run("validate out/inference.toml --strict --release 0.8").status == 0


def test_parts_that_the_config_no_longer_has_are_deleted(run, write):
    run("show new.toml --split out")
    write("out/notes.toml", "# mine")
    told = run("show old.toml --inference None --split out --json").json["diagnostics"]
    assert sorted(item["file"] for item in told if item["code"] == "removed") == [
        "out/envs/train/a.toml",
        "out/inference.toml",
    ]
    assert sorted(contents()) == ["out/.split-checksums", "out/notes.toml", "out/orchestrator.toml", "out/trainer.toml"]


@pytest.mark.parametrize("name", ["trainer.toml", "envs/train/a.toml"])
def test_an_edited_part_is_neither_replaced_nor_deleted(run, name):
    run("show new.toml --split out")
    with open(f"out/{name}", "a") as file:
        file.write("# mine\n")
    before = contents()
    status, _, err = run("show old.toml --split out")
    assert (status, f"out/{name}" in err, "was edited" in err, contents()) == (1, True, True, before)


def test_parts_from_before_there_were_checksums_are_replaced(run, write):
    write("out/trainer.toml", "# Written by prime-configs show --split.\n\nmax_steps = 1\n")
    assert run("show old.toml --max-steps 2 --split out").status == 0
    assert part("trainer.toml")["max_steps"] == 2


def test_a_revision_with_a_run_section_gets_json_and_may_run_servers_elsewhere():
    class Serve(pc.BaseConfig):
        address: str | None = None

    class Source(pc.BaseConfig):
        name: str
        serve: Serve = Serve()

    class Group(pc.BaseConfig):
        source: list[Source] = []

    class Orchestrator(pc.BaseConfig):
        env_server_base_port: int = 7000
        train: Group = Group()
        log: dict = {"vf_level": "info", "json_logging": False}

    class Later(pc.BaseConfig):
        run: dict = {}
        trainer: Serve = Serve()
        orchestrator: Orchestrator
        inference: None = None

    sources = [{"name": "remote", "serve": {"address": "tcp://elsewhere:1"}}, {"name": "local"}]
    parts = {part.file: json.loads(part.text) for part in split(Later(orchestrator={"train": {"source": sources}}))}
    assert list(parts) == ["trainer.json", "orchestrator.json", "envs/train/local.json"]
    assert parts["trainer.json"] == {"address": None}
    assert parts["envs/train/local.json"]["serve"] == {"address": "tcp://127.0.0.1:7001"}
