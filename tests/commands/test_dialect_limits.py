"""What a dialect cannot follow is not checked, and is never the user's error."""

import pytest
from pytest import param

from prime_configs import ConfigError, compose

PROGRAM = "@hydra.main(config_path='conf', config_name='main')\ndef main(config): ..."
STORE = "ConfigStore.instance().store(name='base', node=Config)\n"
ABSENT = "hydra: {searchpath: [pkg://not_here.conf]}\n"


@pytest.fixture
def validate(run, write, monkeypatch):
    """Validates `main` as the primary config, and gives the result."""
    monkeypatch.delenv("ON_THE_CLUSTER", raising=False)
    write("conf/optim/adam.yaml", "lr: 1")

    def validate(main, line="conf/main.yaml", dialect="hydra"):
        write("conf/main.yaml", main)
        (result,) = run(f"validate --dialect {dialect} --json {line}").json["results"]
        return result

    return validate


def left_out(result):
    return [item["what"] for item in result["not_checked"]]


def errors(result):
    return [item["code"] for item in result["diagnostics"] if item["severity"] == "error"]


@pytest.mark.parametrize("dialect", ["hydra", "gym"])
@pytest.mark.parametrize("text", ["${mul:2,${n}}", "${neg:-1}", "${oc.decode:'1'}", "x/${oc.env:ON_THE_CLUSTER}"])
def test_a_value_that_only_the_program_can_work_out(validate, text, dialect):
    result = validate(f'n: 1\na: "{text}"\nb: x${{a}}', dialect=dialect)
    assert (result["ok"], left_out(result)) == (True, ["a"])
    assert [(item["severity"], item["line"]) for item in result["diagnostics"]] == [("note", 2)]


def test_such_a_value_hides_no_mistake(validate):
    result = validate("a: ${now:%H}\nb: ${absent}", "conf/main.yaml c=1")
    assert (result["ok"], sorted(errors(result)), left_out(result)) == (False, ["bad-reference", "unknown-key"], ["a"])


def test_a_schema_does_not_mind_such_a_value(validate, write):
    write("schema.py", "import dataclasses\n@dataclasses.dataclass\nclass Run:\n    steps: int\n    lr: float = 1")
    line = "--schema schema.py:Run conf/main.yaml"
    assert validate("steps: ${mul:2,3}", line)["ok"]
    assert errors(validate("steps: ${mul:2,3}\nlr: fast", line)) == ["bad-value"]


@pytest.mark.parametrize(
    ("main", "words", "why"),
    [
        param("defaults: ../base.yaml\na: ${inherited}", "inherited=1", "other than Hydra", id="another loader"),
        param(ABSENT + "defaults: [base]\na: ${b}", "b=1", "pkg://not_here.conf", id="a file of an absent package"),
        param(ABSENT + "defaults: [optional site: x]", "site.b=1", "may have it", id="an optional one"),
        param(ABSENT + "a: ${db.url}", "+db=sql db.port=1", "no group db", id="a group of an absent package"),
        param(ABSENT + "defaults: [{db: '???'}]", "db=sql", "no group db", id="one that has to be chosen"),
        param("hydra: {searchpath: ['${oc.env:ON_THE_CLUSTER}']}", "", "ON_THE_CLUSTER", id="a variable for a folder"),
        param("defaults: [optim: '${oc.env:ON_THE_CLUSTER}']", "optim.lr=2", "ON_THE_CLUSTER", id="or for a choice"),
        param("defaults: [optim@_group_: adam]", "optim.lr=2", "_group_", id="an old keyword"),
        param("a: ${now:%H}", "~a +a=1", "resolver now", id="an override that needs a resolver"),
        param("a: 1", "a=1,2 --multirun", "--multirun", id="a sweep"),
        param("b: ${a}", "'+a=int(1.5)'", "int()", id="a cast"),
        param("a: 1", "--config-path=pkg://not_here a=2", "not here", id="an absent package for the primary config"),
    ],
)
def test_a_launch_that_cannot_be_composed_here(validate, main, words, why):
    result = validate(main, f"conf/main.yaml {words}")
    assert (result["ok"], errors(result), "the launch" in left_out(result)) == (True, [], True)
    assert why in result["not_checked"][left_out(result).index("the launch")]["why"]


@pytest.mark.parametrize(
    ("files", "why"),
    [
        param({"train.py": STORE + PROGRAM}, "train.py may register", id="by the program"),
        param({"train.py": PROGRAM, "app/schema.py": STORE}, "schema.py may register", id="by a module near it"),
        param({"train.py": PROGRAM.replace("'conf'", "FOLDER")}, "computes its config_path", id="a computed folder"),
    ],
)
def test_configs_that_code_supplies(validate, write, files, why):
    for name, text in files.items():
        write(name, text)
    result = validate("defaults: [base, _self_]", "train.py of_the_base=1")
    assert (result["ok"], left_out(result)) == (True, ["the launch"])
    assert why in result["not_checked"][0]["why"]


def test_a_file_that_a_variable_names_for_gym(validate):
    result = validate("config_paths: ['${oc.env:ON_THE_CLUSTER}/a.yaml']\na: ${b}", dialect="gym")
    assert (result["ok"], left_out(result)) == (True, ["the launch"])


@pytest.mark.parametrize(
    ("main", "words"),
    [
        ("defaults: [base]", ""),
        ("defaults: optim", ""),
        ("a: ${HOME:-x}", ""),
        ("a: ${oc.evn:HOME}", ""),
        ("a: 1", "a=1,2"),
        ("a: 1", "'a=f(x)'"),
        (ABSENT + "a: {b: 1}", "a.c=x"),
        (ABSENT + "defaults: [optim: adam]", "++optim=adam"),
    ],
)
def test_what_no_program_would_take_stays_an_error(validate, main, words):
    result = validate(main, f"conf/main.yaml {words}")
    assert (result["ok"], len(errors(result)), "the launch" in left_out(result)) == (False, 1, False)


def test_an_absent_package_that_nothing_needs_is_only_listed(validate):
    result = validate(ABSENT + "a: 1", "--strict conf/main.yaml a=x")
    assert (result["ok"], left_out(result)) == (True, ["pkg://not_here.conf"])


def test_whoever_needs_every_value_is_refused(validate, run):
    assert not validate("a: ${now:%H}", "--complete conf/main.yaml")["ok"]
    assert run("show --dialect hydra conf/main.yaml").status == 1
    with pytest.raises(ConfigError, match="unknown resolver now"):
        compose("conf/main.yaml", dialect="hydra")


def test_nothing_is_said_of_a_missing_value_that_is_not_read(validate):
    assert validate("a: ???")["diagnostics"] == []
    assert errors(validate("a: ???\nb: ${a}")) == ["missing-value"]
