"""The few facts that say what a prime-rl run is: its model, its data, its batches and its hardware."""

from dataclasses import dataclass, field, replace
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import ABSENT, lookup
from prime_configs.tools.origins import Masker

Facts = dict[str, Any]


@dataclass(frozen=True)
class Nodes:
    """Some nodes that are used alike."""

    count: int
    gpus: dict[str, int]
    """How many of each node's GPUs do what: training, inference, prefill, decode or idle."""


@dataclass(frozen=True)
class Run:
    """What a kind of config does not have is None or empty."""

    kind: str
    release: str
    model: str | None = None
    lora_rank: int | None = None
    renderer: str | None = None
    renderer_is_auto: bool = False
    algorithm: str | None = None
    environments: dict[str, float | None] = field(default_factory=dict)
    """Each one's share of the examples; None if that goes by the size of its dataset."""
    evaluations: list[str] = field(default_factory=list)
    dataset: str | None = None
    batch: dict[str, int] = field(default_factory=dict)
    seq_len: int | None = None
    max_steps: int | None = None
    optimizer: dict[str, Any] = field(default_factory=dict)
    serving: dict[str, int] = field(default_factory=dict)
    nodes: tuple[Nodes, ...] = ()


def summarize(config: BaseConfig, masker: Masker) -> Run | None:
    """None for a schema that is not prime-rl's."""
    kind, release = getattr(config, "__kind__", None), getattr(config, "__release__", None)
    if kind not in _FACTS or release is None:
        return None
    facts = _FACTS[kind](config)
    nodes = facts.pop("nodes", ())
    return replace(Run(kind, release, **masker.value(facts, ())), nodes=tuple(group for group in nodes if group.count))


def _first(config: Any, *keys: str) -> Any:
    """The value of whichever key this release has, and sets."""
    return next((value for key in keys if (value := lookup(config, key)) is not ABSENT and value), None)


def _rendering(config: Any) -> Facts:
    renderer = config.resolved_renderer()
    return {"renderer": renderer and renderer.name, "renderer_is_auto": lookup(config, "renderer.name") == "auto"}


def _trainer(trainer: Any) -> Facts:
    return {
        "model": trainer.model.name,
        "lora_rank": _first(trainer, "model.lora.rank"),
        "seq_len": trainer.model.seq_len,
        "max_steps": trainer.max_steps,
        "optimizer": {"type": trainer.optim.type, "lr": trainer.optim.lr, "scheduler": trainer.scheduler.type},
    }


def _orchestrator(orchestrator: Any) -> Facts:
    rollouts = orchestrator.batch_size
    sizes = {_first(entry, "group_size") or orchestrator.group_size for entry in orchestrator.training_environments}
    size = None if len(sizes) > 1 else next(iter(sizes), orchestrator.group_size)
    batch = {
        "rollouts": rollouts,
        "tokens": orchestrator.token_batch_size,
        "examples": rollouts // size if rollouts and size and rollouts % size == 0 else None,
        "group_size": size,
        "in_flight": getattr(orchestrator, orchestrator.__inflight_key__),
    }
    return _rendering(orchestrator) | {
        "model": orchestrator.policy.name,
        "lora_rank": _first(orchestrator.policy, "lora.rank"),
        "algorithm": _first(orchestrator, "algo.type", "training_mode"),
        "environments": _shares(orchestrator.training_environments),
        "evaluations": [entry.resolved_name for entry in _first(orchestrator, "eval.source", "eval.env") or ()],
        "batch": {name: count for name, count in batch.items() if count},
        "seq_len": orchestrator.seq_len,
        "max_steps": orchestrator.max_steps,
    }


def _shares(entries: Any) -> dict[str, float | None]:
    if len(entries) == 1:
        return {entries[0].resolved_name: 1.0}
    total = sum(entry.ratio or 0 for entry in entries)
    return {entry.resolved_name: entry.ratio and entry.ratio / total for entry in entries}


def _inference(inference: Any) -> Facts:
    tp, dp, deployment = inference.parallel.tp, inference.parallel.dp, inference.deployment
    if deployment.type == "single_node":
        nodes = [_shared_node(deployment.gpus_per_node, inference=tp * dp)]
    else:
        roles = deployment.nodes_by_role if deployment.type == "disaggregated" else {"inference": deployment.num_nodes}
        nodes = _whole_nodes(deployment.gpus_per_node, roles)
    return {
        "model": inference.model.name,
        "seq_len": inference.model.max_model_len,
        "serving": {"tp": tp, "dp": dp, "api_servers": inference.api_server_count},
        "nodes": nodes,
    }


def _rl(rl: Any) -> Facts:
    deployment, inference = rl.deployment, rl.inference
    if deployment.type == "single_node":
        serving = deployment.num_infer_gpus if inference else 0
        nodes = [_shared_node(deployment.gpus_per_node, training=deployment.num_train_gpus, inference=serving)]
    else:
        is_split = inference and inference.deployment.type == "disaggregated"
        replica = inference.deployment.nodes_by_role if is_split else {"inference": deployment.num_infer_nodes or 0}
        roles = {role: count * deployment.num_infer_replicas for role, count in replica.items()}
        nodes = _whole_nodes(deployment.gpus_per_node, {"training": deployment.num_train_nodes, **roles})
    serving = _inference(inference)["serving"] if inference else {}
    return _trainer(rl.trainer) | _orchestrator(rl.orchestrator) | {"serving": serving, "nodes": nodes}


def _sft(sft: Any) -> Facts:
    deployment, data = sft.deployment, sft.data
    if deployment.type == "single_node":
        nodes = [_shared_node(deployment.gpus_per_node, training=deployment.num_gpus)]
    else:
        nodes = _whole_nodes(deployment.gpus_per_node, {"training": deployment.num_nodes})
    batch = {
        "sequences": data.batch_size,
        "tokens": data.batch_size * data.seq_len,
        "micro_batch_size": data.micro_batch_size,
    }
    own = {"dataset": _first(data, "name", "type"), "batch": batch, "seq_len": data.seq_len, "nodes": nodes}
    return _trainer(sft) | _rendering(sft) | own


def _env_server(server: Any) -> Facts:
    return {"environments": {_first(server, "env.taskset.id", "env.id", "legacy.id") or "": 1.0}}


def _shared_node(gpus_per_node: int, **gpus: int) -> Nodes:
    gpus["idle"] = gpus_per_node - sum(gpus.values())
    return Nodes(1, {role: count for role, count in gpus.items() if count > 0})


def _whole_nodes(gpus_per_node: int, roles: dict[str, int]) -> list[Nodes]:
    return [Nodes(max(count, 0), {role: max(gpus_per_node, 0)}) for role, count in roles.items()]


_FACTS = {
    "rl": _rl,
    "sft": _sft,
    "trainer": _trainer,
    "orchestrator": _orchestrator,
    "inference": _inference,
    "env-server": _env_server,
}
