"""Random schemas, declared once on BaseConfig and once on BaseModel, give the same answer for random inputs.

The inputs leave out what docs/own-schema.md lists as different, such as the text "None".
"""

import copy
import dataclasses
import datetime
import enum
import json
import random
from pathlib import Path
from typing import Annotated, Any, Literal

import pytest
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, create_model

from prime_configs import BaseConfig


class Reference(BaseModel):
    model_config = BaseConfig.model_config


class Color(enum.Enum):
    RED = "red"


@dataclasses.dataclass
class Point:
    x: int = 0


class Plain(BaseModel):
    x: int = Field(0, alias="ex")


# Each type, with values that it takes, perhaps after a conversion.
LEAVES = [
    (int, [1, "2", 3.0, True]),
    (float, [0.5, 1, "1e3"]),
    (str, ["a", " A "]),
    (bool, [True, "no", 0]),
    (Path, ["a/b", Path("c")]),
    (Any, [1, [1], {"a": None}]),
    (dict, [{"a": 1}, {1: 2}]),
    (list, [[], [1, "a"]]),
    (Literal["a", 1], ["a", 1]),
    (int | Literal["auto"], ["auto", "1"]),
    (Literal[1] | float, [1, 1.0, "1"]),
    (Path | Literal["auto"], ["auto", "a"]),
    (int | float | str, [1, 1.5, "1"]),
    (Annotated[int, Field(gt=0, le=2)], [1, 2]),
    (Annotated[Annotated[int, Field(ge=2)] | None, Field(ge=0)], [1, 2]),
    (Annotated[float, Field(allow_inf_nan=False)], [1.5, "inf"]),
    (Annotated[str, Field(min_length=2)], ["ab"]),
    (Annotated[str, Field(pattern="^a")], ["ab"]),
    (Annotated[int, Field(strict=True)], [1]),
    (Annotated[int, AfterValidator(lambda number: number + 1)], [1, "2"]),
    (Annotated[str, BeforeValidator(repr)], [1, "a"]),
    (datetime.date, ["2024-01-02", datetime.date(2024, 1, 2)]),
    (Color, ["red", Color.RED]),
    (set[int], [{1}, [1, 1]]),
    (dict[int, str], [{1: "a"}, {"1": "a"}]),
    (Point, [{"x": 1}, {"y": 1}, Point(2)]),
    (Plain, [{"ex": 1}, {"y": 1}, Plain(ex=2)]),
]
ANYTHING = [None, 0, -1, 2.5, True, "", "x", "1", [], [1], ["x"], {}, {"zzz": 1}, [{}]]
MODEL_OPTIONS = [{}] * 6 + [
    {"extra": "allow"},
    {"extra": "ignore"},
    {"strict": True},
    {"str_strip_whitespace": True},
    {"allow_inf_nan": False},
    {"use_enum_values": True},
    {"frozen": False},
]
CALL_OPTIONS = [{}] * 5 + [{"strict": True}, {"strict": False}, {"extra": "allow"}, {"extra": "ignore"}]


class Schemas:
    """Makes a type, and a function that draws inputs for it. One seed gives the same shape on either base."""

    def __init__(self, seed, base):
        self.random, self.base, self.leaves = random.Random(seed), base, list(LEAVES)

    def section(self, depth, tag=None):
        fields, draws = {"type": (Literal[tag], tag)} if tag else {}, {}
        for name in "abc"[: self.random.randint(1, 3)]:
            kind, draw = self.kind(depth)
            alias = self.random.choice([None, None, name.upper()])
            fields[name] = (kind, Field(self.random.choice([..., None, None]), alias=alias))
            draws[name, alias or name] = draw

        class Base(self.base):
            model_config = ConfigDict(**self.random.choice(MODEL_OPTIONS))

        def draw_table(rng):
            table = {rng.choice(names): noisy(draw, rng) for names, draw in draws.items() if rng.random() < 0.85}
            return table | ({"type": tag} if tag else {}) | ({"zzz": 1} if rng.random() < 0.1 else {})

        return create_model("Model", __base__=Base, **fields), draw_table

    def kind(self, depth):
        form = self.random.choice(["leaf"] * 4 + ["optional", "list", "table", "section", "union"] * (depth > 0))
        if form == "leaf":
            kind, values = leaf = self.random.choice(self.leaves)
            if kind in (Point, Color):  # pydantic gives every use of these the options of the first model with one.
                self.leaves.remove(leaf)
            return kind, lambda rng: rng.choice(values)
        if form == "section":
            return self.section(depth - 1)
        if form == "union":
            (left, draw_left), (right, draw_right) = self.section(depth - 1, "l"), self.section(depth - 1, "r")
            union = Annotated[left | right, Field(discriminator="type")]
            return union, lambda rng: rng.choice([draw_left, draw_right])(rng)
        kind, draw = self.kind(depth - 1)
        if form == "optional":
            return kind | None if kind is not Any else kind, lambda rng: rng.choice([None, draw(rng)])
        if form == "list":
            return list[kind], lambda rng: [noisy(draw, rng) for _ in range(rng.randint(0, 2))]
        return dict[str, kind], lambda rng: {key: noisy(draw, rng) for key in "km"[: rng.randint(0, 2)]}


def noisy(draw, rng):
    return rng.choice(ANYTHING) if rng.random() < 0.08 else draw(rng)


def contents(value):
    """Every value with its type, and the keys that count as set."""
    if isinstance(value, BaseModel):
        return value.model_fields_set, contents(dict(value))
    if isinstance(value, dict):
        return {key: contents(inner) for key, inner in value.items()}
    return [contents(item) for item in value] if isinstance(value, list) else (type(value), value)


def outcome(validate, data, options):
    try:
        return "accepted", contents(validate(copy.deepcopy(data), **options))
    except ValidationError as error:
        return "refused", {item["loc"][0]: (item["type"], item.get("ctx")) for item in reversed(error.errors())}


def as_json(data):
    return json.dumps(data, default=lambda value: list(value) if isinstance(value, set) else str(value))


@pytest.mark.parametrize("seed", range(60))
def test_the_verdict_the_values_and_the_keys_at_fault_are_pydantics(seed):
    (ours, draw), (theirs, _) = (Schemas(seed, base).section(2) for base in (BaseConfig, Reference))
    rng = random.Random(seed)
    for _ in range(25):
        data, options = draw(rng), rng.choice(CALL_OPTIONS)
        for method, given in (("model_validate", data), ("model_validate_json", as_json(data))):
            (verdict, found), expected = (outcome(getattr(cls, method), given, options) for cls in (ours, theirs))
            assert verdict == expected[0], (method, given, options, found, expected)
            assert found == expected[1] if verdict == "accepted" else found.keys() == expected[1].keys(), given


@pytest.mark.parametrize(("kind", "values"), LEAVES, ids=[str(kind)[:50] for kind, _ in LEAVES])
def test_an_error_has_pydantics_type_and_context(kind, values):
    ours, theirs = (create_model("Model", __base__=base, key=(kind, ...)) for base in (BaseConfig, Reference))
    for value in [*values, *ANYTHING]:
        found, expected = (outcome(cls.model_validate, {"key": value}, {}) for cls in (ours, theirs))
        assert found == expected, value
