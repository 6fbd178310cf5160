"""Whole-config rules of the RL trainer, and those that SFT shares with it."""

import pytest
from releases.cases import BOTH, NEW, OLD, VLM, bad, cases, ok, warns

in_both_trainers = pytest.mark.parametrize("kind", ["trainer", "sft"])

DEEPEP = 'model.ep_comm_backend = "deepep"; model.ep = 2'
ADAPTER = "ckpt.weights.save_adapter_separately = true"
VISION = 'model.impl = "custom"; model.optimization_dtype = "bfloat16"; model.reduce_dtype = "bfloat16"'
TRAINED_ENCODER = 'model.vlm = {vision_encoder_attr = "v", language_model_attr = "l", freeze_vision_encoder = false}'


@in_both_trainers
@cases(
    BOTH,
    "the tokenizer follows the model, key by key",
    ok(
        'model = {name = "Qwen/Qwen3-8B", trust_remote_code = true}; tokenizer.name = "None"',
        {"tokenizer.name": "Qwen/Qwen3-8B", "tokenizer.trust_remote_code": True},
    ),
    ok('tokenizer.name = "Qwen/Qwen3-4B"', {"tokenizer.name": "Qwen/Qwen3-4B", "tokenizer.trust_remote_code": False}),
    "DeepEP switches clipping off",
    warns(DEEPEP, "surprising-default model.ep_comm_backend", values={"optim.max_norm": None}),
    warns(f"{DEEPEP}; optim.max_norm = 2", "overwritten optim.max_norm", values={"optim.max_norm": None}),
    "tracing needs fewer than ten steps",
    bad('trace_path = "t"', "trace_path"),
    bad('trace_path = ""; max_steps = 10', "trace_path"),
    ok('trace_path = "t"; max_steps = 9'),
    "saving the adapter needs LoRA",
    bad(ADAPTER, "ckpt.weights.save_adapter_separately"),
    ok(f"{ADAPTER}; model.lora = {{}}"),
    "Muon cannot be offloaded",
    bad(
        'optim.type = "muon"; model = {fsdp_cpu_offload = true, optim_cpu_offload = false}',
        "model.fsdp_cpu_offload",
    ),
    "a benchmark runs four steps, and saves nothing",
    ok("bench = {}", {"max_steps": 4, "ckpt": None}),
    warns("bench = {}; max_steps = 9; ckpt.interval = 2", "overwritten max_steps", "dropped ckpt"),
    "weights_only needs weights to save",
    warns('ckpt = {weights_only = true, weights = "None"}', "no-effect ckpt.weights_only"),
    warns("ckpt = {weights_only = true, skip_gather_master_weights = true}", "no-effect ckpt.weights_only"),
    ok("ckpt.weights_only = true"),
    "no steps give a warning",
    warns("max_steps = 0", "out-of-range max_steps"),
)
def test_rules_of_both_trainers(kind, case):
    case.verify(kind)


@in_both_trainers
@cases(
    BOTH,
    "the optimizer is AdamW, unless another is named",
    ok("optim.lr = 1", {"optim.type": "adamw", "optim.lr": 1.0}),
    bad("optim.mu = 0.9", "optim.mu"),
    "a beta is below one",
    warns('optim = {type = "muon", betas2 = 1}', "out-of-range optim.betas2"),
    ok("optim.betas1 = 0.999"),
    "a decay needs max_steps, and enough of them",
    warns('scheduler.type = "cosine"', "fails-at-launch scheduler.type"),
    ok('scheduler.type = "cosine"; max_steps = 5'),
    warns('scheduler.type = "linear"', "fails-at-launch scheduler.type"),
    warns('scheduler.type = "linear"; max_steps = 19', "fails-at-launch scheduler.type"),
    ok('scheduler.type = "linear"; max_steps = 20'),
    ok('scheduler = {type = "linear", decay_steps = 0}'),
    warns('scheduler = {type = "linear", decay_steps = 0, warmup_steps = 0}', "fails-at-launch scheduler.decay_steps"),
)
def test_the_optimizer_and_the_schedule_are_checked(kind, case):
    case.verify(kind)


@cases(
    BOTH,
    "a benchmark has fake data, and saves nothing",
    ok("bench = {}", {"data.fake.batch_size": 2}),
    ok("bench = {}; data.fake.batch_size = 8", {"data.fake.batch_size": 8}),
    warns('bench = {}; data.fake = "None"', "overwritten data.fake"),
    warns(f'bench = {{}}; trace_path = "t"; {ADAPTER}', "dropped ckpt"),
    bad("bench = {}; ckpt.interval = 0", "ckpt.interval"),
    "a vision model needs bfloat16, and with LoRA a frozen encoder",
    bad(f'model.impl = "custom"; model.vlm = {VLM}; model.reduce_dtype = "bfloat16"', "model.vlm"),
    ok(f"{VISION}; model.vlm = {VLM}; model.lora = {{}}"),
    ok(f"{VISION}; {TRAINED_ENCODER}"),
    bad(f"{VISION}; {TRAINED_ENCODER}; model.lora = {{}}", "model.vlm.freeze_vision_encoder"),
    "several runs cannot offload the optimizer",
    bad("max_concurrent_runs = 2; model.optim_cpu_offload = true", "max_concurrent_runs"),
    ok("max_concurrent_runs = 2; model.optim_cpu_offload = false"),
    "NCCL cannot send an adapter",
    bad('model.lora = {}; weight_broadcast.type = "nccl"', "weight_broadcast.type"),
    "router replay needs the custom model",
    bad('enable_router_replay = true; model = {impl = "hf", attn = "flash_attention_2"}', "enable_router_replay"),
    ok("enable_router_replay = true"),
    "skip_scheduler has no effect",
    warns("ckpt.skip_scheduler = true", "no-effect ckpt.skip_scheduler"),
    "a custom loss needs its path",
    bad('loss.type = "custom"', "loss.import_path"),
)
def test_rules_of_the_rl_trainer(case):
    case.verify("trainer")


@cases(
    OLD,
    "the fused head's auto is 8192",
    ok('model.fused_lm_head_token_chunk_size = "auto"', {"model.fused_lm_head_token_chunk_size": 8192}),
    ok("model.fused_lm_head_token_chunk_size = 64", {"model.fused_lm_head_token_chunk_size": 64}),
    "rollouts come as files",
    ok("", {"rollout_transport.type": "filesystem"}),
)
def test_rl_trainer_in_the_old_release(case):
    case.verify("trainer")


@cases(
    NEW,
    "NIXL cannot send an adapter",
    bad('model.lora = {}; weight_broadcast.type = "nixl"', "weight_broadcast.type"),
    "several runs clash with the default offloading",
    bad("max_concurrent_runs = 2", "max_concurrent_runs"),
    "rollouts come by ZMQ",
    ok("rollout_transport.port = 1", {"rollout_transport.type": "zmq"}),
)
def test_rl_trainer_in_the_new_release(case):
    case.verify("trainer")
