"""Where an agent's harness runs, and how it reaches the model from there."""

from typing import Annotated, Literal

from annotated_types import Le, MinLen
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases.common.types import Count, Port

_EVERYTHING = "*"


@sets("allow", "block")
def settle_the_network_policy(runtime: "NetworkPolicy") -> Outcomes:
    if not runtime.allow or _EVERYTHING in runtime.block:
        why, cause = "the whole network is blocked", "block" if runtime.allow else "allow"
        hint = "to allow only some hosts, list them in allow and delete block"
        yield derive("allow", [], cause, why=why, hint=hint, quiet=runtime.allow == [_EVERYTHING])
        yield derive("block", [_EVERYTHING], cause, why=why, quiet=True)
    elif runtime.block and runtime.allow != [_EVERYTHING]:
        yield reject("a runtime lists the hosts to allow or those to block, not both", "block", "allow")


def only_a_vm_can_be_cut_off(runtime: "PrimeRuntimeConfig") -> Outcomes:
    if not runtime.vm and (runtime.block or _EVERYTHING not in runtime.allow):
        yield reject("only a virtual machine's network can be limited", "vm", "allow", "block", hint="set vm = true")


def trim_the_url(tunnel: "CustomTunnelConfig") -> Outcomes:
    yield derive("url", tunnel.url.rstrip("/"), why="trailing slashes are left out", quiet=True)


class SubprocessRuntimeConfig(BaseConfig):
    type: Literal["subprocess"] = "subprocess"
    """Run on the environment server's own machine, without isolation."""


class Container(BaseConfig):
    image: str = "python:3.11-slim"
    """The image to start the container from."""
    workdir: str = "/app"
    """The working directory inside it."""
    cpu: float | None = None
    """CPU cores for it."""
    memory: float | None = None
    """Memory for it, in GB."""
    gpu: str | None = None
    """GPUs for it, in the provider's notation."""
    disk: float | None = None
    """Disk space for it, in GB."""


class HostedContainer(Container):
    region: str | None = None
    """The provider's region to run it in."""
    cpu: float = 1.0
    memory: float = 2.0
    disk: float = 5.0


class NetworkPolicy(BaseConfig):
    allow: list[str] = [_EVERYTHING]
    """The only hosts that the sandbox may connect to. An empty list cuts it off."""
    block: list[str] = []
    """Hosts that the sandbox may not connect to."""

    __rules__ = [settle_the_network_policy]


class DockerRuntimeConfig(Container, NetworkPolicy):
    type: Literal["docker"] = "docker"
    """Run in a local Docker container."""


class PrimeRuntimeConfig(HostedContainer, NetworkPolicy):
    type: Literal["prime"] = "prime"
    """Run in a Prime Intellect sandbox."""
    vm: bool = False
    """Make the sandbox a virtual machine, which a network policy needs."""
    guaranteed: bool = False
    """Use guaranteed capacity for it."""
    labels: list[str] = []
    """Labels to find the sandboxes by."""
    idle_timeout: Annotated[float, Le(86400)] | None = 3600.0
    """Delete a sandbox that has been idle for this many seconds."""
    creates_per_min: int | None = None
    """The most sandboxes to start in a minute."""

    __rules__ = [only_a_vm_can_be_cut_off]


class ModalRuntimeConfig(HostedContainer):
    type: Literal["modal"] = "modal"
    """Run in a Modal sandbox."""
    network_access: bool = True
    """Let the sandbox connect to the internet."""
    creates_per_sec: float | None = 40.0
    """The most sandboxes to start in a second."""


RuntimeConfig = Annotated[
    SubprocessRuntimeConfig | DockerRuntimeConfig | PrimeRuntimeConfig | ModalRuntimeConfig, Field(discriminator="type")
]


class PrimeTunnelConfig(BaseConfig):
    type: Literal["prime"] = "prime"
    """Open a tunnel through Prime Intellect."""


class CustomTunnelConfig(BaseConfig):
    type: Literal["custom"] = "custom"
    """Use a route that you set up yourself."""
    url: str
    """The URL at which sandboxes reach the proxy."""
    port: Port
    """The local port that this URL leads to."""

    __rules__ = [trim_the_url]


class ElasticInterceptionConfig(BaseConfig):
    type: Literal["elastic"] = "elastic"
    """Start proxies as the load needs them."""
    multiplex: Count = 32
    """How many rollouts share a proxy."""


class ServerInterceptionConfig(BaseConfig):
    type: Literal["server"] = "server"
    """One proxy."""
    tunnel: Annotated[PrimeTunnelConfig | CustomTunnelConfig, Field(discriminator="type")] = Field(
        default_factory=PrimeTunnelConfig
    )
    """The way to the proxy from a remote sandbox."""


class StaticInterceptionConfig(BaseConfig):
    type: Literal["static"] = "static"
    """A fixed set of proxies."""
    servers: Annotated[list[ServerInterceptionConfig], MinLen(1)]
    """The proxies."""


InterceptionConfig = Annotated[
    ElasticInterceptionConfig | ServerInterceptionConfig | StaticInterceptionConfig, Field(discriminator="type")
]
