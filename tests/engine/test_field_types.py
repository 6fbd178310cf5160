"""The types and options that pydantic's users reach for."""

from __future__ import annotations

import dataclasses
import datetime
import enum
import functools
import itertools
import json
import uuid
from decimal import Decimal
from types import SimpleNamespace
from typing import Annotated, Any, Generic, Literal, TypeVar

import pytest
from pydantic import (
    AliasChoices,
    AliasPath,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    SecretStr,
    Tag,
    ValidationError,
    computed_field,
)
from pydantic.alias_generators import to_camel

from prime_configs import BaseConfig, Follows, check, dumps, load, loads, override

T = TypeVar("T")


def problems(cls, *layers, **options):
    return {item.path: item.code for item in check(cls, *layers, **options).diagnostics}


def reloaded(config):
    """The config from both of its saved forms."""
    return [loads(type(config), dumps(config, resolved)) for resolved in (False, True)]


class Precision(enum.Enum):
    HALF = "bf16"
    FULL = "fp32"


class Plain(BaseModel):
    port: int = 80


@dataclasses.dataclass
class Point:
    x: int = 0
    precision: Precision = Precision.HALF


class Everything(BaseConfig):
    precision: Precision = Precision.HALF
    betas: tuple[float, float] = (0.9, 0.99)
    gpus: set[int] = set()
    start: datetime.datetime | None = None
    timeout: datetime.timedelta = datetime.timedelta(minutes=5)
    budget: Decimal = Decimal("1.50")
    run: uuid.UUID | None = None
    login: SecretStr = SecretStr("guest")
    server: Plain = Plain()
    point: Point = Point()
    by_rank: dict[int, str] = {}
    later: Later | None = None
    stages: tuple[Later, ...] = ()


class Later(BaseConfig):
    size: int = 1
    twice: int = 0
    __rules__ = [Follows("twice", "size", compute=lambda size: 2 * size)]


VALUES = {
    "precision": ("fp32", Precision.FULL),
    "betas": ([0.5, 0.6], (0.5, 0.6)),
    "gpus": ([1, 0, 1], {0, 1}),
    "start": ("2024-01-02T03:04:05", datetime.datetime(2024, 1, 2, 3, 4, 5)),
    "timeout": (90, datetime.timedelta(seconds=90)),
    "budget": ("2.25", Decimal("2.25")),
    "run": (str(uuid.UUID(int=7)), uuid.UUID(int=7)),
    "login": ("hunter2", SecretStr("hunter2")),
    "server": ({"port": 8}, Plain(port=8)),
    "point": ({"x": 2}, Point(2)),
    "by_rank": ({"1": "a"}, {1: "a"}),
    "later": ({"size": 3}, Later(size=3)),
    "stages": ([{"size": 3}], (Later(size=3),)),
}


@pytest.mark.parametrize("key", VALUES)
def test_a_value_is_read_and_saved(key):
    written, typed = VALUES[key]
    for config in (load(Everything, {key: written}), Everything(**{key: typed})):
        assert getattr(config, key) == typed
        assert reloaded(config) == [config, config]
    assert Everything.model_validate_json(json.dumps({key: written})) == config


def test_bad_values_are_reported_together_by_path():
    table = {"precision": "fp8", "betas": [1, "x"], "server": {"port": "x"}, "stages": [{"sizes": 1}]}
    assert problems(Everything, table).keys() == {"precision", "betas.1", "server.port", "stages.0.sizes"}


def test_tuples_and_sets_take_flags_as_lists_do():
    config = load(Everything, args=["--betas", "0.1", "0.2", "--gpus", "3"])
    assert (config.betas, config.gpus) == ((0.1, 0.2), {3})


def test_a_secret_is_not_echoed_whatever_its_key_is_called():
    class Account(BaseConfig):
        login: SecretStr = Field(min_length=9)

    assert "hunter2" not in str(check(Account, {"login": "hunter2"}).diagnostics)


