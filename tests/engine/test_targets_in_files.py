"""Targets, values that must be given, and one file that works alone or nested. The files are shaped like verl's."""

import importlib
import sys
from typing import Any

import pytest
from pydantic import Field

from prime_configs import BaseConfig, ConfigError, Follows, check, compose, instantiate, load, reject

CRITIC = """
_target_: workers.CriticConfig
strategy: ???
enable: null
path: ~/models/chat
rollout_n: ${oc.select:actor_rollout_ref.rollout.n,1}
ppo_max_token_len_per_gpu: 32768
forward_max_token_len_per_gpu: ${.ppo_max_token_len_per_gpu}
optim:
  lr: 1e-5
checkpoint:
  _target_: workers.CheckpointConfig
  save_contents: [model, optimizer]
  load_contents: ${.save_contents}
"""

WORKERS = """
from dataclasses import dataclass, field

@dataclass
class CheckpointConfig:
    save_contents: list[str]
    load_contents: list[str]

@dataclass
class Optimizer:
    lr: float = 0.1
    warmup: int = 0

@dataclass
class Actor:
    epochs: int = 1
    clip: float = None
    optim: Optimizer = field(default_factory=lambda: Optimizer(warmup=10))

class CriticConfig:
    def __init__(self, **options): vars(self).update(options)
"""


class Critic(BaseConfig):
    target: str = Field(alias="_target_")
    strategy: str
    enable: bool | None = False
    path: str
    rollout_n: int
    ppo_max_token_len_per_gpu: int
    forward_max_token_len_per_gpu: int
    optim: dict[str, Any]
    checkpoint: dict[str, Any]


class Trainer(BaseConfig):
    critic: Critic
    actor_rollout_ref: dict[str, Any] = {}


@pytest.fixture
def critic(write):
    return write("critic.yaml", CRITIC)


@pytest.mark.parametrize("read", [compose, lambda file, args: load(Critic, file, args=args)])
def test_loading_imports_nothing_and_building_goes_inner_first(read, critic, install):
    install("workers", WORKERS)
    config = read(critic, args=["strategy=fsdp"])
    assert "workers" not in sys.modules
    built = instantiate(config)
    assert built.checkpoint == sys.modules["workers"].CheckpointConfig(["model", "optimizer"], ["model", "optimizer"])
    assert built.optim == {"lr": 1e-5}


def test_a_bad_target_is_an_error_at_its_key(critic, install):
    install("workers", WORKERS)
    with pytest.raises(ConfigError, match=r"checkpoint\._target_ .*\n.*did you mean CheckpointConfig"):
        instantiate(load(Critic, critic, args=["strategy=fsdp", "checkpoint._target_=workers.Checkpoint"]))


def test_an_explicit_dataclass_keeps_its_defaults_and_checks_types(install):
    install("workers", WORKERS)
    workers = importlib.import_module("workers")
    actor = instantiate({"clip": None, "optim": {"lr": "1e-5"}}, workers.Actor)
    assert actor == workers.Actor(optim=workers.Optimizer(lr=1e-5, warmup=10))
    with pytest.raises(ConfigError) as raised:
        instantiate({"epochs": "many", "optim": {"lr": [], "decay": 1}}, workers.Actor)
    assert {item.path for item in raised.value.diagnostics} == {"epochs", "optim.lr", "optim.decay"}


def test_a_missing_value_fails_by_name_alone_and_nested(critic):
    assert [item.path for item in check(Critic, critic).diagnostics] == ["strategy"]
    assert [item.path for item in check(Trainer, args=["--critic", "@", critic]).diagnostics] == ["critic.strategy"]


def test_one_file_works_alone_or_nested(critic):
    alone = load(Critic, critic, args=["strategy=fsdp"])
    args = ["critic.strategy=fsdp", "actor_rollout_ref.rollout.n=8", "critic.ppo_max_token_len_per_gpu=64"]
    nested = load(Trainer, args=["--critic", "@", critic, *args, "critic.checkpoint.save_contents=[model]"]).critic
    assert (alone.rollout_n, alone.forward_max_token_len_per_gpu) == (1, 32768)
    assert (nested.rollout_n, nested.forward_max_token_len_per_gpu) == (8, 64)
    assert nested.checkpoint["load_contents"] == ["model"]


def test_scalars_stay_what_they_say(critic):
    config = load(Critic, critic, args=["strategy=fsdp"])
    assert (config.optim["lr"], config.enable, config.path) == (1e-5, None, "~/models/chat")


SIZES = ("ppo_micro_batch_size", "ppo_micro_batch_size_per_gpu")


def one_size_is_given(actor):
    if not actor.use_dynamic_bsz and len(actor.model_fields_set.intersection(SIZES)) != 1:
        yield reject("exactly one of the two sizes must be set", *SIZES)


class Actor(BaseConfig):
    use_dynamic_bsz: bool = False
    ppo_micro_batch_size: int | None = None
    ppo_micro_batch_size_per_gpu: int | None = None

    __rules__ = [Follows(SIZES[1], SIZES[0]), one_size_is_given]


def test_a_rule_tells_given_values_from_followed_ones():
    assert load(Actor, {SIZES[0]: 4}).ppo_micro_batch_size_per_gpu == 4
    tables = [{SIZES[1]: 4}, {"use_dynamic_bsz": True}, {}, dict.fromkeys(SIZES, 4)]
    assert [check(Actor, table).ok for table in tables] == [True, True, False, False]
