"""The few facts that say what a prime-rl run is: its model, its data, its batches and its hardware."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from prime_configs.launch.checks.renderer import resolved_renderer
from prime_configs.launch.facts import Fact, if_known
from prime_configs.launch.fit import longest_seq_len, memory_on_card
from prime_configs.launch.memory import Memory
from prime_configs.launch.parts import EnvSource, Trainer
from prime_configs.launch.run import Nodes, Run
from prime_configs.tools.explain.origins import Masker


@dataclass(frozen=True)
class Summary:
    """A run at a glance. What a kind of config does not have is None or empty."""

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
    reserved_gpus: int | None = None
    """The GPUs that a SLURM job asks for, idle ones included."""
    reserved_gpu_hours: float | None = None
    """Those GPUs times the job's time limit."""
    memory: Memory = field(default_factory=Memory)


def summarize(run: Run, masker: Masker) -> Summary:
    memory = memory_on_card(run)
    if run.gpu and memory.trainer_gib:
        memory = replace(memory, longest_seq_len=longest_seq_len(run, run.gpu.gib))
    trainer, orchestrator, server = run.trainer, run.orchestrator, run.server
    lead = orchestrator or trainer
    readers: dict[str, Callable[[], Any]] = {
        "model": lambda: (orchestrator.model or run.model).get(),
        "lora_rank": lead.lora_rank.get,
        "renderer": lambda: if_known(lambda: resolved_renderer(run)) or lead.renderer.get(),
        "renderer_is_auto": lambda: lead.renderer.get() == "auto",
        "algorithm": orchestrator.algorithm.get,
        "environments": lambda: _environments(run),
        "evaluations": lambda: [source.name for source in run.evaluations],
        "dataset": trainer.dataset.get,
        "batch": lambda: _rollout_batch(run) if orchestrator else _sequence_batch(trainer),
        "seq_len": (lead.seq_len if lead else server.max_model_len).get,
        "max_steps": lead.max_steps.get,
        "optimizer": lambda: _all_or_nothing(type=trainer.optimizer, lr=trainer.lr, scheduler=trainer.scheduler),
        "serving": lambda: _all_or_nothing(tp=server.tp, dp=server.dp, api_servers=server.api_servers),
    }
    values = {name: value for name, read in readers.items() if (value := if_known(read)) is not None}
    return Summary(
        run.config.__kind__,
        run.release,
        **masker.value(values, ()),
        nodes=run.nodes,
        reserved_gpus=run.reserved_gpus,
        reserved_gpu_hours=run.reserved_gpu_hours,
        memory=replace(memory, model_config=memory.model_config and masker.text(memory.model_config)),
    )


def _all_or_nothing(**facts: Fact[Any]) -> dict[str, Any]:
    values = {name: fact.get() for name, fact in facts.items()}
    return {} if None in values.values() else values


def _environments(run: Run) -> dict[str, float | None]:
    if run.kind == "env-server":
        server = EnvSource(run.config, "")
        return {(server.taskset_id or server.env_id or server.package_id).get() or "": 1.0}
    if len(run.sources) == 1:
        return {run.sources[0].name: 1.0}
    total = sum(source.ratio.get() or 0 for source in run.sources)
    return {source.name: source.ratio.value / total if source.ratio and total else None for source in run.sources}


def _rollout_batch(run: Run) -> dict[str, int]:
    orchestrator = run.orchestrator
    rollouts = orchestrator.batch_size.get()
    sizes = {(source.group_size or orchestrator.group_size).get() for source in run.sources}
    size = None if len(sizes) > 1 else next(iter(sizes), orchestrator.group_size.get())
    batch = {
        "rollouts": rollouts,
        "tokens": orchestrator.token_batch_size.get(),
        "examples": rollouts // size if rollouts and size and rollouts % size == 0 else None,
        "group_size": size,
        "in_flight": orchestrator.in_flight.get(),
    }
    return {name: count for name, count in batch.items() if count} if rollouts or batch["tokens"] else {}


def _sequence_batch(trainer: Trainer) -> dict[str, int]:
    if not (trainer.batch_size and trainer.seq_len and trainer.micro_batch_size):
        return {}
    sequences = trainer.batch_size.value
    tokens = sequences * trainer.seq_len.value
    return {"sequences": sequences, "tokens": tokens, "micro_batch_size": trainer.micro_batch_size.value}
