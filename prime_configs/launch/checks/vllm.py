"""Checks that the server's settings reach vLLM as they are meant."""

from prime_configs.core.paths import values_of
from prime_configs.launch.checks.messages import FAILS, Warnings, for_kind, warning
from prime_configs.launch.facts import Fact, if_known
from prime_configs.launch.parts import LAUNCHER_KEYS
from prime_configs.launch.run import Run

_SAME_NAME = {
    "": "all2all_backend api_server_count data_parallel_rpc_port data_parallel_size_local enable_dbo enable_eplb "
    "enable_expert_parallel enable_lora enable_prefix_caching enable_return_routed_experts gpu_memory_utilization "
    "lora_target_modules max_cpu_loras max_lora_rank max_loras quantization seed",
    "server.": "host port liveness_timeout_seconds",
    "model.": "chat_template dtype enforce_eager max_model_len reasoning_parser rope_scaling tool_call_parser "
    "trust_remote_code",
}
_ARGUMENTS = {name: section + name for section, names in _SAME_NAME.items() for name in names.split()} | {
    "model": "model.name",
    "tensor_parallel_size": "parallel.tp",
    "data_parallel_size": "parallel.dp",
}
"""The key that each vLLM argument comes from, up to 0.8."""
_BUILT_ARGUMENTS = {
    "additional_config": ("enable_fp32_lm_head", "enable_fp32_router_logits"),
    "kv_transfer_config": ("kv_cache_offload", "use_pd_kv_transfer"),
}


def extras_leave_keys_alone(run: Run) -> Warnings:
    server = run.server
    for name in server.at("vllm_extra").value:
        if (key := _ARGUMENTS.get(name)) and server.at(key).key:
            message = f"vLLM gets vllm_extra.{name} in place of {key}, while prime-rl goes by {key}"
            yield warning("mismatch", message, server.argument(name), server.at(key), hint=f"set {key} instead")
        for key in _BUILT_ARGUMENTS.get(name, ()):
            if if_known(server.at(key).get):
                message = f"{key} has no effect: vllm_extra.{name} replaces the vLLM argument that carries it"
                hint = f"put its setting into vllm_extra.{name} yourself"
                yield warning("no-effect", message, server.argument(name), server.at(key), hint=hint)


def headless_is_meant(run: Run) -> Warnings:
    headless = run.server.argument("headless")
    if isinstance(headless.value, str) and headless.value.lower() in ("false", "0", "no", "none"):
        message = "headless is text, and any text counts as true, so no API server starts"
        yield warning("stays-text", message, headless, hint="delete it")


def memory_share_is_a_fraction(run: Run) -> Warnings:
    if not 0 < (share := run.server.memory_share).value <= 1:
        message = "gpu_memory_utilization is a fraction, above 0 and at most 1"
        yield warning("out-of-range", message, share, hint="write 0.9 for 90%")


def port_is_in_range(run: Run) -> Warnings:
    if not 0 <= run.server.port.value <= 65535:
        yield warning("out-of-range", "a port is a number from 1 to 65535", run.server.port)


def tool_parser_is_found(run: Run) -> Warnings:
    """Only a written "auto" says that the run uses tools. With a renderer, the orchestrator parses the calls itself."""
    parser, orchestrator = run.server.tool_parser, run.orchestrator
    if parser.written != "auto" or parser.get() is not None:
        return
    if run.kind == "inference" or (
        orchestrator and not orchestrator.renderer and orchestrator.algorithm.get() != "sft"
    ):
        message = "no tool-call parser is known for this model name, so the server will not parse tool calls"
        hint = f'set {parser.key}, to "hermes" for example, or to "None" if no tools are used'
        yield warning("surprising-default", message, run.server.model, hint=hint)


def offloading_has_prefix_caching(run: Run) -> Warnings:
    offload, caching = run.server.at("kv_cache_offload"), run.server.prefix_caching
    if offload and caching.is_written and caching.get() is None:
        message = 'offloading the KV cache needs prefix caching, and "None" leaves that to vLLM'
        yield warning("mismatch", message, caching, offload, hint=f"delete {caching.name}")


def mooncake_is_started(run: Run) -> Warnings:
    """The file that a launcher saves for its SLURM job is that of a bare engine, or has every key written."""
    server = run.server
    if server.cache_offload.value != "mooncake" or server.slurm.get() is not None or server.router.get() is None:
        return
    held = {name for name, value in values_of(server.section).items() if value is not None}
    if any(not server.at(name).is_written for name in held - LAUNCHER_KEYS):
        message = "Mooncake's store is only started by a SLURM job"
        yield warning(FAILS, message, server.cache_offload, hint='add [slurm], or use "native"')


def rope_scaling_arrives(run: Run) -> Warnings:
    fact: Fact[object] = run.server.rope_scaling or run.server.argument("rope_scaling")
    if fact and not run.server.passes("hf_overrides") and run.until("0.9"):
        message = "rope_scaling has no effect: vLLM has dropped this argument, and serves the model's own context"
        hint = "put the scaling into the config.json of a local copy of the model, where the trainer sees it too"
        yield warning("no-effect", message, fact, hint=hint)


CAUTIONS = (
    extras_leave_keys_alone,
    headless_is_meant,
    memory_share_is_a_fraction,
    port_is_in_range,
    tool_parser_is_found,
    offloading_has_prefix_caching,
    *for_kind("inference", mooncake_is_started),
)
CHECKS = (rope_scaling_arrives,)