def test_constraints_are_enforced():
    class Bounded(BaseConfig):
        share: float = Field(0.5, gt=0, le=1)
        name: str = Field("a", pattern="^[a-z]+$")
        batch: int = Field(8, multiple_of=8)
        exact: int = Field(1, strict=True)
        parts: dict[str, Later] = Field({"a": Later()}, min_length=1)

    table = {"share": 0, "name": "A", "batch": 3, "exact": "1", "parts": {}}
    assert problems(Bounded, table) == dict.fromkeys(table, "bad-value")
    assert Bounded(batch=16).parts["a"].twice == 2


def test_aliases_are_read_and_saved():
    class Aliased(BaseConfig):
        lr: float = Field(0.1, alias="learning_rate")
        steps: int = Field(1, validation_alias=AliasChoices("n", "iterations"))
        first: int = Field(0, validation_alias=AliasPath("sizes", 0))

    config = load(Aliased, {"learning_rate": 0.5, "iterations": 3, "sizes": [7, 8]})
    assert (config.lr, config.steps, config.first) == (0.5, 3, 7)
    assert reloaded(config) == [config, config]
    assert load(Aliased, args=["--learning-rate", "2"]).lr == 2
    assert problems(Aliased, {"learning_rate": "x"}) == {"learning_rate": "bad-value"}
    assert problems(Aliased, {"learning_rate": 1, "lr": 2}) == {"learning_rate": "duplicate-key"}


def test_a_later_layer_overrides_an_alias():
    class Aliased(BaseConfig):
        lr: float = Field(0.1, alias="learning_rate")

    assert load(Aliased, {"learning_rate": 0.5}, args=["--lr", "2"]).lr == 2
    assert override(Aliased(learning_rate=0.5), {"lr": 2}).lr == 2
    assert Aliased(lr=0.5).model_copy(update={"lr": 2}).lr == 2


def test_an_alias_generator_and_other_model_options():
    class Camel(BaseConfig):
        model_config = ConfigDict(alias_generator=to_camel, str_strip_whitespace=True, serialize_by_alias=True)
        run_name: str = ""
        max_steps: int | None = 5

    config = load(Camel, {"runName": " a ", "maxSteps": "None"})
    assert config.model_dump(exclude_none=True) == {"runName": "a", "maxSteps": "None"}
    assert reloaded(config) == [config, config]


def test_an_arbitrary_object_is_kept_and_followed():
    class Holder(BaseConfig):
        model_config = ConfigDict(arbitrary_types_allowed=True)
        mesh: SimpleNamespace | None = None
        eval_mesh: SimpleNamespace | None = None
        __rules__ = [Follows("eval_mesh", "mesh")]

    mesh = SimpleNamespace()
    assert Holder(mesh=mesh).eval_mesh is mesh


class Tree(BaseConfig):
    value: int = 0
    children: list[Tree] = []
    named: dict[str, Tree] = {}
    next: Tree | None = None


def test_a_section_can_hold_itself():
    config = load(Tree, {"children": [{"next": {"value": 1}}]}, args=["named.a.next.value=2"])
    assert (config.children[0].next.value, config.named["a"].next.value) == (1, 2)
    assert reloaded(config) == [config, config]
    assert problems(Tree, {"named": {"a": {"next": {"valeu": 1}}}}) == {"named.a.next.valeu": "unknown-key"}


class Box(BaseConfig, Generic[T]):
    content: T
    spare: T | None = None
    __rules__ = [Follows("spare", "content")]


def test_a_generic_section_takes_its_type():
    assert Box[int](content="3").spare == 3
    assert load(Box[Later], args=["content.size=2"]).spare.twice == 4
    assert Box(content="x").content == "x"


class Left(BaseConfig):
    kind: Literal["left"] = "left"


class Right(BaseConfig):
    kind: Literal["right"] = "right"


class Middle(BaseModel):
    kind: Literal["middle"] = "middle"


class Twin(Later):
    pass


class Unions(BaseConfig):
    untagged: Later | Twin | None = None
    anything: dict[str, Any] = {}
    mixed: Left | Middle = Field(Left(), discriminator="kind")
    by_function: Annotated[Left, Tag("l")] | Annotated[Right, Tag("r")] = Field(
        Left(), discriminator=Discriminator(lambda table: "r" if table == {} else "l")
    )


