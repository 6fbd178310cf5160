"""Which examples are drawn, and how their rewards become advantages."""

from typing import Annotated, Literal

from annotated_types import MinLen
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases.common.imported import ImportedFunction
from prime_configs.releases.common.types import Fraction, Weight


def easy_is_above_hard(buffer: "BufferConfig") -> Outcomes:
    easy, hard = buffer.easy_threshold, buffer.hard_threshold
    if easy is not None and hard is not None and not easy > hard:
        yield reject("easy_threshold must be above hard_threshold", "easy_threshold", "hard_threshold")


class BufferConfig(BaseConfig):
    seed: int | None = None
    """The seed for drawing examples."""
    easy_threshold: float | None = None
    """Stop drawing an example once its group's mean reward reaches this."""
    hard_threshold: float | None = None
    """Stop drawing an example once its group's mean reward is this low."""
    easy_fraction: Fraction = 0.0
    """The fraction of examples retired as easy that return when a run starts or resumes."""
    hard_fraction: Fraction = 0.0
    """The fraction of examples retired as hard that return when a run starts or resumes."""
    online_difficulty_filtering: bool = False
    """Keep a group out of the batch if its mean reward is exactly 0 or 1."""
    hash_keys: Annotated[list[str], MinLen(1)] = ["env_name", "prompt"]
    """The fields by which a saved buffer recognises its examples."""

    __rules__ = [easy_is_above_hard]


class TokensLengthPenaltyConfig(BaseConfig):
    type: Literal["tokens"] = "tokens"
    """Measure a rollout by its tokens."""
    completion_weight: Weight = 1.0
    """How much each generated token counts."""
    tool_response_weight: Weight = 1.0
    """How much each token of a tool's output counts."""


class TurnsLengthPenaltyConfig(BaseConfig):
    type: Literal["turns"] = "turns"
    """Measure a rollout by its turns."""


LengthPenaltyConfig = Annotated[TokensLengthPenaltyConfig | TurnsLengthPenaltyConfig, Field(discriminator="type")]


class DefaultAdvantageConfig(BaseConfig):
    type: Literal["default"] = "default"
    """A rollout's reward, less the mean of its group."""
    length_penalty: LengthPenaltyConfig | None = None
    """Among a group's correct rollouts, prefer the short ones."""


class CustomAdvantageConfig(ImportedFunction):
    type: Literal["custom"] = "custom"
    """An advantage function of your own."""


AdvantageConfig = Annotated[DefaultAdvantageConfig | CustomAdvantageConfig, Field(discriminator="type")]
