"""Sections that a program passes around: into a parent, through pickle, and after it has edited them."""

import copy
import dataclasses
import pickle
from typing import Any

import pytest
from pydantic import ConfigDict, Field, field_validator, model_validator

import prime_configs as pc
from prime_configs import BaseConfig, Follows, Moved, dumps, explain, load, loads, override
from prime_configs.releases import v0_8


class Tokenizer(BaseConfig):
    name: str = "small"
    _handle: Any = None


class Model(BaseConfig):
    tokenizer: Tokenizer = Tokenizer()
    length: int = 0
    _weights: Any = None


class Run(BaseConfig):
    model: Model = Model()
    models: list[Model] = []
    anything: Any = None


class Following(Run):
    length: int = 7
    __rules__ = [Follows("model.length", "length")]


@pytest.fixture
def model():
    model = Model()
    model._weights, model.tokenizer._handle = object(), object()
    return model


def test_an_object_that_no_rule_changes_is_the_same_object(model):
    run = Run(model=model, models=[model], anything=model)
    assert run.model is run.models[0] is run.anything is load(Run, {"model": model}).model is model


def test_an_object_that_a_rule_or_a_flag_changes_keeps_its_private_attributes(model):
    for changed in (Following(model=model).model, load(Run, {"model": model}, args=["model.length=7"]).model):
        assert (changed.length, model.length) == (7, 0)
        assert (changed._weights, changed.tokenizer._handle) == (model._weights, model.tokenizer._handle)


def test_a_copy_with_an_update_keeps_private_attributes(model):
    assert model.model_copy(update={"length": 1})._weights is model._weights


def test_the_validators_of_an_object_do_not_run_again():
    class Resolved(Model):
        @field_validator("length")
        @classmethod
        def _times(cls, length, info):
            return length * info.context["factor"]

    model = Resolved.model_validate({"length": 2}, context={"factor": 3})
    assert Run(model=model).model is model


def test_a_parents_validators_are_shown_the_object(model):
    seen = []

    class Watching(Run):
        @model_validator(mode="before")
        @classmethod
        def _whole(cls, data):
            seen.append(data["model"])
            return data

        @field_validator("model", mode="before")
        @classmethod
        def _one(cls, value):
            seen.append(value)
            return value

    assert Watching(model=model).model is model
    assert seen == [model, model]


@dataclasses.dataclass
class Point:
    x: int = 0


class Lora(BaseConfig):
    rank: int = 8
    modules: list[str] = ["q"]


class Job(BaseConfig):
    lora: Lora = Lora(rank=4)
    stages: list[Lora] = [Lora(rank=1), Lora(rank=2)]
    env: dict[str, Any] = {}
    gpus: set[int] = set()
    point: Point = Point()
    steps: int = 1
    spare: Lora = Lora()
    __shorthands__ = [Moved("adapter", "lora", deprecated=False)]


EDITS = {
    "an item is appended": lambda job: job.lora.modules.append("x"),
    "a list is emptied": lambda job: job.lora.modules.clear(),
    "a list in a list's entry grows": lambda job: job.stages[1].modules.append("x"),
    "a section is appended": lambda job: job.stages.append(Lora(rank=3)),
    "sections change places": lambda job: job.stages.reverse(),
    "a table is replaced": lambda job: (job.env.clear(), job.env.update(new={"text": "${not_a_reference}"})),
    "a set grows": lambda job: job.gpus.add(3),
    "a dataclass is assigned to": lambda job: setattr(job.point, "x", 5),
}
WRITTEN = {"adapter": {"modules": ["a"]}, "stages": [{"rank": 5}, {}], "env": {"old": 1}}
JOBS = {
    "defaults": Job,
    "called": lambda: Job(**WRITTEN),
    "loaded": lambda: load(Job, WRITTEN),
    "with references": lambda: load(Job, WRITTEN | {"stages": [{"rank": 5}, "${spare}"], "spare": {"rank": 6}}),
    "unpickled": lambda: pickle.loads(pickle.dumps(load(Job, WRITTEN))),
}


