"""The router in front of the inference engines."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import listed, nearest, shown_key
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.rules import Outcomes, reject
from prime_configs.core.schema.shapes import TagRequired
from prime_configs.releases.common.open_tables import NumbersFromText

SCORERS = tuple(
    f"{criterion}-scorer"
    for criterion in (
        *("active-request", "kv-cache-utilization", "latency", "load-aware", "lora-affinity", "precise-prefix-cache"),
        *("prefix-cache", "queue", "running-requests-size", "session-affinity", "token-load"),
    )
)
_SCORER_TABLES = ("scorers", "prefill_scorer_overrides", "decode_scorer_overrides")


def scorers_exist(router: "LlmdRouterConfig") -> Outcomes:
    for table in _SCORER_TABLES:
        for name in getattr(router, table):
            if name not in SCORERS:
                close, known = nearest(name, SCORERS), listed(SCORERS, "and")
                hint = did_you_mean((name,), (close,), SCORERS) if close else f"the scorers are {known}"
                yield reject(f"llm-d has no {shown_key((name,))}", (table, name), hint=hint, code="unknown-key")


class VLLMRouterConfig(BaseConfig):
    type: Literal["vllm-router"] = "vllm-router"
    """vLLM's own router."""
    policy: str = "consistent_hash"
    """Its load-balancing policy."""


class LlmdRouterConfig(BaseConfig):
    type: Literal["llm-d"] = "llm-d"
    """llm-d's router, which scores the engines for each request."""
    scorers: dict[str, float] = {"prefix-cache-scorer": 3.0, "active-request-scorer": 2.0}
    """The scorers to use, with their weights. A written table replaces the default one."""
    prefill_scorer_overrides: dict[str, float] = {"queue-scorer": 2.0, "kv-cache-utilization-scorer": 2.0}
    """Scorers to add or reweight when a prefill engine is chosen."""
    decode_scorer_overrides: dict[str, float] = {}
    """Scorers to add or reweight when a decode engine is chosen."""
    non_cached_tokens: int = 16
    """A prompt with fewer uncached tokens than this goes straight to a decode engine."""
    decode_sidecar_port: int = 8300
    """The port of llm-d's sidecar on the decode nodes."""

    __shorthands__ = [NumbersFromText(*_SCORER_TABLES)]
    __rules__ = [scorers_exist]


RouterConfig = Annotated[VLLMRouterConfig | LlmdRouterConfig, Field(discriminator="type"), TagRequired]
