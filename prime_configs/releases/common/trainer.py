"""The RL trainer."""

from typing import Any, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases.common import training_rules
from prime_configs.releases.common.imported import ImportedFunction
from prime_configs.releases.common.monitoring import MetricsServerConfig
from prime_configs.releases.common.training import BaseTrainingConfig
from prime_configs.releases.common.training_model import USE_CUSTOM_IMPL
from prime_configs.releases.common.transport import (
    FileSystemTransportConfig,
    TransportConfig,
)
from prime_configs.releases.common.types import Count, NonNegative

LORA_NEEDS_FILES = "LoRA adapters can only reach the servers as files"


@sets("data.fake")
def bench_uses_fake_data(trainer: "BaseTrainerConfig") -> Outcomes:
    if trainer.bench is not None and trainer.data.fake is None:
        yield derive("data.fake", FakeDataConfig(), "bench", why="a benchmark runs on fake data")


def offloaded_optimizer_serves_one_run(trainer: "BaseTrainerConfig") -> Outcomes:
    if trainer.max_concurrent_runs > 1 and trainer.model.optim_cpu_offload:
        yield reject(
            "several runs cannot share a trainer that offloads its optimizer",
            "max_concurrent_runs",
            "model.optim_cpu_offload",
            hint="set model.optim_cpu_offload = false",
        )


def lora_is_broadcast_as_files(trainer: "BaseTrainerConfig") -> Outcomes:
    if trainer.model.lora is not None and trainer.weight_broadcast.type != "filesystem":
        yield reject(LORA_NEEDS_FILES, "weight_broadcast.type", "model.lora", hint='set type = "filesystem"')


def router_replay_needs_custom_code(trainer: "BaseTrainerConfig") -> Outcomes:
    if trainer.enable_router_replay and trainer.model.impl == "hf":
        message = "router replay needs prime-rl's own model code"
        yield reject(message, "enable_router_replay", "model.impl", hint=USE_CUSTOM_IMPL)


class FakeDataConfig(BaseConfig):
    batch_size: Count = 2
    """Samples in each fake batch."""
    generate_samples: bool = False
    """Make separate samples and pack them, as real data would be."""


class DataLoaderConfig(BaseConfig):
    fake: FakeDataConfig | None = None
    """Train on random tokens, to run the trainer without an orchestrator."""


class PolicyLossConfig(BaseConfig):
    adv_tau: NonNegative = 1.0
    """Coefficient of the policy-gradient part of the loss."""
    kl_tau: NonNegative = 0.001
    """Coefficient of the KL penalty against the policy that sampled the rollout."""


class DefaultLossConfig(PolicyLossConfig):
    type: Literal["default"] = "default"
    """DPPO with a KL penalty."""
    dppo_mask_low: NonNegative = 0.2
    """Leave a token out of the loss once its probability has dropped this far since it was sampled."""
    dppo_mask_high: NonNegative = 0.2
    """Leave a token out of the loss once its probability has risen this far since it was sampled."""


class CustomLossConfig(ImportedFunction):
    type: Literal["custom"] = "custom"
    """A loss function of your own."""


class BaseTrainerConfig(BaseTrainingConfig):
    """The RL trainer keys of every release. Each release narrows the types that are `Any` here."""

    __kind__ = "trainer"

    data: DataLoaderConfig = Field(default_factory=DataLoaderConfig)
    """The trainer's source of batches, if it is not the orchestrator."""
    loss: Any = None
    """The loss for batches with rewards."""
    weight_broadcast: Any = None
    """How the trainer sends updated weights to inference."""
    rollout_transport: TransportConfig = Field(default_factory=FileSystemTransportConfig)
    """How the trainer receives batches. The orchestrator has to use the same."""
    enable_router_replay: bool = False
    """Route each token to the experts that handled it during sampling."""
    metrics_server: MetricsServerConfig | None = None
    """Serve metrics and a health check over HTTP."""
    max_concurrent_runs: Count = 1
    """The number of orchestrators, each with its own adapter, that this trainer can serve at once."""

    __rules__ = [
        training_rules.deepep_turns_clipping_off,
        training_rules.vision_needs_bfloat16,
        training_rules.lora_needs_a_frozen_vision_encoder,
        # A benchmark's four steps and missing checkpoints satisfy the two checks that follow it.
        training_rules.bench_shortens_the_run,
        bench_uses_fake_data,
        training_rules.tracing_needs_a_short_run,
        training_rules.separate_adapter_needs_lora,
        training_rules.muon_stays_on_the_gpu,
        training_rules.experts_need_custom_code,
        offloaded_optimizer_serves_one_run,
        lora_is_broadcast_as_files,
        router_replay_needs_custom_code,
    ]
