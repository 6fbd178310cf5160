"""The sections that this release keeps for unstable features."""

from prime_configs.core.config import BaseConfig


class EmptyConfig(BaseConfig):
    """A section without keys."""


class TrainerExperimentalConfig(BaseConfig):
    token_export: EmptyConfig | None = None
    """Write each token's log-probabilities, advantage and masks to JSONL files. It has no keys."""
