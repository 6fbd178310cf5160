import pickle
import subprocess
import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field

from prime_configs import BaseConfig, Follows, Names, Options, check, dumps, load, loads, override
from prime_configs.loading.loader import Policy, gather, resolve
from prime_configs.loading.stack import Stack


class Sampling(BaseConfig):
    temperature: float = 1.0
    length: int = 1024
    stop: str = ""


class Adam(BaseConfig):
    type: Literal["adam"] = "adam"


class Muon(BaseConfig):
    type: Literal["muon"] = "muon"
    momentum: float = 0.9


class Run(BaseConfig):
    name: str = "run"
    note: str | None = "none yet"
    out: Path = Path("outputs")
    base_lr: float = 0.5
    lr: float = 0.1
    budget: int = 0
    debug: bool = False
    api_key: str = ""
    tags: list[str] = []
    main_tag: str | None = None
    train: Sampling = Sampling()
    eval: Sampling | None = None
    optim: Annotated[Adam | Muon, Field(discriminator="type")] = Adam()
    extra: dict[str, Any] = {}

    __rules__ = (Follows("budget", "train.length"), Names("main_tag", among="tags"))


class Plain(Run):
    __options__ = Options(references=False)


def problems(*layers, **options):
    return {item.path: item.code for item in check(Run, *layers, **options).diagnostics}


@pytest.mark.parametrize(
    ("args", "key", "expected"),
    [
        pytest.param(["name=007"], "name", "007", id="text keeps its zeros"),
        pytest.param(["name=[a]"], "name", "[a]", id="text keeps its brackets"),
        pytest.param(["name=null"], "name", "null", id="null is text for a text key"),
        pytest.param(["note=null"], "note", None, id="null is None for an optional key"),
        pytest.param(["note='null'"], "note", "null", id="quoted null is text"),
        pytest.param(["tags=[a,1]"], "tags", ["a", "1"], id="items take the type of their list"),
        pytest.param(["extra.k=[1,x]", "extra.k.0=2"], "extra", {"k": [2, "x"]}, id="an open table infers types"),
        pytest.param(["--lr", "${base_lr}", "base_lr=3"], "lr", 3.0, id="a reference for a number"),
        pytest.param(["extra.on=true", "--debug", "${extra.on}"], "debug", True, id="a reference for a boolean"),
        pytest.param(["extra.l=[a]", "--tags", "${extra.l}"], "tags", ["a"], id="a reference for a list"),
        pytest.param(
            ["extra.l=[a,b]", "tags=${extra.l}", "tags.1=c"], "tags", ["a", "c"], id="an index into a referenced list"
        ),
        pytest.param(["--tags", "${name}/x"], "tags", ["run/x"], id="a reference as an item"),
        pytest.param(["tags=[${oc.select:gone,${name}},b]"], "tags", ["run", "b"], id="a resolver in a list"),
        pytest.param(
            ["eval=${train}", "eval.temperature=0", "train.length=8"],
            "eval",
            Sampling(temperature=0, length=8),
            id="keys over a referenced section",
        ),
        pytest.param(["train.length=8", "train=???", "name=x", "name=???"], "budget", 8, id="??? replaces nothing"),
        pytest.param(["note=null", "extra.k=${note}"], "extra", {"k": None}, id="a reference to null"),
        pytest.param(["name=${out}/${train.temperature}"], "name", "outputs/1.0", id="defaults in text"),
        pytest.param(["name=n${budget}", "train.length=8"], "name", "n8", id="a derived value in text"),
        pytest.param(["lr=${oc.select:base_lr,2}"], "lr", 2.0, id="a resolver with a default"),
    ],
)
def test_an_override_is_read_by_the_type_of_its_key(args, key, expected):
    assert getattr(load(Run, args=args), key) == expected


@pytest.mark.parametrize(("word", "said"), [("+extra.k=1", "subclass"), ("~note", "note=null")])
def test_adding_and_removing_keys_is_refused(word, said):
    (error,) = check(Run, args=[word]).diagnostics
    assert said in error.hint


def test_the_class_decides_about_references_unless_the_caller_does():
    layer = {"name": "${note}", "note": "n", "api_key": "x"}
    assert load(Plain, layer, {"api_key": "???"}).api_key == "???"
    assert load(Plain, args=["--tags", "${HOME}"]).tags == ["${HOME}"]
    assert load(Plain, layer).name == load(Run, layer, references=False).name == "${note}"
    assert load(Plain, layer, references=True).name == load(Run, layer).name == "n"


def test_a_policy_can_switch_references_on_for_a_gathered_stack():
    stack = gather(Stack(Plain), [{"train": {"length": 8}, "eval": "${train}"}], ["eval.temperature=0"])
    assert resolve(Plain, stack, Policy(references=True)).config.eval == Sampling(length=8, temperature=0)


