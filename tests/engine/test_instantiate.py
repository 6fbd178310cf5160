import copy
import dataclasses
import sys
import types
from fractions import Fraction
from typing import Any, ClassVar, Literal

import pytest
from pydantic import Field

from prime_configs import BaseConfig, ConfigError, ConfigWarning, instantiate, load

LIBRARY = """
import os
from shutil import which
__version__ = "2.5"
calls = []

def make(name, parts=()):
    calls.append(name)
    return name, parts

def ordered(first, second=2, /, third=3): return first, second, third

def picky(api_key): raise ValueError(f"bad api_key={api_key}")

class Model:
    @classmethod
    def pretrained(cls, name): return name
"""


@pytest.fixture(autouse=True)
def library(install):
    folder = install("library", LIBRARY)
    (folder / "inner.py").write_text("def thing(): return 'inner'")
    (folder / "broken.py").write_text("import absent_dependency")


def refusal(*arguments, **options):
    with pytest.raises(ConfigError) as raised:
        instantiate(*arguments, **options)
    (error,) = raised.value.diagnostics
    return error


def made(name, **more):
    return {"_target_": "library.make", "name": name, **more}


def test_targets_are_built_inner_first_through_lists_and_plain_tables():
    config = {"plain": made("outer", parts=[made("a"), {"b": made("b")}])}
    before = copy.deepcopy(config)
    assert instantiate(config) == {"plain": ("outer", [("a", ()), {"b": ("b", ())}])}
    assert (sys.modules["library"].calls, config) == (["a", "b", "outer"], before)


def test_the_callers_target_and_arguments_win_and_are_not_looked_into():
    inert = made("never")
    assert instantiate(made("a", parts=made("b")), name="c", parts=inert)[1] is inert
    assert sys.modules["library"].calls == ["c"]
    assert instantiate(made("a"), dict) == {"name": "a"}
    assert refusal({}, name="a").code == "bad-target"


@pytest.mark.parametrize(
    ("config", "expected"),
    [
        pytest.param({"_target_": "library.inner.thing"}, "inner", id="a name in a submodule"),
        pytest.param({"_target_": "library.Model.pretrained", "name": "a"}, "a", id="a class method"),
        pytest.param(
            {"_target_": "library.ordered", "first": 1, "third": 4}, (1, 2, 4), id="positional-only parameters"
        ),
        pytest.param(
            {"_target_": "fractions.Fraction", "numerator": 1, "denominator": 2}, Fraction(1, 2), id="a class"
        ),
        pytest.param([made("a")], [("a", ())], id="in a list"),
    ],
)
def test_what_can_be_a_target(config, expected):
    assert instantiate(config) == expected


@pytest.mark.parametrize(
    ("target", "reason"),
    [
        ("absent.Thing", "there is no module absent"),
        ("library.maker", "library (library 2.5) has no maker"),
        ("library.broken.Thing", "absent_dependency"),
        ("library.calls", "not a class or a function"),
        ("library..make", "not a dotted path"),
        (3, "not a class or a function"),
    ],
)
def test_a_bad_target_names_its_key(target, reason):
    error = refusal({"parts": [{"_target_": target}]})
    assert (error.code, error.path) == ("bad-target", "parts.0._target_") and reason in error.message


def test_hydras_other_keys_are_not_passed_on():
    assert refusal({"_target_": "builtins.dict", "_partial_": True}, drop_unknown=True).path == "_partial_"


def test_a_constructors_complaint_names_the_key_and_hides_secrets():
    error = refusal({"client": {"_target_": "library.picky", "api_key": "hunter2"}})
    assert error.path == "client" and "bad api_key" in error.message and "hunter2" not in error.message


def test_modules_are_refused_before_anything_is_imported():
    error = refusal(made("a", parts=[{"_target_": "library_two.Thing"}]), allowed_modules=["library"])
    assert (error.path, error.hint) == ("parts.0._target_", "allowed are library")
    assert "library" not in sys.modules
    assert refusal(made("a"), allowed_modules=[]).hint == "no module is allowed"
    assert instantiate({"_target_": "library.inner.thing"}, allowed_modules=["library.inner"]) == "inner"


