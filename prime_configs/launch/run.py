"""The description of a run that the start-up checks, the memory floor, `explain` and `sweep` share."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from prime_configs.core.paths import KeyPath
from prime_configs.core.provenance import trace_of
from prime_configs.core.schema.sections import sections_of
from prime_configs.launch.any_run import AnyRun, GpuName, ModelConfigPath
from prime_configs.launch.facts import Fact, Gaps, MissingFact
from prime_configs.launch.models.shape import ModelShape
from prime_configs.launch.parts import EnvSource, Job, Orchestrator, Server, Trainer
from prime_configs.launch.slurm import hours_of
from prime_configs.launch.verified import LAST_READ, VERSIONS, likeness_of

PARTS: dict[str, tuple[str | None, str | None, str | None]] = {
    "rl": ("trainer", "orchestrator", "inference"),
    "sft": ("", None, "inference"),
    "pretrain": ("", None, "inference"),
    "trainer": ("", None, None),
    "orchestrator": (None, "", None),
    "inference": (None, None, ""),
    "env-server": (None, None, None),
}
"""For each kind, the keys of its trainer, orchestrator and server. An empty key is the top level."""
_RENAMED_KINDS = {"env-worker-pool": "env-server"}

_LARGEST_AUTOMATIC_EP = 8


@dataclass(frozen=True)
class Nodes:
    """Some nodes that are used alike."""

    count: int
    gpus: dict[str, int]
    """How many of each node's GPUs do what: training, inference, prefill, decode or idle."""


class Run(AnyRun):
    """The facts of one of prime-rl's configs. They are read by key path, so a checkout's config will do.

    A section of a built-in release will do too. It has no parts, and `kind` is then the key that usually holds it.
    """

    def __init__(
        self,
        config: Any,
        kind: str,
        gpu: GpuName = None,
        model_config: ModelConfigPath = None,
        is_doubted: Callable[[KeyPath], bool] | None = None,
    ) -> None:
        super().__init__(config, gpu, model_config)
        self.kind = kind
        release = getattr(config, "__release__", None)
        self.release: str = release.name if release else "0.8"
        self.is_built_in = release is None or release.is_built_in
        likeness = None if self.is_built_in else likeness_of(type(config), kind)
        self._versions = likeness.versions if likeness else (self.release,)
        self.gaps = gaps = Gaps(is_doubted, likeness.lost_key if likeness else None)
        trainer, orchestrator, server = PARTS.get(kind, (None, None, None))
        self.job = Job(config, "" if kind in PARTS else None, gaps)
        self.trainer = Trainer(config, trainer, gaps)
        self.orchestrator = Orchestrator(config, orchestrator, gaps)
        self.server = Server(config, server, gaps)

    @classmethod
    def of(
        cls,
        config: object,
        gpu: GpuName = None,
        model_config: ModelConfigPath = None,
        is_doubted: Callable[[KeyPath], bool] | None = None,
    ) -> "Run | None":
        """The run that a config describes. None if it is not prime-rl's, or of a kind that is not known here."""
        kind = getattr(config, "__kind__", "")
        kind = _RENAMED_KINDS.get(kind, kind)
        is_known = kind in PARTS and getattr(getattr(config, "__release__", None), "is_prime_rl", False)
        return cls(config, kind, gpu, model_config, is_doubted) if is_known else None

    def is_surely_between(self, first: str, last: str) -> bool:
        return all(self._is_each_between(first, last))

    def is_between(self, first: str, last: str) -> bool:
        """Whether the revision is one of those from `first` to `last`. Ask last, as a doubt is reported.

        What held up to the last revision whose source was read may or may not hold after it.
        """
        answers = self._is_each_between(first, last)
        if len(answers) > 1 or (last == LAST_READ and self._versions[-1] == VERSIONS[-1]):
            why = (
                f"this would get a warning on prime-rl {first} to {last}, and it is not known if this revision differs"
            )
            self.gaps.note("what depends on the revision", why)
        return all(answers)

    def since(self, version: str) -> bool:
        return self.is_between(version, VERSIONS[-1])

    def until(self, version: str) -> bool:
        return self.is_between(VERSIONS[0], version)

    def _is_each_between(self, first: str, last: str) -> set[bool]:
        return {version in VERSIONS[VERSIONS.index(first) : VERSIONS.index(last) + 1] for version in self._versions}

    @property
    def is_supervised(self) -> bool:
        return self.kind in ("sft", "pretrain")

    @cached_property
    def sources(self) -> list[EnvSource]:
        return self._sources(self.orchestrator.training)

    @cached_property
    def evaluations(self) -> list[EnvSource]:
        return self._sources(self.orchestrator.evaluation)

    def _sources(self, entries: Fact[list[Any]]) -> list[EnvSource]:
        indices = range(len(entries.get_if_known() or ()))
        return [EnvSource(self.config, f"{entries.key}.{index}", self.gaps) for index in indices]

    @cached_property
    def sections_with(self) -> dict[str, list[KeyPath]]:
        """For each name of a written key, the paths of the sections that have it."""
        found: dict[str, list[KeyPath]] = {}
        for path, section in sections_of(self.config, only_written=True):
            if trace := trace_of(section):
                for name in trace.table.keys() & section.__dict__.keys():
                    found.setdefault(name, []).append(path)
        return found

    @property
    def model(self) -> Fact[str]:
        return self.trainer.model or self.orchestrator.model or self.server.model

    @property
    def server_shape(self) -> ModelShape:
        """The shape of the model that the server loads, which may be another edition, such as a quantized one."""
        return self.shape_of(self.server.model)

    @property
    def is_multi_node(self) -> bool:
        return self.job.layout.value != "single_node"

    @property
    def has_own_job_script(self) -> bool:
        """Whether a template of the user's replaces prime-rl's, so that nothing is known of how the job starts."""
        template = self.job.template.get() or ""
        if is_own := bool(template) and "prime_rl/templates/" not in template:
            what = "the job script" if self.is_built_in else "how the job script uses its nodes"
            self.gaps.note(what, "it comes from a template of your own, and only prime-rl's are known")
        return is_own

    @property
    def trainer_gpu_facts(self) -> tuple[Fact[int], ...]:
        """The facts whose product is the trainer's number of GPUs."""
        return (self.job.train_nodes, self.job.gpus_per_node) if self.is_multi_node else (self.job.train_gpus,)

    @property
    def trainer_gpus(self) -> int:
        if self.kind == "trainer":
            raise self.gaps.missing("the trainer's GPUs", "only an rl config says how many there are; check that one")
        first, *per_node = self.trainer_gpu_facts
        return first.size * (per_node[0].size if per_node else 1)

    @property
    def expert_parallel_size(self) -> int:
        if self.trainer.ep.value != "auto":
            return self.trainer.ep.size
        return self.automatic_ep(self.trainer_gpus // self.trainer.dp_replicate.size)

    def automatic_ep(self, gpus_per_replica: int) -> int:
        """What the trainer makes of `ep = "auto"`."""
        if self.trainer.impl.get() == "hf" or self.shape.is_dense:
            return 1
        if self.shape.gets_automatic_ep and self.is_surely_between("0.5.1", "0.9"):  # Later, it picks one that works.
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
        gpus = sum(group.count * self.job.gpus_per_node.value for group in self.nodes)
        return gpus if gpus > 0 and self.job.slurm.get_if_known() is not None else None

    @property
    def reserved_gpu_hours(self) -> float | None:
        """`reserved_gpus` times the time limit. None if there is no limit."""
        gpus, hours = self.reserved_gpus, hours_of(self.job.time.get_if_known() or "")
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
