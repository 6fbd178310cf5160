import os

import pytest
from stacks.conftest import MINIATURES, SKYRL, named, only, problems, unchecked


def test_a_sound_launch_passes_and_makes_no_folder(check):
    result = check("skyrl", f"{SKYRL} trainer.epochs=2")
    assert (result.ok, problems(result), os.listdir()) == (True, [], [])


def test_an_old_key_that_its_loader_drops_is_said_and_is_no_error(check):
    result = check("skyrl", f"{SKYRL} trainer.old_switch=true")
    assert (result.ok, problems(result)) == (True, [("dropped", "trainer.old_switch")])


@pytest.mark.parametrize(
    ("word", "code"),
    [
        ("trainer.epochz=2", "unknown-key"),
        ("trainer.epochs=two", "bad-value"),
        ("trainer.strategy=fsdp3", "bad-value"),
        ("trainer.logger=wanb", "bad-value"),
        ("trainer.restart=first", "conflict"),
        ("trainer.train_batch_size=50", "conflict"),
    ],
)
def test_one_mistake_is_one_error_at_its_override(check, word, code):
    error = only(check("skyrl", f"{SKYRL} {word}"))
    assert (error.code, error.origin) == (code, word)


def test_the_trainers_own_check_names_the_default_that_does_not_fit(check):
    error = only(check("skyrl", f"{SKYRL} trainer.critic=m trainer.placement.policy_gpus=4"))
    assert error.origin == "trainer.placement.policy_gpus=4"
    assert "trainer.placement.critic_gpus = 1 (default)" in error.related


def test_a_variable_of_the_cluster_is_not_checked_and_hides_no_mistake(check):
    assert "$MINIATURE_WANDB_KEY" in unchecked(check("skyrl", f"{SKYRL} trainer.logger=wandb"))
    error = only(check("skyrl", f"{SKYRL} trainer.logger=wandb trainer.mini_batch_size=7"))
    assert named(error) == ["trainer.mini_batch_size", "trainer.train_batch_size"]


def test_a_program_with_a_class_of_its_own(check):
    assert check("skyrl", "python -m examples.main_dapo overlong=1").ok
    assert problems(check("skyrl", "python -m examples.main_dapo overlong=-1")) == [("conflict", "overlong")]
    assert problems(check("skyrl", f"{SKYRL} overlong=1")) == [("unknown-key", "overlong")]


def test_a_program_outside_the_tree_runs_only_from_the_import_path(check, write):
    write("mine/main.py", (MINIATURES / "skyrl/examples/main_dapo.py").read_text())
    result = check("skyrl", "python mine/main.py overlong=-1")
    assert result.ok and "the launch" in unchecked(result) and "--import-path" in only(result).message
    assert not check("skyrl", "python mine/main.py overlong=-1", "--import-path", "mine").ok


def test_a_script_keeps_text_that_only_the_shell_knows(check, write):
    write("job.sh", f"uv run --isolated {SKYRL} trainer.epochs=$N trainer.critic=$MODEL \\\n  trainer.epochz=1 $@\n")
    error = only(check("skyrl", "job.sh"))
    assert (error.code, error.line, error.hint) == ("unknown-key", 2, "did you mean epochs?")


@pytest.mark.slow
def test_the_other_commands(run):
    release = f"--release {(MINIATURES / 'skyrl').as_posix()}"
    assert run(f"show {release} --resolved --json {SKYRL} trainer.epochs=3").json["trainer"]["mini_batch_size"] == 16
    assert "trainer.epochs=3" in run(f"explain {release} --key trainer.epochs {SKYRL} trainer.epochs=3").out
    assert "trainer.epochs" in run(f"diff {release} '{SKYRL}' '{SKYRL} trainer.epochs=3'").out
    assert "trainer.placement.critic_gpus" in run(f"keys {release} critic").out
    sweep = run(f"sweep {release} --out points --json --skip-invalid --vary trainer.mini_batch_size=8,7 {SKYRL}").json
    assert sweep["points"][0]["launch"] == "python3 -m skyrl.train.entrypoints.main_base trainer.mini_batch_size=8"
    assert (len(sweep["points"]), len(sweep["skipped"])) == (1, 1)
