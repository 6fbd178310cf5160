"""`load`, `check` and `cli` take a plain pydantic model or a dataclass, and return an object of that class."""

import dataclasses
import enum
from pathlib import Path
from typing import Optional

import pytest
from pydantic import BaseModel, Field, field_validator

import prime_configs as pc


class Precision(enum.Enum):
    HALF = "half"
    FULL = "full"


@dataclasses.dataclass
class Optimizer:
    lr: float = 1e-3
    """The peak learning rate."""
    clip: Optional[float] = 1.0  # noqa: UP045
    betas: tuple[float, float] = (0.9, 0.99)


@dataclasses.dataclass
class Training:
    epochs: int = 1
    bf16: bool = True
    warmup: int = 0
    precision: Precision = Precision.HALF
    output: Path = Path("out")
    files: list[str] = dataclasses.field(default_factory=list)
    optimizer: Optimizer = dataclasses.field(default_factory=Optimizer)
    steps: int = dataclasses.field(init=False, default=0)

    def __post_init__(self):
        assert self.warmup <= self.epochs, "the warm-up outlasts the run"
        self.steps = self.epochs * 100


class Node(BaseModel):
    name: str = Field("root", alias="title")
    children: list["Node"] = []

    @field_validator("name")
    @classmethod
    def _is_a_word(cls, name):
        if " " in name:
            raise ValueError("a name is one word")
        return name


def test_a_dataclass_is_built_by_its_own_code(write):
    file = write("run.toml", "epochs = 2\nwarmup = '${epochs}'\n[optimizer]\nlr = 0.5\n")
    args = ["optimizer.clip=null", "files=[a,b]", "--precision", "full", "--no-bf16", "optimizer.betas=[0.1,0.2]"]
    config = pc.load(Training, file, args=args)
    assert config == Training(2, False, 2, Precision.FULL, Path("out"), ["a", "b"], Optimizer(0.5, None, (0.1, 0.2)))
    assert config.steps == 200


@pytest.mark.parametrize(
    ("word", "code", "says"),
    [
        pytest.param("epochs=ten", "bad-value", 'epochs must be an integer, not "ten"', id="type"),
        pytest.param("bf16=Flase", "bad-value", "must be true or false", id="boolean"),
        pytest.param("precision=ful", "bad-value", 'did you mean "full"?', id="enum"),
        pytest.param("optimizer.lrr=1", "unknown-key", "did you mean lr?", id="typo"),
        pytest.param("steps=1", "unknown-key", "steps is not a known key", id="not an argument"),
        pytest.param("warmup=5", "conflict", "the warm-up outlasts the run", id="__post_init__"),
    ],
)
def test_a_mistake_is_told_at_its_flag(word, code, says):
    (item,) = pc.check(Training, args=[word]).diagnostics
    assert (item.code, item.origin) == (code, word)
    assert says in str(item)


def test_a_model_may_hold_itself_and_have_aliases():
    assert pc.load(Node, {"title": "a", "children": [{"children": [{}]}]}) == Node(
        title="a", children=[Node(children=[Node()])]
    )


def test_a_field_validator_is_told_at_its_line(write):
    (item,) = pc.check(Node, write("tree.toml", "[[children]]\ntitle = 'a b'\n")).diagnostics
    assert (item.line, "a name is one word" in item.message) == (2, True)


def test_a_key_that_a_model_ignores_gets_a_warning():
    with pytest.warns(pc.ConfigWarning, match="did you mean children"):
        pc.load(Node, {"childen": []})


def test_the_callers_data_is_left_alone():
    class Greedy(BaseModel):
        items: list[int] = []

        @field_validator("items", mode="before")
        @classmethod
        def _add_one(cls, items):
            items.append(0)
            return items

    layer = {"items": [1]}
    assert (pc.load(Greedy, layer).items, layer) == ([1, 0], {"items": [1]})


def test_cli_parses_and_helps(capsys):
    assert pc.cli(Training, ["--epochs", "3"]).steps == 300
    with pytest.raises(SystemExit):
        pc.cli(Training, ["--help", "optimizer"])
    assert "The peak learning rate" in capsys.readouterr().out


@pytest.mark.parametrize("schema", [dict, Training(), {}], ids=["class without fields", "instance", "table"])
def test_anything_else_is_refused(schema):
    with pytest.raises(TypeError, match="a pydantic model or a dataclass"):
        pc.load(schema)


def test_a_rule_about_a_list_is_told_beside_a_typo():
    @dataclasses.dataclass
    class Sandbox:
        allow: list[str] = dataclasses.field(default_factory=list)
        cpus: int = 1

        def __post_init__(self):
            if self.allow:
                raise ValueError("that needs a VM")

    found = pc.check(Sandbox, {"allow": ["a"], "cpuz": 2}).diagnostics
    assert {item.path: item.code for item in found} == {"allow": "conflict", "cpuz": "unknown-key"}


def test_a_field_that_the_class_works_out_cannot_be_written():
    (item,) = pc.check(Training, {"steps": 100}).diagnostics
    assert (item.code, item.hint) == ("unknown-key", "Training works it out by itself, so delete it")
