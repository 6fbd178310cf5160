"""The differences between two configs that keep one from resuming the other's checkpoints."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.launch.facts import Fact, MissingFact, if_known
from prime_configs.launch.run import Run


@dataclass(frozen=True)
class ResumeConflict:
    """One reason why a run cannot go on from another's checkpoints."""

    path: str
    """The dotted key that differs, in the second config."""
    reason: str

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


def resume_conflicts(a: BaseConfig, b: BaseConfig) -> list[ResumeConflict]:
    """Why `b` cannot resume from the checkpoints of `a`. Empty if nothing is known against it."""
    first, second = Run.of(a), Run.of(b)
    found: list[ResumeConflict] = []
    for conflicts in (_of_trainer(first, second), _of_sources(first, second)) if first and second else ():
        with contextlib.suppress(MissingFact):
            for key, reason in conflicts:
                found.append(ResumeConflict(key, reason))
    return found


def _of_sources(first: Run, second: Run) -> Iterator[tuple[str, str]]:
    """Where sources have curricula, a checkpoint holds the state of each by name, and all of them have to match."""
    a, b = ({source.name: source for source in run.sources if source.at("curriculum").key} for run in (first, second))
    if not (a and b) or second.orchestrator.at("ckpt.skip_progress"):
        return
    remedy = f"with {second.orchestrator.prefix}ckpt.skip_progress it resumes, and starts the data over"
    if a.keys() != b.keys():
        names = listed(map(shown, a), "and")
        yield second.orchestrator.training.key, f"the checkpoints need the same sources, by name: {names}; {remedy}"
    for name in (name for name in b if name in a):
        samplers = {side[name].at("curriculum.sampler.type").get() or "standard" for side in (a, b)}
        gates = {frozenset(side[name].at("curriculum.gates").get() or ()) for side in (a, b)}
        if len(samplers) > 1 or len(gates) > 1:
            yield f"{b[name].prefix}curriculum", f"the saved state is that of another sampler or other gates; {remedy}"


def _of_trainer(first: Run, second: Run) -> Iterator[tuple[str, str]]:
    a, b = first.trainer, second.trainer
    if not (a and b):
        return
    if _differ(a.model, b.model):
        if if_known(lambda: first.shape.config == second.shape.config):
            yield b.model.key, "the model has the same shape, but a checkpoint would replace its weights"
        else:
            yield b.model.key, "the checkpoints hold the weights of another model"
    if _differ(a.layers, b.layers):
        yield b.layers.key, "the checkpoints hold another number of layers"

    if bool(a.lora_rank) != bool(b.lora_rank):
        yield f"{b.prefix}model.lora", "one run trains an adapter and the other the whole model"
    elif a.lora_rank:
        if _differ(a.lora_rank, b.lora_rank):
            yield b.lora_rank.key, "the adapter's matrices have another shape"
        for before, after in ((a.lora_targets, b.lora_targets), (a.lora_saved, b.lora_saved)):
            if set(before.get() or ()) != set(after.get() or ()):
                yield after.key, "other modules are trained"
        if _differ(a.concurrent_runs, b.concurrent_runs):
            yield b.concurrent_runs.key, "the model holds another number of adapters"

    if _differ(a.optimizer, b.optimizer) and not b.skip_optimizer:
        remedy = f"{b.prefix}ckpt.skip_optimizer = true resumes without it"
        yield b.optimizer.key, f"the saved state is that of another optimizer; {remedy}"


def _differ(a: Fact[Any], b: Fact[Any]) -> bool:
    return bool(a.key and b.key) and a.get() != b.get()
