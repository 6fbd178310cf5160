"""Supervised fine-tuning."""

from collections.abc import Iterator
from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.rules import Outcomes, reject, sets
from prime_configs.core.shorthands import Rewriting, dropped
from prime_configs.core.tables import Table
from prime_configs.releases.common import training_rules
from prime_configs.releases.common.deployment import BaseDeploymentConfig, NeedsSlurm, replicate_fsdp_groups
from prime_configs.releases.common.renderer_rules import RendersPrompts
from prime_configs.releases.common.sft_data import BaseDataConfig, DatasetConfig, FakeDatasetConfig, ValidationConfig
from prime_configs.releases.common.slurm import SlurmConfig
from prime_configs.releases.common.training import BaseTrainingConfig


def discard_num_gpus(table: Table, rewriting: Rewriting) -> None:
    """Drops `num_gpus` from a multi-node deployment, so that an overlay can switch a single-node config over."""
    if "num_gpus" in table:
        value, origin = table.take("num_gpus")
        hint = "size a multi-node run with num_nodes and gpus_per_node"
        rewriting.report(dropped(value, origin or ("num_gpus",), "a multi-node run uses every GPU", hint=hint))


def gpus_fit_the_node(deployment: "SingleNodeDeploymentConfig") -> Outcomes:
    if deployment.num_gpus > deployment.gpus_per_node:
        hint = 'raise gpus_per_node, or set type = "multi_node"'
        yield reject("the node does not have that many GPUs", "num_gpus", "gpus_per_node", hint=hint)


def context_parallel_fits_the_data(sft: "BaseSFTConfig") -> Outcomes:
    if (cp := sft.model.cp) <= 1:
        return
    for key, data in sft.data_sections():
        if data.seq_len % cp:
            yield reject(f"{key}.seq_len must be a multiple of model.cp", f"{key}.seq_len", "model.cp")
        if data.micro_batch_size != 1:
            yield reject("context parallelism needs micro_batch_size = 1", f"{key}.micro_batch_size", "model.cp")


@sets("model.dp_replicate")
def replicate_over_nodes(sft: "BaseSFTConfig") -> Outcomes:
    if sft.deployment.type == "multi_node":
        yield from replicate_fsdp_groups(sft.deployment, "num_nodes", "model.dp_replicate")


class SingleNodeDeploymentConfig(BaseDeploymentConfig):
    type: Literal["single_node"] = "single_node"
    """Train on one machine."""
    num_gpus: int = 1
    """How many GPUs to train on."""

    __rules__ = [
        gpus_fit_the_node,
    ]


class MultiNodeDeploymentConfig(BaseDeploymentConfig):
    type: Literal["multi_node"] = "multi_node"
    """Train on several machines, through SLURM."""
    num_nodes: int = 2
    """How many nodes to train on."""
    nodes_per_fsdp_group: int | None = None
    """Shard the model within groups of this many nodes, and replicate it across the groups."""

    __shorthands__ = [discard_num_gpus]


class BaseSFTConfig(BaseTrainingConfig, RendersPrompts):
    __kind__ = "sft"
    __policy_key__ = "model"

    data: Annotated[FakeDatasetConfig | DatasetConfig, Field(discriminator="type")] = Field(
        default_factory=DatasetConfig
    )
    """The training data, and the size of its batches."""
    val: ValidationConfig | None = None
    """Track the loss on a validation set."""
    clean_output_dir: bool = False
    """Delete `output_dir`, checkpoints included, before starting."""
    deployment: Annotated[SingleNodeDeploymentConfig | MultiNodeDeploymentConfig, Field(discriminator="type")] = Field(
        default_factory=SingleNodeDeploymentConfig
    )
    """The hardware to train on."""
    slurm: SlurmConfig | None = None
    """Submit the run with sbatch, in place of starting it here."""
    dry_run: bool = False
    """Only check the config and save it, without launching."""

    __rules__ = [
        training_rules.deepep_turns_clipping_off,
        NeedsSlurm("multi_node"),
        context_parallel_fits_the_data,
        # Unlike in the RL trainer, these two are checked before a benchmark could satisfy them.
        training_rules.tracing_needs_a_short_run,
        training_rules.separate_adapter_needs_lora,
        training_rules.bench_shortens_the_run,
        training_rules.muon_stays_on_the_gpu,
        training_rules.experts_need_custom_code,
        replicate_over_nodes,
    ]

    def data_sections(self) -> Iterator[tuple[str, BaseDataConfig]]:
        """The training data and, if there is any, the validation data, each with its key."""
        yield "data", self.data
        if self.val is not None:
            yield "val.data", self.val.data
