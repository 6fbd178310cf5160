"""The memory floor: against measured peaks, term by term, and against a card."""

import statistics
from pathlib import Path

import pytest
from launch.measured_peaks import comparison, markdown

from prime_configs import ConfigError, explain
from prime_configs.launch.gpus import gpu_named

WEIGHTS = 4.022e9 * 4 / 2**30
"""Qwen3-4B in fp32."""
NO_OFFLOAD = "--trainer.model.ac-offloading None --no-trainer.model.optim-cpu-offload"
MOE_NODES = (
    "--model.name Qwen/Qwen3-235B-A22B --deployment.type multi_node --slurm --deployment.num-train-nodes 16 "
    "--deployment.num-infer-nodes 2"
)


@pytest.fixture
def memory(config):
    return lambda flags="", gpu=None, **kind: explain(config(flags, **kind), gpu=gpu).run.memory


def test_the_floor_is_below_every_measured_peak_and_near_most():
    rows = comparison()
    shares = [floor / peak for _, peak, floor in rows]
    assert len(shares) == 55
    assert max(shares) < 1
    assert statistics.median(shares) > 0.75
    page = (Path(__file__).parents[2] / "docs" / "launch.md").read_text(encoding="utf-8")
    assert markdown(rows) in page, "paste what tests/launch/measured_peaks.py prints into docs/launch.md"


@pytest.mark.parametrize(
    ("flags", "copies"),
    [
        ("", (1, 1, 3)),
        ("--deployment.num-train-gpus 4", (1 / 4, 1 / 4, 3 / 4)),
        ("--deployment.num-train-gpus 4 --trainer.model.dp-replicate 2", (1 / 2, 1 / 2, 3 / 2)),
        ("--trainer.model.optimization-dtype bfloat16", (1 / 2, 1 / 2, 3 / 2)),
        ("--trainer.optim.type muon", (1, 1, 1)),
        ("--trainer.optim.type sign_sgd", (1, 1, 0)),
        ("--trainer.model.fsdp-cpu-offload --no-trainer.model.optim-cpu-offload", (0, 0, 0)),
    ],
)
def test_the_step_holds_weights_gradients_and_state(memory, flags, copies):
    step = memory(flags).trainer_terms["step"]
    assert list(step.values()) == pytest.approx([*(WEIGHTS * count for count in copies), 0, 0], rel=0.001)


def test_an_adapter_is_all_that_lora_trains(memory):
    # Rank 16 on Qwen3-4B's seven projections is 33.0 million parameters.
    assert memory("--trainer.model.lora").trainer_terms["step"]["gradients"] == pytest.approx(
        33.03e6 * 4 / 2**30, 0.001
    )


def test_offloaded_state_is_on_the_gpu_only_for_the_step(memory):
    assert memory().trainer_terms["loss"]["optimizer"] == 0
    assert memory(NO_OFFLOAD).trainer_terms["loss"]["optimizer"] == pytest.approx(2 * WEIGHTS, rel=0.001)


def test_checkpointing_keeps_each_layers_input_and_cp_shares_it(memory):
    def kept(flags):
        return memory(f"{NO_OFFLOAD} {flags}").trainer_terms["loss"]["activations"] * 2**30

    assert kept("") == 36 * 8192 * 2560 * 2
    assert kept("--deployment.num-train-gpus 2 --trainer.model.cp 2") == kept("") / 2
    assert kept("") < kept("--trainer.model.ac.freq 2") < kept("--trainer.model.ac None")


def test_one_micro_batch_has_no_gradients_during_its_forward_pass(memory):
    assert memory("--data.batch-size 1", kind="sft").trainer_terms["loss"]["gradients"] == 0
    assert memory("--data.batch-size 2", kind="sft").trainer_terms["loss"]["gradients"] > 0


def test_the_kv_cache_gets_what_the_weights_leave(memory):
    found = memory(gpu=80)
    per_sequence = 8192 * 36 * 2 * 8 * 128 * 2 / 2**30
    assert found.inference_gib == pytest.approx(WEIGHTS / 2, rel=0.001)
    assert (found.cached_sequences, found.sequence_length) == (int((72 - WEIGHTS / 2) / per_sequence), 8192)
    assert memory().cached_sequences is None


def test_experts_are_shared_by_the_engines_of_an_expert_parallel_group(memory):
    alone = memory(f"{MOE_NODES} --inference.parallel.tp 4").inference_gib
    shared = memory(
        f"{MOE_NODES} --inference.parallel.tp 4 --inference.parallel.dp 4 --inference.enable-expert-parallel"
    )
    assert (alone, shared.inference_gib) == pytest.approx((109.4, 30.1), abs=0.1)


def test_an_argument_that_moves_weights_leaves_no_floor(memory):
    assert memory("""--inference.vllm-extra '{"cpu_offload_gb": 4}'""").inference_gib is None


def test_a_huge_model_on_one_gpu_fits_neither_role(warnings):
    assert ["largest known card" in item for item in warnings("--model.name Qwen/Qwen3-235B-A22B")] == [True, True]
    trainer, server = warnings("--model.name Qwen/Qwen3-235B-A22B", gpu="H100")
    assert "out-of-memory model.name: each trainer GPU needs at least 4,378" in trainer
    assert "each inference GPU needs at least 437.8 GiB" in server


def test_the_hint_goes_by_the_largest_term(warnings):
    [activations] = warnings("--data.seq-len 32768", "0.5.1", "sft", gpu=80)
    assert "largest term is activations" in activations and "add [model.ac]" in activations
    [logits] = warnings("--data.seq-len 32768 --model.ac", "0.5.1", "sft", gpu=80)
    assert "largest term is logits" in logits and "liger_fused" in logits


def test_vllm_needs_room_for_one_sequence_of_the_whole_context(warnings):
    model = "--model.name Qwen/Qwen3-4B-Instruct-2507"
    [found] = warnings(model, kind="inference", gpu=24)
    assert "one sequence of 262,144 tokens" in found
    assert warnings(f"{model} --model.max-model-len 32768", kind="inference", gpu=24) == []


@pytest.mark.parametrize(
    ("word", "gib"),
    [("h100", 79.2), ("NVIDIA H200", 139.8), ("NVIDIA A100-SXM4-40GB", 40), ("RTX 4090", 24), ("4090", 24), (48, 48),
     ("23.5", 23.5), ("80GiB", 80), ("80 GB", 80), ("NVIDIA GH200 480GB", 96), ("NVIDIA GH200 120GB", 96),
     ("NVIDIA GH200 144G HBM3e", 144), ("NVIDIA RTX PRO 6000 Blackwell Server Edition", 96), ("NVIDIA H100 NVL", 94),
     ("NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition", 96), ("NVIDIA RTX 6000 Ada Generation", 48),
     ("NVIDIA H100 80GB HBM3", 80), ("NVIDIA H100 PCIe", 79.2), ("NVIDIA B300 SXM6 AC", 288), ("NVIDIA H20-3e", 141),
     ("NVIDIA GeForce RTX 3090 Ti", 24), ("NVIDIA A10G", 24), ("NVIDIA A100-SXM4-40GB MIG 3g.20gb", 20)],
)  # fmt: skip
def test_a_card_goes_by_name_or_size(word, gib):
    assert gpu_named(word).gib == gib


@pytest.mark.parametrize("word", ["", "H1000", "0", "-80", "nan", "1e999", "1.2.3", "TPU 80GB", True])
def test_any_other_card_is_refused(word):
    with pytest.raises(ConfigError, match="is not known"):
        gpu_named(word)
