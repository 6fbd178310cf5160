"""The JSON Schema takes what a class's validators take in place of a table or a list, and nothing else."""

from typing import Annotated, Literal

import pytest
from jsonschema import Draft202012Validator
from pydantic import BaseModel, BeforeValidator, field_validator, model_validator

import prime_configs as pc
from prime_configs.loading.any_class import as_schema


class Offload(BaseModel):
    what: Literal["full", "optimizer"] = "full"


class Judge(BaseModel):
    id: str

    @model_validator(mode="before")
    @classmethod
    def _from_its_id(cls, data):
        return {"id": data} if isinstance(data, str) else data


def preset(value):
    if isinstance(value, str) and value != "small":
        raise ValueError("there is no such preset")
    return {} if value == "small" else value


class Run(BaseModel):
    steps: int  # Required, so that no key validates alone.
    plain: Offload = Offload()
    switch: Annotated[Offload, BeforeValidator(lambda value: {} if value is True else value)] = Offload()
    word: Annotated[Offload, BeforeValidator(lambda value: {} if value == "full" else value)] = Offload()
    named: Annotated[Offload, BeforeValidator(preset)] = Offload()
    careless: Annotated[Offload, BeforeValidator(lambda value: {"what": value.get("what", "full")})] = Offload()
    judges: list[Judge] = []
    ranks: list[int] = []

    @field_validator("ranks", mode="before")
    @classmethod
    def _one_or_many(cls, value):
        return [value] if type(value) is int else value


@pytest.fixture(scope="module")
def validator():
    return Draft202012Validator(pc.json_schema(as_schema(Run)))


@pytest.mark.parametrize(
    ("key", "taken", "refused"),
    [
        ("plain", {}, [True, 3, "full", ["a"]]),
        ("switch", True, [False, 3, "full"]),
        ("word", "full", [True, "optimizer", "other"]),
        ("named", "small", [True, 3]),
        ("careless", {}, [True, 3, "full"]),
        ("judges", ["rubric", {"id": "a"}], ["rubric", [3]]),
        ("ranks", 4, [True, "4", 0.5]),
    ],
)
def test_the_schema_agrees_with_the_class(validator, key, taken, refused):
    for value in (taken, *refused):
        table = {"steps": 1, key: value}
        assert validator.is_valid(table) == pc.check(Run, table).ok == (value is taken), value


def test_a_rule_that_stops_every_trial_adds_no_form():
    class Strict(BaseModel):
        offload: Offload = Offload()

        @model_validator(mode="before")
        @classmethod
        def _needs_a_name(cls, data):
            raise ValueError("name the run")

    assert not Draft202012Validator(pc.json_schema(as_schema(Strict))).is_valid({"offload": True})
