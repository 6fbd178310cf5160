"""Models and dataclasses as people write them get one true message for each mistake, and none without one."""

from __future__ import annotations

import dataclasses
import datetime
import enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import pydantic
import pytest
from pydantic import AliasPath, BaseModel, ByteSize, ConfigDict, Field, RootModel, SecretStr, model_validator

import prime_configs as pc
from prime_configs.foreign.schemas import mirror_of

if TYPE_CHECKING:
    import torch


class Level(enum.Enum):
    LOW = 1
    HIGH = 2


@dataclasses.dataclass(frozen=True, slots=True)
class Local:
    folder: str


@dataclasses.dataclass
class Remote:
    port: int
    retries: int = 0


@dataclasses.dataclass
class Job:
    scale: dataclasses.InitVar[int] = 2
    dtype: torch.dtype | None = None
    level: Level = Level.LOW
    betas: tuple[float, float] = (0.9, 0.99)
    store: Local | Remote | None = None
    anything: Any = None
    workers: int | str = "auto"
    name: str = ""
    wait: datetime.timedelta = datetime.timedelta(0)
    total: int = dataclasses.field(init=False)

    def __post_init__(self, scale):
        self.total = 10 * scale


@dataclasses.dataclass
class Built:
    _target_: str = "torch.optim.Adam"


class Limits(RootModel[dict[str, int]]):
    pass


@pydantic.dataclasses.dataclass
class Lenient:
    size: int = 1


@pydantic.dataclasses.dataclass(config=ConfigDict(extra="allow"))
class Open:
    size: int = 1


class Cat(BaseModel):
    type: Literal["cat"] = "cat"
    lives: int = 9


class Dog(BaseModel):
    type: Literal["dog"] = "dog"
    bark: str


class Service(BaseModel):
    limits: Limits = Limits({})
    pw: SecretStr = SecretStr("")
    memory: ByteSize = ByteSize(0)
    max_steps: int = Field(1, alias="max-steps")
    depth: int = Field(0, validation_alias=AliasPath("tree", "depth"))
    private: int = Field(0, exclude=True)
    remote: Remote | None = None
    lenient: Lenient = Lenient()
    open: Open = Open()
    pet: Cat | Dog | None = None

    @model_validator(mode="before")
    @classmethod
    def _read_the_old_name(cls, data):
        return {"max-steps": data.pop("iterations"), **data} if "iterations" in data else data


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)
    output: Path = Path()
    level: Level = Level.LOW
    shape: tuple[int, int] = (1, 1)


@pytest.mark.parametrize(
    ("cls", "line", "key", "value"),
    [
        pytest.param(Job, "dtype=bf16", "dtype", "bf16", id="a type that is imported only for type checking"),
        pytest.param(Job, "scale=3", "total", 30, id="InitVar"),
        pytest.param(Job, "anything=false", "anything", False, id="Any"),
        pytest.param(Job, "workers=3", "workers", 3, id="a number or text"),
        pytest.param(Job, "workers=1.5", "workers", "1.5", id="text, as it is no integer"),
        pytest.param(Job, "name=3", "name", "3", id="only text"),
        pytest.param(Job, "wait=5", "wait", datetime.timedelta(seconds=5), id="duration"),
        pytest.param(Service, "limits.gpus=2", "limits", Limits({"gpus": 2}), id="RootModel"),
        pytest.param(Service, "pw=hunter22", "pw", SecretStr("hunter22"), id="secret"),
        pytest.param(Service, "memory=1KB", "memory", 1000, id="a type that parses its text"),
        pytest.param(Service, "--max-steps 3", "max_steps", 3, id="an alias with a dash"),
        pytest.param(Service, "tree.depth=0", "depth", 0, id="AliasPath"),
        pytest.param(Service, "iterations=1", "max_steps", 1, id="a key that a validator moves"),
        pytest.param(Service, "open.more=1", "open", Open(more=1), id="a dataclass that takes any key"),
        pytest.param(Strict, "output=a level=2 shape=[2,3]", "shape", (2, 3), id="strict"),
    ],
)
def test_a_right_value_gets_no_message(cls, line, key, value):
    report = pc.check(cls, args=line.split())
    assert (report.diagnostics, getattr(report.config, key, None)) == ((), value)


