"""What the inference server derives and checks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.launch.parts import LORA_RANKS
from prime_configs.releases.common.model_families import Parsers

if TYPE_CHECKING:
    from prime_configs.releases.common.inference import BaseInferenceConfig


def usual_parsers(inference: BaseInferenceConfig) -> dict[str, str | None]:
    """The tool-call and reasoning parsers that "auto" picks for the model, by key."""
    name = inference.model.name
    prefix = max((start for start in inference.__parsers__ if name.startswith(start)), key=len, default="")
    tool_calls, reasoning, needs = inference.__parsers__.get(prefix, Parsers(None, None))
    return {"tool_call_parser": tool_calls, "reasoning_parser": reasoning if needs in name[len(prefix) :] else None}


@sets("model.tool_call_parser", "model.reasoning_parser")
def pick_parsers(inference: BaseInferenceConfig) -> Outcomes:
    for key, parser in usual_parsers(inference).items():
        if getattr(inference.model, key) == "auto":
            yield derive(f"model.{key}", parser, "model.name", why="it is picked by the model's name", quiet=True)


@sets("enable_prefix_caching")
def offloading_needs_prefix_caching(inference: BaseInferenceConfig) -> Outcomes:
    if inference.kv_cache_offload is None:
        return
    why, keys = "offloading the KV cache needs prefix caching", ("enable_prefix_caching", "kv_cache_offload")
    if inference.enable_prefix_caching is False:
        yield reject(why, *keys, hint="delete enable_prefix_caching")
    elif "enable_prefix_caching" not in inference.model_fields_set:
        yield derive("enable_prefix_caching", True, "kv_cache_offload", why=why)


@sets("enable_expert_parallel", "data_parallel_size_local", "parallel.dp", "api_server_count")
def fill_disaggregated_nodes(inference: BaseInferenceConfig) -> Outcomes:
    if inference.deployment.type != "disaggregated":
        return
    if "enable_expert_parallel" not in inference.model_fields_set:
        yield derive("enable_expert_parallel", True, "deployment.type", why="disaggregated serving splits the experts")
    sources = ("parallel.tp", "deployment.gpus_per_node")
    if inference.parallel.tp == 0:
        yield reject("parallel.tp must be at least 1", "parallel.tp", code="bad-value")
        return
    per_node = inference.deployment.gpus_per_node // inference.parallel.tp
    yield from fill_node(inference, per_node, "", *sources, "deployment.type")


def fill_node(inference: BaseInferenceConfig, per_node: int, prefix: str, *sources: str) -> Outcomes:
    """Derives `per_node` engines and API servers. `prefix` is the path from the rule's section to `inference`."""
    why = "each node is filled with engines, and 1 counts as not set"
    if inference.data_parallel_size_local is None:
        yield derive(f"{prefix}data_parallel_size_local", per_node, *sources, why=why, quiet=True)
    if inference.parallel.dp == 1:
        yield derive(f"{prefix}parallel.dp", per_node, *sources, why=why)
    if inference.api_server_count == 1:
        yield derive(f"{prefix}api_server_count", per_node, *sources, why=why)


@sets("max_lora_rank")
def round_up_lora_rank(inference: BaseInferenceConfig) -> Outcomes:
    rank = inference.max_lora_rank
    if rank is None or rank in LORA_RANKS:
        return
    if rank > LORA_RANKS[-1]:
        yield reject(f"vLLM supports LoRA ranks up to {LORA_RANKS[-1]}", "max_lora_rank", code="bad-value")
    else:
        supported = min(size for size in LORA_RANKS if size >= rank)
        why = f"vLLM supports only the ranks {', '.join(map(str, LORA_RANKS))}"
        yield derive("max_lora_rank", supported, why=why, hint=f"write {supported}")


@sets("api_server_count")
def count_api_servers(inference: BaseInferenceConfig) -> Outcomes:
    if inference.vllm_extra.get("headless"):
        yield derive("api_server_count", 0, "vllm_extra.headless", why="a headless server has no API")
    elif inference.enable_lora:
        yield derive("api_server_count", 1, "enable_lora", why="LoRA needs exactly one API server")
    elif "api_server_count" not in inference.model_fields_set and inference.deployment.type != "disaggregated":
        key, engines = local_engines(inference)
        yield derive("api_server_count", engines, key, why="each local engine gets an API server")


def local_engines(inference: BaseInferenceConfig) -> tuple[str, int]:
    """The key that says how many engines a node runs, and its value."""
    if inference.data_parallel_size_local is None:
        return "parallel.dp", inference.parallel.dp
    return "data_parallel_size_local", inference.data_parallel_size_local
