"""How a run's memory floors compare with its card. A floor can rule a run out, but never says that it fits."""

import bisect
import copy
from dataclasses import replace

from prime_configs.launch.facts import LARGEST_SIZE, Fact
from prime_configs.launch.memory import Memory, memory_of, trainer_moments
from prime_configs.launch.run import Run

USUAL_PEAK = 1.25
"""The median of the trainer's measured peaks, as a multiple of the floor."""


def memory_on_card(run: Run) -> Memory:
    """The floors and, if the run has a card, the room that they leave on it."""
    memory = memory_of(run)
    if run.gpu is None:
        return memory
    card, trainer, server = run.gpu.gib, memory.trainer_gib, memory.inference_gib
    share = run.server.memory_share.get_if_known()
    rooms = [*([card - trainer] if trainer else ()), *([card * share - server] if server and share else ())]
    if (room := min(rooms, default=0)) < 0 or memory.cached_sequences == 0:
        return replace(memory, room_gib=room, outlook="cannot fit")
    if trainer is None and run.trainer:
        return memory  # The server's room alone would pass for the run's.
    is_tight = (trainer or 0) * USUAL_PEAK > card
    return replace(memory, room_gib=room if rooms else None, outlook="tight" if is_tight else None)


def longest_seq_len(run: Run, gib: float) -> int:
    """The `seq_len` above which the trainer's floor exceeds `gib`; 0 if it always does. Raises MissingFact."""
    trial = copy.copy(run)
    trial.trainer = copy.copy(run.trainer)

    def exceeds(length: int) -> bool:
        vars(trial.trainer)["seq_len"] = Fact(run.trainer.seq_len.key, length)
        return max(map(sum, trainer_moments(trial).values())) > gib

    # The floor rises with the length, but drops once where a batch of tokens shrinks to one sequence for each GPU.
    tokens = run.orchestrator.token_batch_size.get() or 0
    drop = tokens // (run.trainer_gpus // run.trainer.cp.size + 1) + 1
    return bisect.bisect_left(range(1, LARGEST_SIZE), True, 0 if exceeds(drop) else drop, key=exceeds)
