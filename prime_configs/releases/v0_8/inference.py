"""The vLLM inference server."""

from pathlib import Path
from typing import Annotated, Literal

from annotated_types import Gt
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases import RELEASES
from prime_configs.releases.common import inference as common
from prime_configs.releases.common.deployment import NeedsSlurm
from prime_configs.releases.common.open_tables import NumbersFromText
from prime_configs.releases.common.types import Count, OpenTable, TextTable
from prime_configs.releases.v0_8.launching import HasEnvVars, LeavesLauncherVariablesAlone, LogConfig, SlurmConfig
from prime_configs.releases.v0_8.model_families import MODEL_PARSERS
from prime_configs.releases.v0_8.routing import RouterConfig, VLLMRouterConfig

_BACKEND_PORT_OFFSET = 100


def offloading_starts_in_cpu_memory(offload: "BaseOffloadConfig") -> Outcomes:
    if offload.cpu is None:
        yield reject("offloading needs a cpu tier", "cpu", hint="set cpu.num_bytes", code="missing-key")


def router_fits_the_deployment(inference: "InferenceConfig") -> Outcomes:
    router, is_single = inference.router, inference.deployment.type == "single_node"
    if router is None and not is_single:
        yield reject("several nodes need a router", "router", "deployment.type", hint='delete router = "None"')
    elif router and router.type == "llm-d" and is_single:
        hint = 'set router.type = "vllm-router", or use another deployment'
        yield reject("llm-d only routes between several nodes", "router.type", "deployment.type", hint=hint)
    elif router and router.type == "llm-d" and inference.enable_return_routed_experts:
        yield reject("llm-d cannot pass on routed experts", "enable_return_routed_experts", "router.type")


@sets("backend_port")
def place_the_engine_behind_the_router(inference: "InferenceConfig") -> Outcomes:
    if inference.router is not None and "backend_port" not in inference.model_fields_set:
        why = f"the engine listens {_BACKEND_PORT_OFFSET} above the router"
        yield derive("backend_port", inference.server.port + _BACKEND_PORT_OFFSET, "server.port", why=why)


def disaggregation_moves_the_cache(inference: "InferenceConfig") -> Outcomes:
    if inference.deployment.type == "disaggregated":
        yield derive("use_pd_kv_transfer", True, "deployment.type", why="decode engines need the prefill's KV cache")


class CPUTierConfig(BaseConfig):
    num_bytes: Annotated[int, Gt(0)]
    """How much CPU memory the cache may take, in bytes."""


class DiskTierConfig(BaseConfig):
    path: Path
    """The folder that holds the cache's blocks."""


class BaseOffloadConfig(BaseConfig):
    cpu: CPUTierConfig | None = None
    """The tier in CPU memory, which has to be there."""
    disk: DiskTierConfig | None = None
    """A further tier for what does not fit in CPU memory."""

    __rules__ = [offloading_starts_in_cpu_memory]


class NativeOffloadConfig(BaseOffloadConfig):
    type: Literal["native"] = "native"
    """vLLM's own offloading, within each engine."""


class MooncakeOffloadConfig(BaseOffloadConfig):
    type: Literal["mooncake"] = "mooncake"
    """A Mooncake store that all engines share."""
    device_name: str = ""
    """The RDMA devices for Mooncake. By default it finds them itself."""


class InferenceBroadcastConfig(BaseConfig):
    type: Literal["nccl", "filesystem", "nixl"] = "filesystem"
    """How the server takes in updated weights. The trainer has to use the same."""


class DisaggregatedDeploymentConfig(common.BaseDisaggregatedDeploymentConfig):
    prefill_nodes_per_replica: Count = 1
    """How many nodes each prefill instance spans."""
    decode_nodes_per_replica: Count = 1
    """How many nodes each decode instance spans."""
    prefill_env_vars: TextTable = {}
    """Environment variables to set on the prefill nodes."""
    decode_env_vars: TextTable = {}
    """Environment variables to set on the decode nodes."""
    prefill_vllm_overrides: OpenTable = {}
    """vLLM arguments that only the prefill instances get."""
    decode_vllm_overrides: OpenTable = {}
    """vLLM arguments that only the decode instances get."""

    __node_keys__ = (
        "prefill_nodes_per_replica",
        "num_prefill_replicas",
        "decode_nodes_per_replica",
        "num_decode_replicas",
    )
    __shorthands__ = [NumbersFromText("prefill_vllm_overrides", "decode_vllm_overrides")]
    __rules__ = [LeavesLauncherVariablesAlone("prefill_env_vars", "decode_env_vars")]

    @property
    def nodes_by_role(self) -> dict[str, int]:
        return {
            "prefill": self.prefill_nodes_per_replica * self.num_prefill_replicas,
            "decode": self.decode_nodes_per_replica * self.num_decode_replicas,
        }


class InferenceConfig(HasEnvVars, common.BaseInferenceConfig):
    """The inference server of prime-rl 0.8."""

    __release__ = RELEASES["0.8"]
    __parsers__ = MODEL_PARSERS

    router: RouterConfig | None = Field(default_factory=VLLMRouterConfig)
    """The router that listens on `server.port`. With "None", the engine listens there itself."""
    backend_port: int = 8100
    """The port that the engine listens on when there is a router. By default, `server.port` plus 100."""
    log: LogConfig = Field(default_factory=LogConfig)
    """What the server logs, and how."""
    quantization: str | None = None
    """The name of a vLLM quantization method to apply to the weights as they load."""
    weight_broadcast: InferenceBroadcastConfig = Field(default_factory=InferenceBroadcastConfig)
    kv_cache_offload: Annotated[NativeOffloadConfig | MooncakeOffloadConfig, Field(discriminator="type")] | None = None
    use_pd_kv_transfer: bool = False
    """Move KV caches between prefill and decode engines with NIXL. A disaggregated deployment sets it."""
    enable_fp32_lm_head: bool = True
    enable_fp32_router_logits: bool = True
    """Run the MoE router in float32, as the trainer does."""
    deployment: Annotated[
        common.SingleNodeDeploymentConfig | common.BaseMultiNodeDeploymentConfig | DisaggregatedDeploymentConfig,
        Field(discriminator="type"),
    ] = Field(default_factory=common.SingleNodeDeploymentConfig)
    """The hardware to serve from."""
    slurm: SlurmConfig | None = None

    __rules__ = [
        NeedsSlurm("multi_node", "disaggregated"),
        router_fits_the_deployment,
        place_the_engine_behind_the_router,
        disaggregation_moves_the_cache,
    ]
