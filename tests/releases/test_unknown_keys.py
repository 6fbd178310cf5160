"""What is said of a key that a built-in release lacks: one from a later prime-rl, or from another tool."""

import pytest
from releases.cases import BOTH, report_on

from prime_configs import BaseConfig, check, schema_for
from prime_configs.checking.verdict import LaunchInput, verdict_on
from prime_configs.core.errors.suggestions import synonym_paths
from prime_configs.loading.loader import Policy
from prime_configs.releases import RELEASES
from prime_configs.releases.common.synonyms import SYNONYMS

FORK = "a newer prime-rl or a fork may have it"


def errors_of(report):
    return [item for item in report.diagnostics if item.severity == "error"]


def unpinned(write, text, name="config.toml"):
    return verdict_on(LaunchInput(["@", str(write(name, text.replace("; ", "\n")))]), None, None, Policy())


@pytest.mark.parametrize("release", BOTH)
def test_keys_from_a_later_prime_rl_give_one_error_that_asks_for_a_checkout(release):
    snippet = "monitors.wandb = {}; inference.vllm.seed = 1; orchestrator.concurrency = {}; seq_len = 'x'"
    (error,) = report_on("rl", release, snippet).diagnostics
    assert (error.code, error.fix.needs_checkout) == ("other-release", True)
    assert all(key in error.message for key in ("monitors", "inference.vllm", "orchestrator.concurrency"))
    assert "--release ../prime-rl" in error.hint


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("vllm.model = 'a'", "inference"),
        ("data.name = 'a'; eval.interval = 5; eval.source = []", "sft"),
        ("trainer = {}; orchestrator.renderer.name = 'gemma4'", "rl"),
        ("[trainer]; [[orchestrator.train.source]]; legacy.id = 'a'; curriculum = {}", "rl"),
    ],
)
def test_a_later_file_is_recognised_whatever_its_kind(write, text, kind):
    verdict = unpinned(write, text)
    assert (verdict.kind, [error.fix.needs_checkout for error in errors_of(verdict)]) == (kind, [True])


def test_an_old_key_that_came_back_is_said_to_be_both():
    (error,) = errors_of(report_on("rl", "0.8", "clean = true"))
    assert "newer than 0.8 has it again" in error.message


@pytest.mark.parametrize(
    "text",
    [
        "[trainer]; [[orchestrator.train.env]]; taskset.id = 'a'; harness.id = 'null'",
        "[trainer]; [[orchestrator.train.env]]; id = 'a'; group_size = 4",
        "[trainer]; [orchestrator]; algo.type = 'grpo'; train.env = [{id = 'a'}]; eval.env = [{id = 'a'}]",
    ],
)
def test_a_file_from_between_the_releases_is_pointed_to_migrate(write, text):
    verdict = unpinned(write, text)
    pinned = check(schema_for("rl", "0.5.1"), verdict.launch.files[0])
    assert verdict.release.name == "0.8"
    for errors in (errors_of(verdict), errors_of(pinned)):
        assert errors and all("prime-configs migrate" in error.hint for error in errors)


def test_a_typo_in_a_section_that_later_moved_is_still_a_typo():
    (error,) = errors_of(report_on("orchestrator", "0.5.1", "train.env = [{id = 'a', rato = 1}]"))
    assert error.hint == "did you mean ratio?"


def test_only_a_built_in_schema_suggests_that_a_fork_may_have_a_key():
    class Extended(schema_for("trainer", "0.8")):
        extra: int = 0

    class Own(BaseConfig):
        size: int = 0

    hints = [check(cls, {"zzz": 1}).diagnostics[0].hint for cls in (schema_for("trainer", "0.8"), Extended, Own)]
    assert FORK in hints[0]
    assert hints[1:] == [None, "the keys here are size"]


@pytest.mark.parametrize(
    ("kind", "snippet", "key"),
    [
        ("rl", "trainer.model.gradient_checkpointing = true", "trainer.model.ac"),
        ("sft", "gradient_checkpointing = true", "model.ac"),
        ("rl", "orchestrator.num_generations = 8", "orchestrator.group_size"),
        ("rl", "inference.tensor_parallel_size = 2", "inference.parallel.tp"),
        ("rl", "trainer.model.expert_parallel = 2", "trainer.model.ep"),
        ("rl", "inference.expert_parallel = true", "inference.enable_expert_parallel"),
        ("rl", "trainer.gradient_accumulation_steps = 2", "orchestrator.batch_size"),
        ("orchestrator", "train_batch_size = 2", "batch_size"),
        ("rl", "trainer.model.lora.r = 8", "trainer.model.lora.rank"),
        ("rl", "actor_rollout_ref.rollout.n = 8", "orchestrator.group_size"),
        ("rl", "rollout.n = 8", "orchestrator.group_size"),
        ("orchestrator", "train.source = [{legacy.id = 'a', weight = 2}]", "train.source.0.ratio"),
    ],
)
def test_a_word_from_another_tool_leads_to_the_nearest_key_for_it(kind, snippet, key):
    (error,) = errors_of(report_on(kind, "0.8", snippet))
    assert error.hint.endswith(f" is {key}")


def test_every_word_leads_somewhere_in_every_release():
    for release in RELEASES:
        roots = [schema_for(kind, release) for kind in ("rl", "sft")]
        assert [w for w in SYNONYMS if not any(synonym_paths(root, tuple(w.split("."))) for root in roots)] == []


def test_an_own_schema_can_have_synonyms():
    class Own(BaseConfig):
        size: int = 0

        @classmethod
        def __synonyms__(cls):
            return {"width": ["layer.dim", "size"]}

    assert check(Own, {"width": 1}).diagnostics[0].hint == "the key for that is size"
