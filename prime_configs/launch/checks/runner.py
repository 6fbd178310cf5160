"""Runs the start-up checks on a config, and gives their warnings files and lines."""

from collections.abc import Iterable
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.rule_messages import RuleMessages
from prime_configs.core.provenance import Record, trace_of
from prime_configs.core.schema.shapes import require_config
from prime_configs.core.tables import Table
from prime_configs.launch.any_run import AnyRun, GpuName, ModelConfigPath
from prime_configs.launch.checks import agreement, card, job, learning, lora, model, server, sources, trainer, vllm
from prime_configs.launch.checks.cautions import CAUTIONS, messages_of
from prime_configs.launch.checks.launcher import launcher_takes_it
from prime_configs.launch.checks.messages import Check
from prime_configs.launch.checks.roles import ROLE_CHECKS
from prime_configs.launch.run import Run
from prime_configs.loading.locate import in_reading_order, locate
from prime_configs.loading.stack import Stack

_MODULES = (trainer, server, vllm, model, sources, learning, lora, agreement, job, card)
CHECKS: tuple[Check, ...] = (*(check for module in _MODULES for check in module.CHECKS), launcher_takes_it)


def check_launch(
    config: BaseConfig, *, gpu: GpuName = None, model_config: ModelConfigPath = None
) -> tuple[Diagnostic, ...]:
    """Warnings about a config that is valid, but whose run will not start, fit or learn.

    `gpu` is a card's name or its memory in GiB; by default the largest that is known. `model_config` is the model's
    `config.json`, for a model that is not found by its name. Raises ConfigError if either cannot be read.
    """
    require_config(config)
    release, kind = getattr(config, "__release__", None), getattr(config, "__kind__", "")
    run = release.run_of(kind, config, gpu=gpu, model_config=model_config) if release else None
    return warnings_of(run) if run else ()


def warnings_of(run: AnyRun, stack: Stack | None = None, *, with_cautions: bool = False) -> tuple[Diagnostic, ...]:
    """What the checks find, located in `stack`, which is by default the one that the config came from."""
    checks: Any = ROLE_CHECKS if not isinstance(run, Run) else (*CAUTIONS, *CHECKS) if with_cautions else CHECKS
    return found_by(checks, run, stack)


def found_by(checks: Any, run: AnyRun, stack: Stack | None) -> tuple[Diagnostic, ...]:
    if not (messages := messages_of(run, checks)):
        return ()
    config, trace = run.config, trace_of(run.config)
    record = trace.record if trace and not trace.path else Record({}, Table())
    stack = stack or (record.loaded_from.stack if record.loaded_from else Stack(type(config)))
    wording = RuleMessages(config, record, {})
    return in_reading_order((locate(wording.rule_message((), message), stack) for message in messages), stack)


def not_yet_said(warnings: Iterable[Diagnostic], said: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The warnings without those that came with the config already."""
    known = {(item.code, item.path, item.message) for item in said}
    return [item for item in warnings if (item.code, item.path, item.message) not in known]
