"""Weight broadcasts, benchmarks, LoRA and router replay in an `rl` config."""

import pytest
from releases.cases import BOTH, NEW, OLD, bad, cases, ok, report_on, warns

NCCL = 'weight_broadcast.type = "nccl"'
QUANTIZED = f"{NCCL}; weight_broadcast.quantize_in_weight_transfer = true"
CUSTOM = 'trainer.model.impl = "custom"'
OWN_NCCL = f"trainer.{NCCL}; orchestrator.{NCCL}"
LORA = "trainer.model.lora = {rank = 12, alpha = 1e-5}"
REPLAY = "trainer.enable_router_replay = true"
WORLD_SIZE = "orchestrator.weight_broadcast.inference_world_size"


@cases(
    BOTH,
    "NCCL's world size is the inference GPUs, before they are shared out",
    ok(
        f"{NCCL}; weight_broadcast.port = 1; deployment.num_infer_gpus = 4; inference.parallel = {{tp = 2, dp = 2}}",
        {"trainer.weight_broadcast.port": 1, WORLD_SIZE: 4, "inference.weight_broadcast.type": "nccl"},
    ),
    ok(NCCL, {WORLD_SIZE: 1}),
    bad(f"{NCCL}; inference.parallel.tp = -1", "inference.parallel.tp"),
    warns(
        f"{NCCL}; deployment.num_infer_gpus = 4; inference = {{}}",
        "mismatch deployment.num_infer_gpus",
        values={WORLD_SIZE: 1, "inference.parallel.dp": 4},
    ),
    "the shared broadcast replaces a part's own",
    warns(
        'weight_broadcast.type = "filesystem"; trainer.weight_broadcast.save_format = "torch"',
        "overwritten trainer.weight_broadcast",
        values={"trainer.weight_broadcast.save_format": "safetensors"},
    ),
    "NCCL needs an inference GPU",
    bad(f"{OWN_NCCL}; deployment.num_infer_gpus = 0", "deployment.num_infer_gpus"),
    warns(f"{NCCL}; deployment.num_infer_gpus = 0", "fails-at-launch deployment.num_infer_gpus"),
    "quantized transfer needs inference and the custom model",
    ok(f"{QUANTIZED}; {CUSTOM}; inference.enable_eplb = true"),
    bad(f"{QUANTIZED}; {CUSTOM}", "weight_broadcast.quantize_in_weight_transfer"),
    bad(f"{QUANTIZED}; inference = {{}}", "weight_broadcast.quantize_in_weight_transfer"),
    "balancing experts needs quantized transfer",
    bad(f"{NCCL}; inference.enable_eplb = true", "inference.enable_eplb"),
    "NCCL cannot send an adapter",
    bad(f"{NCCL}; {LORA}; inference = {{}}", "weight_broadcast.type"),
)
def test_the_weight_broadcast_is_set_up_in_each_part(case):
    case.verify("rl")


@cases(
    OLD,
    "the default is files, which ignore NCCL's keys",
    ok("inference = {}", {"weight_broadcast": None, "trainer.weight_broadcast.type": "filesystem"}),
    warns("weight_broadcast.port = 1", "no-effect weight_broadcast.port"),
    bad(
        f"weight_broadcast.quantize_in_weight_transfer = true; {CUSTOM}; inference = {{}}",
        "weight_broadcast.quantize_in_weight_transfer",
    ),
    "the parts' own broadcasts have to agree",
    bad(f"trainer.{NCCL}", "trainer.weight_broadcast.type"),
    warns(f"inference.{NCCL}", "mismatch inference.weight_broadcast.type"),
    ok(f"{OWN_NCCL}; inference.{NCCL}"),
    warns(f"{OWN_NCCL}; inference.{NCCL}; deployment.num_infer_gpus = 2", "mismatch trainer.weight_broadcast.type"),
    warns(f"{OWN_NCCL}; trainer.weight_broadcast.port = 1", "mismatch trainer.weight_broadcast.port"),
)
def test_broadcast_in_the_old_release(case):
    case.verify("rl")


