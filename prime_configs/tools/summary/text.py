"""The summary of a run as text, which fits one screen however many environments and nodes there are."""

import math
from collections.abc import Iterable, Iterator, Sequence

from prime_configs.core.errors.formatting import shortened, shown, some_of
from prime_configs.launch.run import Nodes
from prime_configs.tools.pages import Page
from prime_configs.tools.summary.summary import Summary

_LABELS = 12
_MOST_ENVIRONMENTS = 6
_LONGEST_NAME = 36
_BAR = 20
_MOST_DRAWN_NODES = 4
_MOST_DRAWN_GPUS = 16
_LETTERS = {"training": "T", "inference": "I", "prefill": "P", "decode": "D", "idle": "."}


def run_lines(run: Summary, page: Page) -> Iterator[str]:
    yield page.paint(f"{run.kind}, for prime-rl {run.release}", "bold")
    facts: dict[str, Sequence[object]] = {
        "model": [run.model and shortened(run.model) + _if(run.lora_rank, ", with LoRA of rank {}")],
        "renderer": [
            run.renderer and run.renderer + ', picked by "auto"' * (run.renderer_is_auto and run.renderer != "auto")
        ],
        "algorithm": [run.algorithm],
        "hosts" if run.kind == "env-server" else "trains on": [*_environments(run), run.dataset],
        "evaluates": [_names(run.evaluations)],
        "each step": list(_batch(run.batch)),
        "length": [_length(run)],
        "optimizer": [run.optimizer and "{type}, lr {lr:g}, {scheduler} schedule".format(**run.optimizer)],
        "serving": [_serving(run)],
        "hardware": list(_hardware(run.nodes)),
        "reserves": [_reservation(run)],
    }
    for label, texts in facts.items():
        lines = [line for text in texts if text for line in page.prose(str(text), _LABELS + 2)]
        for index, line in enumerate(lines):
            yield line if index else f"  {page.paint(label.ljust(_LABELS), 'dim')}{line[_LABELS + 2 :]}"


def _if(number: int | None, template: str) -> str:
    return "" if number is None else template.format(shown(number))


def _count(number: int, noun: str) -> str:
    return f"{format(number, ',') if abs(number) < 1e18 else shown(number)} {noun}{'s' * (number != 1)}"


def _names(names: Iterable[str]) -> str:
    return some_of([shortened(name, _LONGEST_NAME) for name in names])


def _environments(run: Summary) -> Iterator[str]:
    shares = {name: share for name, share in run.environments.items() if share is not None and not math.isnan(share)}
    if len(shares) < max(len(run.environments), 2):
        yield "nothing" * ("in_flight" in run.batch and not run.environments)
        yield _names(run.environments) + ", by the size of their datasets" * (len(run.environments) > 1)
        return
    largest = sorted(shares.items(), key=lambda entry: -entry[1])
    rows = [(shortened(name, _LONGEST_NAME), share) for name, share in largest[:_MOST_ENVIRONMENTS]]
    if rest := largest[_MOST_ENVIRONMENTS:]:
        rows.append((f"{len(rest)} more", sum(share for _, share in rest)))
    width = max(len(name) for name, _ in rows)
    for name, share in rows:
        yield f"{name:<{width}}  {share:>6.1%}  {'#' * round(share * _BAR)}".rstrip()


def _batch(batch: dict[str, int]) -> Iterator[str]:
    if "sequences" in batch:
        yield f"{_count(batch['sequences'], 'sequence')} = {_count(batch['tokens'], 'token')}"
        yield f"{_count(batch['micro_batch_size'], 'sequence')} at a time on each GPU"
    elif "examples" in batch:
        product = f"{_count(batch['examples'], 'example')} x {_count(batch['group_size'], 'rollout')}"
        yield f"{product} = {_count(batch['rollouts'], 'rollout')}"
    elif batch:
        size = _count(batch["tokens"], "token") if "tokens" in batch else _count(batch["rollouts"], "rollout")
        yield size + (_if(batch.get("group_size"), ", in groups of {}") or ", in groups that differ by environment")
    if "in_flight" in batch:
        yield f"up to {_count(batch['in_flight'], 'rollout')} in flight"


def _length(run: Summary) -> str:
    steps = "until it is stopped" if run.max_steps is None else _count(run.max_steps, "step")
    sequences = run.seq_len and f"sequences of up to {_count(run.seq_len, 'token')}"
    return ", ".join(str(part) for part in ((run.batch or run.optimizer) and steps, sequences) if part)


def _serving(run: Summary) -> str:
    if not run.serving:
        return "no server is launched with this run" * (run.kind == "rl")
    tp, dp, servers = (run.serving[key] for key in ("tp", "dp", "api_servers"))
    return f"tp {shown(tp)} x dp {shown(dp)}, with {_count(servers, 'API server')}"


def _hardware(groups: tuple[Nodes, ...]) -> Iterator[str]:
    if not groups:
        return
    used = sum(group.count * gpus for group in groups for role, gpus in group.gpus.items() if role != "idle")
    yield f"{_count(used, 'GPU')} on {_count(sum(group.count for group in groups), 'node')}"
    pictures = [_picture(group) for group in groups]
    for group, picture in zip(groups, pictures, strict=True):
        legend = ", ".join(f"{shown(gpus * group.count)} {role}" for role, gpus in group.gpus.items())
        yield f"{picture:<{max(map(len, pictures))}}  {legend}"


def _reservation(run: Summary) -> str:
    if run.reserved_gpus is None:
        return ""
    gpus, total = _count(run.reserved_gpus, "GPU"), run.reserved_gpu_hours
    if total is None:
        return f"{gpus}, for as long as the partition allows"
    return f"{gpus} for up to {total / run.reserved_gpus:.4g} h = {round(total, 1):,.10g} GPU-hours"


def _picture(group: Nodes) -> str:
    """A box for each node, and in it a letter for each GPU. Too many of either are drawn to scale, or counted."""
    total = max(sum(group.gpus.values()), _MOST_DRAWN_GPUS)
    node = "".join(_LETTERS[role] * max(1, gpus * _MOST_DRAWN_GPUS // total) for role, gpus in group.gpus.items())
    if group.count <= _MOST_DRAWN_NODES and group.count * len(node) <= 2 * _MOST_DRAWN_GPUS:
        return " ".join([f"[{node}]"] * group.count)
    return f"[{node}] x {shown(group.count)}"
