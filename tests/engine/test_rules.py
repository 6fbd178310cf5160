"""Rules, followed defaults and names."""

import itertools

import pytest
from pydantic import Field, ValidationError

from prime_configs import BaseConfig, Follows, Names, check, derive, dumps, load, loads, override, reject, sets, warn
from prime_configs.core.provenance import trace_of


def problems(cls, *layers, **options):
    return {item.path: item.code for item in check(cls, *layers, **options).diagnostics}


@sets("per_gpu")
def split_the_batch(config):
    if config.batch % config.gpus:
        yield reject("the batch does not divide", "batch", "gpus", hint="change one")
    else:
        yield derive("per_gpu", config.batch // config.gpus, "batch", "gpus", why="the batch is split")


def share_fits(config):
    if config.per_gpu > 8:
        yield reject("too much for one GPU", "per_gpu")


def is_named(config):
    if not config.name:
        yield warn("unnamed", "the run has no name", "name")


class Batch(BaseConfig):
    batch: int = 8
    gpus: int = 2
    per_gpu: int = 99
    name: str = "run"
    __rules__ = [split_the_batch, share_fits, is_named]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        pytest.param({"gpus": "x"}, {"gpus": "bad-value"}, id="a bad value"),
        pytest.param({"batch": 7}, {"batch": "conflict"}, id="a broken rule"),
        pytest.param({"batch": 64, "gpu": 8}, {"gpu": "unknown-key"}, id="a misspelt key"),
    ],
)
def test_one_mistake_gives_one_error_and_other_rules_still_run(table, expected):
    assert problems(Batch, table | {"name": ""}) == expected | {"name": "unnamed"}


def test_an_error_about_a_derived_value_leads_to_what_was_written():
    (error,) = check(Batch, args=["--batch", "64"]).diagnostics
    assert error.path == "batch"
    assert error.related == ("per_gpu = 32 (derived)", "batch = 64 (--batch 64)")


def test_a_derivation_is_recorded():
    class Run(BaseConfig):
        train: Batch = Batch()

    step = trace_of(Run()).record.derivation(("train", "per_gpu"))
    assert (step.value, step.why, step.sources) == (4, "the batch is split", [("train", "batch"), ("train", "gpus")])


def test_overwriting_a_written_value_warns_unless_it_agrees():
    report = check(Batch, {"per_gpu": 1})
    assert report.config.per_gpu == 4
    assert [item.message for item in report.diagnostics] == ["per_gpu = 1 is overwritten with 4: the batch is split"]
    assert problems(Batch, {"per_gpu": 4}) == {}


def test_children_run_first_and_a_base_class_before_its_subclass():
    calls = []

    def noting(name):
        return lambda config: calls.append(name) or ()

    class Child(BaseConfig):
        __rules__ = [noting("child")]

    class Base(BaseConfig):
        child: Child = Field(default_factory=Child)
        __rules__ = [noting("base")]

    class Parent(Base):
        __rules__ = [noting("parent")]

    Parent()
    assert calls == ["child", "base", "parent"]


def test_a_constructor_raises_every_error_as_pydantic_does():
    with pytest.raises(ValidationError) as raised:
        Batch(batch=7, name=[])
    assert {error["loc"] for error in raised.value.errors()} == {("batch",), ("name",)}
    assert "the batch does not divide" in raised.value.json()


class Sampling(BaseConfig):
    length: int = Field(16, gt=0)
    temperature: float = 1.0


def with_rules(*rules):
    class Schema(BaseConfig):
        needed: int
        a: int = 1
        b: int = 2
        c: int | None = None
        d: int = 4
        train: Sampling = Sampling()
        eval: Sampling = Sampling(temperature=0)
        test: Sampling | None = None
        envs: list[Sampling] = []
        pools: dict[str, Sampling] = {}
        free: dict[str, int] = {}
        __rules__ = list(rules)

    return lambda **table: check(Schema, {"needed": 0} | table)


CHAIN = [Follows("b", "a"), Follows("c", "a", "b", compute=int.__add__), Follows("d", "c")]


