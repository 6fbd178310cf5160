import functools
import json
from typing import Literal

import pytest
import tomli
from jsonschema import Draft202012Validator
from pydantic import Field

import prime_configs as pc
from prime_configs.releases import KINDS, RELEASES

PARTS = {"trainer": {}, "orchestrator": {}}


@functools.cache
def validator(kind, release):
    return Draft202012Validator(pc.json_schema(pc.schema_for(kind, release)))


def verdicts(release, text):
    """Those of the JSON Schema and of the loader."""
    data = tomli.loads(text)
    return validator("rl", release).is_valid(data), pc.check(pc.schema_for("rl", release), PARTS, data).ok


def undescribed(schema):
    if isinstance(schema, dict):
        yield from (name for name, key in schema.get("properties", {}).items() if not key.get("description"))
    for inner in schema.values() if isinstance(schema, dict) else schema if isinstance(schema, list) else ():
        yield from undescribed(inner)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("kind", KINDS)
def test_every_key_is_described_in_strict_json(kind, release):
    schema = validator(kind, release).schema
    assert list(undescribed(schema)) == []
    assert json.loads(json.dumps(schema, allow_nan=False)) == schema


@pytest.mark.parametrize("release", RELEASES)
def test_it_is_a_valid_schema(release):
    assert Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(validator("rl", release).schema)


def test_it_accepts_the_examples():
    for config in pc.list_configs():
        for release in config.releases:
            assert validator(config.kind, release).is_valid(tomli.loads(config.path.read_text())), config.name


@pytest.mark.parametrize(
    ("release", "text"),
    [
        ("0.5.1", 'orchestrator.renderer = "None"'),
        ("0.5.1", 'trainer.optim = { max_norm = "None", betas1 = 0.8, lr = 1 }'),
        ("0.5.1", 'trainer.optim = { type = "sgd", momentum = 0.5 }'),
        ("0.5.1", "orchestrator.rollouts_per_example = 4"),
        ("0.5.1", 'orchestrator.model = { name = "Qwen/Qwen3-0.6B", client.timeout = 5 }'),
        ("0.5.1", 'orchestrator.client.base_url = ["http://localhost:1/v1"]'),
        ("0.5.1", "orchestrator.sampling.max_tokens = 5"),
        ("0.5.1", 'orchestrator.env = [{ id = "a", timeout_seconds = 5, args = { any = { thing = 1 } } }]'),
        ("0.8", 'orchestrator.train.source = [{ env = { taskset = { id = "a", own = 1 }, player.x = 2 } }]'),
        ("0.8", "rollout_transport.port = 6000"),
        ("0.8", 'trainer.model.ac = "None"'),
    ],
)
def test_it_accepts_what_people_write(release, text):
    assert verdicts(release, text) == (True, True)


@pytest.mark.parametrize(
    ("release", "text"),
    [
        ("0.5.1", "max_stpes = 5"),
        ("0.5.1", 'orchestrator.renderer = { name = "qwen3", add_vision_id = true }'),
        ("0.5.1", "trainer.optim.momentum = 0.5"),
        ("0.5.1", 'trainer.optim.type = "adamx"'),
        ("0.5.1", "trainer.optim.lr = -1"),
        ("0.5.1", 'trainer.optim.lr = "None"'),
        ("0.5.1", 'orchestrator.model.nmae = "a"'),
        ("0.5.1", 'orchestrator.teacher.name = "a"'),
        ("0.5.1", "orchestrator.filters = [{ enforce = true }]"),
        ("0.8", 'orchestrator.renderer = "None"'),
        ("0.8", "orchestrator.train.source = [{ env.taskset.id = 'a', env.agent.harness = 'None' }]"),
        ("0.8", "orchestrator.train.source = [{ env.taskset.id = 'a', ration = 1 }]"),
        ("0.8", "rollout_transport = { type = 'filesystem', port = 1 }"),
    ],
)
def test_it_rejects_mistakes(release, text):
    assert verdicts(release, text) == (False, False)


def test_a_mistake_under_the_default_variant_does_not_ask_for_the_tag():
    (error,) = validator("trainer", "0.8").iter_errors({"optim": {"lrr": 1}})
    assert {reason.validator for reason in error.context} == {"additionalProperties"}


class Node(pc.BaseConfig):
    size: int = Field(alias="n")
    level: Literal[1, 2, "auto"] | None = None
    limit: float = float("inf")
    token: str = "hunter2"
    children: list["Node"] = []

    __shorthands__ = [pc.Moved("old.size", "size"), pc.Removed("gone", "nothing read it")]


@pytest.mark.parametrize(
    ("data", "fits"),
    [
        pytest.param({}, True, id="empty"),
        pytest.param({"n": 1, "level": None, "gone": [1]}, True, id="an alias, a null and a removed key"),
        pytest.param({"size": "${other}", "level": "???"}, True, id="references"),
        pytest.param({"children": [{"old": {"size": 1}, "children": [{"level": 2}]}]}, True, id="nested old keys"),
        pytest.param({"children": [{"children": [{"level": 3}]}]}, False, id="a bad nested value"),
        pytest.param({"old": {"other": 1}}, False, id="an unknown key under an old one"),
        pytest.param({"n": "many"}, False, id="a bad value under an alias"),
    ],
)
def test_a_schema_of_ones_own_takes_what_loading_does(data, fits):
    assert Draft202012Validator(pc.json_schema(Node)).is_valid(data) is fits


def test_defaults_are_json_and_keep_secrets():
    keys = pc.json_schema(Node)["properties"]
    assert "default" not in keys["limit"]
    assert (keys["level"]["default"], keys["token"]["default"]) == ("None", "***")
