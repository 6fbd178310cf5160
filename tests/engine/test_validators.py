"""pydantic's validators, in every mode, at the root and below it."""

import copy
from typing import Annotated

import pytest
from pydantic import AfterValidator, ConfigDict, Field, PrivateAttr, ValidationError, field_validator, model_validator

from prime_configs import BaseConfig, Follows, Moved, check, dumps, load, loads, override, reject


def problems(cls, *layers, **options):
    return {item.path: item.code for item in check(cls, *layers, **options).diagnostics}


def inside(section):
    class Parent(BaseConfig):
        part: section = Field(default_factory=section)
        other: int = 0

    return Parent


def inside_validated(section):
    class Parent(inside(section)):
        @field_validator("part", "other", mode="before")
        @classmethod
        def _passes_through(cls, value):
            return value

    return Parent


@pytest.fixture(params=["constructor", "model_validate", "load", "nested", "nested under a field validator"])
def build(request):
    """Each way to get a section from a table."""
    return {
        "constructor": lambda cls, data: cls(**data),
        "model_validate": lambda cls, data: cls.model_validate(data),
        "load": load,
        "nested": lambda cls, data: load(inside(cls), {"part": data}).part,
        "nested under a field validator": lambda cls, data: load(inside_validated(cls), {"part": data}).part,
    }[request.param]


class Fields(BaseConfig):
    tags: list[str] = []
    low: int = 0
    high: int = 10
    seed: int = 0
    word: str = ""
    even: Annotated[int, AfterValidator(lambda number: number - number % 2)] = 0

    @field_validator("tags", mode="before")
    @classmethod
    def _split(cls, value):
        return value.split(",") if isinstance(value, str) else value

    @field_validator("high")
    @classmethod
    def _above_low(cls, value, info):
        if "low" in info.data and value < info.data["low"]:
            raise ValueError("is below low")
        return value

    @field_validator("seed", mode="wrap")
    @classmethod
    def _random(cls, value, handler):
        return 4 if value == "random" else handler(value)

    @field_validator("word", mode="plain")
    @classmethod
    def _text(cls, value):
        return str(value)


def test_field_validators_run_in_every_mode(build):
    config = build(Fields, {"tags": "a,b", "high": 3, "seed": "random", "word": 7, "even": 5})
    assert list(config.model_dump().values()) == [["a", "b"], 0, 3, 4, "7", 4]
    assert config.model_fields_set == {"tags", "high", "seed", "word", "even"}
    with pytest.raises(ValueError, match="is below low"):
        build(Fields, {"low": 5, "high": 3})


def test_a_failing_field_validator_hides_no_other_error():
    class Checked(Fields):
        workers: int = 1
        __rules__ = [lambda c: [reject("too many", "workers")] * (c.workers > 8)]

    table = {"low": 5, "high": 3, "workers": 9, "seed": "x", "zzz": 1}
    expected = {"high": "bad-value", "seed": "bad-value", "workers": "conflict", "zzz": "unknown-key"}
    assert problems(Checked, table) == expected
    assert problems(inside(Checked), {"part": table}) == {f"part.{key}": code for key, code in expected.items()}


def test_a_validator_does_not_see_a_key_that_failed():
    assert problems(Fields, {"low": "x", "high": -1}) == {"low": "bad-value"}


@pytest.mark.parametrize("parent", [inside, inside_validated])
def test_a_default_section_that_needs_a_key_names_it(parent):
    class Needy(BaseConfig):
        name: str

    assert problems(parent(Needy)) == {"part.name": "missing-key"}


class Model(BaseConfig):
    name: str = "small"
    layers: int = 2

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, data):
        if isinstance(data, str):
            return {"name": data}
        data = copy.deepcopy(data)
        if "depth" in data:
            data["layers"] = data.pop("depth")
        return data


def test_a_before_validator_rewrites_the_table(build):
    config = build(Model, {"depth": 8})
    assert (config.layers, config.model_fields_set) == (8, {"layers"})


@pytest.mark.parametrize("parent", [inside, inside_validated])
def test_a_before_validator_can_take_something_other_than_a_table(parent):
    cls = parent(Model)
    config = load(cls, {"part": "large"})
    assert config.part == Model(name="large") == Model.model_validate("large")
    assert loads(cls, dumps(config)) == config


def test_sections_below_a_before_validator_keep_their_warnings_and_lines(tmp_path):
    class Optimizer(BaseConfig):
        lr: float = 0.1
        steps: int = 1
        __shorthands__ = [Moved("rate", "lr")]

    class Run(Model):
        optim: Optimizer = Optimizer()

    (tmp_path / "run.toml").write_text('depth = 3\n[optim]\nrate = 0.5\nsteps = "x"\n')
    found = check(Run, tmp_path / "run.toml").diagnostics
    assert [(item.code, item.line) for item in found] == [("deprecated", 3), ("bad-value", 4)]


