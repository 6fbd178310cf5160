"""An environment: what runs (`env`), how it is served (`serve`), or an old-style package (`legacy`)."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import AllowInfNan, Field

from prime_configs.core.config import BaseConfig, Options
from prime_configs.core.errors.formatting import shown
from prime_configs.core.rules import Outcomes, UnknownKey, derive, reject, sets
from prime_configs.core.schema.shapes import TagRequired
from prime_configs.core.tables import NONE
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.open_tables import NumbersFromText
from prime_configs.releases.common.types import Count, OpenTable
from prime_configs.releases.v0_8.agents import (
    AgentConfig,
    AgentSamplingConfig,
    Endpoint,
    NullOnlyByOmission,
    RetryConfig,
)
from prime_configs.releases.v0_8.plugin_checks import keys_of_env, plugins_take_their_keys
from prime_configs.releases.v0_8.plugins import PluginSection, id_is_well_formed, package_name, refuse_plugin_keys
from prime_configs.releases.v0_8.runtimes import ElasticInterceptionConfig, InterceptionConfig


def judge_has_an_id(judge: "JudgeConfig") -> Outcomes:
    if not judge.id:
        yield reject("a judge needs an id", "id", hint="name the judge's plugin", code="missing-key")


def rewards_have_their_own_names(task: "TaskConfig") -> Outcomes:
    first: dict[str | None, int] = {}
    for index, judge in enumerate(task.judges):
        name = judge.name or package_name(judge.id)
        if first.setdefault(name, index) != index:
            keys = (f"judges.{position}.id" for position in (index, first[name]))
            yield reject(f"two judges both give the reward {shown(name)}", *keys, hint="give one of them a name")


@sets("id")  # A refused key may be a misspelt id, so nothing more is said about that.
def taskset_takes_plugin_keys(taskset: "TasksetConfig") -> Outcomes:
    if not taskset.id:
        yield from refuse_plugin_keys(taskset, "the taskset's id")
        yield from refuse_plugin_keys(taskset.task, "the taskset's id", at=("task",))


def harness_belongs_to_an_agent(env: "EnvConfig") -> Outcomes:
    if "harness" in (env.model_extra or ()):
        yield UnknownKey(("harness",), "a harness belongs to an agent, as in env.agent.harness")


@sets("id")
def env_takes_plugin_keys(env: "EnvConfig") -> Outcomes:
    if env.model_extra and env.id_key is None:
        yield from refuse_plugin_keys(env, "env.id or env.taskset.id")


def agent_is_there_only_if_the_env_has_one(env: "EnvConfig") -> Outcomes:
    if "agent" in env.model_fields_set:
        return
    if keys := keys_of_env(env):
        if "agent" not in keys.types:
            yield derive("agent", None, "id" if env.id else "taskset.id", why="this env has agents of other names")
    elif env.model_extra:
        yield derive("agent", None, why="an env with keys of its own names its agents itself")


def one_environment_is_named(section: "ServedEnvironment") -> Outcomes:
    key = section.env.id_key
    if key and section.legacy.id is not None:
        message = "an environment is either a taskset or a legacy package, not both"
        yield reject(message, "legacy.id", key, hint="delete one of the two")
    elif not (key or section.legacy.id):
        hint = "set env.taskset.id, or legacy.id for an old-style environment"
        yield reject("no environment is named", "env.taskset.id", hint=hint, code="missing-key")


class JudgeConfig(Endpoint, PluginSection):
    id: str = ""
    """The judge plugin."""
    name: str = ""
    """What its reward is called. By default, the plugin's package."""
    weight: Annotated[float, AllowInfNan(False)] = 1.0
    """Its reward's weight in the total."""
    model: str = "openai/gpt-5.4-nano"
    """The model that judges."""
    sampling: AgentSamplingConfig = Field(default_factory=AgentSamplingConfig)
    """Sampling for that model. It takes any request field."""
    prompt: Path | None = None
    """A file that holds a prompt to use in place of the judge's own."""

    __rules__ = [judge_has_an_id, id_is_well_formed]


