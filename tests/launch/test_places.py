"""The table of facts, against the keys that were recorded from each revision."""

import pytest
from launch import places

from prime_configs import schema_for
from prime_configs.core.schema.shapes import Shape
from prime_configs.launch.verified import VERSIONS

KEYS = places.recorded()
# The facts that not every revision has, by the first and the last that does.
LIFETIMES = {
    ("0.5.1", "0.6"): "Orchestrator.advantage Server.prefill_nodes Server.decode_nodes",
    ("0.5.1", "0.7"): "Trainer.fp8 Trainer.loss_impl",
    ("0.5.1", "0.8"): "Job.bench Trainer.concurrent_runs Orchestrator.elastic EnvSource.package_id",
    ("0.5.1", "0.9"): "Trainer.skip_progress Trainer.cp_style Trainer.impl Trainer.lora_saved Trainer.offload_weights "
    "Trainer.momentum Trainer.metrics_port Trainer.quantized_broadcast Orchestrator.token_batch_size "
    "Orchestrator.eval_request_fields",
    ("0.6", "0.6"): "EnvSource.advantage",
    ("0.6", "0.11"): "Server.router Server.cache_offload",
    ("0.7", "0.11"): "Job.env_vars Server.env_vars Server.nodes_per_prefill Server.nodes_per_decode "
    "EnvSource.algorithm EnvSource.taskset_id",
    ("0.8", "0.9"): "Orchestrator.first_env_port",
    ("0.8", "0.11"): "Trainer.quantization Server.engine_port Server.quantization EnvSource.env_id EnvSource.env "
    "EnvSource.agent",
    ("0.9", "0.9"): "Trainer.fused_moe",
    ("0.9", "0.11"): "Job.run_name Job.run_dir Trainer.resume_dir Trainer.offload_gradients EnvSource.address",
    ("0.11", "0.11"): "Trainer.expert_quantization",
}
ONLY_SUPERVISED = {f"Trainer.{name}" for name in ("loss_impl", "dataset", "batch_size", "micro_batch_size", "renderer")}
SIZES_OF_A_JOB = {"Job.train_gpus", "Job.train_nodes", "Trainer.seq_len"}


def versions_with_each_fact(kind):
    found = {}
    for part, name, keys in places.places(kind):
        found.setdefault(f"{part.__name__}.{name}", set()).update(*(KEYS[kind].get(key, ()) for key in keys))
    return found


def lifetime(fact):
    first, last = next((span for span, facts in LIFETIMES.items() if fact in facts.split()), ("0.5.1", "0.11"))
    return set(VERSIONS[VERSIONS.index(first) : VERSIONS.index(last) + 1])


@pytest.mark.parametrize("kind", ["rl", "sft"])
def test_every_fact_has_a_place_in_every_revision_that_has_it(kind):
    found = versions_with_each_fact(kind)
    facts = found.keys() - ONLY_SUPERVISED if kind == "rl" else ONLY_SUPERVISED | SIZES_OF_A_JOB
    assert {fact: found[fact] for fact in facts} == {fact: lifetime(fact) for fact in facts}


def test_every_place_is_a_key_of_some_revision():
    used = {
        (part, name, at)
        for kind in ("rl", "sft")
        for part, name, keys in places.places(kind)
        for at, key in enumerate(keys)
        if key in KEYS[kind]
    }
    assert {(part, name, at) for part, name, keys in places.places("rl") for at in range(len(keys))} == used


@pytest.mark.parametrize("release", ["0.5.1", "0.8"])
@pytest.mark.parametrize("kind", ["rl", "sft"])
def test_the_built_in_releases_have_the_recorded_places(kind, release):
    wanted = {key for _, _, keys in places.places(kind) for key in keys}
    recorded = {key for key in wanted if release in KEYS[kind].get(key, ())}
    assert set(places.declared(Shape(schema_for(kind, release)))) & wanted == recorded


def test_the_packaged_places_are_up_to_date():
    assert places.VERIFIED.read_text(encoding="utf-8") == places.text(), "run python tests/launch/places.py"