def test_an_object_keeps_its_class_where_the_schema_is_loose():
    config = Unions(untagged=Twin(size=2), anything={"a": Later(size=2)})
    assert (config.untagged, config.anything) == (Twin(size=2), {"a": Later(size=2)})


def test_unions_that_only_pydantic_can_tell_apart():
    config = load(Unions, {"mixed": {"kind": "middle"}, "by_function": {}})
    assert (config.mixed, config.by_function) == (Middle(), Right())
    assert Unions(mixed=Left()).mixed == Left()
    assert problems(Unions, {"mixed": {"kind": "up"}}) == {"mixed.kind": "bad-value"}


def test_computed_fields_are_dumped_but_not_saved():
    class Batch(BaseConfig):
        size: int = 2

        @computed_field
        @property
        def tokens(self) -> int:
            return self.size * 10

        @functools.cached_property
        def halves(self):
            return self.size // 2

    assert Batch().model_dump() == {"size": 2, "tokens": 20}
    batch = Batch()
    assert (batch.halves, reloaded(batch)) == (1, [batch, batch])


def test_a_default_made_from_other_keys():
    class Named(BaseConfig):
        model: str = "a"
        name: str = Field(default_factory=lambda keys: keys["model"] + "-run")

    assert Named(model="b").name == "b-run"
    assert problems(Named, {"model": []}) == {"model": "bad-value"}


_counter = itertools.count()


class Stamped(BaseConfig):
    id: int = Field(default_factory=lambda: next(_counter))
    size: int = 0
    seed: int = Field(default_factory=lambda: next(_counter), validate_default=True)


class Job(BaseConfig):
    main: Stamped = Field(default_factory=Stamped)
    helpers: list[Stamped] = Field(default_factory=lambda: [Stamped()])
    size: int = 0


def test_a_factory_runs_for_each_config_and_its_value_is_kept():
    job, other = Job(), Job()
    assert job.main.id != other.main.id and job.helpers != other.helpers
    assert reloaded(job) == [job, job]
    assert Job(main=job.main).main == job.main
    assert job.model_copy(update={"size": 1}).model_copy(update={"size": 0}) == job


def test_inside_a_plain_model():
    class Outer(BaseModel):
        part: Later

    assert Outer.model_validate_json('{"part": {"size": 2}}').part.twice == 4
    part = Later()
    assert Outer(part=part).part is part
    with pytest.raises(ValidationError) as raised:
        Outer(part={"size": "x", "zzz": 1})
    assert {(e["loc"], e["type"]) for e in raised.value.errors()} == {
        (("part", "size"), "int_parsing"),
        (("part", "zzz"), "extra_forbidden"),
    }


def test_a_loaded_config_can_be_dumped_as_any_value():
    class Fresh(BaseConfig):
        size: int = 1

    class Outer(BaseModel):
        payload: Any

    assert Outer(payload=load(Fresh)).model_dump_json() == '{"payload":{"size":1}}'


def test_from_attributes_runs_the_rules():
    assert Later.model_validate(SimpleNamespace(size=4), from_attributes=True).twice == 8
    with pytest.raises(ValidationError):
        Later.model_validate(4)


def test_model_construct_skips_everything():
    config = Later.model_construct(size=4)
    assert (config.twice, dumps(config)) == (0, "size = 4\n")
    assert override(config, {"size": 5}).twice == 10
    assert not hasattr(Box.model_construct(), "content")


class Documented(BaseConfig):
    lr: float = Field(0.1, alias="rate")
    """The step size."""
    steps: int = Field(1, description="How long.")
    inner: Documented | None = None
    """One more."""


@pytest.mark.parametrize("mode", ["validation", "serialization"])
def test_json_schema_has_the_docstrings(mode):
    properties = Documented.model_json_schema(mode=mode)["$defs"]["Documented"]["properties"]
    descriptions = {name: schema["description"] for name, schema in properties.items()}
    assert descriptions == {"rate": "The step size.", "steps": "How long.", "inner": "One more."}
