"""Finds where a command's program may stand, behind variables and wrappers such as `srun` and `docker run IMAGE`."""

import os
import re
from collections.abc import Iterator, Sequence

PRINTERS = ("echo", "printf")
RUNS_PYTHON = r"uv|python[\d.]*|torchrun|torch\.distributed\.(run|launch)|accelerate(\.commands\.launch)?|deepspeed"

_WRAPPER = (
    rf"{RUNS_PYTHON}|poetry|pixi|conda|(micro)?mamba|run|srun|salloc|mpirun|mpiexec|nsys|ncu|profile|xargs|parallel|ssh"
    r"|env|exec|eval|command|time|timeout|nohup|setsid|sudo|nice|stdbuf|numactl|taskset"
    r"|docker|podman|compose|apptainer|singularity|kubectl"
)
_TAKES_A_PLACE = r"(docker|podman|compose|apptainer|singularity|kubectl) (run|exec)|.* ssh"
_TAKES_NO_VALUE = (
    r"--|--no-.*|--.*=.*|-[qu]|-it|-I.+"
    r"|--(frozen|locked|active|offline|quiet|isolated|all-extras|all-packages|exclusive|overlap|standalone|rm|nv)"
)


def program_positions(words: Sequence[str]) -> Iterator[tuple[int, bool]]:
    """Each position up to the program's, and whether the word there cannot be an option's value, a host or an image.

    A NUL stands for text that only the shell knows.
    """
    names = [os.path.basename(word) for word in words]
    may_be_a_value = awaits_place = is_past = False
    for at, (before, name, word) in enumerate(zip(["", *names], names, words, strict=False)):
        # Another program, such as `ray job submit`, may still run Python.
        if (is_past and not re.fullmatch(RUNS_PYTHON, name)) or (before, name) == ("accelerate", "launch"):
            continue
        yield at, not (may_be_a_value or (awaits_place and before != "\0"))
        is_past = False
        if re.fullmatch(_WRAPPER, name):
            awaits_place = bool(re.fullmatch(_TAKES_A_PLACE, f"{before} {name}")) or (may_be_a_value and awaits_place)
        elif not (may_be_a_value or re.match(r"-|\w+=|\0+$", word)):
            if word in PRINTERS:
                return
            is_past, awaits_place = not (awaits_place or word[:1].isdigit()), False
        may_be_a_value = word.startswith("-") and not re.fullmatch(_TAKES_NO_VALUE, word)
