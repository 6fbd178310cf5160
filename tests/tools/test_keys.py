import os
from enum import Enum
from typing import Annotated, Literal

import pytest
from pydantic import Field

import prime_configs as pc
from prime_configs.releases import KINDS, RELEASES


class Speed(Enum):
    FAST = "fast"
    SLOW = "slow"


class Adam(pc.BaseConfig):
    type: Literal["adam"] = "adam"
    """Adaptive steps."""
    lr: float = Field(1e-3, gt=0)
    """The step size."""
    beta: float = 0.9


class SGD(pc.BaseConfig):
    type: Literal["sgd"] = "sgd"
    """Plain steps."""
    lr: float = Field(1e-3, gt=0)
    """The step size."""
    beta: float = 0.0


class Data(pc.BaseConfig):
    path: str
    rows: int = 10


class Job(pc.BaseConfig):
    """Trains a small model."""

    name: str
    """What the run is called."""
    seed: int = Field(0, alias="rng", description="Seeds everything.")
    optim: Annotated[Adam | SGD, Field(discriminator="type")] = Adam()
    data: Data = Data(path="train.csv", rows=99)
    extra_data: list[Data] = []
    speed: Speed = Speed.FAST
    shape: tuple[int, int] = (1, 2)
    api_key: str = "hunter2"
    home: str = Field(default_factory=lambda: os.environ["NOT_SET_ANYWHERE"])
    dry_run: bool = False


def paths(cls, query):
    return [key.path for key in pc.find_keys(cls, query)]


def only(path):
    (key,) = (key for key in pc.find_keys(Job) if key.path == path)
    return key


def test_a_key_has_its_facts():
    lr = only("optim.lr")
    assert (lr.type, lr.bounds, lr.default, lr.description) == ("a number", "above 0", 1e-3, "The step size.")
    assert (lr.required, lr.variants) == (False, {})
    assert (only("name").required, only("name").has_default) == (True, False)
    assert (only("seed").aliases, only("seed").description) == (("rng",), "Seeds everything.")


def test_variants_that_differ_are_told_apart():
    betas = [(key.default, key.variants) for key in pc.find_keys(Job, "optim.beta")]
    assert betas == [(0.9, {"optim.type": ("adam",)}), (0.0, {"optim.type": ("sgd",)})]
    tag = only("optim.type")
    assert (tag.default, tag.choices) == ("adam", {"adam": "Adaptive steps.", "sgd": "Plain steps."})


def test_a_sections_default_fills_its_keys():
    assert (only("data.rows").default, only("data.path").required) == (99, False)
    assert (only("extra_data.*.rows").default, only("extra_data.*.path").required) == (10, True)


def test_unusual_types_and_defaults():
    assert (only("speed").type, only("speed").default) == ('"fast" or "slow"', "fast")
    assert only("shape").type == "tuple[int, int]"
    assert only("api_key").default == "***"
    assert (only("home").has_default, only("home").required) == (False, False)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("lr", "trainer.optim.lr"),
        ("--max-steps", "max_steps"),
        ("PEAK learning", "trainer.optim.lr"),
        ("optim.lr", "trainer.optim.lr"),
        ("rollouts_per_example", "orchestrator.group_size"),
        ("orchestrator.model.name", "orchestrator.student.model.name"),
        ("orchestrator.train.env.3.id", "orchestrator.train.env.*.id"),
        ("orchestrator.train.env.id", "orchestrator.train.env.*.id"),
        ("nemotron-3", "orchestrator.renderer.name"),
    ],
)
def test_the_best_match_comes_first(query, first):
    assert paths(pc.RLConfig, query)[0] == first


def test_a_dotted_section_gives_its_keys_and_no_others():
    assert paths(pc.RLConfig, "trainer.gc") == ["trainer.gc", "trainer.gc.interval"]
    assert paths(pc.RLConfig, "(.*") == []


