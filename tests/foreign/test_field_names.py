"""A foreign field may have any name, even that of a method which Python, pydantic or a mapping has."""

import dataclasses
import warnings

import pytest
from pydantic import BaseModel, create_model

import prime_configs as pc
from prime_configs.loading.any_class import as_schema

NAMES = "keys items values get copy json dict schema self cls mro Config model_copy".split()  # noqa: SIM905


def model_with(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # pydantic says that some of these shadow its methods.
        pick = create_model("Pick", **{name: (list[str], [])})
    return create_model("Run", pick=(pick, pick()), picks=(list[pick], []), steps=(int, 1))


def dataclass_with(name):
    pick = dataclasses.make_dataclass("Pick", [(name, list[str], dataclasses.field(default_factory=list))])
    return dataclasses.make_dataclass("Run", [("pick", pick), ("picks", list[pick]), ("steps", int, 1)])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("make", [model_with, dataclass_with])
def test_every_tool_takes_it(make, name):
    schema = as_schema(make(name))
    config = pc.load(schema, {"pick": {name: ["a"]}, "picks": [{name: ["b"]}]})
    other = pc.override(config, {f"pick.{name}": ["c"]})

    assert pc.explain(config, f"pick.{name}").value == ["a"]
    assert [change.path for change in pc.diff(config, other)] == [f"pick.{name}"]
    assert pc.loads(schema, pc.dumps(config, resolved=True)).model_dump()["picks"] == [{name: ["b"]}]
    assert [item.path for item in pc.check(schema, {"pick": {name: 3}, "picks": []}).diagnostics] == [f"pick.{name}"]


@pytest.mark.slow
def test_every_command_takes_the_names_of_a_mapping(run, write):
    fields = "".join(f"    {name}: list[str] = []\n" for name in ("keys", "items", "values", "get"))
    head = "from pydantic import BaseModel\n"
    write("mini.py", f"{head}class Pick(BaseModel):\n{fields}class Run(Pick):\n    pick: Pick = Pick()\n")
    write("a.toml", "keys = ['r']\npick.keys = ['mine']")
    write("b.toml", "")
    for line in ("show a.toml --resolved", "show a.toml --resolved --json", "explain a.toml", "diff a.toml b.toml"):
        assert "mine" in run(f"{line} --schema mini.py:Run").out
    for line in ("validate a.toml", "keys items", "schema", "sweep a.toml --vary pick.get=[] --out s"):
        assert run(f"{line} --schema mini.py:Run").status == 0


def test_a_plain_model_inside_a_section_may_have_one_too():
    class Pick(BaseModel):
        keys: list[str] = []
        get_secret_value: int = 0

    class Run(pc.BaseConfig):
        pick: Pick = Pick()

    config = pc.load(Run, {"pick": {"keys": ["a"]}})
    config.pick.keys.append("b")
    assert pc.loads(Run, pc.dumps(config)).pick.keys == ["a", "b"]
