"""The vLLM inference server."""

from typing import Annotated, Literal

from annotated_types import Gt
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject, warn
from prime_configs.releases import RELEASES
from prime_configs.releases.common.cautions import is_root
from prime_configs.releases.common.deployment import NeedsSlurm
from prime_configs.releases.common.inference import (
    BaseDisaggregatedDeploymentConfig,
    BaseInferenceConfig,
    BaseMultiNodeDeploymentConfig,
    SingleNodeDeploymentConfig,
)
from prime_configs.releases.common.types import Count, TextTable
from prime_configs.releases.v0_5_1.experimental import EmptyConfig
from prime_configs.releases.v0_5_1.model_families import MODEL_PARSERS


def nodes_split_into_replicas(deployment: "DisaggregatedDeploymentConfig") -> Outcomes:
    for role in ("prefill", "decode"):
        nodes, replicas = f"num_{role}_nodes", f"num_{role}_replicas"
        if getattr(deployment, nodes) % getattr(deployment, replicas):
            yield reject(f"{nodes} must be a multiple of {replicas}", nodes, replicas)


def disaggregation_is_submitted(inference: "InferenceConfig") -> Outcomes:
    if inference.deployment.type == "disaggregated" and inference.slurm is None and is_root(inference):
        message = "without [slurm], one ordinary server starts here in place of the disaggregated ones"
        yield warn("no-effect", message, "deployment.type", hint="add [slurm]; it may be empty")


class InferenceBroadcastConfig(BaseConfig):
    type: Literal["nccl", "filesystem"] = "filesystem"
    """How the server takes in updated weights. The trainer has to use the same."""


class KVCacheOffloadConfig(BaseConfig):
    cpu_bytes: Annotated[int, Gt(0)] = 1_000_000_000
    """The size of each worker's offloaded cache, in bytes."""


class Routed(BaseConfig):
    router_port: int = 8000
    """The router's port, which is the one for clients."""
    router_policy: str = "consistent_hash"
    """The load-balancing policy of vllm-router."""


class MultiNodeDeploymentConfig(Routed, BaseMultiNodeDeploymentConfig):
    backend_port: int = 8100
    """The port of the vLLM server on each node."""


class DisaggregatedDeploymentConfig(Routed, BaseDisaggregatedDeploymentConfig):
    num_prefill_nodes: Count = 1
    """Nodes for prefill, over all its replicas."""
    num_decode_nodes: Count = 1
    """Nodes for decode, over all its replicas."""
    prefill_env_overrides: TextTable = {}
    """Environment variables to set on the prefill nodes."""
    decode_env_overrides: TextTable = {}
    """Environment variables to set on the decode nodes."""

    __node_keys__ = ("num_prefill_nodes", "num_decode_nodes")
    __rules__ = [nodes_split_into_replicas]

    @property
    def nodes_by_role(self) -> dict[str, int]:
        return {"prefill": self.num_prefill_nodes, "decode": self.num_decode_nodes}


class InferenceConfig(BaseInferenceConfig):
    """The inference server of prime-rl 0.5.1."""

    __release__ = RELEASES["0.5.1"]
    __parsers__ = MODEL_PARSERS

    weight_broadcast: InferenceBroadcastConfig = Field(default_factory=InferenceBroadcastConfig)
    kv_cache_offload: KVCacheOffloadConfig | None = None
    deployment: Annotated[
        SingleNodeDeploymentConfig | MultiNodeDeploymentConfig | DisaggregatedDeploymentConfig,
        Field(discriminator="type"),
    ] = Field(default_factory=SingleNodeDeploymentConfig)
    """The hardware to serve from."""
    experimental: EmptyConfig = Field(default_factory=EmptyConfig)
    """Features that may change or go away. There are none at present."""

    __rules__ = [
        NeedsSlurm("multi_node", as_a_part="inference.slurm"),
        disaggregation_is_submitted,
    ]