@pytest.mark.parametrize(
    ("cls", "word", "code", "says"),
    [
        pytest.param(Job, "scal=3", "unknown-key", "did you mean scale?", id="InitVar"),
        pytest.param(Job, "level=3", "bad-value", "level must be 1 or 2", id="enum"),
        pytest.param(Job, "betas=[1]", "bad-value", "betas = [1]: it needs more entries", id="tuple"),
        pytest.param(Job, "store.port=x", "bad-value", "store.port", id="the later class of a union"),
        pytest.param(Job, "store.retries=1", "missing-key", "store.port is required", id="a union's missing key"),
        pytest.param(Service, "pet.lives=x", "bad-value", "pet.lives must be an integer", id="a union of models"),
        pytest.param(Service, "pet.type=dog", "missing-key", "pet.bark is required", id="a union with a literal"),
        pytest.param(Service, "limits.gpus=x", "bad-value", "limits.gpus must be an integer", id="RootModel"),
        pytest.param(Service, "lenient.sise=2", "dropped", "did you mean size?", id="a pydantic dataclass"),
        pytest.param(Service, "remote={port: 1, retris: 2}", "dropped", "retries?", id="a dataclass in a model"),
    ],
)
def test_a_mistake_gets_one_message(cls, word, code, says):
    (item,) = pc.check(cls, args=[word]).diagnostics
    assert (item.code, says in str(item)) == (code, True)


def test_a_field_name_that_only_its_alias_sets_leads_to_the_alias():
    (item,) = pc.check(Service, {"max_steps": 2}).diagnostics
    assert (item.code, item.hint) == ("dropped", "did you mean max-steps?")


def test_what_is_saved_loads_back():
    args = ["limits.gpus=2", "pw=hunter22", "max-steps=3", "private=4"]
    config = pc.load(mirror_of(Service), args=args)
    assert pc.loads(Service, pc.dumps(config, resolved=True).replace("depth = 0\n", "")) == pc.load(Service, args=args)
    assert "private" not in config.model_dump() and "hunter22" not in f"{config!r} {pc.explain(config)}"


def test_an_init_var_is_explained_as_written():
    scale = pc.explain(pc.load(mirror_of(Job), {"scale": 3}), "scale")
    assert (scale.value, scale.origin.state, scale.feeds) == (3, "written", ("total",))


def test_an_editor_is_not_told_to_refuse_a_key_with_an_underscore():
    assert pc.json_schema(mirror_of(Built))["additionalProperties"] is True
    assert not pc.check(Built, {"_target": "a"}).ok


def test_a_quoted_class_that_cannot_be_found_is_not_left_a_table():
    @dataclasses.dataclass
    class Inner:
        size: int = 1

    @dataclasses.dataclass
    class Outer:
        inner: Inner

    with pytest.raises(pc.ConfigError, match="Inner is in a quoted annotation"):
        pc.load(Outer, {"inner": {}})


def test_a_table_with_numbers_for_keys_is_saved():
    class Ranks(BaseModel):
        hosts: dict[int, str] = {}

    config = pc.load(mirror_of(Ranks), args=["hosts.0=a"])
    assert pc.loads(Ranks, pc.dumps(config, resolved=True)).hosts == {0: "a"}
    assert not pc.explain(config).derived


class Cluster(BaseModel):
    class Single(BaseModel):
        type: Literal["single"] = "single"
        gpus: int = 1

    class Multi(BaseModel):
        type: Literal["multi"] = "multi"
        gpus: int = 1

    class Worker(BaseModel):
        store: Remote | None = None
        title: str = ""

    nodes: Single | Multi = Field(Single(), discriminator="type")
    parallel: int = 1
    store: Remote | None = None
    name: str = ""
    worker: Worker = Worker()

    @model_validator(mode="before")
    @classmethod
    def _share(cls, data):
        return data | {"worker": {"store": data.get("store"), "title": data.get("name", "")}}

    @model_validator(mode="after")
    def _divides(self):
        if self.nodes.gpus % self.parallel:
            raise ValueError("that does not divide")
        return self


@pytest.mark.parametrize(
    ("table", "path"),
    [
        pytest.param({"nodes": {"type": "mutli", "gpus": 8}, "parallel": 4}, "nodes.type", id="a rule behind a tag"),
        pytest.param({"nodes": {"type": "x", "gpus": 8}, "parallel": 4}, "nodes.type", id="or behind no likely one"),
        pytest.param({"store": {"retries": 1}, "worker": {}}, "store.port", id="a copied table lacks a key"),
        pytest.param({"name": {"a": 1}, "worker": {}}, "name", id="copied under another name"),
    ],
)
def test_a_mistake_has_no_echo(table, path):
    assert [item.path for item in pc.check(Cluster, table).diagnostics] == [path]


@pytest.mark.parametrize(
    ("table", "hints"),
    [
        pytest.param({"temprature": 1}, ["did you mean temperature?"], id="a typo"),
        pytest.param({"temprature": 1, "temperature": 1}, [], id="beside the key itself"),
        pytest.param({"top_k": 1, "min_tokens": 1}, [], id="the other of a pair"),
    ],
)
def test_an_open_section_warns_of_a_key_that_is_almost_its_own(table, hints):
    class Sampling(BaseModel, extra="allow"):
        temperature: float = 1.0
        top_p: float = 1.0
        max_tokens: int = 1

    assert [item.hint for item in pc.check(Sampling, table).diagnostics] == hints