class Forgiving(BaseConfig):
    size: int = 1
    double: int = 0
    __rules__ = [Follows("double", "size", compute=lambda size: 2 * size)]

    @model_validator(mode="wrap")
    @classmethod
    def _fall_back(cls, data, handler):
        try:
            return handler({**data})
        except ValidationError:
            if data["size"] != "auto":
                raise
            return handler({"size": 16})


def test_a_wrap_validator_can_catch_errors(build):
    assert build(Forgiving, {"size": 2}).double == 4
    assert build(Forgiving, {"size": "auto"}).double == 32
    with pytest.raises(ValueError, match="size must be an integer"):
        build(Forgiving, {"size": "large"})


class Lengths(BaseConfig):
    limit: int = 100
    length: int = 10
    eval_length: int = 0
    __rules__ = [Follows("eval_length", "length")]

    @model_validator(mode="after")
    def _fits(self):
        assert 0 < self.eval_length <= self.limit, "eval does not fit"
        return self


def test_an_after_validator_sees_followed_values(build):
    assert build(Lengths, {"length": 50}).eval_length == 50
    with pytest.raises(ValueError, match="eval does not fit"):
        build(Lengths, {"length": 500})


def test_an_after_validator_reports_beside_other_errors():
    assert problems(inside(Lengths), {"part": {"length": 500}, "other": "x"}).keys() == {"part", "other"}


def test_an_after_validator_runs_although_its_section_was_moved():
    class Sorted(BaseConfig):
        parts: Annotated[list[Lengths], AfterValidator(lambda parts: parts[::-1])]

    assert problems(Sorted, {"parts": [{"length": 500}, {}]}) == {"parts.0": "bad-value"}


def test_a_section_that_failed_is_not_shown_to_its_validators_again():
    class Strict(BaseConfig):
        @model_validator(mode="before")
        @classmethod
        def _refuse(cls, data):
            raise ValueError(f"has {len(data.keys())} keys")

    class Parent(Fields):
        part: Strict

    assert problems(Parent, {"part": {}, "high": -1}) == {"part": "bad-value", "high": "bad-value"}


def test_after_validators_skip_a_section_in_which_something_failed():
    class Parent(inside(Lengths)):
        @model_validator(mode="after")
        def _never(self):
            raise RuntimeError

    assert problems(Parent, {"part": {"length": "x"}}) == {"part.length": "bad-value"}
    assert problems(Parent, {"part": {"length": 500}}) == {"part": "bad-value"}


def test_an_after_validator_can_return_a_copy(build):
    class Lowered(BaseConfig):
        name: str = ""

        @model_validator(mode="after")
        def _lower(self):
            return self.model_copy(update={"name": self.name.lower()})

    assert build(Lowered, {"name": "ABC"}).name == "abc"


def test_assigning_in_a_frozen_section_says_what_to_do():
    class Assigns(BaseConfig):
        size: int = 0

        @model_validator(mode="after")
        def _assign(self):
            self.size = 1
            return self

    class Thawed(Assigns):
        model_config = ConfigDict(frozen=False)

    assert Thawed().size == 1
    with pytest.raises(TypeError, match="Follows or derive"):
        Assigns()


@pytest.mark.parametrize("defer_build", [True, False])
def test_validators_are_inherited_and_run_once_with_the_context(defer_build):
    class Base(BaseConfig):
        model_config = ConfigDict(defer_build=defer_build)

        @model_validator(mode="before")
        @classmethod
        def _first(cls, data, info):
            info.context.append("before")
            return data

        @model_validator(mode="after")
        def _replaced(self, info):
            info.context.append("base")
            return self

    class Child(Base):
        @model_validator(mode="after")
        def _replaced(self, info):
            info.context.append("child")
            return self

    calls = []
    Child.model_validate({}, context=calls)
    assert calls == ["before", "child"]


def test_private_attributes_and_post_init(build):
    class Cached(BaseConfig):
        size: int = 1
        _seen: list = PrivateAttr(default_factory=list)

        def model_post_init(self, context):
            self._seen.append(self.size)

    config = build(Cached, {"size": 3})
    assert config._seen == [3]
    assert override(config, {"size": 4})._seen == [4]


def test_a_constructor_of_ones_own():
    class Positional(Fields):
        def __init__(self, low=0, **keys):
            super().__init__(low=low, **keys)

    assert Positional(3).low == load(Positional, {"low": 3}).low == 3
