"""SLURM's time limits."""

import re

_TIME = r"(?:(\d{1,9})-)?(\d{1,9})(?::(\d{1,9}))?(?::(\d{1,9}))?"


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
