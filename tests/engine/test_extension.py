import pickle
import subprocess
import sys
from typing import Annotated, Literal

import pytest
from pydantic import Field

from prime_configs import BaseConfig, Follows, check, derive, dumps, extend, load, loads, override, schema_for
from prime_configs.releases import RELEASES


class Reward(BaseConfig):
    scale: float = 1.0


class Shaped(Reward):
    penalty: int = 512


class Adam(BaseConfig):
    type: Literal["adam"] = "adam"
    reward: Reward = Reward()


class Sgd(BaseConfig):
    type: Literal["sgd"] = "sgd"


class Muon(BaseConfig):
    type: Literal["muon"] = "muon"
    momentum: float = 0.9


class FusedAdam(Adam):
    fused: bool = True


class Env(BaseConfig):
    reward: Reward = Field(default_factory=Reward)


Optimizer = Annotated[Adam | Sgd, Field(discriminator="type")]


def switch_the_bonus_on(run):
    if run.wants_bonus and run.bonus is None:
        yield derive("bonus", Reward(scale=2), "wants_bonus", why="it is wanted")


class Run(BaseConfig):
    """A run."""

    reward: Reward = Reward(scale=3)
    """What to score by."""
    eval: Env | None = None
    envs: list[Env] = Field([Env()], min_length=1)
    pools: dict[str, Env] = {}
    optim: Optimizer = Field(default_factory=Adam)
    other: Adam | Sgd = Field(Sgd(), discriminator="type", alias="second")
    stages: list[Optimizer] = []
    wants_bonus: bool = False
    bonus: Reward | None = None

    __rules__ = [Follows("eval.reward.scale", "reward.scale"), switch_the_bonus_on]


@pytest.mark.parametrize(
    ("key", "flag", "reach"),
    [
        ("reward", "reward", lambda run: run.reward),
        ("eval.reward", "eval.reward", lambda run: run.eval.reward),
        ("envs.*.reward", "envs.0.reward", lambda run: run.envs[0].reward),
        ("pools.*.reward", "pools.a.reward", lambda run: run.pools["a"].reward),
        ("optim.reward", "optim.reward", lambda run: run.optim.reward),
    ],
)
@pytest.mark.filterwarnings("error")
def test_a_mounted_subclass_is_reached_and_kept(key, flag, reach):
    cls = extend(Run, {key: Shaped})
    config = override(load(cls, args=[f"{flag}.penalty=7"]), {f"{flag}.scale": 5})
    copies = [loads(cls, dumps(config)), loads(cls, dumps(config, True)), cls(**config.model_dump())]
    for twin in (config, *copies, pickle.loads(pickle.dumps(config))):
        assert reach(twin) == Shaped(penalty=7, scale=5)
        assert isinstance(twin, Run) and twin == config
    assert not check(Run, args=[f"{flag}.penalty=7"]).ok


def test_defaults_rules_and_constraints_carry_over():
    cls = extend(Run, dict.fromkeys(["reward", "eval.reward", "envs.*.reward", "bonus"], Shaped))
    config = cls(eval={}, wants_bonus=True)
    assert (config.reward, config.eval.reward) == (Shaped(scale=3), Shaped(scale=3))
    assert (config.envs[0].reward, config.bonus) == (Shaped(), Shaped(scale=2))
    assert cls(reward={"penalty": 1}).reward.scale == 3
    assert not check(cls, {"envs": []}).ok
    assert list(cls.model_fields) == list(Run.model_fields)
    assert cls.model_json_schema()["properties"]["reward"]["description"] == "What to score by."
    assert type(Run().reward) is Run.model_fields["reward"].annotation is Reward


@pytest.mark.filterwarnings("error")
def test_a_new_tag_joins_a_union_and_a_known_one_replaces_its_class():
    cls = extend(extend(Run, dict.fromkeys(["optim", "other", "stages.*"], Muon)), {"optim": FusedAdam})
    assert (cls().optim, cls().other, cls(optim={"fused": False}).optim.fused) == (FusedAdam(), Sgd(), False)
    config = load(cls, {"stages": [{"type": "muon"}], "second": {"type": "muon"}}, args=["optim.type=muon"])
    assert config.optim == config.other == config.stages[0] == Muon()
    assert config.model_dump()["optim"] == {"type": "muon", "momentum": 0.9}
    assert check(cls, {"optim": {"momentum": 1}}).diagnostics[0].hint == 'add type = "muon"'


def test_extending_twice_gives_one_class():
    cls = extend(Run, {"reward": Shaped})
    assert extend(Run, {"reward": Shaped}) is extend(cls, {"reward": Shaped}) is cls


@pytest.mark.parametrize(
    ("key", "section", "complaint"),
    [
        ("eval.rewrad", Shaped, "did you mean eval.reward"),
        ("reward", Muon, "subclass of Reward"),
        ("optim", Shaped, "or have a new tag"),
        ("wants_bonus", Shaped, "holds no section"),
        ("envs.0.reward", Shaped, r"write \*"),
        ("reward", dict, "subclasses of BaseConfig"),
    ],
)
def test_what_does_not_fit_is_refused(key, section, complaint):
    with pytest.raises(TypeError, match=complaint):
        extend(Run, {key: section})


@pytest.mark.parametrize("release", ["0.5.1", "0.8"])
@pytest.mark.filterwarnings("error")
def test_a_custom_renderer_in_an_rl_config(release):
    class Mine(RELEASES[release].module("renderers").BaseRendererConfig):
        name: Literal["mine"] = "mine"
        style: str = "plain"

    cls = extend(schema_for("rl", release), {"orchestrator.renderer": Mine})
    table = {"trainer": {}, "orchestrator": {"renderer": {"name": "mine"}}}
    report = check(cls, table, args=["--orchestrator.renderer.style", "terse"])
    config = report.config
    assert config.orchestrator.resolved_renderer() == Mine(style="terse")
    assert not [item for item in report.diagnostics if "renderer" in item.path]
    assert config.model_dump()["orchestrator"]["renderer"]["style"] == "terse"
    assert all('style = "terse"' in dumps(config, resolved) for resolved in (False, True))
    assert not check(schema_for("rl", release), table).ok


WORKER = """
import multiprocessing
from prime_configs import BaseConfig, extend, load, override

class Reward(BaseConfig): ...
class Shaped(Reward):
    penalty: int = 0
class Trainer(BaseConfig):
    reward: Reward = Reward()
class Run(BaseConfig):
    trainer: Trainer = Trainer()
class Named(extend(Run, {"trainer.reward": Shaped})): ...

def work(config):
    return override(config, {"trainer.reward.penalty": config.trainer.reward.penalty + 1})

if __name__ == "__main__":
    classes = [extend(Named, {"trainer.reward": Shaped}), extend(Run, {"trainer.reward": Shaped})]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        results = pool.map(work, [load(cls, args=["trainer.reward.penalty=1"]) for cls in classes])
    assert results == [cls(trainer={"reward": {"penalty": 2}}) for cls in classes]
"""


def test_a_spawned_worker_gets_the_extended_config(tmp_path):
    (tmp_path / "train.py").write_text(WORKER)
    result = subprocess.run([sys.executable, tmp_path / "train.py"], capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, "")
