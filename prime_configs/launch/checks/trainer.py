"""Checks that the trainer's GPUs, batch and model divide as its parallel sizes demand."""

import itertools
import math
from typing import NamedTuple

from prime_configs.core.errors.formatting import listed, nearest, shown
from prime_configs.launch.checks.messages import (
    FAILS,
    MOST_WAYS,
    Warnings,
    gpus,
    nearest_multiples,
    nearest_working,
    on_keys,
    only_if,
    warning,
)
from prime_configs.launch.facts import Fact, MissingFact, Part, if_known
from prime_configs.launch.parts import RECOMPUTABLE_PARTS
from prime_configs.launch.run import Run


class Mesh(NamedTuple):
    """The trainer's GPUs and how they are split. `ep` is None for "auto"."""

    gpus: int
    dp_replicate: int
    cp: int
    ep: int | None


def mesh_divides_the_gpus(run: Run) -> Warnings:
    trainer = run.trainer
    is_auto = trainer.ep.value == "auto"
    mesh = Mesh(run.trainer_gpus, trainer.dp_replicate.size, trainer.cp.size, None if is_auto else trainer.ep.size)
    if problem := _mesh_problem(run, mesh):
        message, *names = problem
        facts = [getattr(trainer, name) for name in names]
        yield warning(FAILS, message, *facts, *run.trainer_gpu_facts, hint=_working_meshes(run, mesh, names))


def _mesh_problem(run: Run, mesh: Mesh) -> tuple[str, ...]:
    """What the trainer would stop at, then the names of the sizes to blame. Empty if it would start."""
    total, replicas, cp, ep = mesh
    split = [name for name in ("cp", "dp_replicate") if getattr(mesh, name) > 1]
    if total % (replicas * cp):
        product = f"{' x '.join(split)} = {replicas * cp}"
        return f"the trainer has {gpus(total)}, which is not a multiple of {product}", *split

    island = total // replicas
    size = ep or if_known(lambda: run.automatic_ep(island)) or 1
    named = f"ep = {size}" if ep else f'ep = "auto" becomes {size}, which'
    if size == 1:
        return ()
    if island % size:
        where = f"the {gpus(island)} of each replica" if replicas > 1 else f"the trainer's {gpus(island)}"
        return f"{named} does not divide {where}", "ep", *(["dp_replicate"] * (replicas > 1))
    if size % cp:
        return f"{named} is not a multiple of cp = {cp}", "ep", "cp"
    if (experts := if_known(lambda: run.shape.experts) or 0) % size:
        return f"{named} does not divide the model's {experts} experts", "ep"
    return ()


