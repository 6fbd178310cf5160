import shlex
import shutil
from pathlib import Path

import pytest
from commands.conftest import run  # noqa: F401

from prime_configs import Checker

MINIATURES = Path(__file__).with_name("miniatures")
VERL = "python3 -m verl.trainer.main_ppo algorithm.adv_estimator=grpo actor_rollout_ref.rollout.name=vllm"
SKYRL = "python -m skyrl.train.entrypoints.main_base"
GYM = f"@ {MINIATURES.as_posix()}/gym/servers/agent.yaml"
MAXTEXT = "python3 -m maxtext.trainers.pre_train.train src/maxtext/configs/base.yml"
MAXTEXT_RL = "python3 -m maxtext.trainers.post_train.rl.train_rl"


@pytest.fixture(scope="session")
def checker():
    with Checker() as checker:
        yield checker


@pytest.fixture
def check(checker, write):
    """The result of one launch against a miniature, whose worker all such tests share. It runs outside the tree."""

    def check(stack, line, *options):
        (result,) = checker.check("--release", MINIATURES / stack, *options, "--", *shlex.split(line))
        return result

    return check


@pytest.fixture
def copy(write):
    """Makes a miniature of one's own in the working folder."""
    return lambda stack: Path(shutil.copytree(MINIATURES / stack, stack, ignore=shutil.ignore_patterns("__pycache__")))


def problems(result):
    return [(item.code, item.path) for item in result.diagnostics if item.severity != "note"]


def only(result):
    (item,) = (item for item in result.diagnostics if item.severity != "note")
    return item


def named(item):
    return [related.partition(" = ")[0] for related in item.related]


def unchecked(result):
    return [item.what for item in result.not_checked]
