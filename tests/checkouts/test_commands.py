"""Every command, and its Python form, works on a checkout."""

import pickle
import sys
from pathlib import Path

import jsonschema
import pytest
import tomli

import prime_configs as pc
from prime_configs.tools.sweep import forks

RELEASE = "--release ./prime-rl"
GPUS = """\
max_steps = 5
[trainer]
[orchestrator]
rollouts_per_example = 4
[inference]
[deployment]
num_infer_gpus = 4
"""


def test_a_kind_is_any_script_that_loads_a_config(clone, run, write):
    write("mine.toml", "model = 'a'\nexamples = 3\n")
    assert "ok (evals, release" in run(f"validate mine.toml {RELEASE}").out
    status, _, err = run(f"validate mine.toml --kind dashboard {RELEASE}")
    assert (status, "choose rl or evals" in err) == (2, True)


def test_many_files_start_one_worker(clone, run, write, monkeypatch):
    from prime_configs.foreign import process

    started, start = [], process._Process
    monkeypatch.setattr(process, "_Process", lambda *arguments: started.append(1) or start(*arguments))
    write("runs/evals.toml", "model = 'a'")
    for number in range(5):
        write(f"runs/{number}.toml", GPUS)
    assert "6 configs checked: 6 ok" in run(f"validate runs {RELEASE}").out
    assert len(started) == 1


def test_show_writes_what_loads_back_the_same(clone, run, write):
    write("rl.toml", GPUS)
    assert tomli.loads(run(f"show rl.toml {RELEASE}").out) == tomli.loads(GPUS)
    write("whole.toml", run(f"show rl.toml --resolved {RELEASE}").out)
    assert (
        run(f"show whole.toml --resolved --json {RELEASE}").json
        == run(f"show rl.toml --resolved --json {RELEASE}").json
    )


def test_explain_names_the_written_keys_that_a_value_depends_on(judge):
    config = judge(GPUS).config
    replicas = pc.explain(config, "inference.replicas").origin
    assert (replicas.state, [(key.path, key.line) for key in replicas.sources]) == (
        "derived",
        [("deployment.num_infer_gpus", 7)],
    )
    assert pc.explain(config, "max_steps").feeds == ("trainer.max_steps",)
    assert pc.explain(config, "orchestrator.group_size").origin.line == 4
    lr = pc.explain(config, "trainer.optim.lr")
    assert (lr.origin.state, lr.description, lr.default) == ("default", "The peak learning rate.", 1e-6)
    assert [origin.path for origin in pc.explain(config).derived] == ["trainer.max_steps", "inference.replicas", "name"]


def test_explain_finds_a_dependency_on_a_key_that_is_written_as_its_default(judge):
    config = judge("[trainer]\n[orchestrator]\n[inference]\n[deployment]\nnum_infer_gpus = 1\n").config
    assert pc.explain(config, "deployment.num_infer_gpus").feeds == ("inference.replicas",)


def test_explain_finds_a_dependency_on_a_key_that_feeds_another_its_default(clone):
    clone.edit("AdamWConfig()\n    max_steps: int | None = None", "AdamWConfig()\n    max_steps: int | None = 5")
    config = pc.load(pc.schema_for("rl", "./prime-rl"), "rl.toml", {"max_steps": 5})
    assert pc.explain(config, "max_steps").feeds == ("trainer.max_steps",)


@pytest.mark.filterwarnings("ignore:.*nothing to train on")
def test_diff_tells_causes_from_effects(judge):
    config = judge(GPUS).config
    (change,) = pc.diff(config, pc.override(config, {"deployment.num_infer_gpus": 2}))
    assert (change.path, [effect.path for effect in change.effects]) == (
        "deployment.num_infer_gpus",
        ["inference.replicas"],
    )


def test_a_source_goes_by_its_taskset(judge):
    config = judge("[trainer]\n[[orchestrator.train.source]]\nenv.taskset.id = 'counting'\nratio = 2").config
    assert pc.explain(config, "orchestrator.train.source[counting].ratio").value == 2


def test_two_checkouts_differ_by_neither_random_names_nor_their_own_paths(clone, fork, run):
    line = "diff rl.toml rl.toml --release-a ./prime-rl --release-b ./fork"
    assert "No differences" in run(line).out
    fork.edit("= 128", "= 64")
    (change,) = run(f"{line} --json").json["changes"]
    assert [(effect["path"], effect["after"]["value"]) for effect in change["effects"]] == [
        ("orchestrator.batch_size", 64)
    ]


