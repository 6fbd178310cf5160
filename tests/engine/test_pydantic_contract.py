"""What a user of pydantic expects of a model: constructors, options of `model_validate`, dataclasses and errors."""

import dataclasses
import datetime
import enum
import gc
from collections import deque
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Literal

import pytest
from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    OnErrorOmit,
    PydanticUserError,
    ValidationError,
    field_validator,
    model_validator,
)
from typing_extensions import TypedDict

from prime_configs import BaseConfig, ConfigError, Follows, check, dumps, load, loads, override


def errors_of(call, *arguments, **options):
    with pytest.raises(ValidationError) as raised:
        call(*arguments, **options)
    return {error["loc"]: error["type"] for error in raised.value.errors()}


@dataclasses.dataclass
class Schedule:
    warmup: int = 0
    decay: int = 0


@dataclasses.dataclass
class Optim:
    lr: float = 0.1
    momentum: float = 0.0
    clip: float | None = None
    schedule: Schedule = dataclasses.field(default_factory=Schedule)


class Limits(TypedDict, total=False):
    steps: int


class Training(BaseConfig):
    optim: Optim = Optim(momentum=0.9, schedule=Schedule(decay=7))
    others: list[Optim] = []
    limits: Limits = {}


@pytest.mark.parametrize(
    ("flag", "hint"),
    [
        pytest.param("optim.lrr=0.5", "did you mean lr?", id="in a dataclass"),
        pytest.param("optim.schedule.warmpu=1", "did you mean warmup?", id="in its inner dataclass"),
        pytest.param("others.0.lrr=0.5", "did you mean lr?", id="in a list of them"),
        pytest.param("limits.stepz=1", None, id="in a TypedDict"),
    ],
)
def test_an_unknown_key_is_an_error(flag, hint):
    (error,) = check(Training, args=[flag]).diagnostics
    assert (error.code, error.path) == ("unknown-key", flag.partition("=")[0])
    assert hint is None or error.hint == hint


def test_a_partial_table_keeps_the_rest_of_a_dataclass_default():
    config = load(Training, args=["optim.lr=0.5", "optim.schedule.warmup=2"])
    assert config.optim == Optim(lr=0.5, momentum=0.9, schedule=Schedule(2, 7))
    assert loads(Training, dumps(config)) == config


def test_a_dataclass_instance_is_taken_as_it_is():
    config = Training(optim=Optim(lr=0.5))
    assert config.optim == loads(Training, dumps(config)).optim == Optim(lr=0.5)


def test_a_none_that_the_dataclass_default_would_replace_is_not_saved_in_silence():
    class Clipped(BaseConfig):
        optim: Optim = Optim(clip=1.0)

    with pytest.raises(ConfigError, match=r"optim\.clip cannot be saved"):
        dumps(Clipped(optim=Optim()))


class Scaled(BaseConfig):
    size: int = 1
    _calls: int = 0

    def __init__(self, size=1, factor=2):
        if size == 13:
            raise ValueError("is unlucky")
        super().__init__(size=size * factor)
        self._calls += 1


class Holder(BaseConfig):
    part: Scaled = Field(default_factory=Scaled)
    parts: list[Scaled] = []
    size: int = 0
    __rules__ = [Follows("size", "part.size")]


@pytest.mark.parametrize(
    "build",
    [
        pytest.param(lambda keys: Scaled(**keys), id="called"),
        pytest.param(Scaled.model_validate, id="model_validate"),
        pytest.param(lambda keys: load(Scaled, keys), id="loaded"),
        pytest.param(lambda keys: Holder(part=keys).part, id="nested"),
        pytest.param(lambda keys: load(Holder, {"parts": [keys]}).parts[0], id="in a list"),
        pytest.param(lambda keys: Holder(part=Scaled(**keys)).part, id="passed as an object"),
        pytest.param(lambda keys: Holder(part=keys).model_copy(update={"size": 1}).part, id="in a copy"),
        pytest.param(lambda keys: override(Holder(part=keys), {"size": 1}).part, id="overridden"),
    ],
)
def test_a_sections_own_init_runs_once(build):
    section = build({"size": 3, "factor": 5})
    assert (section.size, section._calls) == (15, 1)


