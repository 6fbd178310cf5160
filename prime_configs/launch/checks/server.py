"""Checks that the inference servers fit their GPUs and their model, and can be reached."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import urlsplit

from prime_configs.core.errors.formatting import shown
from prime_configs.launch.checks.messages import FAILS, Warnings, gpus, nearest_working, only_if, warning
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
        if not any(disaggregated_node_holds_an_engine(run)):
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
    if not (is_allowed or server.stretches_context) and length.size:
        yield from limit_is_within(length, run.server_shape.context, server.model, "vLLM")


def limit_is_within(length: Fact[int], context: int, model: Fact[str], engine: str) -> Warnings:
    if length.size > context > 0:
        message = f"{engine} refuses a max_model_len above the model's context of {context:,} tokens"
        yield warning(FAILS, message, length, model, hint=f"set it to {context}, or scale the model's RoPE")


def disaggregated_node_holds_an_engine(run: Run) -> Warnings:
    server, node = run.server, run.server.gpus_per_node
    if server.layout.value == "disaggregated" and server.tp.size > node.value >= 0:
        hint = f"lower {server.tp.key} to at most {node.value}"
        yield warning(FAILS, "a node has too few GPUs for one engine", server.tp, node, hint=hint)


def client_finds_the_server(run: Run) -> Warnings:
    """On several nodes, the job script tells the orchestrator where the servers are."""
    address, port = run.orchestrator.base_url, run.server.port
    if run.is_multi_node or run.orchestrator.elastic.get() is not None:
        return
    urls: Any = address.value
    is_listed = isinstance(urls, list)
    try:
        asked = urlsplit(str(urls[0] if is_listed and urls else urls)).port
    except ValueError:
        asked = None
    if asked == port.value:
        return
    if address.is_written:
        message = f"the launcher stops unless base_url names the server's port, {port.size}"
        hint = f"write port {port.size} in {address.key}" + f", or set {port.key} to {asked}" * bool(asked)
        yield warning(FAILS, message, address, port, hint=hint)
    else:
        message = "the server moves to another port, but the orchestrator still looks for it on the default one"
        url = f'"http://localhost:{shown(port.value)}/v1"'
        yield warning(
            "mismatch", message, port, address, hint=f"set {address.key} = {f'[{url}]' if is_listed else url}"
        )


def _listeners(run: Run) -> Iterator[tuple[str, Fact[int], Callable[[], Iterable[int]]]]:
    """What listens on the node: its name, the key that says where, and the offsets of its ports from that one."""
    trainer, server = run.trainer, run.server
    has_router = server.router.get_if_known() is not None and bool(server.engine_port.key)
    yield "the router" if has_router else "the server", server.port, lambda: [0]
    yield "the engine", server.engine_port, lambda: [0] * has_router
    if run.kind == "inference" or if_known(lambda: run.is_multi_node) is not False:
        return
    sockets = 3 if run.is_surely_between("0.5.1", "0.8") else 2 if run.is_surely_between("0.5.1", "0.9") else 1
    sources = enumerate((*run.sources, *run.evaluations))
    # NIXL's port may be on another machine.
    yield "the weight broadcast", trainer.broadcast_port, lambda: [0] * (trainer.broadcast.value == "nccl")
    yield "ZMQ", trainer.transport_port, lambda: range(sockets)
    yield "the metrics server", trainer.metrics_port, lambda: [0]
    yield "an env server", run.orchestrator.first_env_port, lambda: [at for at, source in sources if not source.address]


def ports_differ(run: Run) -> Warnings:
    taken: dict[int, tuple[str, Fact[int]]] = {}
    for name, first, offsets in _listeners(run):
        start = first.get_if_known()
        ports = [start + offset for offset in if_known(offsets) or ()] if start else []
        if port := next((port for port in ports if port in taken), None):
            other, theirs = taken[port]
            message = f"{other} and {name} cannot both listen on port {port}"
            if port != start:
                message += f": {name}'s ports count up from {start}"
            moved = first if first.is_written or not theirs.is_written else theirs
            yield warning(FAILS, message, first, theirs, hint=f"set {moved.key} to a free port")
        taken = dict.fromkeys(ports, (name, first)) | taken


CAUTIONS = (
    disaggregated_node_holds_an_engine,
    only_if(lambda run: not run.orchestrator.base_url.is_written, client_finds_the_server),
    only_if(lambda run: run.server.engine_port.value == run.server.port.value, ports_differ),
)
CHECKS = (
    disaggregated_node_holds_an_engine,
    tp_suits_the_node_and_model,
    engines_fit_the_node,
    context_is_within_the_model,
    client_finds_the_server,
    ports_differ,
)
