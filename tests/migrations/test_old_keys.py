"""Each row of the tables, by example."""

from random import Random

import pytest
import tomli
from migrations.corpus import ALL_EXAMPLES, EXAMPLES

from prime_configs import check, migrate, schema_for
from prime_configs.core.paths import leaves, lookup, same
from prime_configs.core.tables import plain
from prime_configs.loading.saving.toml_writer import write_toml
from prime_configs.releases import RELEASES
from prime_configs.releases.history.revisions import Revision, revision_of
from prime_configs.releases.history.versions import TABLES, apply_steps, defaults_between, steps_to, table_of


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
    assert (again.text, again.manual) == (result.text, ())
    assert all(change.code == "fails-at-launch" for change in again.changes)


@examples("manual")
def test_asks_once(example):
    (question,) = migrate(write_toml(example.old), to=example.target, kind=example.kind).manual
    assert (question.severity, question.code) == ("error", "manual")
    assert example.words in f"{question.message}\n{question.hint}"
    assert question.line


@pytest.mark.parametrize("example", [e for e in ALL_EXAMPLES if e not in EXAMPLES], ids=lambda example: example.title)
def test_rewrites_for_a_version_that_is_not_built_in(example):
    draft = apply_steps(example.draft(example.old))
    advice = " ".join(question.advice for question in draft.questions.values())
    effects = " ".join(effect for change in draft.changes.values() for effect in change.effects)
    if example.outcome == "manual":
        assert example.words in advice
        return
    assert not advice
    assert same(plain(draft.table), example.new)
    assert example.words in effects if example.outcome == "differs" else not effects
    assert not apply_steps(example.draft(example.new)).changes


def test_every_step_has_an_example():
    idle = {id(step): step for version in TABLES for step in table_of(version).STEPS}
    for example in ALL_EXAMPLES:
        draft = example.draft(example.old)
        for step in steps_to(draft.target):
            before = plain(draft.table), len(draft.questions), len(draft.warnings)
            step.apply(draft)
            if (plain(draft.table), len(draft.questions), len(draft.warnings)) != before:
                idle.pop(id(step), None)
    assert [step.trigger for step in idle.values()] == []


@pytest.mark.parametrize("release", RELEASES)
def test_fields_call_for_the_same_steps_and_defaults_as_the_version(release):
    checkout, oldest = Revision("a/checkout"), revision_of("0.4.0")
    checkout.schema = lambda kind: schema_for(kind, release)
    assert [step.trigger for step in steps_to(checkout)] == [step.trigger for step in steps_to(revision_of(release))]
    assert defaults_between(oldest, checkout) == defaults_between(oldest, revision_of(release))


@pytest.mark.slow
def test_values_of_any_type_are_reported_and_never_crash():
    random = Random(0)
    junk = [0, -1.5, float("inf"), float("nan"), "", "None", "x", True, [], [1], [[]], [{}], {}, {"x": 1}]
    for example in ALL_EXAMPLES * 2:
        table = plain(example.old)
        path, _ = random.choice(list(leaves(table)))
        path = path[: random.randint(1, len(path))]
        lookup(table, path[:-1])[path[-1]] = random.choice(junk)
        if example not in EXAMPLES:
            apply_steps(example.draft(table))
            continue
        result = migrate(write_toml(table), to=example.target, kind=example.kind)
        assert not [item for item in result.manual if "bug" in str(item)], table
        assert result.manual or check(schema_for(example.kind, example.target), tomli.loads(result.text)).ok
