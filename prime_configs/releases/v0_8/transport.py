"""NIXL, which this release adds to the ways of sending weights."""

from typing import Literal

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.types import Count


class NIXLBroadcastConfig(BaseConfig):
    type: Literal["nixl"] = "nixl"
    """Have inference read the weights from the trainer's GPUs with NIXL."""
    host: str = "localhost"
    """Host of the service through which the two sides find each other."""
    port: int = 8001
    """Port of that service."""
    timeout: int = 1200
    """How long a transfer may take, in seconds."""
    session_id: str = "default"
    """Tells this run apart from others that use the same service."""


class TrainerNIXLBroadcastConfig(NIXLBroadcastConfig):
    inference_world_size: int = 1
    """The number of inference GPUs in the transfer."""


class OrchestratorNIXLBroadcastConfig(TrainerNIXLBroadcastConfig):
    inference_world_size: Count = 1
