"""`dumps`, `dump` and `override`."""

import os
import stat

import pytest
import tomli

import prime_configs as pc
from prime_configs.releases import v0_8

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")

PARTS = {"trainer": {}, "orchestrator": {}}


def saved(config, **options):
    return tomli.loads(pc.dumps(config, **options))


def test_what_was_given_is_saved_merged_and_typed():
    config = pc.load(pc.RLConfig, PARTS | {"max_steps": 1}, args=["--max-steps", "5", "--trainer.optim.lr", "1e-5"])
    assert saved(config) == {"max_steps": 5, "trainer": {"optim": {"lr": 1e-5}}, "orchestrator": {}}


@pytest.mark.parametrize("none", [None, "None"])
@pytest.mark.parametrize("resolved", [False, True])
def test_none_survives(none, resolved):
    config = pc.TrainerConfig(optim={"max_norm": none}, gc=none)
    assert saved(config, resolved=resolved)["optim"]["max_norm"] == "None"
    assert pc.loads(pc.TrainerConfig, pc.dumps(config, resolved)) == config


def test_exclude_none_keeps_a_none_that_is_not_the_default():
    dumped = pc.OrchestratorConfig(renderer=None, max_steps=None).model_dump(exclude_none=True, mode="json")
    assert (dumped["renderer"], dumped["max_steps"], "eval" in dumped) == ("None", "None", False)
    assert pc.OrchestratorConfig.model_validate(dumped).renderer is None


def test_a_true_null_on_a_shared_key_is_left_out():
    config = pc.load(pc.RLConfig, PARTS | {"wandb": None, "max_steps": None})
    assert saved(config) == PARTS
    assert "wandb" not in config.model_dump(exclude_none=True)
    assert saved(pc.load(pc.RLConfig, PARTS | {"wandb": "None"}))["wandb"] == "None"


@pytest.mark.parametrize(
    ("cls", "given", "key"),
    [
        pytest.param(
            pc.InferenceConfig, {"vllm_extra": {"a": {"b": None}}}, "vllm_extra.a.b", id="a null in an open table"
        ),
        pytest.param(pc.InferenceConfig, {"vllm_extra": {"a": [1, None]}}, "vllm_extra.a.1", id="a null in a list"),
        pytest.param(pc.InferenceConfig, {"vllm_extra": {"a": object()}}, "vllm_extra.a", id="an object"),
        pytest.param(pc.InferenceConfig, {"vllm_extra": {"a": {1: 2}}}, "vllm_extra.a", id="a key that is no text"),
        pytest.param(
            pc.InferenceConfig, {"vllm_extra": {"a": ["\ud800"]}}, "vllm_extra.a.0", id="half a surrogate pair"
        ),
        pytest.param(pc.InferenceConfig, {"seed": 10**5000}, "seed", id="a huge integer"),
        pytest.param(
            pc.RLConfig,
            PARTS | {"wandb": {"project": None}},
            "wandb.project",
            id="a null that neither spelling brings back",
        ),
    ],
)
def test_what_toml_cannot_hold_is_an_error_naming_the_key(cls, given, key):
    with pytest.raises(pc.ConfigError) as caught:
        pc.dumps(pc.load(cls, given))
    assert [(item.code, item.path) for item in caught.value.diagnostics] == [("unsavable", key)]


def test_the_spelling_that_won_still_wins_after_saving():
    config = pc.load(pc.OrchestratorConfig, {"teacher_model": {"model": {"name": "a"}}}, args=["--teacher", "None"])
    assert pc.loads(pc.OrchestratorConfig, pc.dumps(config)) == config


def test_a_part_is_saved_with_what_the_whole_filled_in():
    rl = pc.RLConfig(
        max_steps=7,
        trainer={"model": {"lora": {"rank": 8}}},
        orchestrator={"model": {"name": "Qwen/Qwen3-0.6B"}},
        inference={},
    )
    assert saved(rl.orchestrator)["student"]["model"]["lora"] == {"rank": 8, "alpha": 32.0, "name": "r8-a32.0"}
    for part in (rl.trainer, rl.orchestrator, rl.inference):
        assert pc.loads(type(part), pc.dumps(part)) == part


def test_under_env_only_what_was_written_is_saved():
    env = {"taskset": {"id": "t", "own_key": 1}, "agent": {"sampling": {"top_p": None}}}
    config = pc.load(v0_8.EnvServerConfig, {"env": env})
    table = saved(config, resolved=True)
    assert table["env"] == {"taskset": {"id": "t", "own_key": 1}, "agent": {"sampling": {}}}
    assert table["serve"]["pool"]["type"] == "elastic"
    assert pc.loads(v0_8.EnvServerConfig, pc.dumps(config)) == config


def test_an_override_is_resolved_afresh_and_acts_alike_on_a_saved_run():
    original = pc.load(pc.RLConfig, PARTS | {"model": {"name": "Qwen/Qwen3-4B"}})
    changes = {"model.name": "Qwen/Qwen3-8B", "orchestrator.batch-size": 64, "trainer.optim.max_norm": None}
    changed = pc.override(original, changes)
    assert (changed.trainer.tokenizer.name, changed.orchestrator.max_inflight_rollouts) == ("Qwen/Qwen3-8B", 64)
    assert changed.trainer.optim.max_norm is None
    assert original.trainer.model.name == "Qwen/Qwen3-4B"
    assert pc.override(pc.loads(pc.RLConfig, pc.dumps(original)), changes) == changed


def test_a_bad_override_names_itself():
    with pytest.raises(pc.ConfigError, match=r"override optim\.lrr: error\[unknown-key\]"):
        pc.override(pc.TrainerConfig(), {"optim.lrr": 1})


def test_dump_writes_through_a_link_and_keeps_the_mode(write):
    os.chmod(write("real.toml", "old"), 0o600)
    os.symlink("real.toml", "link.toml")
    pc.dump(pc.TrainerConfig(max_steps=3), "link.toml")
    assert pc.load(pc.TrainerConfig, "real.toml").max_steps == 3
    assert os.path.islink("link.toml")
    assert stat.S_IMODE(os.stat("real.toml").st_mode) == 0o600


def test_dump_refuses_a_name_that_would_load_as_another_format(write, tmp_path):
    with pytest.raises(pc.ConfigError, match=r"end the name in \.toml"):
        pc.dump(pc.TrainerConfig(), "run.json")
    assert list(tmp_path.iterdir()) == []


def test_what_is_no_config_or_no_text_is_a_type_error():
    for misuse in (lambda: pc.dumps({}), lambda: pc.override({}, {}), lambda: pc.loads(pc.TrainerConfig, b"")):
        with pytest.raises(TypeError, match=r"not (dict|bytes)"):
            misuse()


def test_a_failed_dump_leaves_the_old_file_and_nothing_else(write, monkeypatch, tmp_path):
    write("run.toml", "old")

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match=r"run\.toml"):
        pc.dump(pc.TrainerConfig(), "run.toml")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("run.toml", "old")]
