"""A config as a Python object: dumps, copies, equality, pickling and threads."""

import copy
import pickle
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pytest
from pydantic import Field, ValidationError, field_validator

from prime_configs import BaseConfig, Follows, Moved, check, derive, dumps, load, loads, override


class Sampling(BaseConfig):
    length: int = 16
    temperature: float = 1.0
    top_k: int | None = 50
    seed: int | None = None


class Seeded(Sampling):
    salt: int = 0


def mark_the_extras(run):
    yield derive("extras.marked", True, why="it always is", quiet=True)


class Run(BaseConfig):
    train: Sampling = Sampling()
    eval: Sampling = Field(default_factory=lambda: Sampling(temperature=0))
    limit: int | None = Field(5, serialization_alias="max")
    hidden: int | None = Field(5, exclude=True)
    extras: dict[str, Any] = {}

    __shorthands__ = [Moved("sampling", "train", deprecated=False)]
    __rules__ = [Follows("eval.length", "train.length"), mark_the_extras]


NULLS = Run(train={"top_k": None}, limit="None", hidden=None)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        pytest.param({"include": {"limit", "hidden"}}, {"limit": "None"}, id="an excluded field"),
        pytest.param({"include": {"limit"}, "by_alias": True}, {"max": "None"}, id="by alias"),
        pytest.param({"include": {"train": {"top_k", "seed"}}}, {"train": {"top_k": "None"}}, id="an inner include"),
        pytest.param({"exclude_unset": True}, {"train": {"top_k": "None"}, "limit": "None"}, id="exclude_unset"),
        pytest.param(
            {"exclude_unset": True, "exclude": {"train": {"top_k"}, "limit": True}},
            {"train": {}},
            id="an inner exclude",
        ),
    ],
)
def test_exclude_none_keeps_a_none_that_matters(options, expected):
    assert NULLS.model_dump(exclude_none=True, **options) == expected


def test_a_dump_without_nulls_loads_back():
    config = Run(train={"top_k": None})
    assert Run.model_validate_json(config.model_dump_json(exclude_none=True, exclude={"limit"})) == config
    assert config.model_dump()["train"]["top_k"] is None


def test_a_copy_with_an_update_is_resolved_afresh():
    config = Run(sampling={"length": 3}, limit=7).model_copy(update={"train": Seeded(length=9, salt=1)})
    assert (config.eval.length, config.limit) == (9, 7)
    again = config.model_copy(update={"limit": 8})
    assert again.train == Seeded(length=9, salt=1)
    assert again.model_fields_set == {"train", "limit"}
    assert "limit = 8" in dumps(again)
    with pytest.raises(ValidationError):
        config.model_copy(update={"limit": "x"})


def test_a_copy_of_a_section_keeps_what_it_followed():
    section = Run(train={"length": 3}).eval.model_copy(update={"seed": 1})
    assert section == Sampling(length=3, temperature=0, seed=1)


def test_a_table_is_filled_in_from_the_default_but_an_object_is_not():
    assert Run(eval={"seed": 1}).eval.temperature == 0
    config = Run(eval=Sampling(seed=1))
    assert config.eval == Sampling(seed=1)
    assert loads(Run, dumps(config)) == config


def test_equality_ignores_how_a_config_came_about():
    assert Run(sampling={"length": 3}) == load(Run, args=["train.length=3"]) != Run()
    assert len({Sampling(length=3), load(Sampling, {"length": "3"})}) == 1


@pytest.mark.parametrize(
    "duplicate",
    [
        pytest.param(copy.copy, id="copy"),
        pytest.param(copy.deepcopy, id="deepcopy"),
        pytest.param(lambda config: pickle.loads(pickle.dumps(config)), id="pickle"),
    ],
)
def test_a_duplicate_remembers_what_was_given(duplicate):
    config = load(Run, args=["train.length=3"])
    twin = duplicate(config)
    assert (twin, dumps(twin)) == (config, dumps(config))
    assert override(twin, {"train.length": 4}).eval.length == 4


@pytest.mark.parametrize(
    "build",
    [
        pytest.param(Run.model_validate, id="model_validate"),
        pytest.param(lambda data: Run(**data), id="constructor"),
        pytest.param(lambda data: load(Run, data), id="load"),
    ],
)
def test_the_callers_data_is_neither_edited_nor_shared(build):
    data = {"sampling": {"top_k": "None", "length": 3}, "eval": Sampling(), "extras": {"list": [1]}}
    before = copy.deepcopy(data)
    config = build(data)
    assert data == before
    data["extras"]["list"].append(2)
    assert config.extras == {"list": [1], "marked": True}
    assert Run.model_fields["extras"].default == {}


def test_data_that_holds_itself_is_refused():
    data = {}
    data["extras"] = data
    assert [item.code for item in check(Run, data).diagnostics] == ["too-large"]
    with pytest.raises(ValidationError):
        Run(**data)


def test_first_use_from_several_threads_at_once():
    def race():
        class Fresh(Run):
            name: str = ""

            @field_validator("name")
            @classmethod
            def _shout(cls, name):
                return name.upper()

        start = threading.Barrier(8)

        def work(number):
            start.wait()
            data = {"name": "a", "train": {"length": number}}
            dumped = (load(Fresh, data) if number % 2 else Fresh.model_validate(data)).model_dump()
            return dumped["name"], dumped["eval"]["length"]

        with ThreadPoolExecutor(8) as pool:
            return list(pool.map(work, range(8)))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        assert [race() for _ in range(10)] == [[("A", number) for number in range(8)]] * 10
    finally:
        sys.setswitchinterval(interval)
