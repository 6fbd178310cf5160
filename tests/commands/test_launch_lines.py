"""Launch lines that work here, and what prime-rl's own parser needs instead."""

import pytest


def hints(run, line, file="old.toml"):
    (result,) = run(f"validate --json @ {file} {line}").json["results"]
    return [item["hint"] for item in result["diagnostics"] if item["code"] == "launch-line"]


@pytest.mark.parametrize(
    ("line", "spelling"),
    [
        ("max_steps=3", "--max-steps 3"),
        ("trainer.optim.max_norm=null", "--trainer.optim.max-norm None"),
        ("trainer.model.fp8=yes", "--trainer.model.fp8=yes"),
        ("--trainer.optim.lr=1e-5", "--trainer.optim.lr 1e-5"),
        ("--model.name=Qwen/Qwen3-4B", "--model.name Qwen/Qwen3-4B"),
        ("--slurm=None", "--slurm None"),
        ("--trainer.log.ranks-filter=[0,1]", "--trainer.log.ranks-filter '[0, 1]'"),
        ("--trainer.model.lora.target-modules q k", """--trainer.model.lora.target-modules '["q", "k"]'"""),
        ("""--wandb '{"name": "a"}'""", "--wandb.name a"),
        ("--inference.kv-cache-offload", "--inference.kv-cache-offload '{}'"),
        ("--no-inference.kv-cache-offload", "--inference.kv-cache-offload None"),
        ("--no-orchestrator.renderer", "--orchestrator.renderer None"),
        ("--no-dry_run", "--dry-run=false"),
        ("--trainer.model.ac_offloading", "--trainer.model.ac-offloading"),
        ("--dry-run yes", "--dry-run=yes"),
        ("--orchestrator.inference-metrics-roles None", "--orchestrator.inference-metrics-roles=None"),
        ("--inference.vllm-extra.a=1", "--inference.vllm-extra.a 1"),
        ("--weight-broadcast @ empty.toml", "--weight_broadcast @ empty.toml"),
        ("@empty.toml", "@ empty.toml"),
        ("--wandb.name a --wandb.shared false", "--no-wandb.shared"),
    ],
)
def test_a_spelling_is_offered_that_prime_rl_reads(run, write, line, spelling):
    write("empty.toml", "")
    assert hints(run, line) == [f"write {spelling}"]
    assert hints(run, spelling) == []


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("--orchestrator.train.env.0.id b", "in a file"),
        ("--orchestrator.client.base-url http://a http://b", "in a file"),
        ("--tokenizer.chat-template '{{ x }}'", "in a file"),
        ("--trainer.model '{}'", "in a file"),
        ("--dry-run @ empty.toml", "before the flags"),
        ("--trainer @ empty.toml --trainer @ empty.toml", "merge the files"),
    ],
)
def test_where_there_is_no_such_spelling(run, write, line, advice):
    write("empty.toml", "")
    (hint,) = hints(run, line)
    assert advice in hint


def test_ordinary_flags_get_no_warning(run):
    line = "--max_steps=3 --no-dry-run --ckpt --no-inference.enable-lora --trainer.log.ranks-filter 0 1 --model.name x"
    assert hints(run, line) == []


def test_a_shared_number_that_prime_rl_would_compare_as_text(run, write):
    write("steps.toml", "trainer.max_steps = 5")
    assert hints(run, "@ steps.toml --max-steps 5", "new.toml") == ["set only one of them"]
