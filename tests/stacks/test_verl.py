import pytest
from stacks.conftest import MINIATURES, VERL, named, only, problems, unchecked

ACTOR, ROLLOUT, MODEL = (f"actor_rollout_ref.{part}" for part in ("actor", "rollout", "model"))


def test_a_sound_launch_passes_without_a_word(check):
    result = check("verl", VERL)
    assert (result.ok, result.diagnostics, result.kind) == (True, (), "verl.trainer.main_ppo")


@pytest.mark.parametrize(
    ("word", "code", "hint"),
    [
        (f"{ACTOR}.optim.lrr=1", "unknown-key", f"{ACTOR}.optim.lr?"),
        (f"{ACTOR}.optim.lr=fast", "bad-value", None),
        (f"{ACTOR}.use_kl_loss=Flase", "bad-value", None),
        (f"{ACTOR}.ppo_mini_batch_size=2.5", "bad-value", None),
        (f"{ACTOR}.loss_agg_mode=token_mean", "bad-value", '"token-mean"?'),
        (f"+{ROLLOUT}.max_tokenz=9", "unknown-key", "max_tokens?"),
        (f"+{ACTOR}.optim.decay=1", "unknown-key", None),
        ("algorithm.adv_estimator=gpro", "bad-value", '"grpo"?'),
        (f"{ACTOR}.policy_loss.loss_mode=gsp0", "bad-value", '"gspo"?'),
        (f"{ROLLOUT}.name=hf", "conflict", "base.py:7"),
        (f"{ROLLOUT}.name=vlm", "bad-value", '"vllm"?'),
        (f"+{ROLLOUT}.seed=None", "bad-value", "write null"),
        ("trainer.logger=consle", "bad-value", '"console"?'),
        ("reward.reward_manager.name=dapoo", "bad-value", '"dapo"?'),
        ("trainer.nnodes=two", "bad-value", None),
    ],
)
def test_one_mistake_is_one_error_at_its_override(check, word, code, hint):
    result = check("verl", f"{VERL} {word}")
    error = only(result)
    assert (result.ok, error.code, error.origin) == (False, code, word)
    assert hint is None or error.hint.endswith(hint)


def test_a_rule_names_the_keys_that_it_read_and_no_others(check):
    error = only(check("verl", f"{VERL} data.train_batch_size=63 {ACTOR}.optim.lr=0.1"))
    assert (error.origin, error.message) == ("data.train_batch_size=63", "the rollouts do not spread evenly")
    assert named(error) == ["data.train_batch_size", f"{ROLLOUT}.n", "trainer.n_gpus_per_node", "trainer.nnodes"]


def test_a_key_is_followed_through_the_argument_that_it_is_passed_as(check):
    error = only(check("verl", f"{VERL} {ACTOR}.ppo_mini_batch_size=128"))
    assert named(error) == [f"{ACTOR}.ppo_mini_batch_size", "data.train_batch_size"]


def test_independent_mistakes_come_in_one_run(check):
    words = f"{ACTOR}.optim.lr=fast data.train_batch_size=63 +{ROLLOUT}.typo=1 {ACTOR}.loss_agg_mode=mean"
    assert {path for _, path in problems(check("verl", f"{VERL} {words}"))} == {
        f"{ACTOR}.optim.lr",
        "data.train_batch_size",
        f"{ROLLOUT}.typo",
        f"{ACTOR}.loss_agg_mode",
    }


def test_a_default_that_has_to_be_set_is_an_error_in_its_file(check):
    result = check("verl", "python3 -m verl.trainer.main_ppo")
    assert {path for _, path in problems(result)} == {"critic.micro_batch_size", f"{ROLLOUT}.name"}
    assert all(item.file.endswith("ppo_trainer.yaml") and item.line for item in result.diagnostics)


def test_a_misspelt_key_has_no_echo_in_the_rule_that_misses_it(check):
    result = check("verl", f"{VERL} algorithm.adv_estimator=gae critic.micro_batch_siz=2")
    assert [code for code, _ in problems(result)] == ["unknown-key"]


def test_text_for_a_switch_without_a_field_is_a_warning(check):
    result = check("verl", f"{VERL} trainer.val_before_train=Flase")
    assert (result.ok, problems(result)) == (True, [("stays-text", "trainer.val_before_train")])


def test_text_with_a_digit_is_text_too_unless_it_is_a_range(check):
    assert problems(check("verl", f"{VERL} trainer.total_epochs=2k")) == [("stays-text", "trainer.total_epochs")]
    assert problems(check("verl", f"{VERL} trainer.total_epochs=0.5_4.0")) == []


def test_an_assertion_without_words_is_quoted(check):
    error = only(check("verl", f"{VERL} trainer.logger=[console,pen]"))
    assert (error.path, error.message) == ("trainer.logger", "this fails: assert name in self.known")


