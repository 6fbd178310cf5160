"""The commands, on configs that are composed as Hydra or NeMo Gym does."""

import shlex

import pytest

from prime_configs import compose

SCHEMA = """
import dataclasses
@dataclasses.dataclass
class Optim:
    lr: float = 0.1
    decay: float = 0.0
@dataclasses.dataclass
class Run:
    name: str = "run"
    limit: int | None = None
    optim: Optim = dataclasses.field(default_factory=Optim)
"""
SCRIPT = """ROOT="$(pwd)"
python prepare.py --all
torchrun --nproc_per_node=$GPUS -m app.train --config-path="$ROOT/app/conf" \\
    name=$HOME/run "$@" \\
    optim.lr=${LR:-2}
"""


@pytest.fixture(autouse=True)
def project(write):
    write("app/conf/main.yaml", "defaults: [optim: adam]\nname: lr${optim.lr}\nlimit: null")
    write("app/conf/optim/adam.yaml", "lr: 1")
    write("app/conf/optim/sgd.yaml", "lr: ${limit}")
    write("app/train.py", "@hydra.main(config_path='conf', config_name='main')\ndef main(config): ...")
    write("prepare.py", "")


def problems(outcome):
    found = (item for result in outcome.json["results"] for item in result["diagnostics"])
    return [(item["code"], item["file"], item["line"]) for item in found if item["severity"] != "note"]


@pytest.mark.parametrize(
    "launch",
    [
        "app/conf/main.yaml",
        "@ app/conf/main.yaml",
        "--config-path=app/conf --config-name=main",
        "-cp app/conf -cn main",
        "app/train.py",
        "-m app.train",
        "python3 -m app.train --config-path=conf",
        "-- uv run torchrun --standalone app/train.py",
    ],
)
def test_each_way_to_give_a_launch(run, launch):
    outcome = run(f"validate --dialect hydra --json {launch} ++a=1 optim=sgd ~name hydra/job_logging=none")
    (result,) = outcome.json["results"]
    assert (outcome.status, result["files"], result["dialect"]) == (0, ["app/conf/main.yaml"], "hydra")
    assert result["diagnostics"] == []


def test_a_misspelt_key_fails_with_the_nearest_one(run):
    outcome = run("validate --dialect hydra app/conf/main.yaml optim.lrr=2")
    assert outcome.status == 1 and "did you mean optim.lr?" in outcome.out


def test_a_misspelt_option_is_a_usage_error(run):
    outcome = run("validate --dialect hydra app/conf/main.yaml --stirct")
    assert outcome.status == 2 and "did you mean --strict?" in outcome.err


def test_the_project_may_set_the_dialect_unless_prime_rl_is_meant(run, write):
    write("pyproject.toml", "[tool.prime-configs]\ndialect = 'hydra'")
    assert run("validate app/conf/main.yaml +a=1").status == 0
    assert run("validate app/conf/main.yaml +a=1 --isolated").status == 1
    assert run("validate new.toml --release 0.8 --max-steps 5").status == 0
    write("pyproject.toml", "[tool.prime-configs]\ndialect = 'hyrda'")
    assert 'must be "hydra" or "gym"' in run("validate app/conf/main.yaml").err


def test_without_the_option_a_warning_names_it(run):
    assert "pass --dialect hydra" in run("validate app/conf/main.yaml").out


def test_show_prints_yaml_that_composes_to_the_same(run, write):
    line = "app/conf/main.yaml +later=???"
    assert run(f"show --dialect hydra {line} --resolved").out == "optim:\n  lr: 1\nname: lr1\nlimit: null\nlater: ???\n"
    saved = write("saved.yaml", run(f"show --dialect hydra {line}").out)
    assert compose(saved, args=["optim.lr=2"], dialect="hydra")["name"] == "lr2"


def test_show_prints_any_config_as_yaml_on_request(run):
    assert run("show new.toml --yaml --max-steps 5").out.endswith("inference: {}\nmax_steps: 5\n")


def test_explain_names_the_included_file(run):
    outcome = run("explain --dialect hydra app/conf/main.yaml --key name --json")
    (source,) = outcome.json["origin"]["sources"]
    assert (source["path"], source["file"], source["line"]) == ("optim.lr", "app/conf/optim/adam.yaml", 1)


@pytest.mark.parametrize(
    "sides",
    [
        "app/conf/main.yaml -- optim.lr=2",
        "python -m app.train -- optim.lr=2",
        "--config-path app/conf --config-name main -- optim.lr=2",
        "app/conf/main.yaml 'app/conf/main.yaml optim.lr=2'",
    ],
)
def test_diff(run, sides):
    changes = run(f"diff --dialect hydra --json {sides}").json["changes"]
    assert [(change["path"], [effect["path"] for effect in change["effects"]]) for change in changes] == [
        ("optim.lr", ["name"])
    ]