def test_an_own_init_runs_for_a_default_and_its_errors_are_reported():
    assert Holder().size == 2
    report = check(Holder, {"parts": [{"size": 13}, {"size": "x"}, {"sise": 1}]})
    assert [item.path for item in report.diagnostics] == ["parts.2.sise", "parts.0", "parts.1.size"]


def test_keys_that_an_own_init_does_not_take_still_load():
    class Square(BaseConfig):
        width: int
        height: int

        def __init__(self, side):
            super().__init__(width=side, height=side)

    assert loads(Square, dumps(Square(3))) == load(Square, {"side": 3}) == Square(3)


class Range(BaseConfig):
    model_config = ConfigDict(frozen=False, validate_assignment=True)
    low: int = 0
    high: int = 10

    @model_validator(mode="after")
    def _ordered(self):
        assert self.low <= self.high, "low is above high"
        return self


def test_validate_assignment_runs_after_validators():
    bounds = Range()
    bounds.low = "5"
    assert (bounds.low, dumps(bounds)) == (5, "low = 5\n")
    with pytest.raises(ValidationError, match="low is above high"):
        bounds.low = 11


class Inner(BaseConfig):
    lr: float = Field(0.1, alias="rate")


class Outer(BaseConfig):
    inner: Inner = Inner()
    steps: int = 1
    path: Path = Path()


def test_model_validate_takes_extra():
    data = {"zzz": 1, "inner": {"yyy": 2}}
    assert Outer.model_validate(data, extra="ignore").model_fields_set == {"inner"}
    allowed = Outer.model_validate_json('{"zzz": 1, "inner": {"yyy": 2}}', extra="allow")
    assert (allowed.zzz, allowed.model_copy(update={"steps": 2}).inner.yyy) == (1, 2)
    with pytest.raises(TypeError, match="extra is"):
        Outer.model_validate(data, extra="never")


def test_model_validate_takes_by_name_and_by_alias():
    by_name, by_alias = {"inner": {"lr": 1}}, {"inner": {"rate": 1}}
    assert errors_of(Outer.model_validate, by_name, by_name=False) == {("inner", "lr"): "extra_forbidden"}
    assert Outer.model_validate(by_alias, by_name=False).model_copy(update={"steps": 2}).inner.lr == 1
    assert errors_of(Outer.model_validate, by_alias, by_alias=False, by_name=True).keys() == {("inner", "rate")}
    with pytest.raises(PydanticUserError):
        Outer.model_validate({}, by_alias=False, by_name=False)


def test_a_class_that_is_read_only_by_alias_still_loads_what_was_saved():
    class Guarded(Inner):
        model_config = ConfigDict(validate_by_name=False)

    assert errors_of(Guarded, lr=1) == {("lr",): "extra_forbidden"}
    assert loads(Guarded, dumps(Guarded(rate=1), resolved=True)).lr == 1


def test_model_validate_takes_strict():
    assert errors_of(Outer.model_validate, {"steps": "1", "path": "a"}, strict=True).keys() == {("steps",), ("path",)}
    assert Outer.model_validate_json('{"path": "a"}', strict=True).path == Path("a")


class Color(enum.Enum):
    RED = "red"


class Strict(BaseConfig):
    model_config = ConfigDict(strict=True)
    day: datetime.date = datetime.date(2000, 1, 1)
    path: Path = Path()
    color: Color = Color.RED
    pair: tuple[int, int] = (0, 0)
    next_days: list[Annotated[datetime.date, AfterValidator(lambda day: day + datetime.timedelta(1))]] = []
    count: int = 0


STRICT_JSON = '{"day": "2024-01-02", "path": "a", "color": "red", "pair": [1, 2], "next_days": ["2024-01-02"]}'