@pytest.mark.parametrize("rules", list(itertools.permutations(CHAIN)))
def test_followed_defaults_chain_in_any_order(rules):
    assert with_rules(*rules)(a=5).config.d == 10
    assert with_rules(*rules)(a=5, b=2).config.d == 7


def test_a_ring_is_shown_unless_a_written_value_breaks_it():
    schema = with_rules(Follows("a", "b"), Follows("b", "a"))
    assert (schema(a=7).config.b, schema(b=8).config.a) == (7, 8)
    with pytest.raises(TypeError, match="a -> b -> a"):
        schema()


def test_following_when_null():
    assert with_rules(Follows("c", "a", when="null"))(c="None").config.c == 1
    assert with_rules(Follows("c", "a"))(c="None").config.c is None


def test_each_entry_of_a_list_or_table_follows():
    schema = with_rules(Follows("envs.*.length", "a"), Follows("pools.*.length", "envs.1.length"))
    config = schema(a=3, envs=[{}, {"length": 5}], pools={"x": {}}).config
    assert [part.length for part in (*config.envs, config.pools["x"])] == [3, 5, 5]


def test_a_section_that_is_off_neither_follows_nor_leads():
    config = with_rules(Follows("test.length", "a"), Follows("b", "test.length"))().config
    assert (config.test, config.b) == (None, 2)


def test_a_section_follows_another_key_by_key():
    schema = with_rules(Follows("eval", "train"), Follows("test", "train"))
    train = {"length": 9, "temperature": 0.5}
    config = schema(train=train).config
    assert (config.eval, config.test) == (Sampling(length=9, temperature=0), config.train)
    assert schema(train=train, test={"length": 3}).config.test == Sampling(length=3, temperature=0.5)


def test_a_followed_value_that_does_not_fit_blames_its_source():
    for rule in (Follows("train.length", "a"), Follows("b", "a", compute=lambda a: 1 // a)):
        assert [(item.path, item.code) for item in with_rules(rule)(a=0).diagnostics] == [("a", "bad-value")]


@pytest.mark.parametrize(
    ("rule", "complaint"),
    [
        pytest.param(Follows("a", "train.lenght"), "did you mean train.length", id="a misspelt source"),
        pytest.param(Follows("tset.length", "a"), "did you mean test.length", id="a misspelt target"),
        pytest.param(Follows("envs.length", "a"), "has no key envs.length", id="a list without a star"),
        pytest.param(Follows("a", "envs.*.length"), "whole list", id="a star in a source"),
        pytest.param(Follows("free.x", "a"), "set it with derive", id="a target in an open table"),
        pytest.param(Follows("needed", "a"), "needs a default", id="a required target"),
        pytest.param(Names("a", among="pool"), "did you mean pools", id="a misspelt table of names"),
        pytest.param(Names("a", among="envs", by="size"), "has no key envs.*.size", id="an unknown key for names"),
        pytest.param(lambda config: [derive("e", 1, why="")], "a rule derives e", id="a derived key that is not there"),
    ],
)
def test_a_mistake_in_the_schema_is_not_silent(rule, complaint):
    with pytest.raises(TypeError, match=complaint):
        with_rules(rule)(a=1)


def test_a_followed_value_is_not_saved_so_it_keeps_following():
    config = with_rules(Follows("b", "a"))(a=5).config
    assert "b" not in config.model_fields_set
    assert override(loads(type(config), dumps(config)), {"a": 6}).b == 6


def test_names_among_a_list_by_one_of_its_keys():
    class Env(BaseConfig):
        name: str

    class Run(BaseConfig):
        envs: list[Env] = []
        evals: list[str] = []
        __rules__ = [Names("evals.*", among="envs", by="name")]

    envs = [{"name": "gsm8k"}, {"name": "wordle"}]
    assert load(Run, {"envs": envs, "evals": ["wordle"]}).evals == ["wordle"]
    (error,) = check(Run, {"envs": envs, "evals": ["wordle", "gsm8"]}).diagnostics
    assert (error.path, error.hint) == ("evals.1", 'did you mean "gsm8k"?')
    assert problems(Run, {"envs": [{"name": 1}], "evals": ["a"]}) == {"envs.0.name": "bad-value"}
