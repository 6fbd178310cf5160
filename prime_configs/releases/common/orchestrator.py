"""The orchestrator, which collects rollouts and turns them into batches."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import as_path
from prime_configs.core.relations import read
from prime_configs.releases.common import orchestrator_rules
from prime_configs.releases.common.base import RootConfig
from prime_configs.releases.common.checkpoints import OrchestratorCheckpointConfig
from prime_configs.releases.common.client import BaseClientConfig
from prime_configs.releases.common.model import BaseModelConfig, TokenizerConfig
from prime_configs.releases.common.monitoring import (
    HeartbeatConfig,
    LogConfig,
    PrimeMonitorConfig,
    WandbWithExtrasConfig,
)
from prime_configs.releases.common.renderer_rules import RendersPrompts
from prime_configs.releases.common.transport import (
    FileSystemTransportConfig,
    TransportConfig,
)
from prime_configs.releases.common.types import Count, Natural, NonNegative, Positive


class AdapterConfig(BaseConfig):
    name: str | None = None
    """The name that the adapter is served under. In an `rl` config, made from rank and alpha."""
    rank: Count | None = None
    """Rank of this run's adapter. In an `rl` config, the trainer's."""
    alpha: NonNegative | None = None
    """LoRA alpha of this run's adapter. In an `rl` config, the trainer's."""


class PolicyModelConfig(BaseModelConfig):
    lora: AdapterConfig | None = None
    """The LoRA adapter that this run trains and samples from."""


class RunOptimizerConfig(BaseConfig):
    lr: NonNegative = 1e-4
    """This run's learning rate, on a trainer with `max_concurrent_runs` above 1."""


class EvalSchedule(BaseConfig):
    num_examples: int = -1
    """How many of the environment's examples to evaluate; -1 for every one."""
    group_size: Count = 1
    """How many rollouts to sample for each example."""
    interval: Count = 100
    """Evaluate at every multiple of this step."""


class BaseOrchestratorConfig(RootConfig, RendersPrompts):
    """The orchestrator keys of every release. Each release narrows the types that are `Any` here."""

    __kind__ = "orchestrator"

    if TYPE_CHECKING:
        __client_key__: ClassVar[str]
        """The key of the client for the model in training."""
        __inflight_key__: ClassVar[str]
        """The key that caps the rollouts in flight."""

        @property
        def training_environments(self) -> Sequence[Any]:
            """The entries to train on. Each has a `resolved_name` and a `ratio`."""

    tokenizer: TokenizerConfig = Field(default_factory=TokenizerConfig)
    """The tokenizer, where it is not the model's own."""
    optim: RunOptimizerConfig = Field(default_factory=RunOptimizerConfig)
    """Per-run optimizer settings, for a trainer that serves more than one orchestrator."""
    eval: Any = None
    """Evaluate the model as it trains."""
    log: LogConfig = Field(default_factory=LogConfig)
    """What the orchestrator logs, and how."""
    wandb: WandbWithExtrasConfig | None = None
    """Report rewards and samples to Weights & Biases."""
    prime_monitor: PrimeMonitorConfig | None = None
    """Report the run to Prime Intellect's platform."""
    collect_inference_metrics: bool = True
    """Poll the inference servers' Prometheus metrics, and log them with the run's."""
    inference_metrics_roles: list[Literal["prefill", "decode"]] | None = None
    """For disaggregated inference, the role of each polled server, to log the two apart."""
    ckpt: OrchestratorCheckpointConfig | None = None
    """Checkpoints of the orchestrator's own state, which resuming needs."""
    weight_broadcast: Any = None
    """How the servers are told to take in updated weights. The trainer has to use the same."""
    rollout_transport: TransportConfig = Field(default_factory=FileSystemTransportConfig)
    """How batches are sent. The trainer has to use the same."""
    output_dir: Path = Path("outputs/run_default")
    """The folder for rollouts, checkpoints and logs. Its parent has to be the trainer's `output_dir`."""
    tasks_per_minute: Count | None = None
    """A rate limit on new rollouts for each environment worker, for sandboxes and APIs that throttle."""
    batch_size: Count | None = None
    """Rollouts in a training step. 128, unless `token_batch_size` is set."""
    token_batch_size: Count | None = None
    """Tokens in a training step, as an alternative to `batch_size`."""
    oversampling_factor: Positive | None = None
    """Keep this many times `batch_size` rollouts in flight."""
    group_size: Count = 1
    """How many rollouts to sample for each example. Advantages compare the rollouts of a group."""
    seq_len: int = 2048
    """The most tokens that a training sample may have, prompt included."""
    num_train_workers: Count = 1
    """How many data-parallel trainer ranks a batch is split between."""
    max_steps: int | None = None
    """How many batches to produce. Without it, the run goes on until it is stopped."""
    max_off_policy_steps: Natural = 8
    """Cancel a rollout once the policy has been updated this many times since it began."""
    bench: bool = False
    """Measure throughput over four steps, without evaluation, and stop."""
    heartbeat: HeartbeatConfig | None = None
    """Tell an uptime monitor that the orchestrator is still running."""

    __rules__ = [
        orchestrator_rules.name_the_platform_run,
        orchestrator_rules.pin_rollouts_to_a_server,
        orchestrator_rules.default_to_counting_rollouts,
        orchestrator_rules.choose_one_batch_unit,
        orchestrator_rules.batch_splits_into_groups,
        orchestrator_rules.cap_holds_a_group,
        orchestrator_rules.cap_rollouts_in_flight,
        orchestrator_rules.bench_shortens_the_run,
    ]

    @property
    def policy(self) -> PolicyModelConfig:
        """The model in training."""
        model: PolicyModelConfig = read(self, as_path(self.__policy_key__))
        return model

    @property
    def policy_client(self) -> BaseClientConfig:
        """The client for the servers of the model in training."""
        client: BaseClientConfig = read(self, as_path(self.__client_key__))
        return client
