"""A dataclass's own `from_cli_overrides` has its say on a launch, without OmegaConf."""

import json
import sys

import pytest

STACK = """\
import dataclasses
import warnings

from omegaconf import OmegaConf


@dataclasses.dataclass
class Engine:
    packs: bool = True
    count: int = 1


@dataclasses.dataclass
class Config:
    engine: Engine = dataclasses.field(default_factory=Engine)

    @classmethod
    def from_cli_overrides(cls, args):
        given = OmegaConf.from_cli(args)
        if "engine" in given and given.engine.pop("threaded", True) is not True:
            raise ValueError("threaded cannot be switched off")
        if "engine" in given and "packing" in given.engine:
            warnings.warn("packing is now packs", DeprecationWarning)
            given.engine["packs"] = given.engine.pop("packing")
        return cls.from_dict_config(given)


@dataclasses.dataclass
class Derived(Config):
    @classmethod
    def from_cli_overrides(cls, args):
        return super().from_cli_overrides(args)


@dataclasses.dataclass
class Demanding(Config):
    @classmethod
    def from_cli_overrides(cls, args):
        return cls.from_dict_config(OmegaConf.merge({}, OmegaConf.from_cli(args)))
"""


@pytest.fixture(autouse=True)
def stack(write, monkeypatch):
    write("stack.py", STACK)
    monkeypatch.setattr(sys, "path", list(sys.path))


def reported(run, words, cls="Config"):
    report = json.loads(run(f"validate --json --schema stack.py:{cls} {words}").out)
    return [(item["code"], item["path"]) for item in report["results"][0]["diagnostics"]]


@pytest.mark.parametrize("cls", ["Config", "Derived"])
def test_a_key_that_it_drops_is_accepted(run, cls):
    assert reported(run, "engine.threaded=true", cls) == []


def test_its_refusal_is_placed_at_the_key_and_hides_no_other_mistake(run):
    assert reported(run, "engine.threaded=false engine.count=ten") == [
        ("conflict", "engine.threaded"),
        ("bad-value", "engine.count"),
    ]


def test_a_key_that_it_renames_arrives_with_its_warning(run):
    assert reported(run, "engine.packing=false") == [("deprecated", "engine.packing")]
    assert "packs = false" in run("show --resolved --schema stack.py:Config engine.packing=false").out
    assert "packing = false" in run("show --schema stack.py:Config engine.packing=false").out


def test_a_value_that_it_trips_over_is_told_as_a_wrong_type(run):
    assert reported(run, "engine=3") == [("bad-value", "engine")]


def test_the_class_alone_judges_if_it_needs_more_of_omegaconf(run):
    assert reported(run, "engine.count=2", "Demanding") == []
    assert reported(run, "engine.cuont=2", "Demanding") == [("unknown-key", "engine.cuont")]
