"""Reads the examples, which several test modules go through."""

from pathlib import Path
from typing import NamedTuple

import tomli

from prime_configs import schema_for
from prime_configs.releases import RELEASES
from prime_configs.releases.history.draft import Draft
from prime_configs.releases.history.revisions import Revision
from prime_configs.releases.history.written_for import infer_source


class Example(NamedTuple):
    title: str
    kind: str
    target: str
    old: dict
    outcome: str
    words: str
    new: dict

    def draft(self, table):
        """Where the target is not built in, 0.8 answers the few questions that need fields."""
        target = Revision(self.target)
        target.schema = lambda kind: schema_for(kind, self.target if self.target in RELEASES else "0.8")
        return Draft(table, self.kind, target, source=infer_source(table, self.kind, target))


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


ALL_EXAMPLES = [example for path in sorted(Path(__file__).parent.glob("examples/*.txt")) for example in _read(path)]
EXAMPLES = [example for example in ALL_EXAMPLES if example.target in RELEASES]
"""Those whose result a built-in release can judge."""
