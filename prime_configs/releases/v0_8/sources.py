"""The orchestrator's lists of environments, for training and for evaluation."""

from typing import Annotated

from annotated_types import Ge, Le
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, derive, reject
from prime_configs.releases.common.cautions import cautions_as, header
from prime_configs.releases.common.orchestrator import EvalSchedule
from prime_configs.releases.common.orchestrator_rules import name_is_not, names_are_unique
from prime_configs.releases.common.sampling import BaseEvalSamplingConfig, BaseSamplingConfig, entries_inherit
from prime_configs.releases.common.types import Count, Positive
from prime_configs.releases.v0_8.algorithms import AlgorithmConfig
from prime_configs.releases.v0_8.environments import ServedEnvironment

Temperature = Annotated[float, Ge(0), Le(2)]


def name_is_free(source: "SourceConfig") -> Outcomes:
    yield from name_is_not(source, "agg")


def pass_limits_on(source: "SourceConfig") -> Outcomes:
    if not source.legacy.id or (agent := source.env.agent) is None:
        return
    limits = {
        "timeout_seconds": ("env.agent.timeout.rollout", agent.timeout.rollout),
        "max_total_completion_tokens": ("env.agent.max_output_tokens", agent.max_output_tokens),
    }
    for name, (key, limit) in limits.items():
        if limit is not None:
            yield derive(f"legacy.extra_env_kwargs.{name}", limit, key, why=f"it is taken from {key}")


def source_names_are_unique(group: "TrainConfig | EvalConfig") -> Outcomes:
    yield from names_are_unique("source", group.source)


def there_is_something_to_evaluate(evaluation: "EvalConfig") -> Outcomes:
    if not evaluation.source:
        hint = f"add an [[{header(evaluation, 'source')}]] entry, or delete [{header(evaluation)}]"
        yield reject("evaluation needs at least one source", "source", hint=hint, code="missing-key")


class TrainSamplingConfig(BaseSamplingConfig):
    temperature: Temperature = 1.0
    """The sampling temperature. At 0, the likeliest token is always taken."""


class EvalSamplingConfig(BaseEvalSamplingConfig):
    temperature: Temperature | None = None
    """The sampling temperature. By default, the server's."""


class SourceConfig(ServedEnvironment):
    name: str | None = None
    """What logs and metrics call this source. By default, its ids."""
    ratio: Positive = 1.0
    """This source's weight when examples are drawn for training."""

    __rules__ = [name_is_free, pass_limits_on]

    @property
    def resolved_name(self) -> str:
        """What logs and metrics call this source."""
        return self.name or "+".join(filter(None, (self.env.id, self.env.taskset.id))) or self.legacy.id or ""

    @property
    def name_key(self) -> str:
        """The key that `resolved_name` comes from; the taskset's id, if it comes from two."""
        return "name" if self.name else self.env.id_key or "legacy.id"


class TrainSourceConfig(SourceConfig):
    sampling: TrainSamplingConfig = Field(default_factory=TrainSamplingConfig)
    """Sampling for this source. Each key that it leaves out follows `train.sampling`."""
    group_size: Count = 1
    """How many rollouts to sample for each example. Follows the orchestrator's."""
    algo: AlgorithmConfig | None = None
    """An algorithm for this source, in place of the orchestrator's."""


class EvalSourceConfig(EvalSchedule, SourceConfig):
    sampling: EvalSamplingConfig = Field(default_factory=EvalSamplingConfig)
    """Sampling for this source. Each key that it leaves out follows `eval.sampling`."""

    __cautions__ = cautions_as("eval.source")


class TrainConfig(BaseConfig):
    source: list[TrainSourceConfig] = []
    """The environments that training examples come from."""
    sampling: TrainSamplingConfig = Field(default_factory=TrainSamplingConfig)
    """Sampling for every training source that does not set its own."""

    __rules__ = [*entries_inherit("source", (), TrainSamplingConfig), source_names_are_unique]


class EvalConfig(EvalSchedule):
    source: list[EvalSourceConfig] = []
    """The environments to evaluate on. Each takes the keys that it leaves out from this section."""
    sampling: EvalSamplingConfig = Field(default_factory=EvalSamplingConfig)
    """Sampling for every evaluation source that does not set its own."""
    skip_first_step: bool = False
    """Do not evaluate the untrained model."""
    retrigger_on_resume: bool = False
    """Evaluate again at the step that a run resumes at."""

    __rules__ = [
        *entries_inherit("source", EvalSchedule.model_fields, EvalSamplingConfig),
        there_is_something_to_evaluate,
        source_names_are_unique,
    ]
