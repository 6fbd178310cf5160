"""Small configs with all that is expected of them. In a snippet, "; " starts a new line."""

from typing import NamedTuple

import pytest
import tomli

from prime_configs import check, schema_for
from prime_configs.core.paths import lookup

OLD, NEW = ("0.5.1",), ("0.8",)
BOTH = OLD + NEW
VLM = '{vision_encoder_attr = "v", language_model_attr = "l"}'

# The least that a kind needs to load without a word. Each snippet is merged over it.
_SOURCE = {"train": {"source": [{"env": {"taskset": {"id": "math"}}}]}}
_BASES = {
    ("rl", "0.5.1"): {"trainer": {}, "orchestrator": {}},
    ("rl", "0.8"): {"trainer": {}, "orchestrator": _SOURCE},
    ("orchestrator", "0.8"): _SOURCE,
}


def report_on(kind, release, snippet, *args):
    table = tomli.loads(snippet.replace("; ", "\n"))
    return check(schema_for(kind, release), _BASES.get((kind, release), {}), table, args=args)


class Case(NamedTuple):
    snippet: str
    errors: tuple = ()
    warnings: tuple = ()
    values: dict | None = None
    release: str = ""

    def verify(self, kind):
        report = report_on(kind, self.release, self.snippet)
        told = "\n".join(map(str, report.diagnostics))
        assert sorted(d.path for d in report.diagnostics if d.severity == "error") == sorted(self.errors), told
        assert report.ok == (not self.errors)
        if report.ok:
            warnings = [f"{d.code} {d.path}" for d in report.diagnostics if d.severity == "warning"]
            assert sorted(warnings) == sorted(self.warnings), told
            resolved = report.config.model_dump(mode="json")
            # Comparing reprs tells 1 from 1.0 and from true.
            assert repr({key: lookup(resolved, key) for key in self.values or ()}) == repr(self.values or {})


def ok(snippet, values=None):
    """Accepted without a warning, and resolved to these values by dotted key."""
    return Case(snippet, values=values)


def warns(snippet, *warnings, values=None):
    """Accepted with exactly these warnings, each a code and a dotted key."""
    return Case(snippet, warnings=warnings, values=values)


def bad(snippet, *keys):
    """Rejected with exactly one error for each of these dotted keys."""
    return Case(snippet, errors=keys)


def cases(releases, *table):
    """Runs a test with each `case` of the table, in each of the releases. A string names the cases after it."""
    assert isinstance(table[0], str), "a table starts with the name of what its first cases hold"
    every = []
    for row in table:
        if isinstance(row, str):
            name = row
        else:
            every += [pytest.param(row._replace(release=r), id=f"{r}: {name}: {row.snippet}") for r in releases]
    return pytest.mark.parametrize("case", every)
