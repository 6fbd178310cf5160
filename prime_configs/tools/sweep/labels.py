"""Readable names for a sweep's points, such as `lr-1e-5_group_size-8`, which are safe as file and job names."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

_LONGEST_LABEL, _LONGEST_VALUE = 90, 40
_SAY_TOO_LITTLE = ("name", "type", "id")


def labels_of(points: Sequence[Mapping[str, Any]]) -> list[str]:
    """A label for each point's values. Those that would be alike, even but for case, end in the point's number."""
    keys = _short_keys(list(points[0]))
    labels = [
        "_".join(f"{keys[key]}-{_short_value(value)}" for key, value in values.items())[:_LONGEST_LABEL]
        for values in points
    ]
    while (counts := Counter(map(str.lower, labels))).total() > len(counts):
        labels = [f"{label}_{at}" if counts[label.lower()] > 1 else label for at, label in enumerate(labels, 1)]
    return labels


def sweep_name(text: str) -> str:
    """The text, if it is safe. Or else what is safe of its end, and a checksum that tells it from similar texts."""
    safe = safe_name("/".join(text.split("/")[-2:])).strip(".-") or "sweep"
    return safe if text in (safe, "") else f"{safe}-{hashlib.sha256(ascii(text).encode()).hexdigest()[:6]}"


def safe_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_.+-]+", "-", text).strip("-")


def _short_keys(keys: list[str]) -> dict[str, str]:
    """The shortest end of each key that tells it from the others."""
    parts = {key: key.replace("-", "_").split(".") for key in keys}

    def short(own: list[str]) -> str:
        lengths = range(1 + (own[-1] in _SAY_TOO_LITTLE), len(own))
        unique = (n for n in lengths if sum(other[-n:] == own[-n:] for other in parts.values()) == 1)
        return safe_name(".".join(own[-next(unique, len(own)) :]))

    return {key: short(own) for key, own in parts.items()}


def _short_value(value: Any) -> str:
    """Of a model or a path, the last part."""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    last = text if text.startswith(("[", "{")) else text.rstrip("/").rpartition("/")[2]
    return ("neg" * bool(re.match(r"-[\d.]", last)) + safe_name(last))[:_LONGEST_VALUE].rstrip(".-") or "x"
