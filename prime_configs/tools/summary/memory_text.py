"""The memory floor as text, term by term."""

from collections.abc import Iterator

from prime_configs.core.errors.formatting import shortened
from prime_configs.launch.fit import USUAL_PEAK
from prime_configs.launch.memory import Memory
from prime_configs.tools.pages import Page


def memory_lines(memory: Memory, page: Page) -> Iterator[str]:
    yield page.paint("Memory of each GPU, in GiB: a lower bound, so a run needs more", "bold")
    for line in _lines(memory):
        yield from page.prose(line, 2)


def _lines(memory: Memory) -> Iterator[str]:
    if memory.model_config is None:
        yield "The model's shape is unknown, so there is no floor, and checks of the model are skipped."
        yield "Pass its config.json with --model-config FILE."
        return
    if memory.trainer_gib is None and memory.inference_gib is None:
        yield "There is no floor for this kind of model, or with these options."
        return
    if memory.trainer_terms:
        yield f"trainer     at least {memory.trainer_gib:,.1f}, the largest of these sums"
        yield from _table(memory.trainer_terms)
    if memory.inference_gib is not None:
        yield f"inference   at least {memory.inference_gib:,.1f} for the weights"
    if memory.cached_sequences is not None:
        sequences = f"{memory.cached_sequences:,} sequence{'s' * (memory.cached_sequences != 1)}"
        yield f"KV cache    at most {sequences} of {memory.sequence_length:,} tokens in each engine"
    card = f"the {memory.gpu} has {memory.gpu_gib:g}" if memory.gpu else "name one with --gpu to size the KV cache"
    yield f"card        {card}"
    if memory.room_gib is not None:
        peak = f", as the trainer's peak is usually {USUAL_PEAK} times its floor" * (memory.outlook == "tight")
        yield f"room        at most {memory.room_gib:,.1f}" + f": {memory.outlook}{peak}" * bool(memory.outlook)
    if (longest := memory.longest_seq_len) is not None:
        yield f"seq_len     the trainer cannot fit {f'above {longest:,}' if longest else 'at any length'}"
    yield f"shape       from {shortened(memory.model_config)}"


def _table(moments: dict[str, dict[str, float]]) -> Iterator[str]:
    names = [*next(iter(moments.values())), "sum"]
    yield " " * 10 + "".join(f"  {name:>7}" for name in names)
    for moment, terms in moments.items():
        sizes = zip(names, (*terms.values(), sum(terms.values())), strict=True)
        yield f"  {moment:<8}" + "".join(f"  {size:>{max(len(name), 7)}.1f}" for name, size in sizes)
