"""Logs, and the services that a run reports to."""

import os

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.types import Count, Fraction, Port


class LogConfig(BaseConfig):
    level: str = Field(default_factory=lambda: os.environ.get("PRIME_LOG_LEVEL", "info"))
    """Lowest level that prime-rl logs. The default comes from $PRIME_LOG_LEVEL, if that is set."""
    vf_level: str = Field(default_factory=lambda: os.environ.get("PRIME_VF_LOG_LEVEL", "info"))
    """Lowest level that verifiers logs. The default comes from $PRIME_VF_LOG_LEVEL, if that is set."""
    json_logging: bool = False
    """Log JSON lines, for a log collector, in place of text."""
    log_data: bool = False
    """Log the first data sample, to check it by eye."""


class TrainerLogConfig(LogConfig):
    ranks_filter: list[int] = [0]
    """The ranks on each node that print to the console."""


class WandbRun(BaseConfig):
    entity: str | None = None
    """The W&B account or team that owns the project."""
    name: str | None = None
    """The run's display name in W&B."""
    group: str | None = None
    """The W&B group to file the run under."""
    tags: list[str] | None = None
    """W&B tags for the run."""


class WandbConfig(WandbRun):
    project: str = "prime-rl"
    """The W&B project to log to."""
    offline: bool = False
    """Keep the W&B run on disk, to sync later."""


class LogExtrasConfig(BaseConfig):
    samples: bool = True
    """Send tables of prompts and completions."""
    distributions: bool = True
    """Send the distributions of rewards and advantages."""
    interval: Count = 10
    """Steps from one upload to the next."""
    sample_ratio: Fraction | None = None
    """The fraction of each step's rollouts that goes into the sample table."""


class WandbWithExtrasConfig(WandbConfig):
    log_extras: LogExtrasConfig | None = Field(default_factory=LogExtrasConfig)
    """Samples and distributions, on top of the scalar metrics."""


class PrimeMonitorConfig(BaseConfig):
    base_url: str = "https://api.primeintellect.ai/api/v1/rft"
    """The platform's API endpoint for training runs."""
    api_key_var: str = "PRIME_API_KEY"
    """Name of the environment variable with the platform's API key."""
    log_extras: LogExtrasConfig | None = Field(default_factory=LogExtrasConfig)
    """Samples and distributions, on top of the scalar metrics."""
    run_name: str | None = None
    """The run's name on the platform. Follows `wandb.name`."""
    team_id: str | None = None
    """The platform team to register the run with."""
    frontend_url: str | None = None
    """Base of the dashboard link that is logged at the start."""


class HeartbeatConfig(BaseConfig):
    url: str
    """An uptime monitor's URL, requested regularly while the run makes progress."""


class MetricsServerConfig(BaseConfig):
    port: Port = 8000
    """The port that Prometheus scrapes."""
    host: str = "0.0.0.0"
    """The address that the metrics server binds to."""
