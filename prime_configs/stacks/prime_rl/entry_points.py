"""Finds prime-rl's entry point in a command, behind variables and wrappers such as `srun` and `uv run`."""

import os
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from prime_configs.releases import KINDS

ENTRY_POINTS = (*KINDS, "evals")
"""Each is named for its kind of config. Only newer checkouts have `evals`, and a checkout may have more."""

_MODULES = {
    "trainer.rl.train": "trainer",
    "trainer.sft.train": "sft",
    "orchestrator.orchestrator": "orchestrator",
    "orchestrator.env_server.env_server": "env-server",
    "inference.server": "inference",
}
_WRAPPER = (
    r"uv|poetry|pixi|conda|(micro)?mamba|run|python[\d.]*|torchrun|torch\.distributed\.run|srun|salloc|mpirun"
    r"|env|exec|command|time|timeout|nohup|setsid|sudo|nice|stdbuf|numactl|taskset"
)
_TAKES_NO_VALUE = r"--|--no-.*|--.*=.*|--(frozen|locked|active|offline|quiet|all-extras|exclusive|overlap)|-[qu]"
_PRINTERS = ("echo", "printf")


class ProgramWord(NamedTuple):
    kind: str
    position: int
    """Of its word in the command. The launch line follows it."""


def find_entry_point(words: Sequence[str], kinds: Collection[str] = ENTRY_POINTS) -> ProgramWord | None:
    """The entry point that the command runs. A NUL stands for text that only the shell knows."""
    end = next((at for at, word in enumerate(words) if word.startswith("@")), len(words))
    may_be_a_value = False
    for at, word in enumerate(words[:end]):
        rest = words[at + 1 :]
        kind = _kind_run_by(word, kinds)
        has_arguments = not rest or re.match(r"@|--|[\w.]+=|\0|.*\.toml$", rest[0])
        if kind and (has_arguments or list(words[at - 1 : at]) == ["run"]):
            # In `srun --job-name rl --gpus 8 python x.py`, rl is the job's name.
            if not may_be_a_value or "prime_rl" in word or at + 1 == end < len(words):
                return ProgramWord(kind, at)
        elif not (may_be_a_value or _is_wrapper(word) or re.match(r"-|\d|\w+=|\0+$", word)):
            # Another program, such as `docker run IMAGE`, may still run `uv run rl`.
            start = next((later for later in range(at + 1, end) if os.path.basename(words[later]) == "uv"), None)
            if start is None or word in _PRINTERS:
                return None
            found = find_entry_point(words[start:], kinds)
            return found and found._replace(position=start + found.position)
        may_be_a_value = word.startswith("-") and not re.fullmatch(_TAKES_NO_VALUE, word)
    return None


def _is_wrapper(word: str) -> bool:
    return bool(re.fullmatch(_WRAPPER, os.path.basename(word)))


def _kind_run_by(word: str, kinds: Collection[str]) -> str | None:
    """The kind that a word runs, such as `rl`, `.venv/bin/rl` or `src/prime_rl/trainer/sft/train.py`."""
    if module := re.search(r"(?:^|/)prime_rl[./]([\w./]+)$", word.removesuffix(".py")):
        path = module[1].replace("/", ".")
        name = _MODULES.get(path, path.removeprefix("entrypoints.").replace("_", "-"))
    else:
        name = word.rpartition("/bin/")[2]
    return name if name in kinds else None
