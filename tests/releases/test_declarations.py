"""What every section of every release has to declare, and how the classes behave as pydantic models."""

import contextlib
from collections import Counter
from typing import Any

import pytest
from pydantic import BaseModel, ValidationError

from prime_configs import schema_for
from prime_configs.core.schema.descriptions import description_of
from prime_configs.core.schema.fields import fields_of, walk_keys
from prime_configs.releases import KINDS, RELEASES
from prime_configs.releases.common.open_tables import NumbersFromText

in_every_release = pytest.mark.parametrize("release", RELEASES)


def declared_keys(release):
    """Each key of each kind, with the class that has it."""
    return {(classes[-1], key) for kind in KINDS for _, key, classes in walk_keys(schema_for(kind, release))}


def mutable_parts(value):
    """The ids of the sections, tables and lists in `value`, once for each time that they occur."""
    if isinstance(value, (BaseModel, dict, list)):
        yield id(value)
        for inner in value if isinstance(value, list) else dict(value).values():
            yield from mutable_parts(inner)


@in_every_release
def test_every_key_has_a_description(release):
    descriptions = {(cls.__name__, key.name): description_of(cls, key.name) for cls, key in declared_keys(release)}
    assert [key for key, text in descriptions.items() if not text.endswith(".")] == []


@in_every_release
def test_every_open_table_turns_text_into_numbers(release):
    open_tables = [(cls, key.name) for cls, key in declared_keys(release) if key.field.annotation == dict[str, Any]]
    assert open_tables
    for cls, name in open_tables:
        shorthands = [shorthand for shorthand in fields_of(cls).shorthands if isinstance(shorthand, NumbersFromText)]
        assert any(name in shorthand.keys for shorthand in shorthands), (cls, name)


@in_every_release
def test_no_two_sections_share_a_mutable_default(release):
    optional = {cls for cls, _ in declared_keys(release)} - {cls for cls, key in declared_keys(release) if key.required}
    sections = []
    for cls in optional:
        with contextlib.suppress(ValidationError):  # A rule may ask for a key, as a judge's does for its id.
            sections += [cls(), cls()]
    assert len(sections) > 100
    uses = Counter(mutable_parts([sections, [key.field.default for _, key in declared_keys(release)]]))
    assert {uses[part] for part in mutable_parts(sections)} == {1}


@pytest.mark.parametrize(
    ("release", "train"),
    [
        ("0.5.1", {"env": [{"id": "a"}, {"id": "b"}]}),
        ("0.8", {"source": [{"env": {"id": "a"}}, {"env": {"id": "b"}}]}),
    ],
)
def test_inherited_values_are_copies(release, train):
    orchestrator = {"train": train | {"sampling": {"extra_body": {"stop": ["x"]}}}}
    config = schema_for("rl", release)(trainer={}, orchestrator=orchestrator, inference={}, wandb={"tags": ["t"]})
    parts = list(mutable_parts(config))
    assert len(parts) == len(set(parts))


@in_every_release
@pytest.mark.parametrize("build", [lambda cls, table: cls(**table), lambda cls, table: cls.model_validate(table)])
def test_pydantics_entry_points_run_every_rule(release, build):
    cls = schema_for("rl", release)
    config = build(cls, {"seq_len": 9, "trainer": {}, "orchestrator": {}, "deployment": {"num_train_gpus": 2}})
    assert (config.trainer.model.seq_len, config.orchestrator.num_train_workers) == (9, 2)

    with pytest.raises(ValidationError) as raised:
        build(cls, {"trainer": {"max_steps": 1}, "orchestrator": {"group_size": 3, "colour": 1}})
    assert {error["loc"] for error in raised.value.errors()} == {
        ("trainer", "max_steps"),
        ("orchestrator", "group_size"),
        ("orchestrator", "colour"),
    }


@in_every_release
def test_a_config_is_frozen(release):
    with pytest.raises(ValidationError, match="frozen"):
        schema_for("trainer", release)().max_steps = 1
