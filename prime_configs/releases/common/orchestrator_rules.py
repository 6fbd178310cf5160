"""What the orchestrator derives and checks in every release."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.core.errors.formatting import shown
from prime_configs.core.rules import Outcomes, derive, reject, sets, warn
from prime_configs.launch.parts import BENCH_STEPS

if TYPE_CHECKING:
    from prime_configs.releases.common.orchestrator import BaseOrchestratorConfig

_DEFAULT_BATCH_SIZE = 128


def name_the_platform_run(config: BaseOrchestratorConfig) -> Outcomes:
    if config.prime_monitor and config.prime_monitor.run_name is None and config.wandb and config.wandb.name:
        yield derive("prime_monitor.run_name", config.wandb.name, "wandb.name", why="it follows wandb.name", quiet=True)


def pin_rollouts_to_a_server(config: BaseOrchestratorConfig) -> Outcomes:
    if "X-Session-ID" not in config.policy_client.extra_headers_from_state:
        key = f"{config.__client_key__}.extra_headers_from_state.X-Session-ID"
        yield derive(key, "trajectory_id", why="a router keeps a rollout's turns on one server by it", quiet=True)


@sets("batch_size")
def default_to_counting_rollouts(config: BaseOrchestratorConfig) -> Outcomes:
    if config.batch_size is None and config.token_batch_size is None:
        yield derive("batch_size", _DEFAULT_BATCH_SIZE, why="no batch size is written", quiet=True)


def choose_one_batch_unit(config: BaseOrchestratorConfig) -> Outcomes:
    if config.batch_size is not None and config.token_batch_size is not None:
        message, hint = "a batch is counted in rollouts or in tokens, not both", 'delete one, or set it to "None"'
        yield reject(message, "token_batch_size", "batch_size", hint=hint)


def batch_splits_into_groups(config: BaseOrchestratorConfig) -> Outcomes:
    if config.batch_size is not None and (remainder := config.batch_size % config.group_size):
        sizes = (config.batch_size - remainder, config.batch_size - remainder + config.group_size)
        hint = f"try batch_size = {' or '.join(shown(size) for size in sizes if size)}"
        yield reject("batch_size must be a multiple of group_size", "batch_size", "group_size", hint=hint)


def cap_holds_a_group(config: BaseOrchestratorConfig) -> Outcomes:
    key = config.__inflight_key__
    if (cap := getattr(config, key)) is not None and cap < config.group_size:
        yield reject(f"{key} must leave room for one whole group", key, "group_size")


@sets("max_inflight_rollouts", "max_inflight_episodes")
def cap_rollouts_in_flight(config: BaseOrchestratorConfig) -> Outcomes:
    key = config.__inflight_key__
    cap: int | None = getattr(config, key)
    if config.token_batch_size is not None:
        if config.oversampling_factor is not None:
            message = "oversampling_factor multiplies batch_size, so it cannot go with token_batch_size"
            yield reject(message, "oversampling_factor", "token_batch_size", hint=f"set {key} instead")
        elif cap is None:
            yield reject(f"token_batch_size needs {key}", key, "token_batch_size", hint=f"set {key}")
    elif config.batch_size is not None and (cap is None or config.oversampling_factor is not None):
        yield from _cap_from_factor(config, key, config.batch_size, cap)


def _cap_from_factor(config: BaseOrchestratorConfig, key: str, batch_size: int, cap: int | None) -> Outcomes:
    sources = ("oversampling_factor", "batch_size", "group_size")
    try:
        product = batch_size * (config.oversampling_factor or 1.0)
        derived = max(config.group_size, int(product))
    except OverflowError:
        yield reject("batch_size times oversampling_factor is too large", *sources[:2], code="bad-value")
        return
    if cap is None:
        yield derive(key, derived, *sources, why="it is batch_size times oversampling_factor", quiet=True)
        if derived < round(product) and math.isclose(product, round(product)):
            message = f"{key} becomes {derived}, as the product falls just short of {round(product)} in floating point"
            yield warn("converted", message, *sources[:2], hint=f"write {key} = {round(product)} instead")
    elif cap != derived:
        message = f"{key} disagrees with oversampling_factor, which gives {shown(derived)}"
        yield reject(message, key, *sources[:2], hint="keep only one of the two")


@sets("max_steps", "eval")
def bench_shortens_the_run(config: BaseOrchestratorConfig) -> Outcomes:
    if not config.bench:
        return
    hint = "delete bench for a real run"
    yield derive("max_steps", BENCH_STEPS, "bench", why=f"a benchmark runs {BENCH_STEPS} steps", hint=hint)
    yield derive("eval", None, "bench", why="a benchmark evaluates nothing", hint=hint)
    for monitor in ("wandb", "prime_monitor"):
        if getattr(config, monitor) is not None:
            yield derive(f"{monitor}.log_extras", None, "bench", why="a benchmark uploads no samples", hint=hint)


def names_are_unique(key: str, entries: Sequence[Any]) -> Outcomes:
    """Rejects environments of the same name in the list at `key`. Each needs a `resolved_name` and a `name_key`."""
    first: dict[str, int] = {}
    for index, entry in enumerate(entries):
        earlier = first.setdefault(entry.resolved_name, index)
        if earlier != index:
            keys = (f"{key}.{position}.{entries[position].name_key}" for position in (index, earlier))
            message = f"two environments are both called {shown(entry.resolved_name)}"
            yield reject(message, *keys, f"{key}.{index}", hint="give one of them a name of its own")


def name_is_not(entry: Any, reserved: str) -> Outcomes:
    if entry.resolved_name == reserved:
        message = f"the name {shown(reserved)} is kept for metrics over all environments"
        yield reject(message, entry.name_key, hint="give it another name", code="bad-value")
