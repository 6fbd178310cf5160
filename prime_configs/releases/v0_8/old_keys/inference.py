"""Old keys for the KV cache, the router and disaggregated serving."""

from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import Milestone
from prime_configs.releases.history.scopes import INFERENCE
from prime_configs.releases.history.steps import Move, rewrite

_CPU_BYTES = 1_000_000_000
_ROUTER_PORT, _BACKEND_PORT = 8000, 8100


@rewrite(
    INFERENCE,
    "kv_cache_offload.cpu_bytes",
    since="0.6.0",
    when="`kv_cache_offload` without `type`",
    summary='add `type = "native"`, and write `cpu_bytes` as `cpu.num_bytes`',
)
def cache_offload(inference: DraftKey) -> None:
    offload = inference["kv_cache_offload"]
    if offload.is_table and not offload["type"].exists and (offload["cpu_bytes"].exists or not offload.draft.partial):
        offload["type"].add("native", because=offload)
        offload["cpu_bytes"].move_to(offload["cpu.num_bytes"])
        if not offload["cpu.num_bytes"].exists:
            offload["cpu.num_bytes"].add(_CPU_BYTES, because=offload)


@rewrite(
    INFERENCE,
    "deployment.router_port deployment.router_policy",
    since="0.6.0",
    summary="write `deployment.router.port` and `deployment.router.policy` (0.8: `server.port` and `router.policy`)",
)
def flat_router_keys(inference: DraftKey) -> None:
    for key in ("port", "policy"):
        inference[f"deployment.router_{key}"].move_to(inference["deployment.router"][key])


@rewrite(
    INFERENCE,
    "deployment.router deployment.backend_port",
    since="0.8.0",
    summary="write `router` and `backend_port` beside `deployment`, and the router's port as `server.port`; "
    "on a single node they had no effect, so delete them",
)
def router(inference: DraftKey) -> None:
    old_router, old_port = inference["deployment.router"], inference["deployment.backend_port"]
    own_type, rl_type = inference["deployment.type"], inference.top["deployment.type"]
    if own_type.get("single_node") == "single_node" and not rl_type.holds("multi_node"):
        for old in (old_router, old_port):
            if old.exists and not own_type.exists and inference.draft.partial:
                old.ask("it counted only on several nodes; write deployment.type in this file too")
            old.remove(reason="it had no effect on a single node")
        return

    old_port.move_to(inference["backend_port"])
    _serve_on(old_router["port"], inference)
    if old_router.is_table and not old_router["port"].exists:
        old_router.move_to(inference["router"])
        if inference["router.type"].is_missing:
            inference["router.type"].add("vllm-router", because=inference["router"])


def _serve_on(router_port: DraftKey, inference: DraftKey) -> None:
    """Move the router's port to `server.port`, and keep the engine's, which would now be 100 above that."""
    if router_port.holds(_ROUTER_PORT) and inference["server.port"].is_missing:
        router_port.remove()
    if not router_port.exists:
        return
    if not router_port.holds(_ROUTER_PORT) and not inference["backend_port"].exists:
        if router_port.ask_without_base("write deployment.backend_port here too, which was 8100 by default"):
            return
        inference["backend_port"].add(_BACKEND_PORT, because=router_port)
    if not inference["server.port"].holds(router_port.value):
        inference["server.port"].remove(reason="the router's port takes its place")
    router_port.move_to(inference["server.port"])


@rewrite(
    INFERENCE,
    "deployment.num_prefill_nodes deployment.num_decode_nodes",
    since="0.7.0",
    summary="divide it by the number of replicas, and write that as `deployment.prefill_nodes_per_replica` or "
    "`deployment.decode_nodes_per_replica`",
)
def nodes_per_replica(inference: DraftKey) -> None:
    deployment = inference["deployment"]
    for role in ("prefill", "decode"):
        nodes, replicas = deployment[f"num_{role}_nodes"], deployment[f"num_{role}_replicas"]
        size, count = deployment[f"{role}_nodes_per_replica"], 1 if replicas.is_missing else replicas.number
        advice = f"write the size of one replica as {role}_nodes_per_replica"
        if nodes.number is not None and count and nodes.number % count == 0:
            nodes.move_to(size, nodes.number // count)
        elif nodes.exists:
            nodes.ask(advice, f"cannot be divided by num_{role}_replicas")
        elif not size.exists and not inference.draft.source.newest.reached(Milestone("0.7.0")):
            replicas.ask_without_base(f"the replicas used to share a fixed number of nodes, so {advice}")


STEPS = (
    cache_offload,
    flat_router_keys,
    router,
    nodes_per_replica,
    Move(INFERENCE, "deployment.prefill_env_overrides", "deployment.prefill_env_vars", since="0.7.0"),
    Move(INFERENCE, "deployment.decode_env_overrides", "deployment.decode_env_vars", since="0.7.0"),
)