@pytest.mark.parametrize("release", RELEASES)
def test_every_key_of_prime_rl_is_described(release):
    keys = [key for kind in KINDS for key in pc.find_keys(pc.schema_for(kind, release))]
    assert [key.path for key in keys if not (key.description and all(key.choices.values()))] == []


@pytest.fixture
def ask(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")

    def ask(cls, line, status=0):
        with pytest.raises(SystemExit) as stop:
            pc.cli(cls, line.split())
        assert stop.value.code == status
        return "".join(capsys.readouterr())

    return ask


def test_help_shows_a_small_schema_whole(ask):
    text = ask(Job, "--help")
    for part in ("Trains a small model.", "--optim.lr", "The step size", "--extra-data.N.rows", "--dry-run"):
        assert part in text
    assert "hunter2" not in text


def test_help_on_an_empty_schema(ask):
    assert ask(type("Empty", (pc.BaseConfig,), {}), "-h").startswith("usage:")


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("topic", ["", "trainer", "trainer.model", "orchestrator", "orchestrator.renderer", "rate"])
def test_help_fits_two_screens(ask, release, topic):
    lines = ask(pc.schema_for("rl", release), f"--help {topic}").splitlines()
    assert 10 < len(lines) <= 70
    assert max(map(len, lines)) <= 80


@pytest.mark.parametrize("line", ["--help trainer.optim", "--trainer.optim --help", "@ x.toml -h --trainer.optim"])
def test_help_narrows_to_a_section(ask, line):
    text = ask(pc.RLConfig, line)
    assert "--trainer.optim.weight-decay" in text
    assert "--max-steps" not in text


@pytest.mark.parametrize("line", ["--seed 1 --help", "--dry-run --help", "--help @ x.toml", "--typo --help"])
def test_help_on_a_launch_line_is_the_general_one(ask, line):
    assert ask(Job, line) == ask(Job, "--help")


def test_help_on_an_unknown_section_suggests_one(ask):
    assert "did you mean trainer.optim?" in ask(pc.RLConfig, "--help trainr.optim", status=2)


@pytest.mark.parametrize(
    ("query", "path"),
    [
        ("gradient_checkpointing", "trainer.model.ac"),
        ("gradient checkpointing", "trainer.model.ac"),
        ("actor_rollout_ref.rollout.n", "orchestrator.group_size"),
        ("--tensor-parallel-size", "inference.parallel.tp"),
        ("train source weight", "orchestrator.train.source.*.ratio"),
    ],
)
def test_a_word_from_another_tool_finds_the_key_for_it(query, path):
    assert pc.find_keys(pc.schema_for("rl", "0.8"), query)[0].path == path


def test_keys_are_described_as_their_shorthands_treat_them():
    rl = pc.schema_for("rl", "0.8")
    (tag,) = pc.find_keys(rl, "rollout_transport.type")
    agent, harness = pc.find_keys(rl, "orchestrator.train.source.env.agent")[:2]
    assert (tag.required, tag.default) == (False, "zmq")
    assert (agent.type, harness.type, harness.has_default) == ("a table", "a table", False)
    assert pc.find_keys(rl, "orchestrator.train.source.env.agent.sampling.top_p")[0].type == "a number"


@pytest.mark.parametrize("release", RELEASES)
def test_a_shared_key_offers_none_only_if_the_parts_take_it(release):
    cls, parts = pc.schema_for("rl", release), {"trainer": {}, "orchestrator": {}, "inference": {}}
    types = {key.path: key.type for key in pc.find_keys(cls)}
    for path in ("seq_len", "max_steps", "wandb.project", "wandb.offline", "wandb.entity", "log.level"):
        errors = [d for d in pc.check(cls, parts, args=[f"--{path}", "None"]).diagnostics if d.code == "bad-value"]
        assert ('"None"' in types[path]) == (not errors), path
    assert types["seq_len"] == "an integer"
