"""Each row of the tables, by example."""

from random import Random

import pytest
import tomli
from migrations.corpus import EXAMPLES

from prime_configs import check, migrate, schema_for
from prime_configs.core.paths import leaves, lookup
from prime_configs.core.tables import plain
from prime_configs.loading.toml_writer import write_toml
from prime_configs.releases.upgrading.draft import Draft, same
from prime_configs.releases.upgrading.history import steps_to


def examples(*outcomes):
    chosen = [example for example in EXAMPLES if example.outcome in outcomes]
    return pytest.mark.parametrize("example", chosen, ids=lambda example: example.title)


@examples("same", "differs")
def test_rewrites(example):
    result = migrate(write_toml(example.old), to=example.target, kind=example.kind)
    assert not result.manual
    assert same(tomli.loads(result.text), example.new), result.text
    warnings = " ".join(change.message for change in result.changes if change.severity == "warning")
    assert example.words in warnings if example.outcome == "differs" else not warnings
    assert bool(result.changes) == (example.old != example.new)
    assert all(change.line for change in result.changes)

    again = migrate(result.text, to=example.target, kind=example.kind)
    assert (again.text, again.changes, again.manual) == (result.text, (), ())


@examples("manual")
def test_asks_once(example):
    (question,) = migrate(write_toml(example.old), to=example.target, kind=example.kind).manual
    assert (question.severity, question.code) == ("error", "manual")
    assert example.words in f"{question.message}\n{question.hint}"
    assert question.line


def test_every_step_has_an_example():
    idle = {id(step): step for step in steps_to("0.8")}
    for example in EXAMPLES:
        draft = Draft(example.old, example.kind, example.target)
        for step in steps_to(example.target):
            before = plain(draft.table), len(draft.questions)
            step.apply(draft)
            if (plain(draft.table), len(draft.questions)) != before:
                idle.pop(id(step), None)
    assert [step.trigger for step in idle.values()] == []


def test_values_of_any_type_are_reported_and_never_crash():
    random = Random(0)
    junk = [0, -1.5, float("inf"), float("nan"), "", "None", "x", True, [], [1], [[]], [{}], {}, {"x": 1}]
    for example in EXAMPLES * 2:
        table = plain(example.old)
        path, _ = random.choice(list(leaves(table)))
        path = path[: random.randint(1, len(path))]
        lookup(table, path[:-1])[path[-1]] = random.choice(junk)
        result = migrate(write_toml(table), to=example.target, kind=example.kind)
        assert not [item for item in result.manual if "bug" in str(item)], table
        assert result.manual or check(schema_for(example.kind, example.target), tomli.loads(result.text)).ok