def test_a_schema_checks_the_types_in_included_files(run, write):
    write("schema.py", SCHEMA)
    command = "validate --dialect hydra --schema schema.py:Run --json app/conf/main.yaml optim.decay=1"
    assert run(command).status == 0
    write("app/conf/optim/adam.yaml", "lr: fast")
    assert problems(run(command)) == [("bad-value", "app/conf/optim/adam.yaml", 1)]


def test_a_script_is_checked_as_far_as_it_can_be_known(run, write):
    assert run(f"validate --dialect hydra {write('run.sh', SCRIPT)}").status == 0
    write("run.sh", SCRIPT.replace("optim.lr", "optim.lrr").replace("name=", "nmae="))
    outcome = run("validate --dialect hydra --json run.sh")
    assert problems(outcome) == [("unknown-key", "run.sh", 4), ("unknown-key", "run.sh", 5)]


@pytest.mark.parametrize("unknown", ["--config-name=$NAME", "optim=$OPTIM"])
def test_a_launch_whose_files_only_the_shell_knows_gets_a_note(run, write, unknown):
    outcome = run(f"validate --dialect hydra {write('run.sh', f'python -m app.train {unknown} optim.other=1')}")
    assert outcome.status == 0 and "this launch is not checked" in outcome.out


def test_a_folder_is_checked_through_its_primary_configs(run, write):
    outcome = run("validate --dialect hydra --json app")
    assert (outcome.status, [result["files"] for result in outcome.json["results"]]) == (0, [["app/conf/main.yaml"]])
    write("app/conf/optim/sgd.yaml", "lr: [")
    assert problems(run("validate --dialect hydra --json app")) == [("syntax", "app/conf/optim/sgd.yaml", 1)]


def test_the_hook_checks_what_includes_a_changed_file(run, write):
    write("run.sh", SCRIPT)
    write("other.yaml", "a: ${absent}")
    outcome = run(f"validate --changed --dialect hydra --json {write('app/conf/optim/adam.yaml', 'rate: 1')}")
    assert set(problems(outcome)) == {
        ("unknown-key", "run.sh", 5),
        ("bad-reference", "app/conf/main.yaml", 2),
    }


def test_gym_configs_may_leave_values_to_later_layers(run, write):
    write("base.yaml", "agent: {model: '${policy_model_name}', key: '???'}")
    write("bench.yaml", "config_paths: [base.yaml]\nmine: {_inherit_from: agent}")
    assert run("validate --dialect gym bench.yaml").status == 1
    assert run("validate --dialect gym bench.yaml --partial").status == 0
    shown = run("show --dialect gym --json +config_paths=[bench.yaml] ++policy_model_name=m ++agent.key=k").json
    assert shown["mine"] == {"model": "m", "key": "k"}


def test_a_sweep_varies_keys_and_groups(run):
    outcome = run(
        "sweep --dialect hydra app/conf/main.yaml limit=9 --vary optim=adam,sgd --vary +seed=1,2 --out s --json"
    )
    points = [compose(args=shlex.split(point["launch"]), dialect="hydra") for point in outcome.json["points"]]
    assert [(point["name"], point["seed"]) for point in points] == [("lr1", 1), ("lr1", 2), ("lr9", 1), ("lr9", 2)]


def test_a_sweep_refuses_a_key_that_is_not_there(run):
    outcome = run("sweep --dialect hydra app/conf/main.yaml --vary optim.lrr=1,2 --out s")
    assert outcome.status == 1 and "did you mean optim.lr?" in outcome.err


def test_a_sweep_of_a_gym_config(run, write):
    write("base.yaml", "agent: {steps: 1, tools: []}")
    write("bench.yaml", "config_paths: [base.yaml]\nmine: {_inherit_from: agent, _delete_key: tools}")
    outcome = run("sweep --dialect gym bench.yaml --vary ++mine.steps=2,3 --out s --json")
    points = [compose(args=shlex.split(point["launch"]), dialect="gym") for point in outcome.json["points"]]
    assert [(point["mine"], "agent" in point) for point in points] == [({"steps": 2}, False), ({"steps": 3}, False)]


def test_explain_and_diff_tell_null_from_the_text_none(run, write):
    write("nulls.yaml", "limit: null\nlimits: [1, null]\n")
    assert "limit = null" in run("explain --dialect hydra nulls.yaml --key limit").out
    assert "limits = [1, null]" in run("explain --dialect hydra nulls.yaml").out
    assert 'limit = null -> "None"' in run("diff --dialect hydra nulls.yaml -- limit=None").out


def test_without_a_dialect_a_launch_or_file_of_hydras_is_told_of_the_option(run, write):
    write("ppo.yaml", "defaults: [_self_]\ntrainer: {nnodes: 1}\n")
    assert "--dialect hydra" in run("validate python3 -m app.train optim.lrr=2").err
    told = run("validate ppo.yaml").out
    assert "--dialect hydra" in told
    assert "looks like an overlay" not in told
