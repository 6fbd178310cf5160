"""The move of the server's arguments into `vllm`, under vLLM's own names."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import VLLM_TABLE
from prime_configs.releases.history.scopes import INFERENCE
from prime_configs.releases.history.steps import Drop, Move, rewrite

_FLAT_KEYS = (
    *("enable_lora", "max_loras", "max_cpu_loras", "max_lora_rank", "lora_target_modules", "seed", "quantization"),
    *("enable_prefix_caching", "gpu_memory_utilization", "api_server_count", "enable_return_routed_experts"),
    *("data_parallel_size_local", "data_parallel_rpc_port"),
    *("enable_expert_parallel", "all2all_backend", "enable_eplb", "enable_dbo"),
)
_PARALLEL_SIZES = {"tp": "tensor_parallel_size", "dp": "data_parallel_size"}
_NOW_READ = "prime-rl used to pass this on unread; it now checks it, and derives other values from it"
_EXTRA_EFFECTS = {
    **dict.fromkeys((*_FLAT_KEYS, *_PARALLEL_SIZES.values(), "model"), _NOW_READ),
    "additional_config": "it used to replace prime-rl's fp32 switches, which are now added to it",
    "kv_transfer_config": "prime-rl's own now wins, when it offloads the cache or disaggregates",
}


@rewrite(
    INFERENCE,
    "parallel",
    since=VLLM_TABLE,
    summary="write `tp` as `vllm.tensor_parallel_size`, and `dp` as `vllm.data_parallel_size`",
    new="vllm",
)
def parallel(inference: DraftKey) -> None:
    for old, new in _PARALLEL_SIZES.items():
        inference["parallel"][old].move_to(inference["vllm"][new])
    inference["parallel"].remove_if_empty()


@rewrite(
    INFERENCE,
    "vllm_extra",
    since=VLLM_TABLE,
    summary="write its keys in `vllm`, in place of any that are there, as they always won",
    new="vllm",
)
def extra_arguments(inference: DraftKey) -> None:
    extra, vllm = inference["vllm_extra"], inference["vllm"]
    for key in extra.children():
        name = str(key.path[-1])
        if not vllm[(name,)].holds(key.value):
            vllm[(name,)].remove(reason="vllm_extra replaced it")
        effect = "it is now left out, so vLLM's default counts" if key.holds(NONE) else _EXTRA_EFFECTS.get(name)
        key.move_to(vllm[(name,)], effect=effect)
    extra.remove_if_empty()


STEPS = (
    Drop(INFERENCE, "model.vlm", since=VLLM_TABLE),
    Move(INFERENCE, "model", "vllm", since=VLLM_TABLE),
    Move(INFERENCE, "vllm.name", "vllm.model", since=VLLM_TABLE),
    parallel,
    *(Move(INFERENCE, key, f"vllm.{key}", since=VLLM_TABLE) for key in _FLAT_KEYS),
    extra_arguments,
)
