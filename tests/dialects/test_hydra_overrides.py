"""Hydra's overrides of single keys, without a schema and with one."""

import pickle

import pytest

from prime_configs import BaseConfig, ConfigError, check, compose, explain, load, override

BASE = {"n": 1, "off": None, "items": [1, 2], "train": {"length": 8, "stop": "x"}, "eval": "${train}"}


def composed(*args):
    return compose(BASE, args=args, dialect="hydra")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e-5", 1e-5),
        ("1_000", 1000),
        ("007", "007"),
        ("TRUE", True),
        ("off", "off"),
        ("null", None),
        ("None", "None"),
        ("", ""),
        ("s3://a/b c", "s3://a/b c"),
        (r"a\,b", "a,b"),
        ("'1'", "1"),
        (r'"a \"b\" # c"', 'a "b" # c'),
        ("[a, 'b,c', [1]]", ["a", "b,c", [1]]),
        ("{a:1, b: {c: x}}", {"a": 1, "b": {"c": "x"}}),
        ("len${train.length}", "len8"),
        ("???", "???"),
    ],
)
def test_values_are_read_by_hydras_grammar(text, value):
    assert repr(composed(f"n={text}")["n"]) == repr(value)


@pytest.mark.parametrize(
    ("args", "key", "value"),
    [
        (["+new.key=1"], "new", {"key": 1}),
        (["++n=2"], "n", 2),
        (["++new=2"], "new", 2),
        (["+off=2"], "off", 2),
        (["+train={top:1}"], "train", {"length": 8, "stop": "x", "top": 1}),
        (["train={length:1}"], "eval", {"length": 1, "stop": "x"}),
        (["+eval.top=1"], "eval", {"top": 1}),
        (["items.1=5"], "items", [1, 5]),
        (["~train.stop"], "train", {"length": 8}),
        (["~train.stop=x"], "train", {"length": 8}),
        (["~eval.stop"], "train", {"length": 8}),
        (["~n", "+n=3", "n=4"], "n", 4),
    ],
)
def test_adding_changing_and_deleting(args, key, value):
    assert composed(*args)[key] == value


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("train.lenght=1", "did you mean train.length?"),
        ("trian.length=1", "did you mean train.length?"),
        ("length=1", "did you mean train.length?"),
        ("train={lenght:1}", "did you mean train.length?"),
        ("~train.stpo", "did you mean train.stop?"),
        ("train.zzz=1", "write +train.zzz="),
        ("eval.length=1", "not a table"),
        ("+n=2", "drop the +"),
        ("~off", "has no value"),
        ("~n=2", "n is 1"),
        ("~items.0", "only the keys of a table"),
        ("items.2=3", "has no entry 2"),
        ("items[0]=3", "items.0=VALUE"),
        ("items={a:1}", "is a list"),
        ("n=1,2", "n=[a,b] for a list"),
        ("n=a=b", "quote text twice"),
        ("n=[1", "not closed"),
        ("n={'a':1}", "no quotes around a key"),
        ("n=range(1,3)", "not supported"),
        ("n@x=1", "no config group n"),
        ("n", "not an override"),
        ("hydra.rnu.dir=.", "did you mean hydra.run?"),
        ("n=" + "[" * 100, "nested too deeply"),
    ],
)
def test_an_override_that_is_refused(refusal, word, said):
    assert said in str(refusal(BASE, args=[word], dialect="hydra"))


def test_every_wrong_override_is_reported():
    with pytest.raises(ConfigError) as raised:
        composed("nn=1", "n=a,b", "+n=2")
    assert {item.origin for item in raised.value.diagnostics} == {"nn=1", "n=a,b", "+n=2"}


def test_hydras_own_settings_leave_the_config_alone():
    assert composed("hydra.run.dir=.", "hydra/job_logging=none", "+hydra.job.env_set.A=1") == composed()


def test_a_missing_value_stays_unless_something_refers_to_it(refusal):
    assert compose({"a": "???"}, dialect="hydra") == {"a": "???"}
    assert compose({"a": "???"}, dialect="hydra", allow_missing=True) == {}
    error = refusal({"a": "???", "unread": "???", "b": "x${a}"}, dialect="hydra")
    assert (error.code, error.path) == ("missing-value", "a")


class Optim(BaseConfig):
    lr: float = 0.1
    decay: float = 0.0


class Run(BaseConfig):
    name: str = "run"
    steps: int = 1
    optim: Optim = Optim()


@pytest.fixture
def main(tree):
    tree({"main": "defaults: [optim: adam]\nsteps: ???", "optim/adam": "\nlr: 0.5", "optim/bad": "lr: fast"})
    return "main.yaml"


def test_a_declared_key_can_be_set_without_a_plus_and_is_read_by_its_type(main):
    run = load(Run, main, args=["optim.decay=1", "name=7"], dialect="hydra")
    assert run == Run(name="7", steps=1, optim=Optim(lr=0.5, decay=1))


def test_a_schema_finds_mistakes_in_included_files_and_in_overrides(main):
    report = check(Run, main, args=["optim=bad", "optim.decya=1", "+extra=1", "steps=true"], dialect="hydra")
    assert {(item.code, item.place) for item in report.diagnostics} == {
        ("bad-value", "optim/bad.yaml:1:5"),
        ("unknown-key", "optim.decya=1"),
        ("unknown-key", "+extra=1"),
        ("bad-value", "steps=true"),
    }
    assert "did you mean optim.decay?" in [item.hint for item in report.diagnostics]


def test_explain_names_the_included_file_and_what_an_override_replaced(main):
    origin = explain(load(Run, main, args=["optim.lr=2"], dialect="hydra"), "optim.lr").origin
    assert (origin.place, [other.place for other in origin.overrides]) == ("optim.lr=2", ["optim/adam.yaml:2"])


def test_a_deletion_holds_through_pickling_and_override(main):
    run = pickle.loads(pickle.dumps(load(Run, main, args=["~optim.lr"], dialect="hydra")))
    assert override(run, {"steps": 3}) == Run(steps=3)
