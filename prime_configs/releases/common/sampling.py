"""How rollouts are sampled, in training and in evaluation."""

from collections.abc import Iterable
from typing import Any, Literal

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import listed, shown_key
from prime_configs.core.relations import Follows
from prime_configs.core.rules import Outcomes, derive, warn
from prime_configs.releases.common.cautions import ShouldBePositive
from prime_configs.releases.common.open_tables import NumbersFromText
from prime_configs.releases.common.types import NonNegative, OpenTable

_TRAINING_REQUEST_FIELDS = {"top_k": -1, "min_p": 0.0, "return_token_ids": True}


def top_p_is_a_probability(sampling: "BaseEvalSamplingConfig") -> Outcomes:
    if "top_p" in sampling.model_fields_set and sampling.top_p is not None and not 0 < sampling.top_p <= 1:
        yield warn("out-of-range", "top_p is a probability, above 0 and at most 1", "top_p")


class BaseSamplingConfig(BaseConfig):
    max_completion_tokens: int | None = None
    """The most tokens that the model may generate in one turn."""
    extra_body: OpenTable = {}
    """Further fields for the body of each completion request."""

    __shorthands__ = [NumbersFromText("extra_body")]
    __rules__ = [ShouldBePositive("max_completion_tokens")]


class BaseEvalSamplingConfig(BaseSamplingConfig):
    top_p: float | None = None
    """The probability mass for nucleus sampling. By default, the server's."""
    top_k: int | None = None
    """Sample among this many of the likeliest tokens. By default, as the server does."""
    min_p: NonNegative | None = None
    """The lowest probability of a token, relative to the likeliest one. By default, the server's."""
    reasoning_effort: Literal["minimal", "low", "medium", "high"] | None = None
    """The reasoning effort to ask for, from models that have that setting."""

    __rules__ = [top_p_is_a_probability]


def entries_inherit(entries: str, keys: Iterable[str], sampling: type[BaseConfig]) -> tuple[Any, ...]:
    """Rules that give each entry of a list its section's `keys` and sampling, where the entry leaves them out."""

    def extra_body_reaches_entries(group: Any) -> Outcomes:
        for index, entry in enumerate(getattr(group, entries) if group.sampling.extra_body else ()):
            if lost := [shown_key((key,)) for key in group.sampling.extra_body if key not in entry.sampling.extra_body]:
                message = (
                    f"an entry's own extra_body replaces the shared one whole, so it lacks {listed(lost[:5], 'and')}"
                )
                keys = (f"{entries}.{index}.sampling.extra_body", "sampling.extra_body")
                yield warn("dropped", message, *keys, hint="repeat those keys in the entry")

    inherited = [*keys, *(f"sampling.{key}" for key in sampling.model_fields)]
    return (*(Follows(f"{entries}.*.{key}", key) for key in inherited), extra_body_reaches_entries)


def request_token_ids(entry: str, sampling: BaseSamplingConfig, *sources: str) -> Outcomes:
    """Adds the request fields that the trainer needs to a training entry's sampling, unless they are written."""
    for key, value in _TRAINING_REQUEST_FIELDS.items():
        if key not in sampling.extra_body:
            why = "training needs token ids, sampled from the whole distribution"
            yield derive(f"{entry}.sampling.extra_body.{key}", value, *sources, why=why, quiet=True)
