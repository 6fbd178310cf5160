"""The inference server."""

import pytest
from releases.cases import BOTH, NEW, OLD, VLM, bad, cases, ok, report_on, warns

NODES = 'slurm = {}; deployment.type = "multi_node"'
SPLIT = 'slurm = {}; deployment.type = "disaggregated"'
LLMD = f'{NODES}; router.type = "llm-d"'
OFFLOAD = 'kv_cache_offload = {type = "native", cpu.num_bytes = 1}'
MOONCAKE = 'kv_cache_offload = {type = "mooncake", cpu.num_bytes = 1}'


@pytest.mark.parametrize(
    ("release", "name", "parsers"),
    [
        ("0.5.1", "Qwen/Qwen3-8B", ("hermes", None)),
        ("0.5.1", "Qwen/Qwen3-4B-Thinking-2507", ("hermes", "deepseek_r1")),
        ("0.5.1", "Qwen/Qwen3-Coder-Next", ("qwen3_coder", None)),
        ("0.5.1", "qwen/qwen3-8b", (None, None)),
        ("0.5.1", "zai-org/GLM-4.6", (None, "glm45")),
        ("0.5.1", "nvidia/NVIDIA-Nemotron-3-Nano", ("qwen3_coder", None)),
        ("0.8", "nvidia/NVIDIA-Nemotron-3-Nano", ("qwen3_coder", "nano_v3")),
        ("0.5.1", "openai/gpt-oss-20b", (None, None)),
        ("0.8", "openai/gpt-oss-20b", ("openai", None)),
    ],
)
def test_parsers_go_by_the_longest_prefix(release, name, parsers):
    model = report_on("inference", release, f'model.name = "{name}"').config.model
    assert (model.tool_call_parser, model.reasoning_parser) == parsers


@cases(
    BOTH,
    "parsers come from the model's name, unless they are written",
    ok('model.tool_call_parser = "None"', {"model.tool_call_parser": None}),
    ok('model.reasoning_parser = "mine"', {"model.reasoning_parser": "mine", "model.tool_call_parser": "hermes"}),
    ok('model.name = "/models/mine"'),
    ok('model.name = "me/Qwen3-tuned"'),
    warns('model = {name = "gpt2", tool_call_parser = "auto"}', "surprising-default model.name"),
    ok('model.name = "gpt2"'),
    "the server ignores vlm, and passes rope scaling on",
    warns(f"model.vlm = {VLM}", "no-effect model.vlm"),
    ok('model.rope_scaling = {factor = "4"}', {"model.rope_scaling.factor": "4"}),
    "the LoRA rank is rounded up to one that vLLM has",
    ok("max_lora_rank = 512", {"max_lora_rank": 512}),
    warns("max_lora_rank = 257", "overwritten max_lora_rank", values={"max_lora_rank": 320}),
    warns("max_lora_rank = -1", "overwritten max_lora_rank", values={"max_lora_rank": 8}),
    bad("max_lora_rank = 513", "max_lora_rank"),
    "a value out of range gives a warning",
    warns("gpu_memory_utilization = 90", "out-of-range gpu_memory_utilization"),
    warns("gpu_memory_utilization = nan", "out-of-range gpu_memory_utilization"),
    ok("gpu_memory_utilization = 1"),
    warns("server.port = 65536", "out-of-range server.port"),
    warns("parallel.tp = 0", "out-of-range parallel.tp"),
)
def test_the_model_and_the_ranges_are_checked(case):
    case.verify("inference")


@cases(
    BOTH,
    "there is a server for each local rank, unless the count is written",
    ok("parallel.dp = 4", {"api_server_count": 4}),
    ok("parallel.dp = 4; data_parallel_size_local = 2", {"api_server_count": 2}),
    ok("parallel.dp = 4; api_server_count = 1", {"api_server_count": 1}),
    "LoRA has one server",
    ok("parallel.dp = 4; enable_lora = true", {"api_server_count": 1}),
    warns("api_server_count = 0; enable_lora = true", "overwritten api_server_count", values={"api_server_count": 1}),
    "headless has none",
    ok("enable_lora = true; vllm_extra.headless = true", {"api_server_count": 0}),
    warns('vllm_extra = {headless = "false", n = 1}', "stays-text vllm_extra.headless", values={"api_server_count": 0}),
    "an extra argument should not contradict a key",
    warns("vllm_extra.max_model_len = 8", "mismatch vllm_extra.max_model_len"),
    warns(
        "enable_fp32_lm_head = false; vllm_extra.tensor_parallel_size = 2", "mismatch vllm_extra.tensor_parallel_size"
    ),
    ok("vllm_extra.kv_transfer_config = {}"),
)
def test_api_servers_are_counted_and_extra_arguments_are_checked(case):
    case.verify("inference")


