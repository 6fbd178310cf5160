"""What an `rl` config derives and checks in this release only."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases.common import rl_deployment as sizing
from prime_configs.releases.common.inference_rules import local_engines
from prime_configs.releases.common.rl_agreement import must_agree

if TYPE_CHECKING:
    from prime_configs.releases.v0_5_1.rl import RLConfig, SharedWandbConfig


def shared_run_is_online(wandb: SharedWandbConfig) -> Outcomes:
    if wandb.offline and wandb.shared:
        yield reject("one W&B run for both parts cannot be offline", "offline", "shared", hint="set shared = false")


def broadcasts_agree(rl: RLConfig) -> Outcomes:
    yield from must_agree(rl, "weight_broadcast.type")


@sets(*sizing.WORLD_SIZES)
def size_multi_node_broadcast(rl: RLConfig) -> Outcomes:
    if rl.deployment.type != "multi_node" or rl.weight_broadcast is None or rl.weight_broadcast.type != "nccl":
        return
    nodes = rl.deployment.num_infer_nodes * rl.deployment.num_infer_replicas
    sources = (sizing.INFER_NODES, sizing.REPLICAS)
    if sizing.disaggregation(rl):
        yield from sizing.size_the_broadcast(nodes * rl.deployment.gpus_per_node, *sources, sizing.GPUS_PER_NODE)
    elif rl.inference:
        per_node = rl.inference.api_server_count * rl.inference.parallel.tp
        yield from sizing.size_the_broadcast(nodes * per_node, *sources, sizing.SERVERS, sizing.TP)
    else:
        yield from sizing.size_the_broadcast(0, *sources)


def label_each_node(rl: RLConfig) -> Outcomes:
    yield from sizing.label_metrics_by_role(rl, 1)


@sets("orchestrator.student.client.base_url")
def point_the_client_at_the_server(rl: RLConfig) -> Outcomes:
    if rl.inference is None:
        return
    written = rl.orchestrator.student.client.model_fields_set
    if "base_url" not in written and rl.orchestrator.training_mode == "sft":
        url = sizing.server_url(rl.inference, rl.inference.server.port)
        sources = ("inference.server.host", "inference.server.port")
        yield derive("orchestrator.student.client.base_url", url, *sources, why="that is where the student is served")
    if "dp_rank_count" not in written:
        key, engines = local_engines(rl.inference)
        why = "the client addresses each of a server's engines"
        yield derive("orchestrator.student.client.dp_rank_count", engines, f"inference.{key}", why=why)