def _working_meshes(run: Run, mesh: Mesh, blamed: list[str]) -> str:
    """The nearest values of each blamed size that work by themselves or, failing that, the nearest whole mesh."""
    divisors = [size for size in range(1, min(mesh.gpus, MOST_WAYS) + 1) if mesh.gpus % size == 0]
    ep = mesh.ep or if_known(lambda: run.automatic_ep(mesh.gpus // mesh.dp_replicate)) or 1
    current = mesh._replace(ep=ep)._asdict()

    def options(name: str) -> str:
        return nearest_working(current[name], lambda n: not _mesh_problem(run, mesh._replace(**{name: n})), divisors)

    ways = [f"{getattr(run.trainer, name).key} to {values}" for name in blamed if (values := options(name))]
    if not ways:
        meshes = (Mesh(mesh.gpus, *sizes) for sizes in itertools.product(divisors[:24], repeat=3))
        best = min(
            (other for other in meshes if not _mesh_problem(run, other)),
            key=lambda other: sum(abs(math.log(size / current[name])) for name, size in other._asdict().items()),
        )
        ways = [f"dp_replicate = {best.dp_replicate}, cp = {best.cp} and ep = {best.ep}"]

    count, unit = run.trainer_gpu_facts[0], mesh.gpus // run.trainer_gpu_facts[0].size
    room = MOST_WAYS if run.is_multi_node else run.job.gpus_per_node.size - (run.job.infer_gpus.get() or 0)
    larger = range(count.size + 1, min(room, 4 * count.size + 8) + 1)
    if more := next((n for n in larger if not _mesh_problem(run, mesh._replace(gpus=n * unit))), None):
        ways.append(f"{count.key} to {more}")
    return "set " + ", or ".join(ways)


def deepep_has_expert_parallelism(run: Run) -> Warnings:
    trainer = run.trainer
    is_automatic = trainer.ep_backend.value != "torch" and trainer.ep.value == "auto"
    if is_automatic and run.shape.gets_automatic_ep and run.expert_parallel_size == 1:
        message = f'{trainer.ep_backend.value} needs an ep above 1, but "auto" becomes 1 with one GPU for each replica'
        hint = f'set {trainer.ep_backend.key} to "torch", or train on more GPUs'
        yield warning(FAILS, message, trainer.ep_backend, trainer.ep, *run.trainer_gpu_facts, hint=hint)


def fused_kernel_has_all_experts(run: Run) -> Warnings:
    trainer = run.trainer
    if trainer.fused_moe and (size := run.expert_parallel_size) > 1 and not if_known(lambda: run.shape.is_dense):
        named = f'ep = "auto" becomes {size}' if trainer.ep.value == "auto" else f"ep is {size}"
        message = f"moe_fused_kernel does not work with expert parallelism, and {named}"
        yield warning(FAILS, message, trainer.fused_moe, trainer.ep, hint=f"set {trainer.ep.key} to 1, or delete it")


def sequences_split_in_two(run: Run) -> Warnings:
    length, cp = run.trainer.seq_len, run.trainer.cp
    if run.kind == "sft" and length.size % (2 * cp.size) and run.until("0.9"):
        message = f"the trainer refuses a {length.key} that is not a multiple of twice {cp.key}"
        yield warning(FAILS, message, length, cp, hint=f"set it to {nearest_multiples(length.size, 2 * cp.size)}")


def fake_sequences_split_over_cp(run: Run) -> Warnings:
    """Real RL batches are padded to a multiple of `cp`, so any length will do for them."""
    length, cp = run.trainer.seq_len, run.trainer.cp
    if not run.is_supervised and run.trainer.fake_data.get() is not None and length.size % cp.size:
        hint = f"set it to {nearest_multiples(length.size, cp.size)}"
        yield warning(FAILS, "seq_len must be a multiple of cp", length, cp, hint=hint)


@on_keys("ac.targets")
def recomputed_parts_exist(targets: Fact[list[str]], ac: Part, run: Run) -> Warnings:
    for index, target in enumerate(targets.value if ac.at("mode").value == "selective" else ()):
        if target not in RECOMPUTABLE_PARTS and run.is_surely_between("0.5.1", "0.9"):
            close = nearest(target, RECOMPUTABLE_PARTS)
            hint = f"did you mean {shown(close)}?" if close else f"choose from {listed(map(shown, RECOMPUTABLE_PARTS))}"
            yield warning(FAILS, f"the trainer knows no part {shown(target)}", ac.at(f"targets.{index}"), hint=hint)


def _data_parallel_ranks(run: Run) -> int:
    ranks, remainder = divmod(run.trainer_gpus, run.trainer.cp.size)
    if remainder:
        raise MissingFact("a mesh that divides")
    return ranks


def batch_splits_over_ranks(run: Run) -> Warnings:
    batch, micro = run.trainer.batch_size, run.trainer.micro_batch_size
    at_once = _data_parallel_ranks(run) * micro.size
    if batch.size % at_once:
        message = f"batch_size must be a multiple of the {at_once} sequences that the GPUs take at once"
        hint = f"set it to {nearest_multiples(batch.size, at_once)}"
        yield warning(FAILS, message, batch, micro, *run.trainer_gpu_facts, run.trainer.cp, hint=hint)


def fake_batch_reaches_every_rank(run: Run) -> Warnings:
    batch = run.trainer.fake_batch_size
    if batch.size < (ranks := _data_parallel_ranks(run)):
        message = f"the fake batch is too small to give each of the {ranks} data-parallel ranks a sequence"
        yield warning(FAILS, message, batch, *run.trainer_gpu_facts, hint=f"set {batch.key} to {ranks}")


def cp_suits_the_attention(run: Run) -> Warnings:
    trainer, cp = run.trainer, run.trainer.cp.size
    if cp == 1:
        return
    shape = run.shape
    style = trainer.cp_style.get() or "ulysses"
    if style == "ring" and shape.is_hybrid:
        message = "ring context parallelism does not work with this model's linear-attention or Mamba layers"
        hint = f'set {trainer.cp_style.key} to "ulysses"'
        yield warning(FAILS, message, trainer.cp_style, trainer.cp, trainer.model, hint=hint)
    if style != "ulysses" or shape.has_latent_attention:
        return

    def problem(size: int) -> str:
        return shape.undivided_heads(size, can_copy=not run.is_surely_between("0.5.1", "0.7"))

    if heads := problem(cp):
        total = if_known(lambda: run.trainer_gpus) or 0
        hint = f"set {trainer.cp.key} to {nearest_working(cp, lambda size: not problem(size) and total % size == 0)}"
        message = f"Ulysses cannot split the model's {heads} over cp = {cp}"
        yield warning(FAILS, message, trainer.cp, trainer.cp_style, trainer.model, hint=hint)


CAUTIONS = (
    only_if(
        lambda run: run.kind == "rl" and 1 < run.job.train_gpus.value < run.trainer.cp.value, mesh_divides_the_gpus
    ),
    sequences_split_in_two,
    recomputed_parts_exist,
)
CHECKS = (
    mesh_divides_the_gpus,
    deepep_has_expert_parallelism,
    fused_kernel_has_all_experts,
    sequences_split_in_two,
    fake_sequences_split_over_cp,
    batch_splits_over_ranks,
    fake_batch_reaches_every_rank,
    cp_suits_the_attention,
)