@cases(
    BOTH,
    "several nodes need SLURM",
    bad('deployment.type = "multi_node"', "deployment.type"),
    ok(NODES, {"parallel.dp": 1, "enable_expert_parallel": False}),
    "split serving fills each node, and keeps what is written",
    ok(
        f"{SPLIT}; parallel.tp = 3",
        {"parallel.dp": 2, "data_parallel_size_local": 2, "api_server_count": 2, "enable_expert_parallel": True},
    ),
    ok(
        f"{SPLIT}; enable_expert_parallel = false; parallel.dp = 2; data_parallel_size_local = 3; api_server_count = 4",
        {"parallel.dp": 2, "data_parallel_size_local": 3, "api_server_count": 4, "enable_expert_parallel": False},
    ),
    warns(f"{SPLIT}; parallel.dp = 1", "overwritten parallel.dp", values={"parallel.dp": 8}),
    "tp has to fit a node",
    bad(f"{SPLIT}; parallel.tp = 0", "parallel.tp"),
    warns(f"{SPLIT}; parallel.tp = 9", "fails-at-launch parallel.tp", values={"parallel.dp": 0}),
)
def test_a_deployment_sets_the_parallel_sizes(case):
    case.verify("inference")


@cases(
    OLD,
    "offloading needs prefix caching",
    ok("kv_cache_offload = {}", {"enable_prefix_caching": True}),
    ok("kv_cache_offload = {}; enable_prefix_caching = true"),
    bad("kv_cache_offload = {}; enable_prefix_caching = false", "enable_prefix_caching"),
    warns('kv_cache_offload = {}; enable_prefix_caching = "None"', "mismatch enable_prefix_caching"),
    "offloading replaces the transfer config, and no other extra argument",
    warns("kv_cache_offload = {}; vllm_extra.kv_transfer_config = {}", "no-effect vllm_extra.kv_transfer_config"),
    ok('vllm_extra = {quantization = "fp8", additional_config = {}}'),
    "replicas divide the nodes of their role",
    bad(f"{SPLIT}; deployment.num_decode_nodes = 3; deployment.num_decode_replicas = 2", "deployment.num_decode_nodes"),
    ok(f"{SPLIT}; deployment.num_prefill_nodes = 4; deployment.num_prefill_replicas = 2; use_deep_gemm = true"),
    "a key that only the launcher reads has no effect here",
    warns('deployment.type = "disaggregated"', "no-effect deployment.type"),
    warns("use_deep_gemm = true", "no-effect use_deep_gemm"),
)
def test_offloading_and_split_serving_in_the_old_release(case):
    case.verify("inference")


@cases(
    NEW,
    "a router needs its type, and llm-d needs several nodes",
    bad('router.policy = "random"', "router"),
    bad('router.type = "llm-d"', "router.type"),
    "several nodes need a router",
    bad(f'{NODES}; router = "None"', "router"),
    "llm-d cannot return routed experts",
    bad(f"{LLMD}; enable_return_routed_experts = true", "enable_return_routed_experts"),
    "scorers have known names",
    ok(f"{LLMD}; router.scorers.queue-scorer = 1", {"router.scorers": {"queue-scorer": 1.0}}),
    bad(f"{LLMD}; router.decode_scorer_overrides.queue = 1", "router.decode_scorer_overrides.queue"),
    "the backend's port follows the server's, and differs from it",
    ok("server.port = 9000", {"backend_port": 9100}),
    ok("server.port = 9000; backend_port = 8100", {"backend_port": 8100}),
    ok('server.port = 9000; router = "None"', {"backend_port": 8100}),
    warns("backend_port = 8000", "fails-at-launch backend_port"),
    "split serving needs SLURM, and transfers the cache",
    bad('deployment.type = "disaggregated"', "deployment.type"),
    ok(SPLIT, {"use_pd_kv_transfer": True}),
    warns(f"{SPLIT}; use_pd_kv_transfer = false", "overwritten use_pd_kv_transfer"),
    "the launcher's own variables cannot be set",
    bad(f'{SPLIT}; deployment.decode_env_vars.WANDB_SHARED_MODE = "1"', "deployment.decode_env_vars.WANDB_SHARED_MODE"),
    "offloading switches on prefix caching, and needs a tier",
    ok(OFFLOAD, {"enable_prefix_caching": True}),
    bad('kv_cache_offload.type = "native"', "kv_cache_offload.cpu"),
    "Mooncake needs a launcher that starts it",
    warns(MOONCAKE, "fails-at-launch kv_cache_offload.type"),
    ok(f"{MOONCAKE}; slurm = {{}}"),
    ok(f'{MOONCAKE}; router = "None"'),
    "an extra argument should not contradict a key",
    warns('vllm_extra.quantization = "fp8"', "mismatch vllm_extra.quantization"),
)
def test_routers_and_offloading_in_the_new_release(case):
    case.verify("inference")
