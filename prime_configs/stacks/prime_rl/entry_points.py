"""Finds prime-rl's entry point in a command, behind variables and wrappers such as `srun` and `uv run`."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from prime_configs.loading.shell.wrappers import program_positions
from prime_configs.releases import KINDS

COMMON_WORDS = ("eval", "launch")
"""These are taken for prime-rl's only before an @, or behind `uv run` and the like."""
ENTRY_POINTS = (*KINDS, "evals", "pretrain", "env-worker-pool", *COMMON_WORDS)
"""Those after `KINDS` are only in newer checkouts, and a checkout may have more."""

_MODULES = {
    "trainer.rl.train": "trainer",
    "trainer.sft.train": "sft",
    "orchestrator.orchestrator": "orchestrator",
    "orchestrator.env_server.env_server": "env-server",
    "inference.server": "inference",
}


class ProgramWord(NamedTuple):
    kind: str
    position: int
    """Of its word in the command. The launch line follows it."""


def find_entry_point(words: Sequence[str], kinds: Collection[str] = ENTRY_POINTS) -> ProgramWord | None:
    """The entry point that the command runs. A NUL stands for text that only the shell knows."""
    end = next((at for at, word in enumerate(words) if word.startswith("@")), len(words))
    for at, is_certain in program_positions(words[:end]):
        word, before, rest = words[at], words[:at], words[at + 1 :]
        kind, is_before_a_file = _kind_run_by(word, kinds), at + 1 == end < len(words)
        has_arguments = not rest or re.match(r"@|--|[\w.]+=|\0|.*\.toml$", rest[0]) or "run" in before[-1:]
        # In `srun --job-name rl --gpus 8 python x.py`, rl is the job's name.
        if kind and has_arguments and (is_certain or "prime_rl" in word or is_before_a_file):
            is_the_shells = word == "eval" and all("=" in other or other in ("command", "time") for other in before)
            if not is_the_shells and (word not in COMMON_WORDS or is_before_a_file or "run" in before):
                return ProgramWord(kind, at)
    return None


def _kind_run_by(word: str, kinds: Collection[str]) -> str | None:
    """The kind that a word runs, such as `rl`, `.venv/bin/rl` or `src/prime_rl/trainer/sft/train.py`."""
    if module := re.search(r"(?:^|/)prime_rl[./]([\w./]+)$", word.removesuffix(".py")):
        path = module[1].replace("/", ".")
        name = _MODULES.get(path, path.removeprefix("entrypoints.").replace("_", "-"))
    else:
        name = word.rpartition("/bin/")[2]
    return name if name in kinds else None
