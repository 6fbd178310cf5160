"""How rollouts are sampled, in training and in evaluation."""

from prime_configs.core.shorthands import Moved
from prime_configs.releases.common.sampling import BaseEvalSamplingConfig, BaseSamplingConfig
from prime_configs.releases.common.types import Natural, NonNegative

_OLD_LENGTH_KEY = Moved("max_tokens", "max_completion_tokens", both="layer")


class TrainSamplingConfig(BaseSamplingConfig):
    temperature: NonNegative = 1.0
    """The sampling temperature. At 0, the likeliest token is always taken."""
    repetition_penalty: NonNegative = 1.0
    """A penalty on tokens that already occurred. 1 is none."""
    min_tokens: Natural = 0
    """The fewest tokens that the model has to generate before it may stop."""
    seed: int | None = None
    """A seed to send with each request."""

    __shorthands__ = [_OLD_LENGTH_KEY]


class EvalSamplingConfig(BaseEvalSamplingConfig):
    temperature: NonNegative | None = None
    """The sampling temperature. By default, the server's."""
    repetition_penalty: NonNegative | None = None
    """A penalty on tokens that already occurred. By default, the server's."""
    min_tokens: Natural | None = None
    """The fewest tokens that the model has to generate before it may stop."""
    seed: int | None = None
    """A seed to send with each request."""

    __shorthands__ = [_OLD_LENGTH_KEY]
