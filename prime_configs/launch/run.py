"""The description of a run that the start-up checks, the memory floor, `explain` and `sweep` share."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prime_configs.launch.facts import Fact, MissingFact
from prime_configs.launch.gpus import gpu_named
from prime_configs.launch.models.lookup import find_shape, read_shape
from prime_configs.launch.models.shape import ModelShape
from prime_configs.launch.parts import EnvSource, Job, Orchestrator, Server, Trainer
from prime_configs.launch.slurm import hours_of

_PARTS: dict[str, tuple[str | None, str | None, str | None]] = {
    "rl": ("trainer", "orchestrator", "inference"),
    "sft": ("", None, "inference"),
    "trainer": ("", None, None),
    "orchestrator": (None, "", None),
    "inference": (None, None, ""),
    "env-server": (None, None, None),
}
"""For each kind, the keys of its trainer, orchestrator and server. An empty key is the top level."""

_LARGEST_AUTOMATIC_EP = 8

GpuName = str | float | None
ModelConfigPath = str | os.PathLike[str] | None


@dataclass(frozen=True)
class Nodes:
    """Some nodes that are used alike."""

    count: int
    gpus: dict[str, int]
    """How many of each node's GPUs do what: training, inference, prefill, decode or idle."""


class Run:
    """The facts of one of prime-rl's configs. They are read by key path, so a checkout's config will do."""

    def __init__(self, config: Any, gpu: GpuName = None, model_config: ModelConfigPath = None) -> None:
        self.config = config
        self.gpu = None if gpu is None else gpu_named(gpu)
        self._given_shape = None if model_config is None else read_shape(model_config)
        self.kind: str = config.__kind__
        self.release: str = config.__release__.name
        trainer, orchestrator, server = _PARTS[self.kind]
        self.job = Job(config, "")
        self.trainer = Trainer(config, trainer)
        self.orchestrator = Orchestrator(config, orchestrator)
        self.server = Server(config, server)
        self.sources = self._sources(self.orchestrator.training)
        self.evaluations = self._sources(self.orchestrator.evaluation)

    @classmethod
    def of(cls, config: object, gpu: GpuName = None, model_config: ModelConfigPath = None) -> "Run | None":
        """The run that a config describes. None if it is not prime-rl's, or of a kind that is not known here."""
        is_known = getattr(config, "__kind__", None) in _PARTS and getattr(config, "__release__", None) is not None
        return cls(config, gpu, model_config) if is_known else None

    def _sources(self, entries: Fact[list[Any]]) -> list[EnvSource]:
        return [EnvSource(self.config, f"{entries.key}.{index}") for index in range(len(entries.get() or ()))]

    @property
    def model(self) -> Fact[str]:
        return self.trainer.model or self.orchestrator.model or self.server.model

    @cached_property
    def _shapes(self) -> dict[str, ModelShape | None]:
        names = {fact.value for fact in (self.model, self.server.model) if fact}
        return {name: (self._given_shape if name == self.model.get() else None) or find_shape(name) for name in names}

    def _shape_of(self, model: Fact[str]) -> ModelShape:
        if shape := self._shapes.get(model.value):
            return shape
        raise MissingFact("the model's shape")

    @property
    def shape(self) -> ModelShape:
        return self._shape_of(self.model)

    @property
    def server_shape(self) -> ModelShape:
        """The shape of the model that the server loads, which may be another edition, such as a quantized one."""
        return self._shape_of(self.server.model)

    @property
    def is_multi_node(self) -> bool:
        return self.job.layout.value != "single_node"

    @property
    def has_own_job_script(self) -> bool:
        """Whether a template of the user's replaces prime-rl's, so that nothing is known of how the job starts."""
        template = (self.job.template.get() or "").replace(os.sep, "/")
        return bool(template) and "prime_rl/templates/" not in template

    @property
    def trainer_gpu_facts(self) -> tuple[Fact[int], ...]:
        """The facts whose product is the trainer's number of GPUs."""
        return (self.job.train_nodes, self.job.gpus_per_node) if self.is_multi_node else (self.job.train_gpus,)

    @property
    def trainer_gpus(self) -> int:
        first, *per_node = self.trainer_gpu_facts
        return first.size * (per_node[0].size if per_node else 1)

    @property
    def expert_parallel_size(self) -> int:
        if self.trainer.ep.value != "auto":
            return self.trainer.ep.size
        return self.automatic_ep(self.trainer_gpus // self.trainer.dp_replicate.size)

    def automatic_ep(self, gpus_per_replica: int) -> int:
        """What the trainer makes of `ep = "auto"`."""
        if self.trainer.impl.value == "hf" or self.shape.is_dense:
            return 1
        if self.shape.gets_automatic_ep:
            return max(min(gpus_per_replica, _LARGEST_AUTOMATIC_EP), 1)
        raise MissingFact(self.trainer.ep.key)

    @property
    def nodes(self) -> tuple[Nodes, ...]:
        """What each node is used for. Empty if the config does not say."""
        try:
            groups = self._whole_nodes() if self.is_multi_node else [self._shared_node()]
        except MissingFact:
            return ()
        return tuple(group for group in groups if group.count > 0)

    @property
    def reserved_gpus(self) -> int | None:
        """The GPUs that a SLURM job asks for. It takes whole nodes, so idle ones count. None without SLURM."""
        nodes, per_node = sum(group.count for group in self.nodes), self.job.gpus_per_node.get() or 0
        return nodes * per_node if self.job.slurm.get() is not None and nodes * per_node > 0 else None

    @property
    def reserved_gpu_hours(self) -> float | None:
        """`reserved_gpus` times the time limit. None if there is no limit."""
        gpus, hours = self.reserved_gpus, hours_of(self.job.time.get() or "")
        return gpus * hours if gpus and hours and gpus < 1e18 else None

    def _shared_node(self) -> Nodes:
        job, server = self.job, self.server
        if self.kind == "inference":
            gpus = {"inference": server.tp.value * server.dp.value}
        else:
            gpus = {"training": job.train_gpus.value, "inference": job.infer_gpus.value if server else 0}
        gpus["idle"] = job.gpus_per_node.value - sum(gpus.values())
        return Nodes(1, {role: count for role, count in gpus.items() if count > 0})

    def _whole_nodes(self) -> list[Nodes]:
        job, server = self.job, self.server
        if server.layout.get() == "disaggregated":
            roles = self._prefill_and_decode_nodes()
        else:
            roles = {"inference": (server.nodes if self.kind == "inference" else job.infer_nodes).get() or 0}
        if self.kind != "inference":
            replicas = job.infer_replicas.get() or 1
            roles = {"training": job.train_nodes.value} | {role: count * replicas for role, count in roles.items()}
        return [Nodes(count, {role: max(job.gpus_per_node.value, 0)}) for role, count in roles.items()]

    def _prefill_and_decode_nodes(self) -> dict[str, int]:
        server = self.server
        return {
            "prefill": server.prefill_nodes.get() or server.nodes_per_prefill.value * server.prefill_replicas.value,
            "decode": server.decode_nodes.get() or server.nodes_per_decode.value * server.decode_replicas.value,
        }
