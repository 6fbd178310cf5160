"""A server for one environment."""

from pathlib import Path

from pydantic import Field

from prime_configs.releases import RELEASES
from prime_configs.releases.common.base import RootConfig
from prime_configs.releases.v0_8.environments import ServeConfig, ServedEnvironment
from prime_configs.releases.v0_8.launching import LogConfig
from prime_configs.releases.v0_8.plugin_checks import note_what_is_unchecked


class AddressedServeConfig(ServeConfig):
    address: str = "tcp://127.0.0.1:5000"
    """The ZeroMQ address to bind to."""


class EnvServerConfig(RootConfig, ServedEnvironment):
    """An environment server of prime-rl 0.8."""

    __kind__ = "env-server"
    __release__ = RELEASES["0.8"]

    serve: AddressedServeConfig = Field(default_factory=AddressedServeConfig)
    log: LogConfig = Field(default_factory=LogConfig)
    """What the server logs, and how."""
    output_dir: Path = Path("outputs")
    """The folder to write logs to."""

    __rules__ = [note_what_is_unchecked]
