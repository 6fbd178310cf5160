"""Checks on finished rollouts."""

import functools
from typing import Annotated, Any, Literal

from annotated_types import Gt, Le
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases.common.types import Count


class BaseFilterConfig(BaseConfig):
    enforce: bool = False
    """Keep flagged rollouts out of training. Otherwise they only show in the metrics."""


class GibberishFilterConfig(BaseFilterConfig):
    type: Literal["gibberish"] = "gibberish"
    """Flag rollouts with a rare token that the model itself found very unlikely."""
    token_id_threshold: int = 100_000
    """Tokens with an id above this are the rare ones."""
    logprob_offset: float = 2.0
    """A token is very unlikely if its log-probability is this much below that of a random pick."""


class RepetitionFilterConfig(BaseFilterConfig):
    type: Literal["repetition"] = "repetition"
    """Flag rollouts that are stuck in a loop, going by an unbroken run of highly probable tokens."""
    window: Count = 3000
    """How many such tokens in a row make a loop."""
    prob_threshold: Annotated[float, Gt(0), Le(1)] = 0.99
    """The probability above which a token adds to the run."""


class ZeroAdvantageFilterConfig(BaseFilterConfig):
    type: Literal["zero_advantage"] = "zero_advantage"
    """Flag rollouts whose advantage is zero, as when a whole group got the same reward."""
    enforce: bool = True


FilterConfig = Annotated[
    GibberishFilterConfig | RepetitionFilterConfig | ZeroAdvantageFilterConfig, Field(discriminator="type")
]


@functools.cache
def default_filters() -> list[FilterConfig]:
    return [GibberishFilterConfig(), RepetitionFilterConfig(), ZeroAdvantageFilterConfig()]


class OneFilterOfEachType:
    def __init__(self, key: str) -> None:
        self.key = key

    def __call__(self, orchestrator: Any) -> Outcomes:
        first: dict[str, int] = {}
        for index, entry in enumerate(getattr(orchestrator, self.key)):
            if first.setdefault(entry.type, index) != index:
                keys = ((self.key, position, "type") for position in (index, first[entry.type]))
                yield reject(f"{self.key} may have only one {entry.type} entry", *keys, hint="merge the two")