@pytest.mark.parametrize("make", JOBS.values(), ids=JOBS)
@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_in_place_is_saved_and_copied(make, edit):
    job, untouched = make(), make()
    edit(job)
    assert job != untouched == loads(Job, dumps(untouched))
    copies = [job.model_copy(update={"steps": 1}), override(job, {"steps": 1}), load(Job, job)]
    copies += [loads(Job, dumps(twin)) for twin in (job, copy.deepcopy(job), pickle.loads(pickle.dumps(job)))]
    assert copies == [job] * len(copies)


def test_an_assignment_to_a_section_that_is_not_frozen_is_saved():
    class Thawed(Job):
        model_config = ConfigDict(frozen=False)

    job = Thawed(steps=2)
    job.steps, job.lora = 3, Lora()
    assert loads(Thawed, dumps(job, resolved=False)).steps == job.model_copy(update={"env": {}}).steps == 3
    assert job.model_copy(update={"env": {}}).lora.rank == 8


RL = {"model": {"name": "Qwen/Qwen3-4B"}, "trainer": {"model": {"lora": {}}}, "orchestrator": {}, "inference": {}}


@pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")
@pytest.mark.parametrize("cls", [pc.RLConfig, v0_8.RLConfig], ids=["0.5.1", "0.8"])
def test_an_edit_below_shared_keys_stays_where_it_was_made(cls):
    config = load(cls, RL)
    config.trainer.model.lora.target_modules.append("x")
    assert loads(cls, dumps(config)) == config.model_copy(update={"max_steps": None}) == config
    assert loads(type(config.trainer), dumps(config.trainer)).model.lora.target_modules[-1] == "x"


@pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")
def test_a_pickled_section_carries_nothing_of_the_rest(tmp_path):
    (tmp_path / "rl.toml").write_text('max_steps = 9\nenv_vars.HF_TOKEN = "hf_hunter2"\ntrainer.optim.lr = 0.5\n')
    config = load(v0_8.RLConfig, RL, tmp_path / "rl.toml")
    for section in (config.trainer.optim, config.trainer.model):
        data = pickle.dumps(section)
        assert b"hunter2" not in data and len(data) < len(pickle.dumps(config)) / 4
        assert (pickle.loads(data), dumps(pickle.loads(data))) == (section, dumps(section))
    assert explain(pickle.loads(pickle.dumps(config.trainer.optim)), "lr").origin.state == "written"

    twin = pickle.loads(pickle.dumps(config))
    assert str(explain(twin.trainer, "max_steps")) == str(explain(config.trainer, "max_steps"))
    assert b"hunter2" not in pickle.dumps(twin.trainer.optim)


def test_a_pickled_section_keeps_its_own_secret_out_of_a_dump(monkeypatch):
    keys = {"tokenizer": {"name": "${oc.env:MY_TOKEN}"}}
    monkeypatch.setenv("MY_TOKEN", "hunter2-hunter2")
    monkeypatch.setenv("OTHER_TOKEN", "swordfish-swordfish")
    data = pickle.dumps(load(Run, {"model": keys, "anything": "${oc.env:OTHER_TOKEN}"}).model)
    assert b"swordfish" not in data and "${oc.env:MY_TOKEN}" in dumps(pickle.loads(data))


class Counted(Job):
    history: list[int] = Field(default_factory=list)


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param(lambda n: {"steps": n}, id="one key"),
        pytest.param(lambda n: {"lora": {"rank": n}, "env": {}}, id="tables"),
        pytest.param(lambda n: {"history.0": n} if n % 2 else {"history": [n, n]}, id="a list and its item"),
    ],
)
def test_a_chain_of_overrides_does_not_grow(changes):
    config, sizes = load(Counted, {"env": {"first": 1}}), []
    for number in range(60):
        config = override(config, changes(number))
        sizes.append(len(pickle.dumps(config)))
    assert sizes[59] <= sizes[19] and config == override(
        override(load(Counted, {"env": {"first": 1}}), changes(58)), changes(59)
    )


def test_a_chain_of_overrides_still_knows_where_each_value_came_from():
    config = override(load(Job), {"lora.rank": 2})
    for number in range(5):
        config = override(config, {"steps": number})
    assert [explain(config, key).origin.place for key in ("lora.rank", "steps")] == [
        "override lora.rank",
        "override steps",
    ]
