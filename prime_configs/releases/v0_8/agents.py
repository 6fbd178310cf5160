"""The agent that plays an environment: its harness, its model and its limits."""

from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Gt
from pydantic import AllowInfNan, ConfigDict, Field

from prime_configs.core.config import BaseConfig, Options
from prime_configs.core.errors.finding import Finding
from prime_configs.core.paths import KeyPath
from prime_configs.core.rules import Outcomes, derive, reject
from prime_configs.core.shorthands import Moved, Rewriting
from prime_configs.core.tables import NONE, Table
from prime_configs.releases.common.cautions import near_misses
from prime_configs.releases.common.renderer_rules import renderer_swallows_no_key
from prime_configs.releases.common.types import Count, Natural, TextTable
from prime_configs.releases.v0_8.plugins import PluginSection, id_is_well_formed
from prime_configs.releases.v0_8.renderers import RendererConfig
from prime_configs.releases.v0_8.runtimes import RuntimeConfig, SubprocessRuntimeConfig

_DEFAULT_HARNESS = "bash"


class NullOnlyByOmission:
    """A shorthand for a key that is None when it is left out, but that may not be written as "None"."""

    def __init__(self, key: str, *spellings: str | None) -> None:
        self.key, self.spellings = key, spellings

    def refuses_none(self, cls: type, path: KeyPath) -> bool:
        return path == (self.key,)

    def __call__(self, table: Table, rewriting: Rewriting) -> None:
        key = self.key
        if key in table and table[key] in self.spellings:
            origin = table.take(key)[1] or (key,)
            message = f'{key} must be a table, not "None"'
            rewriting.report(Finding("error", "bad-value", message, origin, "leave it out", at_value=True))


class AliasUnlessBoth(Moved):
    """An alias that stays a key of its own if the key that it stands for is written too."""

    def __call__(self, table: Table, rewriting: Rewriting) -> None:
        if self.new[-1] not in table:
            super().__call__(table, rewriting)


def name_the_harness(harness: "HarnessConfig") -> Outcomes:
    if not harness.id:
        yield derive("id", _DEFAULT_HARNESS, why="an empty id means the default harness", quiet=True)
    elif harness.id == "default":
        yield reject('the harness "default" has a new name', "id", hint=f'write "{_DEFAULT_HARNESS}"', code="bad-value")


def request_fields_are_no_typos(sampling: "AgentSamplingConfig") -> Outcomes:
    yield from near_misses(sampling, "a further request field")


class RetryConfig(BaseConfig):
    max_retries: Natural = 0
    """How often to start over after an error."""
    include: list[str] = []
    """Retry only after errors of these classes. By default, after any."""
    exclude: list[str] = []
    """Never retry after errors of these classes."""


class AgentSamplingConfig(BaseConfig):
    model_config = ConfigDict(extra="allow")

    temperature: float | None = None
    """The sampling temperature."""
    top_p: float | None = None
    """The probability mass for nucleus sampling."""
    reasoning_effort: str | None = None
    """The reasoning effort to ask for."""
    max_tokens: int | None = None
    """The most tokens that the model may generate in one turn."""

    __options__ = Options(reads_none=False)
    __shorthands__ = [AliasUnlessBoth("max_completion_tokens", "max_tokens", deprecated=False)]
    __rules__ = [request_fields_are_no_typos]


class Endpoint(BaseConfig):
    base_url: str = "https://api.pinference.ai/api/v1"
    """The OpenAI-compatible URL to send requests to."""
    api_key_var: str = "PRIME_API_KEY"
    """Name of the environment variable with its API key."""
    headers: TextTable = {}
    """HTTP headers for every request."""


class EvalClientConfig(Endpoint):
    type: Literal["eval"] = "eval"
    """Send messages, and get text back."""


class TrainClientConfig(Endpoint):
    type: Literal["train"] = "train"
    """Send tokens, and get tokens with their log-probabilities back."""
    renderer: RendererConfig | None = None
    """What turns this client's messages into tokens."""
    renderer_model_name: str | None = None
    """The model to take the renderer's tokenizer from, if it is not the one requested."""
    multiplex: Count = 256
    """How many rollouts share a renderer."""

    __rules__ = [renderer_swallows_no_key]


class HarnessConfig(PluginSection):
    id: str = _DEFAULT_HARNESS
    """The harness plugin, such as bash, rlm, codex or mini-swe-agent."""
    env: TextTable = {}
    """Environment variables for the harness."""
    forward_env: list[str] = []
    """Environment variables to copy to the harness from the host."""
    tool_timeout: Annotated[float, Gt(0), AllowInfNan(False)] = 600.0
    """How long a tool call may take, in seconds."""
    disabled_tools: list[str] | None = None
    """Tools of the harness that the model does not get."""
    skills: list[Path] = []
    """Skill folders to install for the harness."""

    __rules__ = [name_the_harness, id_is_well_formed]


class AgentTimeoutConfig(BaseConfig):
    setup: float | None = None
    """How long setting up may take, in seconds."""
    rollout: float | None = None
    """How long the agent may work, in seconds."""
    finalize: float | None = None
    """How long collecting its results may take, in seconds."""
    scoring: float | None = None
    """How long scoring may take, in seconds."""


class AgentConfig(BaseConfig):
    harness: HarnessConfig | None = None
    """The agent program that calls the model and runs its tools. By default, the taskset's choice."""
    runtime: RuntimeConfig = Field(default_factory=SubprocessRuntimeConfig)
    """The process or sandbox that the harness runs in."""
    model: str | None = None
    """A model for this agent, in place of the one being trained."""
    client: Annotated[EvalClientConfig | TrainClientConfig, Field(discriminator="type")] | None = None
    """An endpoint for this agent, in place of the run's."""
    sampling: AgentSamplingConfig | None = None
    """Sampling for this agent, on top of the run's. It takes any request field."""
    max_turns: int | None = None
    """The most times that the agent may call the model."""
    max_input_tokens: int | None = None
    """The most prompt tokens that the agent may use."""
    max_output_tokens: int | None = None
    """The most tokens that the agent may have generated."""
    max_total_tokens: int | None = None
    """The most prompt and generated tokens together."""
    timeout: AgentTimeoutConfig = Field(default_factory=AgentTimeoutConfig)
    """Time limits for the stages of the agent's run."""
    retries: RetryConfig = Field(default_factory=RetryConfig)
    """When to run this agent again, without restarting the episode."""

    __shorthands__ = [NullOnlyByOmission("harness", NONE)]
