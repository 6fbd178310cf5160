"""How the orchestrator reaches inference servers."""

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.types import TextTable


class ElasticConfig(BaseConfig):
    hostname: str
    """A DNS name that resolves to the address of every server."""
    port: int = 8000
    """The port that those servers listen on."""
    sync_interval: float = 5.0
    """How often to look for servers that came or went, in seconds."""


class BaseClientConfig(BaseConfig):
    wait_for_ready_timeout: int = 1800
    """How long to wait at start-up for the servers to answer, in seconds."""
    base_url: list[str] = ["http://localhost:8000/v1"]
    """The servers' OpenAI-compatible URLs. Requests are spread over them."""
    api_key_var: str = "VLLM_API_KEY"
    """Name of the environment variable with the servers' API key."""
    headers: TextTable = {}
    """HTTP headers for every request."""
    headers_from_env: TextTable = {}
    """HTTP headers whose values are read from the named environment variables."""
    extra_headers_from_state: TextTable = {}
    """HTTP headers whose values are read from the named fields of each rollout's state."""
    skip_model_check: bool = False
    """Trust that the server has the model, for APIs that cannot list theirs."""
    admin_base_url: list[str] | None = None
    """URLs that bypass a router, for health checks and weight updates."""
    elastic: ElasticConfig | None = None
    """Discover a changing pool of servers by DNS, in place of `base_url`."""
    router_url: str | None = None
    """A router that takes the completion requests on the servers' behalf."""

    __cautions__ = cautions_as("client")
