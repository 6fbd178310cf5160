"""Checks that the inference servers fit their GPUs and their model, and can be reached."""

from urllib.parse import urlsplit

from prime_configs.launch.checks.messages import FAILS, Warnings, gpus, nearest_working, warning
from prime_configs.launch.facts import Fact, if_known
from prime_configs.launch.run import Run

_ARGUMENTS_THAT_SPAN_NODES = ("distributed_executor_backend", "data_parallel_backend", "nnodes")


def tp_suits_the_node_and_model(run: Run) -> Warnings:
    server, node, tp = run.server, run.job.gpus_per_node, run.server.tp.size
    shape = None if server.passes("hf_overrides") else if_known(lambda: run.server_shape)
    fills_nodes = run.is_multi_node and not run.has_own_job_script

    def heads(size: int) -> str:
        return shape.undivided_heads(size, can_copy=True) if shape else ""

    def hint() -> str:
        values = nearest_working(tp, lambda size: not heads(size) and not (fills_nodes and node.size % size))
        serving = run.job.infer_gpus
        return f"set {server.tp.key} to {values}" + f", with {serving.key} a multiple of it" * bool(serving)

    if fills_nodes and tp > node.size:
        message = f"an engine cannot span nodes, so tp = {tp} starts none on nodes of {gpus(node.size)}"
        yield warning(FAILS, message, server.tp, node, hint=hint())
    elif heads(tp):
        message = f"vLLM cannot split the model's {heads(tp)} over tp = {tp}"
        yield warning(FAILS, message, server.tp, server.model, hint=hint())
    elif fills_nodes and node.size % tp:
        message = f"tp = {tp} leaves {gpus(node.size % tp)} of each inference node without an engine"
        yield warning("mismatch", message, server.tp, node, hint=hint())


def engines_fit_the_node(run: Run) -> Warnings:
    """For a server by itself. A whole run sizes `dp` by its GPUs."""
    server, node = run.server, run.job.gpus_per_node
    if run.kind != "inference" or run.is_multi_node or any(map(server.passes, _ARGUMENTS_THAT_SPAN_NODES)):
        return
    dp = server.local_dp or server.dp
    if server.tp.size * dp.size > node.size:
        message = f"the engines need {gpus(server.tp.size * dp.size)}, but the node has {node.size}"
        hint = f"keep tp x dp within {node.size}, or set {node.key} if the node is larger"
        yield warning(FAILS, message, server.tp, dp, node, hint=hint)


def context_is_within_the_model(run: Run) -> Warnings:
    server, length = run.server, run.server.max_model_len
    settings = (server.env_vars, run.job.env_vars, run.job.pre_run_command)
    is_allowed = any("VLLM_ALLOW_LONG_MAX_MODEL_LEN" in str(fact.get()) for fact in settings)
    if not (is_allowed or server.stretches_context) and length.size > (context := run.server_shape.context) > 0:
        message = f"vLLM refuses a max_model_len above the model's context of {context:,} tokens"
        yield warning(FAILS, message, length, server.model, hint=f"set it to {context}, or scale the model's RoPE")


def client_finds_the_server(run: Run) -> Warnings:
    """On several nodes, the job script tells the orchestrator where the servers are."""
    address, port = run.orchestrator.base_url, run.server.port
    if run.is_multi_node or run.orchestrator.elastic.get() is not None:
        return
    url = address.value[0] if isinstance(address.value, list) and address.value else address.value
    try:
        asked = urlsplit(str(url)).port
    except ValueError:
        asked = None
    if asked != port.size:
        message = f"the launcher stops unless base_url names the server's port, {port.size}"
        hint = f"write port {port.size} in {address.key}" + f", or set {port.key} to {asked}" * bool(asked)
        yield warning(FAILS, message, address, port, hint=hint)


def ports_differ(run: Run) -> Warnings:
    if run.kind != "rl" or run.is_multi_node:
        return
    trainer = run.trainer
    listeners: dict[int, Fact[int]] = {}
    broadcast_port = trainer.broadcast_port if trainer.broadcast.get() == "nccl" else None  # NIXL's may be elsewhere.
    for port in filter(None, (run.server.port, broadcast_port, trainer.transport_port, trainer.metrics_port)):
        if (first := listeners.setdefault(port.size, port)) is not port:
            message = f"two processes on one node listen on port {port.size}"
            yield warning(FAILS, message, port, first, hint=f"set {port.key} to a free port")


CHECKS = (
    tp_suits_the_node_and_model,
    engines_fit_the_node,
    context_is_within_the_model,
    client_finds_the_server,
    ports_differ,
)
