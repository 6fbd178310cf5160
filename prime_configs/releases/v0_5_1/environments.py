"""Environments, and the lists of them for training and for evaluation."""

import functools
from typing import Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, derive, reject, warn
from prime_configs.core.shorthands import Moved
from prime_configs.releases.common.cautions import cautions_as, header
from prime_configs.releases.common.open_tables import NumbersFromText
from prime_configs.releases.common.orchestrator import EvalSchedule
from prime_configs.releases.common.orchestrator_rules import name_is_not, names_are_unique
from prime_configs.releases.common.sampling import entries_inherit
from prime_configs.releases.common.types import Natural, OpenTable, Positive
from prime_configs.releases.v0_5_1.sampling import EvalSamplingConfig, TrainSamplingConfig

OLD_GROUP_SIZE_KEY = Moved("rollouts_per_example", "group_size", deprecated=False, both="layer")
_ROLLOUTS_PER_WORKER = 256
_WORKERS_FOR_A_WHOLE_DATASET = 4
_TOY_ENVIRONMENT = "reverse-text"


def workers_for(rollouts: int) -> int:
    return max(1, -(-rollouts // _ROLLOUTS_PER_WORKER))


def name_is_free(env: "EnvConfig") -> Outcomes:
    yield from name_is_not(env, "all")


def pass_limits_on(env: "EnvConfig") -> Outcomes:
    for name, key in (("max_total_completion_tokens", "max_total_completion_tokens"), ("timeout_seconds", "timeout")):
        if (limit := getattr(env, key)) is not None:
            why, hint = f"it is taken from the environment's {key}", f"set {key} on the environment instead"
            yield derive(f"extra_env_kwargs.{name}", limit, key, why=why, hint=hint)


def id_is_given(env: "EnvConfig") -> Outcomes:
    if env.model_fields_set and "id" not in env.model_fields_set and env.address is None:
        message = f"this environment has no id, so it runs the toy {env.id}"
        yield warn("surprising-default", message, (), hint="set id to the environment's package")


def training_names_are_unique(train: "TrainConfig") -> Outcomes:
    yield from names_are_unique("env", train.env)


def ratios_are_all_or_none(train: "TrainConfig") -> Outcomes:
    by_presence = {env.ratio is not None: index for index, env in reversed(list(enumerate(train.env)))}
    if len(by_presence) > 1:
        keys = (f"env.{by_presence[False]}", f"env.{by_presence[True]}.ratio")
        yield reject("either every environment has a ratio, or none has", *keys[::-1], hint="give each one a ratio")


def eval_names_are_unique(evaluation: "EvalConfig") -> Outcomes:
    yield from names_are_unique("env", evaluation.env)


def count_eval_workers(evaluation: "EvalConfig") -> Outcomes:
    for index, env in enumerate(evaluation.env):
        if env.num_workers == "auto":
            rollouts = env.num_examples * env.group_size
            workers = _WORKERS_FOR_A_WHOLE_DATASET if env.num_examples == -1 else workers_for(rollouts)
            sources = (f"env.{index}.num_examples", f"env.{index}.group_size")
            why = f"a worker handles {_ROLLOUTS_PER_WORKER} rollouts"
            yield derive(f"env.{index}.num_workers", workers, *sources, why=why, quiet=True)


def there_is_something_to_evaluate(evaluation: "EvalConfig") -> Outcomes:
    if not any(env.model_fields_set for env in evaluation.env):
        subject = f"the toy {_TOY_ENVIRONMENT}" if evaluation.env else "nothing"
        message = f"no environment is named, so {subject} is evaluated, whatever is being trained"
        yield warn("surprising-default", message, (), hint=f"add an [[{header(evaluation, 'env')}]] entry with an id")


class Workers(BaseConfig):
    num_workers: int | Literal["auto"] = "auto"
    """Worker processes for an environment's server. "auto" starts one for every 256 rollouts in flight."""
    max_retries: Natural = 3
    """How often a failed rollout is tried again."""


class EnvConfig(Workers):
    id: str = _TOY_ENVIRONMENT
    """The verifiers environment: its package name or `owner/name`, with an optional `@version`."""
    name: str | None = None
    """What logs and metrics call this environment. By default, its id without the version."""
    args: OpenTable = {}
    """What `load_environment` is called with, by keyword."""
    extra_env_kwargs: OpenTable = {}
    """Attributes to set on the environment once it is loaded. prime-rl adds its limits here."""
    address: str | None = None
    """Connect to an environment server at this address, in place of starting one."""
    ratio: Positive | None = None
    """This environment's weight when examples are drawn for training."""
    max_total_completion_tokens: int = -1
    """The most tokens that the model may generate in a whole rollout; -1 for no limit."""
    timeout: float | None = None
    """How long a rollout may take, in seconds."""
    state_columns: list[str] = []
    """Further fields of a rollout's state to keep in the saved rollouts."""

    __shorthands__ = [
        Moved("timeout_seconds", "timeout", deprecated=False, both="layer"),
        NumbersFromText("args", "extra_env_kwargs"),
    ]
    __rules__ = [name_is_free, pass_limits_on, id_is_given]

    @property
    def stripped_id(self) -> str:
        """`id` without its version."""
        return self.id.partition("@")[0]

    @property
    def resolved_name(self) -> str:
        """What logs and metrics call this environment."""
        return self.name or self.stripped_id

    @property
    def name_key(self) -> str:
        """The key that `resolved_name` comes from."""
        return "name" if self.name else "id"


class TrainEnvConfig(EnvConfig):
    sampling: TrainSamplingConfig = Field(default_factory=TrainSamplingConfig)
    """Sampling for this environment. Each key that it leaves out follows `train.sampling`."""

    __cautions__ = cautions_as("train.env")


class EvalEnvConfig(EvalSchedule, EnvConfig):
    sampling: EvalSamplingConfig = Field(default_factory=EvalSamplingConfig)
    """Sampling for this environment. Each key that it leaves out follows `eval.sampling`."""

    __shorthands__ = [OLD_GROUP_SIZE_KEY]
    __cautions__ = cautions_as("eval.env")


class TrainConfig(Workers):
    env: list[TrainEnvConfig] = Field(default_factory=functools.cache(lambda: [TrainEnvConfig()]))
    """The environments that training examples come from."""
    sampling: TrainSamplingConfig = Field(default_factory=TrainSamplingConfig)
    """Sampling for every training environment that does not set its own."""

    __rules__ = [
        *entries_inherit("env", Workers.model_fields, TrainSamplingConfig),
        training_names_are_unique,
        ratios_are_all_or_none,
    ]


class EvalConfig(EvalSchedule, Workers):
    env: list[EvalEnvConfig] = Field(default_factory=functools.cache(lambda: [EvalEnvConfig()]))
    """The environments to evaluate on. Each takes the keys that it leaves out from this section."""
    sampling: EvalSamplingConfig = Field(default_factory=EvalSamplingConfig)
    """Sampling for every evaluation environment that does not set its own."""
    eval_base_model: bool = True
    """Evaluate the untrained model too, for a baseline."""
    skip_eval_on_resume: bool = True
    """Do not repeat the evaluation of the step that a run resumes at."""
    cancel_inflight_rollouts_on_eval: bool = False
    """Cancel unfinished training rollouts when an evaluation starts, so that it has the servers to itself."""

    __shorthands__ = [
        OLD_GROUP_SIZE_KEY,
        Moved("skip_eval_on_restart", "skip_eval_on_resume", deprecated=False, both="layer"),
    ]
    __rules__ = [
        *entries_inherit("env", [*Workers.model_fields, *EvalSchedule.model_fields], EvalSamplingConfig),
        count_eval_workers,
        eval_names_are_unique,
        there_is_something_to_evaluate,
    ]
