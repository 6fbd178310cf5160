"""The checks that come with every config, also from `load`: those that need nothing but the config itself."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from prime_configs.core.paths import KeyPath
from prime_configs.core.rules import RuleMessage
from prime_configs.launch.any_run import AnyRun
from prime_configs.launch.checks import agreement, job, keys, learning, lora, renderer, server, sources, trainer, vllm
from prime_configs.launch.checks.messages import Check
from prime_configs.launch.facts import MissingFact
from prime_configs.launch.run import Run

R = TypeVar("R", bound=AnyRun)

CAUTIONS: tuple[Check, ...] = tuple(
    check
    for module in (keys, renderer, vllm, server, trainer, learning, lora, sources, agreement, job)
    for check in module.CAUTIONS
)


def cautions_of(config: Any, place: str, is_doubted: Callable[[KeyPath], bool] | None = None) -> list[RuleMessage]:
    """The warnings about a whole config, or about a section by itself whose usual key is `place`."""
    return messages_of(Run.of(config, is_doubted=is_doubted) or Run(config, place, is_doubted=is_doubted), CAUTIONS)


def messages_of(run: R, checks: Iterable[Callable[[R], Iterable[RuleMessage]]]) -> list[RuleMessage]:
    found: dict[RuleMessage, None] = {}
    for check in checks:
        try:
            for message in check(run):
                found[message] = None
        except MissingFact:
            continue
        except TypeError:
            if run.is_built_in:
                raise
            run.gaps.note("a retyped key", "a check met a value of a type that no verified revision has there")
    return list(found)
