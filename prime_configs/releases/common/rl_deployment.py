"""How an `rl` config's hardware is checked and shared out between its parts."""

from prime_configs.core.errors.formatting import shown
from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases.common.cautions import is_written
from prime_configs.releases.common.deployment import replicate_fsdp_groups
from prime_configs.releases.common.inference import BaseDisaggregatedDeploymentConfig, BaseInferenceConfig
from prime_configs.releases.common.inference_rules import fill_node
from prime_configs.releases.common.rl import BaseRLConfig

TP, DP, SERVERS = "inference.parallel.tp", "inference.parallel.dp", "inference.api_server_count"
LOCAL = "inference.data_parallel_size_local"
INFER_GPUS, INFER_NODES = "deployment.num_infer_gpus", "deployment.num_infer_nodes"
REPLICAS, GPUS_PER_NODE = "deployment.num_infer_replicas", "deployment.gpus_per_node"
WORLD_SIZES = tuple(f"{part}.weight_broadcast.inference_world_size" for part in ("trainer", "orchestrator"))
_MOST_POLLED_SERVERS = 1_000_000


def inference_matches_its_nodes(rl: BaseRLConfig) -> Outcomes:
    if rl.deployment.type != "multi_node":
        return
    if rl.deployment.num_infer_nodes and rl.inference is None:
        hint = "add [inference]; it may be empty"
        yield reject("inference nodes need an [inference] section", INFER_NODES, "inference", hint=hint)
    elif not rl.deployment.num_infer_nodes and rl.inference is not None:
        yield reject("[inference] needs at least one node", INFER_NODES, "inference")
    elif not rl.deployment.num_infer_nodes and rl.trainer.data.fake is None and not rl.bench:
        hint = "add [inference] with nodes for it, or [trainer.data.fake], or bench = true"
        yield reject("without inference nodes, the trainer has no data", INFER_NODES, "trainer.data.fake", hint=hint)


def nccl_has_two_gpus(rl: BaseRLConfig) -> Outcomes:
    """Rejects NCCL on one GPU. It runs before the top-level `[weight_broadcast]` is copied, so it misses that one."""
    if rl.deployment.type != "single_node" or rl.trainer.weight_broadcast.type != "nccl":
        return
    if rl.deployment.num_train_gpus + rl.deployment.num_infer_gpus < 2:
        message = "an NCCL broadcast needs at least two GPUs"
        yield reject(message, INFER_GPUS, "deployment.num_train_gpus", "trainer.weight_broadcast.type")


@sets("orchestrator.num_train_workers", "trainer.model.dp_replicate")
def size_training(rl: BaseRLConfig) -> Outcomes:
    deployment, key = rl.deployment, "orchestrator.num_train_workers"
    why = "each data-parallel rank of the trainer gets a share of the batch"
    if deployment.type == "multi_node":
        workers = deployment.num_train_nodes * deployment.gpus_per_node
        yield derive(key, workers, "deployment.num_train_nodes", GPUS_PER_NODE, why=why)
        yield from replicate_fsdp_groups(deployment, "num_train_nodes", "trainer.model.dp_replicate")
    elif deployment.num_train_gpus > 1 and rl.trainer.model.cp == 0:
        yield reject("cp must be at least 1", "trainer.model.cp", code="bad-value")
    elif deployment.num_train_gpus > 1:
        workers = deployment.num_train_gpus // rl.trainer.model.cp
        yield derive(key, workers, "deployment.num_train_gpus", "trainer.model.cp", why=why)


