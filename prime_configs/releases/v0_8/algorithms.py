"""Training algorithms: who samples the rollouts, and what is learnt from them."""

from typing import Annotated, Literal

from annotated_types import Ge, Lt, MinLen
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject
from prime_configs.core.schema.shapes import NotFilledIn
from prime_configs.releases.common.cautions import cautions_as, header
from prime_configs.releases.common.client import BaseClientConfig
from prime_configs.releases.common.imported import ImportedFunction
from prime_configs.releases.common.types import Positive, Weight
from prime_configs.releases.v0_8.renderers import AutoRendererConfig, RendererConfig


def frozen_model_has_an_address(model: "FrozenModelConfig") -> Outcomes:
    if "base_url" not in model.model_fields_set and model.elastic is None:
        hint = "start its server yourself, and write its base_url here"
        yield reject("a frozen model needs base_url or elastic", "base_url", hint=hint, code="missing-key")


def policy_samples(algo: "OnPolicyAlgorithm") -> Outcomes:
    if algo.sampling.source != "policy":
        hint = 'delete sampling.source, or set type = "sft" to learn from a frozen model\'s rollouts'
        yield reject("this algorithm learns from the policy's own rollouts", "sampling.source", "type", hint=hint)


def frozen_model_samples(algo: "SFTAlgorithmConfig") -> Outcomes:
    if algo.sampling.source == "policy":
        hint = "give sampling.source the name and base_url of the model to imitate"
        yield reject("sft learns from a frozen model's rollouts", "sampling.source", "type", hint=hint)


def some_role_is_learnt(roles: "EchoRolesConfig") -> Outcomes:
    if all(getattr(roles, role) is None for role in EchoRolesConfig.model_fields):
        hint = f"add [{header(roles, 'tool')}], or another role"
        yield reject("every role is switched off, so echo has no tokens to learn from", "tool", hint=hint)


class FrozenModelConfig(BaseClientConfig):
    name: str
    """The name that its server has for the model."""

    __rules__ = [frozen_model_has_an_address]


class RolloutSourceConfig(BaseConfig):
    source: Literal["policy"] | FrozenModelConfig = "policy"
    """The model that samples: "policy" for the one in training, or a table that describes a frozen one."""


class BaseAlgorithm(BaseConfig):
    sampling: RolloutSourceConfig = Field(default_factory=RolloutSourceConfig)
    """Where the rollouts come from."""


class OnPolicyAlgorithm(BaseAlgorithm):
    __rules__ = [policy_samples]


class LengthPenaltyConfig(BaseConfig):
    type: Literal["linear"] = "linear"
    """The penalty grows in proportion to length."""
    num_output_tokens_weight: Weight = 0.25
    """How much the generated tokens count."""
    num_input_tokens_weight: Weight = 0.1
    """How much the prompt and tool tokens count."""
    num_turns_weight: Weight = 0.1
    """How much the turns count."""


class GroupRelativeAlgorithm(OnPolicyAlgorithm):
    length_penalty: LengthPenaltyConfig | None = None
    """Take a penalty for length off each reward, before the group is compared."""


class GRPOConfig(GroupRelativeAlgorithm):
    type: Literal["grpo"] = "grpo"
    """Compare each rollout's reward with its group's mean."""


class EchoRoleConfig(BaseConfig):
    alpha: Positive = 0.1
    """The coefficient of the cross-entropy on this role's tokens."""


class EchoRolesConfig(BaseConfig):
    system: EchoRoleConfig | None = None
    """Learn to predict system messages."""
    user: EchoRoleConfig | None = None
    """Learn to predict user messages."""
    assistant: EchoRoleConfig | None = None
    """Learn to predict assistant messages that the policy did not sample."""
    tool: EchoRoleConfig | None = None
    """Learn to predict tool output."""

    __rules__ = [some_role_is_learnt]


class EchoConfig(GroupRelativeAlgorithm):
    type: Literal["echo"] = "echo"
    """GRPO, plus a cross-entropy loss on what the environment said."""
    roles: Annotated[EchoRolesConfig, NotFilledIn] = Field(
        default_factory=lambda: EchoRolesConfig(tool=EchoRoleConfig())
    )
    """Whose messages that loss covers. By default the tools', unless this table is written."""
    filter: ImportedFunction | None = None
    """A function of your own that picks which of those tokens count."""

    __cautions__ = cautions_as("algo")


class MaxRLConfig(OnPolicyAlgorithm):
    type: Literal["max_rl"] = "max_rl"
    """Scale advantages by the group's mean reward, which favours hard examples."""


class RAEConfig(OnPolicyAlgorithm):
    type: Literal["rae"] = "rae"
    """Compare each agent's reward with its own moving average, for self-play."""
    decay: Annotated[float, Ge(0), Lt(1)] = 0.95
    """The decay rate of that average."""


class HierarchicalGRPOConfig(OnPolicyAlgorithm):
    type: Literal["hierarchical_grpo"] = "hierarchical_grpo"
    """GRPO on two levels, for the proposer-solver env."""
    episode_agents: Annotated[list[str], MinLen(1)]
    """The agents whose group is one episode. The others are compared across episodes."""


class OPDConfig(OnPolicyAlgorithm):
    type: Literal["opd"] = "opd"
    """On-policy distillation: move towards a teacher's probabilities on the policy's rollouts."""
    teacher: FrozenModelConfig
    """The teacher, and the server that you run it on."""


class OPSDConfig(OnPolicyAlgorithm):
    type: Literal["opsd"] = "opsd"
    """On-policy self-distillation: the policy learns from how it answers once it has seen a demonstration."""
    demo_key: str = "demonstration"
    """The task's field with the demonstration."""
    template: str = "Here is an example of an expert response:\n<demonstration>\n{demonstration}\n</demonstration>"
    """The system message that shows it, with `{demonstration}` where it goes."""
    renderer: RendererConfig = Field(default_factory=AutoRendererConfig)
    """What turns that message into tokens."""


class SFTAlgorithmConfig(BaseAlgorithm):
    type: Literal["sft"] = "sft"
    """Supervised learning on rollouts that a frozen model samples."""

    __rules__ = [frozen_model_samples]


AlgorithmConfig = Annotated[
    GRPOConfig
    | EchoConfig
    | MaxRLConfig
    | RAEConfig
    | HierarchicalGRPOConfig
    | OPDConfig
    | OPSDConfig
    | SFTAlgorithmConfig,
    Field(discriminator="type"),
]
