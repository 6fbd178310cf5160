"""Reads the examples, which several test modules go through."""

from pathlib import Path
from typing import NamedTuple

import tomli


class Example(NamedTuple):
    title: str
    kind: str
    target: str
    old: dict
    outcome: str
    words: str
    new: dict


def _table(lines, kind):
    required = {"trainer": {}, "orchestrator": {}} if kind == "rl" else {}
    return required | tomli.loads("\n".join(lines))


def _read(path):
    for paragraph in path.read_text(encoding="utf-8").split("\n\n")[1:]:
        head, *lines = paragraph.splitlines()
        kind = head.partition(":")[0]
        split = next(index for index, line in enumerate(lines) if line.startswith("=> "))
        outcome, _, words = lines[split].removeprefix("=> ").partition(" ")
        old, new = lines[:split], lines[split + 1 :]
        new = old if new == ["unchanged"] else new
        yield Example(f"{path.stem} {head}", kind, path.stem, _table(old, kind), outcome, words, _table(new, kind))


EXAMPLES = [example for path in sorted(Path(__file__).parent.glob("examples/*.txt")) for example in _read(path)]
