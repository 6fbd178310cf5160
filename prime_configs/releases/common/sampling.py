"""How rollouts are sampled, in training and in evaluation."""

from collections.abc import Iterable
from typing import Any, Literal

from prime_configs.core.config import BaseConfig
from prime_configs.core.relations import Follows
from prime_configs.core.rules import Outcomes, derive
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.open_tables import NumbersFromText
from prime_configs.releases.common.types import NonNegative, OpenTable

_TRAINING_REQUEST_FIELDS = {"top_k": -1, "min_p": 0.0, "return_token_ids": True}


class BaseSamplingConfig(BaseConfig):
    max_completion_tokens: int | None = None
    """The most tokens that the model may generate in one turn."""
    extra_body: OpenTable = {}
    """Further fields for the body of each completion request."""

    __shorthands__ = [NumbersFromText("extra_body")]
    __cautions__ = cautions_as("sampling")


class BaseEvalSamplingConfig(BaseSamplingConfig):
    top_p: float | None = None
    """The probability mass for nucleus sampling. By default, the server's."""
    top_k: int | None = None
    """Sample among this many of the likeliest tokens. By default, as the server does."""
    min_p: NonNegative | None = None
    """The lowest probability of a token, relative to the likeliest one. By default, the server's."""
    reasoning_effort: Literal["minimal", "low", "medium", "high"] | None = None
    """The reasoning effort to ask for, from models that have that setting."""


def entries_inherit(entries: str, keys: Iterable[str], sampling: type[BaseConfig]) -> tuple[Any, ...]:
    """Rules that give each entry of a list its section's `keys` and sampling, where the entry leaves them out."""

    inherited = [*keys, *(f"sampling.{key}" for key in sampling.model_fields)]
    return tuple(Follows(f"{entries}.*.{key}", key) for key in inherited)


def request_token_ids(entry: str, sampling: BaseSamplingConfig, *sources: str) -> Outcomes:
    """Adds the request fields that the trainer needs to a training entry's sampling, unless they are written."""
    for key, value in _TRAINING_REQUEST_FIELDS.items():
        if key not in sampling.extra_body:
            why = "training needs token ids, sampled from the whole distribution"
            yield derive(f"{entry}.sampling.extra_body.{key}", value, *sources, why=why, quiet=True)