def test_keys_searches_its_fields_and_docstrings(clone, run):
    (key,) = run(f"keys peak --json {RELEASE}").json["keys"]
    assert (key["path"], key["bounds"], key["default"]) == ("trainer.optim.lr", "above 0", 1e-6)
    assert "env.agent.max_turns" in run(f"keys max_turns {RELEASE}").out


def test_the_json_schema_refuses_typos_and_leaves_plugins_open(clone, run):
    validator = jsonschema.Draft202012Validator(run(f"schema rl {RELEASE}").json)
    assert validator.is_valid({"orchestrator": {"train": {"source": [{"env": {"taskset": {"highest": 1}}}]}}})
    assert not validator.is_valid({"trainer": {"optim": {"lrr": 1}}})


def test_releases_lists_a_pinned_checkout_beside_the_built_in_ones(clone, run, write):
    write("pyproject.toml", "[tool.prime-configs]\nrelease = './prime-rl'\n")
    write("rl.toml", "name = 'a'\n[trainer]\n[orchestrator]\n")
    assert [item["release"] for item in run("releases --json").json["releases"]] == ["0.5.1", "0.8", "./prime-rl"]
    assert [item["ok"] for item in run("releases rl.toml --json").json["releases"]] == [False, False, True]


@pytest.mark.filterwarnings("ignore:.*nothing to train on")
def test_a_config_is_a_model_that_saves_and_reloads(judge):
    config = judge(GPUS, "--trainer.optim.max-norm", "None").config
    assert pc.loads(type(config), pc.dumps(config)) == config
    assert type(config)(trainer={}, orchestrator={}, max_steps=2).trainer.max_steps == 2
    assert config.model_dump(exclude_none=True)["trainer"]["optim"]["max_norm"] == "None"
    with pytest.raises(TypeError, match="save it with dumps"):
        pickle.dumps(config)


@pytest.mark.skipif(sys.platform != "linux", reason="forks are only used on Linux")
def test_a_sweep_on_several_cores_gives_what_one_does(clone, run, monkeypatch):
    line = f"sweep rl.toml {RELEASE} --vary trainer.optim.lr=1e-6,-1,3e-6,4e-6,5e-6,6e-6 --skip-invalid"
    monkeypatch.setattr(forks, "_LEAST_SHARE", 1)
    results = []
    for cores in (3, 1):
        monkeypatch.setattr(forks, "_usable_cores", lambda cores=cores: cores)
        outcome = run(f"{line} --out rates")
        results.append((outcome.err, {file.name: file.read_text() for file in Path("rates").iterdir()}))
        Path("rates").rename(f"on-{cores}")
    assert results[0] == results[1]
    assert len(results[0][1]) == 5


def test_a_source_is_named_by_its_env_and_its_taskset(clone, run, write):
    head = "class EnvConfig(BaseConfig):\n"
    clone.edit(head, f"{head}    id: str = ''\n", file="deps/verifiers/verifiers/v1/__init__.py")
    source = "[[orchestrator.train.source]]\nenv = {{ id = '{}', taskset.id = 'counting' }}\n"
    write("rl.toml", "[trainer]\n[orchestrator]\n" + source.format("duel") + source.format("solo"))
    status, out, _ = run("explain rl.toml --release ./prime-rl --key orchestrator.train.source[duel+counting].env.id")
    assert (status, '"duel"' in out) == (0, True)


def test_explain_lists_every_choice_of_a_tag(judge):
    tag = pc.explain(judge("[orchestrator]\n[trainer.optim]\ntype = 'sgd'\n").config, "trainer.optim.type")
    assert (tag.value, tag.accepts, tag.default) == ("sgd", '"adamw" or "sgd"', "adamw")


@pytest.mark.slow
def test_an_outdated_file_keeps_the_kind_in_its_name(clone, run, write):
    configs = "prime-rl/packages/prime-rl-configs/src/prime_rl/configs"
    head = "from prime_rl.configs.rl import BaseConfig, ModelConfig\n"
    write(f"{configs}/sft.py", f"{head}class SFTConfig(BaseConfig):\n    model: ModelConfig\n    steps: int = 1\n")
    write(f"{configs}/inference.py", f"{head}class InferenceConfig(BaseConfig):\n    vllm: dict = {{}}\n")
    write("runs/infer.toml", "model.name = 'a'")
    write("runs/infer_sizes.toml", "model.name = 'a'\nsteps = 1")  # Inference never had that key.
    write("runs/server.toml", "model.name = 'a'\nparallel.tp = 2")
    results = run(f"validate runs/infer.toml runs/infer_sizes.toml runs/server.toml --json {RELEASE}").json["results"]
    assert [(item["kind"], item["ok"]) for item in results] == [
        ("inference", False),
        ("sft", True),
        ("inference", False),
    ]