def test_an_added_key_that_is_almost_one_of_the_defaults_is_a_warning(check):
    result = check("verl", f"{VERL} +trainer.total_epoch=3 +trainer.my_own=1")
    assert (result.ok, problems(result)) == (True, [("near-miss", "trainer.total_epoch")])


def test_a_failure_that_a_placeholder_caused_is_not_checked(check):
    result = check("verl", f"{VERL} +{MODEL}.needs_layers=28")
    assert (result.ok, problems(result)) == (True, [])
    assert MODEL in unchecked(result)


def test_a_library_of_the_users_may_register_more_names(check):
    result = check("verl", f"{VERL} {ROLLOUT}.name=mine {MODEL}.external_lib=my_engines")
    assert result.ok and "each registered name" in unchecked(result)


def test_a_name_that_is_imported_need_not_be_registered(check):
    assert check("verl", f"{VERL} reward.reward_manager.source=importlib reward.reward_manager.name=Mine").ok


def test_another_program_gets_its_types_checked_and_no_more(check):
    assert "its start-up" in unchecked(check("verl", "python3 -m verl.trainer.sft_trainer"))
    assert problems(check("verl", "python3 -m verl.trainer.sft_trainer optim.lr=fast")) == [("bad-value", "optim.lr")]


def test_our_checks_of_the_run_follow_their_verdict(check):
    result = check("verl", f"{VERL} {ROLLOUT}.n=1")
    assert (result.ok, problems(result)) == (True, [("wasted-run", f"{ROLLOUT}.n")])


def test_a_script_is_judged_with_what_the_shell_leaves_open(check, write):
    write("job.sh", f"{VERL} \\\n  data.train_files=$HOME/a.parquet \\\n  trainer.nnodes=$NODES {ROLLOUT}.n=1\n")
    result = check("verl", "job.sh")
    assert (result.ok, [code for code, _ in problems(result)]) == (True, ["wasted-run"])
    write("job.sh", f"{VERL} \\\n  data.train_files=$HOME/a.parquet \\\n  data.train_batch_size=63\n")
    error = only(check("verl", "job.sh"))
    assert (error.file, error.line, error.column) == ("job.sh", 3, 3)


def test_a_rule_that_needs_a_value_of_the_shells_is_not_checked(check, write):
    write("job.sh", f"{VERL} data.train_batch_size=63 trainer.n_gpus_per_node=$GPUS\n")
    result = check("verl", "job.sh")
    assert result.ok and "verl's validation" in unchecked(result)


def test_a_script_that_runs_a_module_which_the_tree_lacks_fails(check, write):
    write("job.sh", "python3 -m verl.trainer.main_gone trainer.nnodes=2\n")
    result = check("verl", "job.sh")
    assert (result.ok, only(result).code, only(result).line) == (False, "unreadable-file", 1)


def test_a_config_of_ones_own_finds_the_trees_groups(check, write):
    searchpath = "hydra:\n  searchpath: [pkg://verl.trainer.config]\n"
    write("mine.yaml", f"{searchpath}defaults: [ppo_trainer, _self_]\ndata:\n  train_batch_size: 63\n")
    error = only(check("verl", f"mine.yaml algorithm.adv_estimator=grpo {ROLLOUT}.name=vllm"))
    assert (error.code, error.file, error.line) == ("conflict", "mine.yaml", 5)


@pytest.mark.slow
def test_a_mistake_in_the_trees_own_file_is_found(run, copy):
    actor = copy("verl") / "verl/trainer/config/actor/dp_actor.yaml"
    actor.write_text(actor.read_text() + "clip: 1\n")
    done = run(f"validate {VERL} --release ./verl")
    assert done.status == 1 and "dp_actor.yaml:11:1: error[unknown-key]" in done.out


@pytest.mark.slow
def test_the_other_commands(run):
    release = f"--release {(MINIATURES / 'verl').as_posix()}"
    assert run(f"show {release} --json {VERL} model_engine=megatron").json["model_engine"] == "megatron"
    assert "dp_actor.yaml:10" in run(f"explain {release} --key {ACTOR}.optim.lr {VERL}").out
    assert "data.train_batch_size" in run(f"diff {release} '{VERL}' '{VERL} data.train_batch_size=32'").out
    assert len(run(f"explain {release} --json {VERL}").json["written"]) == 2
    assert "wasted-run" in run(f"sweep {release} --vary {ROLLOUT}.n=1,2 {VERL}").out
    keys = {key["path"]: key for key in run(f"keys {release} --json").json["keys"]}
    assert keys["data.train_batch_size"]["description"] == "The prompts of one step."
    assert keys[f"{ACTOR}.optim.lr"]["type"] == "a number"
    sweep = run(f"sweep {release} --out points --json --skip-invalid --vary data.train_batch_size=32,63 {VERL}").json
    assert (len(sweep["points"]), len(sweep["skipped"])) == (1, 1)
