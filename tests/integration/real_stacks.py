"""Ordinary mistakes, judged by the verl and SkyRL that are installed in $PACKAGES. `.ci/stacks` runs this."""

import os

import pytest

from prime_configs import Checker

ACTOR, ROLLOUT = "actor_rollout_ref.actor", "actor_rollout_ref.rollout"
SOUND = {
    "verl": f"""python3 -m verl.trainer.main_ppo algorithm.adv_estimator=grpo actor_rollout_ref.model.path=Qwen/Qwen3-4B
        {ACTOR}.ppo_micro_batch_size_per_gpu=2 {ROLLOUT}.name=vllm {ROLLOUT}.n=8
        {ROLLOUT}.log_prob_micro_batch_size_per_gpu=2""",
    "skyrl": "python -m skyrl.train.entrypoints.main_base trainer.logger=console",
}


@pytest.fixture(scope="module")
def check():
    with Checker() as checker:

        def check(stack, words=""):
            release = os.path.join(os.environ["PACKAGES"], stack)
            (result,) = checker.check("--release", release, "--", *f"{SOUND[stack]} {words}".split())
            return result, [(item.code, item.origin) for item in result.diagnostics if item.severity != "note"]

        yield check


@pytest.mark.parametrize("stack", SOUND)
def test_a_sound_launch_passes_their_validation(check, stack):
    result, problems = check(stack)
    assert (result.ok, problems) == (True, [])
    assert not [item for item in result.not_checked if "validation" in item.what]


@pytest.mark.parametrize(
    ("stack", "word", "code"),
    [
        ("verl", f"{ACTOR}.optim.lr=fast", "bad-value"),
        ("verl", f"{ACTOR}.loss_agg_mode=mean", "conflict"),
        ("verl", f"+{ROLLOUT}.temprature=1", "unknown-key"),
        ("verl", f"{ROLLOUT}.name=hf", "conflict"),
        ("verl", "algorithm.adv_estimator=gpro", "bad-value"),
        ("verl", "actor_rollout_ref.model.lora_rank=4096", "conflict"),
        ("verl", f"{ROLLOUT}.tensor_model_parallel_size=3", "fails-at-launch"),
        ("skyrl", "trainer.epochz=2", "unknown-key"),
        ("skyrl", "trainer.policy.optimizer_config.lr=fast", "bad-value"),
        ("skyrl", "trainer.train_batch_size=1000", "conflict"),
        ("skyrl", "generator.n_samples_per_prompt=1", "wasted-run"),
    ],
)
def test_a_mistake_is_placed_at_its_override(check, stack, word, code):
    assert check(stack, word)[1] == [(code, word)]


def test_skyrls_trainer_has_its_say(check):
    result, _ = check("skyrl", "trainer.critic.model.path=m trainer.placement.critic_num_gpus_per_node=2")
    assert not result.ok and "trainer.py" in result.diagnostics[0].hint
