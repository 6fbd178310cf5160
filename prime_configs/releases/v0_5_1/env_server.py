"""A server for one environment."""

from pathlib import Path

from pydantic import Field

from prime_configs.core.rules import Outcomes, derive
from prime_configs.core.shorthands import Moved
from prime_configs.releases import RELEASES
from prime_configs.releases.common.base import RootConfig
from prime_configs.releases.common.monitoring import LogConfig
from prime_configs.releases.v0_5_1.environments import EnvConfig


def start_one_worker(server: "EnvServerConfig") -> Outcomes:
    if server.env.num_workers == "auto":
        yield derive("env.num_workers", 1, why="a server on its own does not know its load", quiet=True)


class EnvServerConfig(RootConfig):
    """An environment server of prime-rl 0.5.1."""

    __kind__ = "env-server"
    __release__ = RELEASES["0.5.1"]

    env: EnvConfig = Field(default_factory=EnvConfig)
    """The environment to host."""
    log: LogConfig = Field(default_factory=LogConfig)
    """What the server logs, and how."""
    env_install_prerelease: bool = False
    """Allow pre-release versions when the environment is installed."""
    output_dir: Path = Path("outputs")
    """The folder to write logs to."""

    __shorthands__ = [Moved("env.timeout_seconds", "env.timeout", deprecated=False, both="later")]
    __rules__ = [
        start_one_worker,
    ]