class TaskConfig(PluginSection):
    judges: list[JudgeConfig] = []
    """Models that grade each rollout, on top of the task's own rewards."""

    __rules__ = [rewards_have_their_own_names]


class TasksetConfig(PluginSection):
    id: str = ""
    """The taskset plugin: its package name, or `owner/name` with an optional `@version`."""
    task: TaskConfig = Field(default_factory=TaskConfig)
    """Settings that apply to each of its tasks."""
    system_prompt: Path | None = None
    """A file that holds a system prompt to use in place of the taskset's own."""

    __rules__ = [id_is_well_formed, taskset_takes_plugin_keys]


class EpisodeTimeoutConfig(BaseConfig):
    episode: float | None = None
    """How long an episode may take, in seconds."""
    finalize: float | None = None
    """How long collecting its results may take, in seconds."""


class EnvConfig(PluginSection):
    id: str = ""
    """The env plugin, which decides how agents take turns. By default, the taskset's own."""
    taskset: TasksetConfig = Field(default_factory=TasksetConfig)
    """Where the tasks and their rewards come from."""
    timeout: EpisodeTimeoutConfig = Field(default_factory=EpisodeTimeoutConfig)
    """Time limits for an episode, over all its agents."""
    retries: RetryConfig = Field(default_factory=RetryConfig)
    """When to restart a failed episode."""
    max_concurrent_agents: Count | None = 1
    """How many of an episode's agents may run at the same time. With "None", all of them."""
    interception: InterceptionConfig = Field(default_factory=ElasticInterceptionConfig)
    """The proxies that record the agents' requests to the model."""
    agent: AgentConfig | None = Field(default_factory=AgentConfig, exclude_if=lambda agent: agent is None)
    """The agent of a single-agent env. An env that has agents of other names has none here."""

    # A plugin may have other defaults than ours, and writing ours out would override them.
    __options__ = Options(saves_defaults=False)
    __shorthands__ = [NullOnlyByOmission("agent", NONE, None)]
    __rules__ = [
        id_is_well_formed,
        harness_belongs_to_an_agent,
        env_takes_plugin_keys,
        plugins_take_their_keys,
        agent_is_there_only_if_the_env_has_one,
    ]

    @property
    def id_key(self) -> str | None:
        """The key that names this env's main plugin, if any does."""
        return "env.taskset.id" if self.taskset.id else "env.id" if self.id else None


class StaticPoolConfig(BaseConfig):
    type: Literal["static"] = "static"
    """A fixed number of workers."""
    num_workers: Count = 4
    """How many workers to start."""


class ElasticPoolConfig(BaseConfig):
    type: Literal["elastic"] = "elastic"
    """Start with one worker, and add more under load."""
    max_workers: int | None = None
    """Never have more workers than this."""
    multiplex: Count = 128
    """Add a worker when each one has about this many episodes."""


class ServeConfig(BaseConfig):
    pool: Annotated[StaticPoolConfig | ElasticPoolConfig, Field(discriminator="type"), TagRequired] = Field(
        default_factory=ElasticPoolConfig
    )
    """The server's worker processes."""
    max_concurrent: Count | None = None
    """The most episodes that a worker runs at once."""


class LegacyConfig(BaseConfig):
    id: str | None = None
    """A verifiers environment with a `load_environment` function, as earlier releases ran."""
    args: OpenTable = {}
    """Keyword arguments for that function."""
    extra_env_kwargs: OpenTable = {}
    """Attributes to set on the environment once it is loaded. prime-rl adds its limits here."""

    __shorthands__ = [NumbersFromText("args", "extra_env_kwargs")]
    __rules__ = [
        id_is_well_formed,
    ]
    __cautions__ = cautions_as("legacy")


class ServedEnvironment(BaseConfig):
    env: EnvConfig = Field(default_factory=EnvConfig)
    """The taskset, and the agents that work on it."""
    serve: ServeConfig = Field(default_factory=ServeConfig)
    """How many processes serve it."""
    legacy: LegacyConfig = Field(default_factory=LegacyConfig)
    """A package with a `load_environment` function, for when there is no taskset."""

    __rules__ = [one_environment_is_named]
