"""What an `rl` config derives and checks in this release only."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from prime_configs.core.paths import ABSENT, lookup
from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.core.shorthands import Rewriting
from prime_configs.core.tables import Table, origin_of
from prime_configs.releases.common import rl_deployment as sizing
from prime_configs.releases.common.deployment import NeedsSlurm
from prime_configs.releases.common.rl_agreement import must_agree
from prime_configs.releases.common.rl_features import section_of
from prime_configs.releases.common.shared_keys import BOTH
from prime_configs.releases.common.transport import FileSystemBroadcastConfig, NCCLBroadcastConfig
from prime_configs.releases.v0_8.orchestrator_rules import samples_from_the_policy

if TYPE_CHECKING:
    from prime_configs.releases.v0_8.rl import RLConfig

_CLIENT = "orchestrator.model.client"


class ImpliesTheTransportType:
    """A shorthand that gives a top-level `[rollout_transport]` without a type the default type of the parts."""

    implied_tags: ClassVar = {"rollout_transport": "zmq"}

    def __call__(self, root: Table, rewriting: Rewriting) -> None:
        for name, tag in self.implied_tags.items():
            shared = root.find((name,))
            both_have_their_own = all(origin_of(root, (part, name)) == (part, name) for part in BOTH)
            if shared is not None and "type" not in shared and not both_have_their_own:
                shared.place("type", tag, None)


def shared_run_is_online(rl: RLConfig) -> Outcomes:
    if rl.wandb and rl.wandb.offline:
        message = "the parts log to one W&B run, which cannot be offline"
        hint = "set trainer.wandb.offline and orchestrator.wandb.offline instead"
        yield reject(message, "wandb.offline", hint=hint, code="bad-value")


def transports_agree(rl: RLConfig) -> Outcomes:
    yield from must_agree(rl, "rollout_transport.type")
    if rl.rollout_transport is None:
        source = "trainer.rollout_transport"
        yield derive("rollout_transport", rl.trainer.rollout_transport, source, why="it is the trainer's", quiet=True)


@sets(sizing.INFER_NODES)
def count_inference_nodes(rl: RLConfig) -> Outcomes:
    if rl.deployment.type != "multi_node":
        return
    layout = rl.inference.deployment if rl.inference else None
    keys: tuple[str, ...] = ("type",)
    if layout is None or layout.type == "single_node":
        nodes = int(layout is not None)
    elif layout.type == "multi_node":
        nodes, keys = layout.num_nodes, ("num_nodes",)
    else:
        nodes, keys = sum(layout.nodes_by_role.values()), layout.__node_keys__
    sources = [f"inference.deployment.{key}" for key in keys] if layout else ["inference"]
    if rl.deployment.num_infer_nodes is None:
        yield derive(sizing.INFER_NODES, nodes, *sources, why="it is what the inference section needs", quiet=True)
    elif layout and layout.type == "multi_node" and rl.deployment.num_infer_nodes != nodes:
        message = "num_infer_nodes must be the inference deployment's num_nodes"
        yield reject(message, sizing.INFER_NODES, *sources, hint="delete num_infer_nodes")


def nodes_need_slurm(rl: RLConfig) -> Outcomes:
    """Requires `[slurm]` for a multi-node run, unless the inference section has reported its lack already."""
    if rl.inference is None or lookup(rl.inference, "slurm") is not ABSENT:
        yield from NeedsSlurm("multi_node")(rl)


@sets("weight_broadcast")
def pick_the_broadcast(rl: RLConfig) -> Outcomes:
    if rl.weight_broadcast is None:
        cls = NCCLBroadcastConfig if rl.trainer.model.lora is None and rl.inference else FileSystemBroadcastConfig
        why = "the default is NCCL, or files with LoRA or without an inference section"
        yield derive("weight_broadcast", section_of(cls), "trainer.model.lora", "inference", why=why, quiet=True)


def router_fits_the_run(rl: RLConfig) -> Outcomes:
    if rl.inference is None:
        return
    router = rl.inference.router
    if router is None and rl.deployment.type == "multi_node":
        yield reject(
            "several nodes need a router", "inference.router", "deployment.type", hint='delete router = "None"'
        )
    elif router and router.type == "llm-d" and rl.trainer.enable_router_replay:
        yield reject("llm-d cannot pass on routed experts", "trainer.enable_router_replay", "inference.router.type")


def mooncake_is_started(rl: RLConfig) -> Outcomes:
    offload = rl.inference.kv_cache_offload if rl.inference else None
    if offload and offload.type == "mooncake" and rl.slurm is None:
        hint = 'add a top-level [slurm], or use "native"'
        yield reject(
            "Mooncake's store is only started by a SLURM job", "inference.kv_cache_offload.type", "slurm", hint=hint
        )


@sets(*sizing.WORLD_SIZES)
def size_multi_node_broadcast(rl: RLConfig) -> Outcomes:
    deployment = rl.deployment
    if deployment.type == "multi_node" and rl.weight_broadcast and rl.weight_broadcast.type != "filesystem":
        gpus = (deployment.num_infer_nodes or 0) * deployment.num_infer_replicas * deployment.gpus_per_node
        yield from sizing.size_the_broadcast(gpus, sizing.INFER_NODES, sizing.REPLICAS, sizing.GPUS_PER_NODE)


def label_each_engine(rl: RLConfig) -> Outcomes:
    if rl.inference and sizing.disaggregation(rl):
        engines = rl.deployment.gpus_per_node // rl.inference.parallel.tp
        yield from sizing.label_metrics_by_role(rl, engines, sizing.GPUS_PER_NODE, sizing.TP)


@sets(f"{_CLIENT}.base_url")
def point_the_client_at_the_server(rl: RLConfig) -> Outcomes:
    inference, written = rl.inference, rl.orchestrator.model.client.model_fields_set
    if inference is None:
        return
    if "admin_base_url" not in written and rl.deployment.type == "single_node" and inference.router is not None:
        url, why = sizing.server_url(inference, inference.backend_port), "weight updates go past the router"
        yield derive(f"{_CLIENT}.admin_base_url", url, "inference.server.host", "inference.backend_port", why=why)
    if "base_url" not in written and not any(map(samples_from_the_policy, rl.orchestrator.train.source)):
        url, why = sizing.server_url(inference, inference.server.port), "that is where the policy is served"
        yield derive(f"{_CLIENT}.base_url", url, "inference.server.host", "inference.server.port", why=why)
