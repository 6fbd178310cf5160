"""How sbatch reads a directive and a time limit."""

import itertools
import re
import shlex

_TIME = r"(?:(\d{1,9})-)?(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?"


def directive_words(text: str) -> list[str]:
    """The words after `#SBATCH`. Any # outside quotes starts a comment. Raises ValueError if a quote is left open."""
    return shlex.split(text.partition("\n")[0], comments=True)


def directive_problem(text: str) -> str | None:
    """Why sbatch refuses the text after `#SBATCH`, if it does. A further option is no reason."""
    try:
        words = directive_words(text)
    except ValueError:
        return "sbatch misses the end of a quotation"
    for before, word in itertools.pairwise(words):
        if not word.startswith("-") and (not before.startswith("-") or "=" in before):
            return "sbatch stops at its second word"
    return None


def is_unlimited(time: str) -> bool:
    return time.strip().lower() in ("-1", "infinite", "unlimited") or hours_of(time) == 0


def hours_of(time: str) -> float | None:
    """None unless it is `M`, `M:S`, `H:M:S`, `D-H`, `D-H:M` or `D-H:M:S`, the forms that sbatch reads."""
    match = re.fullmatch(_TIME, time.strip(), re.ASCII)
    if match is None:
        return None
    days, *fields = match.groups()
    numbers = [int(field) for field in fields if field is not None]
    seconds = (3600, 60, 1) if days is not None or len(numbers) == 3 else (60, 1)
    return int(days or 0) * 24 + sum(number * unit for number, unit in zip(numbers, seconds, strict=False)) / 3600
