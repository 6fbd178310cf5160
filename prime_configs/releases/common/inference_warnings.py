"""Inference settings that prime-rl accepts, but that will not do what they say."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prime_configs.core.paths import lookup
from prime_configs.core.provenance import trace_of
from prime_configs.core.rules import Outcomes, warn
from prime_configs.releases.common.cautions import Unused, is_root

if TYPE_CHECKING:
    from prime_configs.releases.common.inference import BaseInferenceConfig

_SAME_NAME = {
    "": "all2all_backend api_server_count data_parallel_rpc_port data_parallel_size_local enable_dbo enable_eplb "
    "enable_expert_parallel enable_lora enable_prefix_caching enable_return_routed_experts gpu_memory_utilization "
    "lora_target_modules max_cpu_loras max_lora_rank max_loras quantization seed",
    "server.": "host port liveness_timeout_seconds",
    "model.": "chat_template dtype enforce_eager max_model_len reasoning_parser rope_scaling tool_call_parser "
    "trust_remote_code",
}
VLLM_ARGUMENTS = {name: section + name for section, names in _SAME_NAME.items() for name in names.split()} | {
    "model": "model.name",
    "tensor_parallel_size": "parallel.tp",
    "data_parallel_size": "parallel.dp",
}
"""The key that each vLLM argument comes from."""
_BUILT_ARGUMENTS = {
    "additional_config": ("enable_fp32_lm_head", "enable_fp32_router_logits"),
    "kv_transfer_config": ("kv_cache_offload", "use_pd_kv_transfer"),
}


def extras_leave_keys_alone(inference: BaseInferenceConfig) -> Outcomes:
    fields = type(inference).model_fields
    for name in inference.vllm_extra:
        extra = ("vllm_extra", name)
        if (key := VLLM_ARGUMENTS.get(name)) and key.partition(".")[0] in fields:
            message = f"vLLM gets vllm_extra.{name} in place of {key}, while prime-rl goes by {key}"
            yield warn("mismatch", message, extra, key, hint=f"set {key} instead")
        for key in _BUILT_ARGUMENTS.get(name, ()):
            if key in fields and getattr(inference, key):
                message = f"{key} has no effect: vllm_extra.{name} replaces the vLLM argument that carries it"
                yield warn("no-effect", message, extra, key, hint=f"put its setting into vllm_extra.{name} yourself")


def headless_is_meant(inference: BaseInferenceConfig) -> Outcomes:
    headless = inference.vllm_extra.get("headless")
    if isinstance(headless, str) and headless.lower() in ("false", "0", "no", "none"):
        message = "headless is text, and any text counts as true, so no API server starts"
        yield warn("stays-text", message, "vllm_extra.headless", hint="delete it")


def values_are_in_range(inference: BaseInferenceConfig) -> Outcomes:
    if not 0 < inference.gpu_memory_utilization <= 1:
        message = "gpu_memory_utilization is a fraction, above 0 and at most 1"
        yield warn("out-of-range", message, "gpu_memory_utilization", hint="write 0.9 for 90%")
    if not 0 <= inference.server.port <= 65535:
        yield warn("out-of-range", "a port is a number from 1 to 65535", "server.port")


def tool_parser_is_found(inference: BaseInferenceConfig, prefix: str = "") -> Outcomes:
    """Warns if a written "auto" finds no parser. Nothing else in a config says that the run uses tools."""
    trace, model = trace_of(inference.model), inference.model
    if model.tool_call_parser is None and trace and lookup(trace.table, "tool_call_parser") == "auto":
        yield warn(
            "surprising-default",
            "no tool-call parser is known for this model name, so the server will not parse tool calls",
            f"{prefix}model.name",
            hint=f'set {prefix}model.tool_call_parser, to "hermes" for example, or to "None" if no tools are used',
        )


def standalone_server_parses_tools(inference: BaseInferenceConfig) -> Outcomes:
    if is_root(inference):
        yield from tool_parser_is_found(inference)


WARNINGS = (
    extras_leave_keys_alone,
    headless_is_meant,
    values_are_in_range,
    standalone_server_parses_tools,
    # In an `rl` config the shared `model.vlm` is copied here, which is nobody's mistake.
    Unused("model.vlm", why="vLLM recognises vision models by itself", needs=lambda inference: not is_root(inference)),
)