@sets(DP, SERVERS, LOCAL)
def size_inference(rl: BaseRLConfig) -> Outcomes:
    inference, deployment = rl.inference, rl.deployment
    if inference is None:
        return
    if deployment.type == "single_node":
        yield from _fill_inference_gpus(inference, deployment.num_infer_gpus)
    elif inference.deployment.type == "disaggregated":
        return
    elif inference.parallel.tp == 0:
        yield reject("tp must be at least 1", TP, code="bad-value")
    elif inference.enable_expert_parallel:
        yield from _span_inference_nodes(inference, deployment.num_infer_nodes or 0, deployment.gpus_per_node)
    elif (per_node := deployment.gpus_per_node // inference.parallel.tp) > 1:
        yield from fill_node(inference, per_node, "inference.", TP, GPUS_PER_NODE, "deployment.type")


def _fill_inference_gpus(inference: BaseInferenceConfig, gpus: int) -> Outcomes:
    parallel = inference.parallel
    if parallel.dp * parallel.tp != gpus:
        if parallel.tp == 0 or gpus % parallel.tp:
            yield reject("num_infer_gpus must be a multiple of tp", TP, INFER_GPUS)
            return
        hint = f"set {INFER_GPUS} to the GPUs that inference should have"
        yield derive(DP, gpus // parallel.tp, INFER_GPUS, TP, why="dp is num_infer_gpus over tp", hint=hint)
    if not inference.enable_lora and inference.api_server_count < parallel.dp:
        yield derive(SERVERS, parallel.dp, DP, "inference.enable_lora", why="each engine gets an API server")


def _span_inference_nodes(inference: BaseInferenceConfig, nodes: int, gpus_per_node: int) -> Outcomes:
    """With expert parallelism, the engines of all nodes form one group."""
    tp, dp, why = inference.parallel.tp, inference.parallel.dp, "each node is filled with engines"
    per_node, remainder = divmod(gpus_per_node, tp)
    if remainder:
        yield reject("with expert parallelism, tp must divide gpus_per_node", TP, GPUS_PER_NODE)
    elif dp * tp != nodes * gpus_per_node:
        message = "with expert parallelism, dp times tp must be the GPUs of one inference replica"
        yield reject(message, DP, TP, INFER_NODES, GPUS_PER_NODE, hint=f"set {DP} = {shown(nodes * per_node)}")
    elif inference.data_parallel_size_local not in (None, per_node):
        message = "with expert parallelism, data_parallel_size_local must be gpus_per_node over tp"
        yield reject(message, LOCAL, GPUS_PER_NODE, TP, hint="delete it")
    else:
        yield derive(LOCAL, per_node, GPUS_PER_NODE, TP, why=why, quiet=True)
        if not inference.enable_lora and inference.api_server_count == dp:
            yield derive(SERVERS, per_node, GPUS_PER_NODE, TP, why=why)


def disaggregation(rl: BaseRLConfig) -> BaseDisaggregatedDeploymentConfig | None:
    """The layout of a multi-node run's inference, if prefill and decode are split."""
    if rl.deployment.type == "multi_node" and rl.inference and rl.inference.deployment.type == "disaggregated":
        return rl.inference.deployment
    return None


def disaggregated_nodes_add_up(rl: BaseRLConfig) -> Outcomes:
    layout = disaggregation(rl)
    if layout and rl.deployment.type == "multi_node":
        nodes = sum(layout.nodes_by_role.values())
        if rl.deployment.num_infer_nodes != nodes:
            keys = (f"inference.deployment.{key}" for key in layout.__node_keys__)
            message = "num_infer_nodes must be the prefill and decode nodes together"
            yield reject(message, INFER_NODES, *keys, hint=f"set it to {shown(nodes)}")


def label_metrics_by_role(rl: BaseRLConfig, servers_per_node: int, *sources: str) -> Outcomes:
    layout, key = disaggregation(rl), "orchestrator.inference_metrics_roles"
    if layout is None or rl.deployment.type != "multi_node" or is_written(rl, key):
        return
    sources = (*(f"inference.deployment.{key}" for key in layout.__node_keys__), REPLICAS, *sources)
    replicas = rl.deployment.num_infer_replicas
    if sum(layout.nodes_by_role.values()) * max(servers_per_node, 1) * replicas > _MOST_POLLED_SERVERS:
        yield reject(f"inference would have over {_MOST_POLLED_SERVERS:,} servers", *sources, code="too-large")
        return
    roles = [role for role, nodes in layout.nodes_by_role.items() for _ in range(nodes * servers_per_node)]
    yield derive(key, roles * replicas, *sources, why="each polled server is a prefill or a decode one")


def size_the_broadcast(world_size: int, *sources: str) -> Outcomes:
    for key in WORLD_SIZES:
        yield derive(key, world_size, *sources, why="every inference GPU receives the weights")


def listen_for_other_nodes(rl: BaseRLConfig) -> Outcomes:
    if rl.deployment.type == "multi_node" and rl.weight_broadcast and rl.weight_broadcast.type == "nccl":
        why = "the trainer has to be reachable from the inference nodes"
        yield derive("trainer.weight_broadcast.host", "0.0.0.0", "deployment.type", why=why)


def server_url(inference: BaseInferenceConfig, port: int) -> list[str]:
    return [f"http://{inference.server.host or 'localhost'}:{shown(port)}/v1"]


HARDWARE_CHECKS = (inference_matches_its_nodes, nccl_has_two_gpus)
SIZING = (size_training, size_inference, disaggregated_nodes_add_up, listen_for_other_nodes)
