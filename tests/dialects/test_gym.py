"""NeMo Gym's includes, overrides and directives."""

import warnings

import pytest
from pytest import param

from prime_configs import BaseConfig, ConfigWarning, check, compose, explain, load
from prime_configs.stacks.no_schema import AnyConfig

AGENT = {"agent": {"steps": 1, "model": {"name": "a", "size": 2}}}


@pytest.fixture(autouse=True)
def no_other_roots(write, monkeypatch):
    monkeypatch.delenv("NEMO_GYM_EXTRA_ROOTS", raising=False)


def test_a_file_wins_over_what_it_includes_and_a_later_sibling_over_an_earlier(tree):
    tree(
        {
            "top": "config_paths: [a.yaml, b.yaml]\nw: top",
            "a": "w: a\nx: a\ny: a\nz: a",
            "b": "config_paths: [c.yaml, a.yaml, top.yaml]\nw: b\nx: b",
            "c": "x: c\ny: c",
        }
    )
    composed = compose("top.yaml", dialect="gym")
    assert composed.pop("config_paths") == ["a.yaml", "b.yaml", "c.yaml", "top.yaml"]
    assert composed == {"w": "top", "x": "b", "y": "c", "z": "a"}


def test_env_yaml_ranks_between_the_files_and_the_overrides(tree):
    tree({"a": "x: a\ny: a\nz: ${y}", "env": "config_paths: [absent.yaml]\nx: env\ny: env"})
    composed = compose(args=["+config_paths=[a.yaml]", "++x=flag"], dialect="gym")
    assert composed == {"config_paths": ["a.yaml"], "x": "flag", "y": "env", "z": "env"}


def test_env_yaml_names_the_files_if_nothing_else_does(tree):
    tree({"a": "x: a", "env": "config_paths: [a.yaml]"})
    assert compose(dialect="gym")["x"] == "a"


def test_files_are_looked_for_in_extra_roots_then_here_then_in_gyms_clone(tree, monkeypatch):
    tree({"clone/nemo_gym/x": "", "clone/top": "config_paths: [a.yaml, b.yaml, c.yaml]"})
    tree({"extra/a": "a: extra", "a": "a: here", "b": "b: here", "clone/b": "b: clone", "clone/c": "c: clone"})
    monkeypatch.setenv("NEMO_GYM_EXTRA_ROOTS", "extra")
    composed = compose("clone/top.yaml", dialect="gym")
    assert [composed[key] for key in "abc"] == ["extra", "here", "clone"]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        param(
            {"mine": {"_inherit_from": "agent", "model": {"name": "b"}}},
            {"mine": {"steps": 1, "model": {"name": "b", "size": 2}}},
            id="inheriting moves the table",
        ),
        param(
            {"a": {"_inherit_from": "agent.model"}, "b": {"_inherit_from": "agent.model", "size": "???"}},
            {"agent": {"steps": 1}, "a": {"name": "a", "size": 2}, "b": {"name": "a", "size": 2}},
            id="two heirs of an inner table",
        ),
        param({"mine": {"_copy": "agent"}}, AGENT | {"mine": AGENT["agent"]}, id="copying keeps it"),
        param({"n": "${copy:agent.steps}"}, AGENT | {"n": 1}, id="copy as a value"),
        param({"mine": "${inherit_from:agent}"}, {"mine": AGENT["agent"]}, id="inherit_from as a value"),
        param({"agent": {"_delete_key": "model, absent"}}, {"agent": {"steps": 1}}, id="deleting"),
        param(
            {"mine": {"_inherit_from": "agent", "_delete_key": "model"}},
            {"mine": {"steps": 1}},
            id="deleting an inherited key",
        ),
        param(
            {"agent": {"_delete_key": "model,steps", "model": {"name": "${no}"}}}, {"agent": {}}, id="never resolved"
        ),
        param({"l": [{"a": {"_inherit_from": "agent"}}]}, {"l": [{"a": AGENT["agent"]}]}, id="inside a list"),
    ],
)
def test_directives(later, expected):
    assert compose(AGENT, later, dialect="gym") == expected


@pytest.mark.parametrize(
    ("text", "args", "place", "said"),
    [
        param("config_paths:\n- agnet.yaml", [], "top.yaml:2:3", "did you mean agent.yaml?", id="a missing file"),
        param("config_paths: agent.yaml", [], "top.yaml:1:15", "must be a list", id="no list"),
        param("agent: {}\nb:\n  _copy: agnet", [], "top.yaml:3:10", "did you mean agent?", id="a missing source"),
        param("a: 1\nb:\n  _copy: a", [], "top.yaml:3:10", "b: ${copy:a}", id="a source that is no table"),
        param("a: {}\nb:\n  _copy: [a]", [], "top.yaml:3:10", "takes text", id="a list for a source"),
        param("a: {xy: 1}\nb:\n  _copy: a\n  _delete_key: xyz", [], "top.yaml:4:16", "xy?", id="nothing to delete"),
        param("a: {x: [1]}\nb:\n  _copy: a\n  x: {y: 1}", [], "top.yaml:3:10", "is a list", id="a table onto a list"),
        param("a:\n  x: ???\nb: {_inherit_from: a}", [], "top.yaml:2:6", "++b.x=VALUE", id="an inherited ???"),
        param("a:\n  x: ???\n  _delete_key: x", [], "top.yaml:2:6", "a.x is ???", id="a ??? is not deleted"),
        param("a: 1", ["a=2"], "a=2", "write ++a=2", id="an override without a plus"),
    ],
)
def test_refusal(tree, refusal, text, args, place, said):
    tree({"top": text, "agent": "a: 1"})
    error = refusal("top.yaml", args=args, dialect="gym")
    assert error.place == place
    assert said in str(error)


def test_a_directive_that_is_inherited_stays_as_a_key_and_gets_a_warning():
    with pytest.warns(ConfigWarning, match=r"does not apply c\._copy"):
        composed = compose({"a": {"x": 1}, "b": {"_copy": "a"}, "c": {"_copy": "b"}}, dialect="gym")
    assert composed["c"] == {"_copy": "a"}


def test_explain_names_the_file_of_an_inherited_value(tree):
    tree(
        {"top": "config_paths: [a.yaml]\nmine:\n  _inherit_from: agent\n  n: 2", "a": "agent:\n  n: 1\n  m: 1\n  k: 1"}
    )
    config = load(AnyConfig, "top.yaml", args=["++mine.k=3"], dialect="gym")
    assert [explain(config, f"mine.{key}").origin.place for key in "nmk"] == ["top.yaml:4", "a.yaml:3", "++mine.k=3"]


@pytest.mark.parametrize("text", ["config_paths: [a.yaml]", "a:\n  _inherit_from: b", "a: [{b: {_delete_key: c}}]"])
def test_without_the_dialect_a_directive_gets_a_warning_that_names_it(write, text):
    with pytest.warns(ConfigWarning, match="pass --dialect gym"):
        compose(write("top.yaml", text))


def test_a_key_that_the_schema_declares_is_no_directive(write):
    class Own(BaseConfig):
        config_paths: list[str] = []

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert check(Own, write("top.yaml", "config_paths: [a.yaml]")).diagnostics == ()


def test_a_schema_need_not_declare_config_paths(tree):
    class Own(BaseConfig):
        steps: int = 0

    tree({"top": "config_paths: [a.yaml]", "a": "steps: 2"})
    assert load(Own, "top.yaml", dialect="gym") == Own(steps=2)


def test_a_config_is_a_layer_too():
    class Config(BaseConfig):
        steps: int = 1

    assert load(Config, Config(steps=3), dialect="gym").steps == 3