@cases(
    NEW,
    "the default is NCCL where that can work",
    ok("inference = {}", {"weight_broadcast.type": "nccl", "inference.weight_broadcast.type": "nccl"}),
    ok("", {"weight_broadcast.type": "filesystem"}),
    ok(f"{LORA}; inference = {{}}", {"weight_broadcast.type": "filesystem"}),
    "a written broadcast needs its type, and replaces the parts' own",
    bad("weight_broadcast = {}", "weight_broadcast"),
    ok('weight_broadcast = {type = "nixl", host = "h"}', {"orchestrator.weight_broadcast.host": "h"}),
    warns(f"trainer.{NCCL}", "overwritten trainer.weight_broadcast"),
)
def test_broadcast_in_the_new_release(case):
    case.verify("rl")


@cases(
    BOTH,
    "bench gives the trainer fake data",
    ok(
        "bench = true; orchestrator.batch_size = 16",
        {"trainer.data.fake.batch_size": 16, "orchestrator.bench": True, "trainer.max_steps": None},
    ),
    warns("bench = true; trainer.data.fake.generate_samples = true", "overwritten trainer.data.fake"),
    "the launcher loses max_steps",
    warns("bench = true; max_steps = 9", "lost-at-launch bench", values={"trainer.max_steps": 9}),
    ok("bench = true; max_steps = 4"),
    "a part's own benchmark has to agree with the rest",
    ok("trainer.bench = {}; orchestrator.bench = true", {"trainer.max_steps": 4}),
    bad("orchestrator.bench = true", "orchestrator.bench"),
    bad("trainer.bench = {}; ckpt = {}", "trainer.bench"),
    bad("trainer.bench = {}; bench = true", "bench"),
    bad("trainer.bench = {}; orchestrator.bench = true; ckpt = {}", "ckpt"),
)
def test_a_benchmark_is_set_up_in_both_parts(case):
    case.verify("rl")


@pytest.mark.parametrize(("release", "cap"), [("0.5.1", "max_inflight_rollouts"), ("0.8", "max_inflight_episodes")])
def test_a_benchmark_of_token_batches_has_a_fixed_fake_batch(release, cap):
    config = report_on("rl", release, f"bench = true; orchestrator = {{token_batch_size = 9, {cap} = 9}}").config
    assert config.trainer.data.fake.batch_size == 32


@pytest.mark.parametrize("release", BOTH)
@pytest.mark.parametrize(("own", "name"), [("", "r12-a1e-05"), ('orchestrator.model.lora.name = "own"', "own")])
def test_the_adapter_follows_the_trainer(release, own, name):
    adapter = report_on("rl", release, f"{LORA}; {own}").config.orchestrator.policy.lora
    assert (adapter.name, adapter.rank, adapter.alpha) == (name, 12, 1e-5)


@cases(
    BOTH,
    "the adapter is the same in every part",
    ok(f"{LORA}; inference = {{}}", {"inference.enable_lora": True, "inference.max_lora_rank": 12}),
    ok(f"{LORA}; inference = {{}}; orchestrator.model.lora.rank = 12"),
    bad(f"{LORA}; orchestrator.model.lora.alpha = 2", "orchestrator.model.lora.alpha"),
    warns(f"{LORA}; inference.enable_lora = false", "overwritten inference.enable_lora"),
    "an external server has to be set up for it",
    warns(LORA, "external-server trainer.model.lora"),
    "vLLM takes ranks up to 512",
    warns("trainer.model.lora.rank = 513; inference = {}", "fails-at-launch trainer.model.lora.rank"),
    ok("trainer.model.lora.rank = 512; inference = {}"),
    "the orchestrator's adapter needs the trainer's",
    warns("orchestrator.model.lora = {}", "mismatch orchestrator.model.lora"),
    "router replay needs routed experts from the server",
    ok(f"{REPLAY}; inference = {{}}", {"inference.enable_return_routed_experts": True}),
    warns(REPLAY, "external-server trainer.enable_router_replay"),
)
def test_lora_and_router_replay_reach_inference(case):
    case.verify("rl")


@pytest.mark.parametrize(("release", "offload"), [("0.5.1", "{}"), ("0.8", '{type = "native", cpu.num_bytes = 1}')])
def test_router_replay_needs_the_whole_cache(release, offload):
    (error,) = report_on("rl", release, f"{REPLAY}; inference.kv_cache_offload = {offload}").diagnostics
    assert (error.severity, error.path) == ("error", "inference.kv_cache_offload")