def test_a_default_cannot_be_read_where_there_is_none():
    assert problems({"name": "${eval.length}"}) == {"name": "bad-reference"}
    assert problems({"train": {"length": "${budget}"}}) == {"budget": "cycle"}


def test_each_mistake_gives_one_error():
    layer = {"lr": "???", "main_tag": "???", "optim": {"type": "???", "momentum": 0}, "budget": "${gone}", "debug": 3}
    missing = dict.fromkeys(["lr", "main_tag", "optim.type"], "missing-value")
    assert problems(layer) == missing | {"budget": "bad-reference", "debug": "bad-value"}


@pytest.mark.parametrize("args", [[], ["eval.length=8"]])
def test_a_bad_value_is_reported_where_it_is_written_not_in_each_copy(args):
    assert problems({"train": {"temperature": "hot"}, "eval": "${train}"}, args=args) == {
        "train.temperature": "bad-value"
    }


def test_a_value_that_is_only_bad_where_it_arrives_names_its_source(files):
    layers = files("extra:\n  fast:\n    length: long\neval: ${extra.fast}\n")
    (error,) = check(Run, *layers).diagnostics
    assert (error.line, error.related) == (4, ('extra.fast.length = "long" (1.yaml:3)',))
    assert check(Run, *layers, args=["eval.stop=x"]).diagnostics[0].line == 3


def test_an_overlay_may_refer_to_its_base():
    assert check(Run, {"lr": "${base.lr}", "budget": "???", "name": "${oc.select:note,1}"}, partial=True).ok
    assert problems({"lr": "${base", "debug": 3}, partial=True) == {"lr": "bad-reference", "debug": "bad-value"}


def test_an_allowed_key_can_be_referred_to():
    assert load(Run, {"vars": {"lr": 2}, "lr": "${vars.lr}"}, allow_keys=["vars"]).lr == 2


def test_a_missing_value_that_is_left_unset_takes_its_default():
    config = load(Run, {"lr": "???", "extra": {"k": "???"}}, allow_missing=True)
    assert config == Run() == loads(Run, dumps(config))


def test_references_still_follow_after_saving_pickling_and_overriding():
    config = load(Run, {"base_lr": 1, "lr": "${base_lr}", "note": None, "eval": "${train}", "name": r"\${x}"})
    copies = [config, loads(Run, dumps(config)), pickle.loads(pickle.dumps(config))]
    for copy in copies:
        changed = override(copy, {"base_lr": 2, "train.length": 8})
        assert copy == config
        assert (changed.lr, changed.eval.length, changed.name) == (2, 8, "${x}")
    assert "lr = 1.0" in dumps(config, resolved=True)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.sampled_from(["${", "lr", "}", "\\", "$", "???", "'"]), max_size=6).map("".join))
def test_text_that_looks_like_a_mark_stays_text(text):
    built = Run(name=text, out=Path(text), tags=[text], train=Sampling(stop=text))
    for config in (built, load(Run, built), load(Run, built.model_dump(), references=False)):
        assert loads(Run, dumps(config)) == loads(Run, dumps(config, resolved=True)) == built
    assert override(built, {"note": "<${name}>"}).note == f"<{text}>"
    assert load(Run, {"eval": built.train, "out": Path(text)}).eval.stop == text
    assert loads(Sampling, dumps(built.train)) == built.train


def test_a_class_without_references_is_saved_without_them():
    config = load(Plain, {"name": r"\${HOME}", "note": "${name}"}, references=True)
    assert dumps(config) == 'name = "${HOME}"\nnote = "${HOME}"\n'


def test_a_secret_variable_is_neither_saved_nor_shown(monkeypatch):
    monkeypatch.setenv("SERVICE", "hunter2-" * 20)
    layer = {"api_key": "${oc.env:SERVICE}", "train": {"stop": r"\\${api_key}!"}}
    config = load(Run, layer)
    for part, resolved in [(config, False), (config, True), (config.train, False)]:
        assert "hunter2" not in dumps(part, resolved)
        assert loads(type(part), dumps(part, resolved)) == part
    assert "hunter2" not in str(check(Run, layer, {"lr": "at ${api_key}"}).diagnostics[0])


def test_an_override_reads_the_variables_as_they_were(monkeypatch):
    monkeypatch.setenv("WHO", "first")
    config = load(Run, {"name": "${oc.env:WHO}"})
    monkeypatch.delenv("WHO")
    assert override(config, {"lr": 1}).name == "first"


def test_a_load_imports_only_what_it_uses(files):
    script = f"""
import sys, prime_configs
class Run(prime_configs.BaseConfig):
    sizes: list[int] = []
prime_configs.load(Run, {files("sizes = [1]", ending="toml")[0]!r}, args=["sizes=[2,3]"])
unused = ("yaml", "pydantic_settings", "prime_configs.loading.references.evaluation")
print([name for name in unused if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "[]\n"