def test_a_strict_section_reads_what_json_and_toml_can_only_say_as_text():
    class Plain(BaseModel):
        part: Strict

    config = Strict.model_validate_json(STRICT_JSON)
    assert (config.day.day, config.path, config.pair, config.next_days[0].day) == (2, Path("a"), (1, 2), 3)
    assert Plain.model_validate_json(f'{{"part": {STRICT_JSON}}}').part == config == loads(Strict, dumps(config))
    assert config.model_copy(update={"count": 1}).day == config.day
    assert errors_of(Strict.model_validate_json, '{"count": "1"}') == {("count",): "int_type"}
    assert errors_of(Strict, day="2024-01-02", pair=(1, 2)) == {("day",): "date_type"}
    assert Strict.model_validate_strings({"day": "2024-01-02", "count": "3"}).count == 3


def test_json_that_does_not_parse_is_a_validation_error():
    assert errors_of(Outer.model_validate_json, "{") == {(): "json_invalid"}


def test_a_table_of_sections_has_text_for_keys_and_a_bare_dict_has_any():
    class Tables(BaseConfig):
        named: dict[str, Inner] = {}
        bare: dict = {}

    assert errors_of(Tables, named={1: {}}) == {("named", 1): "string_type"}
    assert Tables(bare={1: 2}).bare == {1: 2}


def test_errors_have_pydantics_context_and_input():
    class Bounded(BaseConfig):
        size: int = Field(1, gt=0)
        parts: list[Inner] = Field([Inner()], min_length=1)
        name: str

    data = {"size": 0, "parts": []}
    with pytest.raises(ValidationError) as raised:
        Bounded(**data)
    assert {error["loc"]: (error.get("ctx"), error["input"]) for error in raised.value.errors()} == {
        ("size",): ({"gt": 0}, 0),
        ("parts",): ({"field_type": "List", "min_length": 1, "actual_length": 0}, []),
        ("name",): (None, data),
    }


@pytest.mark.parametrize(
    "sequence",
    [
        pytest.param(iter, id="an iterator"),
        pytest.param(deque, id="a deque"),
        pytest.param(lambda items: dict(enumerate(items)).values(), id="the values of a dict"),
    ],
)
def test_any_sequence_is_read_as_a_list_and_kept(sequence):
    class Lists(BaseConfig):
        numbers: list[int] = []
        parts: list[Inner] = []

    config = Lists(numbers=sequence([1, 2]), parts=sequence([{"lr": 1}]))
    assert config == loads(Lists, dumps(config)) == Lists(numbers=[1, 2], parts=[Inner(lr=1)])


def test_the_context_reaches_a_plain_model_in_a_section():
    class Plain(BaseModel):
        seen: Annotated[Any, AfterValidator(lambda value, info: info.context)]

    class Parent(BaseConfig):
        plain: Plain

    assert Parent.model_validate({"plain": {"seen": None}}, context="here").plain.seen == "here"


def test_from_attributes_reads_inner_objects_and_runs_a_validator_once():
    class Doubled(Outer):
        @field_validator("steps")
        @classmethod
        def _double(cls, steps):
            return 2 * steps

    source = SimpleNamespace(steps=2, inner=SimpleNamespace(rate=3), unrelated=0)
    config = Doubled.model_validate(source, from_attributes=True)
    assert (config.steps, config.inner.lr) == (4, 3)


def test_options_apply_to_a_key_that_may_also_hold_a_section():
    class Stripped(BaseConfig):
        model_config = ConfigDict(str_strip_whitespace=True)
        part: Inner | str = ""
        named: dict[str, Inner] = {}

    assert Stripped(part=" a ", named={" b ": {}}).model_dump() == {"part": "a", "named": {"b": {"lr": 0.1}}}


def test_a_subclass_keeps_the_type_of_undeclared_keys():
    class Counts(BaseConfig):
        model_config = ConfigDict(extra="allow")
        __pydantic_extra__: dict[str, int]

    class MoreCounts(Counts):
        pass

    assert MoreCounts(a="1").a == 1


