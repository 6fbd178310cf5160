"""Runs the start-up checks on a config, and gives their warnings files and lines."""

import contextlib
from collections.abc import Iterable

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.rule_messages import RuleMessages
from prime_configs.core.provenance import Record, trace_of
from prime_configs.core.rules import RuleMessage
from prime_configs.core.schema.shapes import require_config
from prime_configs.core.tables import Table
from prime_configs.launch.checks import card, job, learning, model, server, trainer
from prime_configs.launch.facts import MissingFact
from prime_configs.launch.run import GpuName, ModelConfigPath, Run
from prime_configs.loading.locate import in_reading_order, locate
from prime_configs.loading.stack import Stack

_CHECKS = (*trainer.CHECKS, *server.CHECKS, *model.CHECKS, *learning.CHECKS, *job.CHECKS, *card.CHECKS)
_OVERLAPPING_CODES = ("fails-at-launch", "mismatch")


def check_launch(
    config: BaseConfig, *, gpu: GpuName = None, model_config: ModelConfigPath = None
) -> tuple[Diagnostic, ...]:
    """Warnings about a prime-rl config that is valid, but whose run will not start, fit or learn.

    `gpu` is a card's name or its memory in GiB; by default the largest that is known. `model_config` is the model's
    `config.json`, for a model that is not found by its name. Raises ConfigError if either cannot be read.
    """
    require_config(config)
    run = Run.of(config, gpu, model_config)
    messages = _messages(run) if run else []
    if not messages:
        return ()
    trace = trace_of(config)
    record = trace.record if trace and not trace.path else Record({}, Table())
    stack = record.loaded_from.stack if record.loaded_from else Stack(type(config))
    wording = RuleMessages(config, record, {})
    return in_reading_order((locate(wording.rule_message((), message), stack) for message in messages), stack)


def _messages(run: Run) -> list[RuleMessage]:
    found: dict[RuleMessage, None] = {}
    for check in _CHECKS:
        with contextlib.suppress(MissingFact):
            for message in check(run):
                found[message] = None
    return list(found)


def not_yet_said(warnings: Iterable[Diagnostic], said: Iterable[Diagnostic]) -> list[Diagnostic]:
    """A built-in release has rules of its own for a few of these mistakes, and one warning for a key is enough."""
    keys = {item.path for item in said if item.code in _OVERLAPPING_CODES}
    return [item for item in warnings if item.code != "fails-at-launch" or item.path not in keys]