@pytest.mark.parametrize("target", ["library.os.getcwd", "library.which", "library.make.__call__"])
def test_what_an_allowed_module_imported_is_not_allowed(target):
    assert "outside the allowed modules" in refusal({"_target_": target}, allowed_modules=["library"]).message


class Settable(BaseConfig):
    target: str = Field("library.make", alias="_target_")
    name: str = "a"


class Fixed(BaseConfig):
    _target_: ClassVar[str] = "library.make"
    type: Literal["fixed"] = "fixed"
    name: str = "b"
    parts: list[Settable] = [Settable()]
    note: str = Field("for people", exclude=True)


def test_a_section_declares_its_target_by_alias_or_as_a_class_attribute():
    class Private(BaseConfig):
        _target_: str = "library.make"
        name: str = "c"

    assert instantiate(Fixed()) == ("b", [("a", ())])
    assert instantiate(Private()) == ("c", ())
    assert instantiate(load(Settable, args=["_target_=library.Model.pretrained"])) == "a"


def test_a_section_without_a_target_is_a_dict_unless_its_class_is_asked_for():
    class Part(BaseConfig):
        size: int = 1

    class Whole(BaseConfig):
        typed: Part = Part()
        loose: Part = Part()

    def target(typed: Part | None, loose: Any):
        return typed, loose

    assert instantiate(Whole(), target) == (Part(), {"size": 1})


def test_an_error_in_a_loaded_config_has_its_line(write):
    class Sized(Settable):
        size: int = 0

    class Run(BaseConfig):
        model: Sized

    error = refusal(load(Run, write("run.toml", "[model]\nname = 'a'\nsize = 3\n")).model)
    assert (error.file, error.line, error.path, error.code) == ("run.toml", 3, "model.size", "unknown-argument")


@dataclasses.dataclass
class Engine:
    size: int = 1
    offload: bool = False


@dataclasses.dataclass
class Actor:
    epochs: int = 1
    learning_rate: float = 0.1
    engine: Engine = dataclasses.field(default_factory=lambda: Engine(size=8))


@pytest.fixture
def actor_target(monkeypatch):
    monkeypatch.setitem(sys.modules, "trainers", types.SimpleNamespace(Actor=Actor))
    return {"_target_": "trainers.Actor"}


def test_a_dataclass_that_the_config_names_is_built_like_one_that_is_passed(actor_target):
    keys = {"epochs": "3", "engine": {"offload": "true"}}
    assert instantiate(actor_target | keys) == instantiate(keys, Actor) == Actor(3, engine=Engine(8, True))


def test_a_dataclass_that_the_config_names_has_its_types_checked_at_any_depth(actor_target):
    with pytest.raises(ConfigError) as raised:
        instantiate({"actors": [actor_target | {"epochs": "ten", "engine": {"offload": "Flase"}}]})
    found = [(item.code, item.path) for item in raised.value.diagnostics]
    assert found == [("bad-value", "actors.0.epochs"), ("bad-value", "actors.0.engine.offload")]


def test_a_boolean_for_a_number_of_a_dataclass_is_converted_with_a_warning():
    @dataclasses.dataclass
    class Plan:
        epochs: int
        sizes: list[int]
        offload: bool

    with pytest.warns(ConfigWarning) as caught:
        plan = instantiate({"epochs": True, "sizes": [4, False], "offload": True}, Plan)
    assert plan == Plan(1, [4, 0], True)
    epochs, size = (str(warning.message) for warning in caught)
    assert "epochs is a number, so true counts as 1" in epochs
    assert "sizes.1 is a number, so false counts as 0" in size


@pytest.mark.parametrize(
    ("typed", "meant"), [("epoch", "epochs"), ("num_epochs", "epochs"), ("lr_rate", "learning_rate")]
)
def test_an_unknown_argument_gets_the_nearest_one(typed, meant):
    with pytest.raises(ConfigError, match=rf"did you mean {meant}\?"):
        instantiate({typed: 1}, Actor)