def test_a_core_schema_of_its_own_is_refused():
    class Custom(BaseConfig):
        @classmethod
        def __get_pydantic_core_schema__(cls, source, handler):
            return handler(source)

    with pytest.raises(TypeError, match="cannot have a core schema"):
        Custom()


def test_hooks_see_the_very_object_that_the_constructor_returns():
    seen = []

    class Registered(BaseConfig):
        def model_post_init(self, context):
            seen.append(self)

        @model_validator(mode="after")
        def _register(self):
            seen.append(self)
            return self

    section = Registered()
    assert [each is section for each in seen] == [True, True]


def test_an_after_validator_cannot_swap_the_class():
    class Swapping(BaseConfig):
        @model_validator(mode="after")
        def _swap(self):
            return Inner()

    with pytest.raises(TypeError, match="must return a Swapping"):
        Swapping()


def test_a_parent_can_catch_the_errors_of_a_section():
    class Forgiving(BaseConfig):
        part: Inner | None = None
        parts: list[OnErrorOmit[Inner]] = []

        @field_validator("part", mode="wrap")
        @classmethod
        def _or_none(cls, value, handler):
            try:
                return handler(value)
            except ValidationError as error:
                if error.errors()[0]["type"] != "float_parsing":
                    raise
                return None

    config = Forgiving(part={"lr": "x"}, parts=[{"lr": "x"}, {"lr": 1}])
    assert (config.part, config.parts) == (None, [Inner(lr=1)])
    (error,) = check(Forgiving, {"part": {"lrr": 1}}).diagnostics
    assert (error.path, error.hint) == ("part.lrr", "did you mean lr?")


def test_a_wrap_validator_sees_an_assignment():
    class Capped(Range):
        @model_validator(mode="wrap")
        @classmethod
        def _capped(cls, data, handler):
            section = handler(data)
            assert section.high < 100, "is too high"
            return section

    with pytest.raises(ValidationError, match="is too high"):
        Capped().high = 100


def test_an_object_of_an_unrelated_class_is_refused():
    assert errors_of(Outer, inner=Range()) == {("inner",): "model_type"}


def test_a_tag_may_have_an_alias_and_a_union_may_hold_another():
    class Cat(BaseConfig):
        kind: Literal["cat"] = Field("cat", alias="Kind")
        color: Literal["black"] = "black"

    class WhiteCat(Cat):
        color: Literal["white"] = "white"

    class Dog(BaseConfig):
        kind: Literal["dog"] = Field("dog", alias="Kind")

    class Home(BaseConfig):
        pet: Cat | Dog = Field(Cat(), discriminator="kind")
        guest: Annotated[Cat | WhiteCat, Field(discriminator="color")] | Dog = Field(Dog(), discriminator="kind")

    home = Home(pet={"Kind": "dog"}, guest={"Kind": "cat", "color": "white"})
    assert (home.pet, home.guest) == (Dog(), WhiteCat())


def test_a_deep_copy_with_an_update_shares_nothing():
    class Open(BaseConfig):
        anything: Any = None
        size: int = 0

    config = Open(anything=SimpleNamespace())
    assert config.model_copy(update={"size": 1}, deep=True).anything is not config.anything


def test_the_garbage_collector_is_left_alone():
    seen = []

    class Watching(BaseConfig):
        __rules__ = [lambda section: seen.append((gc.isenabled(), gc.get_threshold())) or ()]

    load(Watching)
    assert seen == [(True, gc.get_threshold())]


def test_the_default_factory_of_a_written_key_does_not_run():
    def refuse():
        raise AssertionError("it ran")

    class Config(BaseConfig):
        sizes: dict[int, int] = Field(default_factory=refuse)

        @field_validator("sizes")
        @classmethod
        def keep(cls, value):
            return value

    assert Config(sizes={2: 2}).sizes == {2: 2}


def test_a_value_in_an_error_is_not_read_as_a_template():
    class Config(BaseConfig):
        name: str = Field("", max_length=3)

    with pytest.raises(ValidationError) as raised:
        Config(name="{max_length}")
    assert '"{max_length}"' in raised.value.errors()[0]["msg"]
