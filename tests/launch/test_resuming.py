"""Which changes keep a run from resuming."""

import pytest

from prime_configs import resume_conflicts

LORA = "--trainer.model.lora"


@pytest.mark.parametrize(
    ("before", "after", "path", "reason"),
    [
        ("", "--model.name Qwen/Qwen3-8B", "trainer.model.name", "another model"),
        ("--model.name Qwen/Qwen3-0.6B", "--model.name PrimeIntellect/Qwen3-0.6B", "trainer.model.name", "same shape"),
        ("", "--trainer.model.debug.num-layers 2", "trainer.model.debug.num_layers", "number of layers"),
        ("", LORA, "trainer.model.lora", "adapter"),
        (LORA, f"{LORA}.rank 32", "trainer.model.lora.rank", "another shape"),
        (LORA, f"{LORA}.target-modules q_proj", "trainer.model.lora.target_modules", "other modules"),
        ("", "--trainer.optim.type muon", "trainer.optim.type", "trainer.ckpt.skip_optimizer"),
    ],
)
def test_a_change_that_spoils_checkpoints(config, before, after, path, reason):
    [conflict] = resume_conflicts(config(before), config(after))
    assert conflict.path == path
    assert reason in conflict.reason


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "--trainer.optim.lr 1e-5 --deployment.num-train-gpus 4 --max-steps 900"),
        (LORA, f"{LORA}.alpha 8"),
        (f"{LORA}.target-modules q_proj k_proj", f"{LORA}.target-modules k_proj q_proj"),
        ("", "--ckpt --trainer.optim.type muon --trainer.ckpt.skip-optimizer"),
    ],
)
def test_a_change_that_does_not(config, before, after):
    assert resume_conflicts(config(before), config(after)) == []


def test_releases_and_kinds_are_compared_by_their_facts(config):
    assert resume_conflicts(config(release="0.5.1"), config()) == []
    assert resume_conflicts(config(kind="inference"), config(LORA)) == []
    assert [conflict.path for conflict in resume_conflicts(config(LORA), config(kind="sft"))] == ["model.lora"]


def test_sources_without_curricula_may_change(config):
    assert resume_conflicts(config(), config("--orchestrator.train.source.0.name other")) == []
