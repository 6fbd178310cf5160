"""The vLLM inference server."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common import inference_rules
from prime_configs.releases.common.base import RootConfig
from prime_configs.releases.common.deployment import BaseDeploymentConfig
from prime_configs.releases.common.model import BaseModelConfig
from prime_configs.releases.common.model_families import Parsers
from prime_configs.releases.common.open_tables import NumbersFromText
from prime_configs.releases.common.slurm import SlurmConfig
from prime_configs.releases.common.types import Count, Natural, OpenTable, Port, Positive


class ServerConfig(BaseConfig):
    host: str | None = None
    """The address to bind to. By default, every interface."""
    port: int = 8000
    """The port that clients send requests to."""
    liveness_timeout_seconds: Positive = 30.0
    """The server counts as dead if its workers take longer than this to answer a probe."""


class ServedModelConfig(BaseModelConfig):
    dtype: Literal["auto", "float16", "bfloat16", "float32"] = "auto"
    """The dtype of weights and activations. With "auto", the one that the model was saved in."""
    max_model_len: int | None = None
    """The context window, in tokens. By default, the longest that the model supports."""
    enforce_eager: bool = False
    """Skip capturing CUDA graphs: a faster start, and slower decoding."""
    chat_template: str | None = None
    """A Jinja template, or the path of one, to use in place of the model's own."""
    tool_call_parser: str | None = "auto"
    """vLLM's name for the model's tool-call format. "auto" picks it by the model's name."""
    reasoning_parser: str | None = "auto"
    """vLLM's name for the model's reasoning format. "auto" picks it by the model's name."""
    rope_scaling: OpenTable | str | None = None
    """RoPE scaling for a longer context, such as YaRN's settings, as a table or JSON text."""


class ParallelConfig(BaseConfig):
    tp: int = 1
    """Degree of tensor parallelism."""
    dp: Count = 1
    """Degree of data parallelism."""


class SingleNodeDeploymentConfig(BaseDeploymentConfig):
    type: Literal["single_node"] = "single_node"
    """Serve from one machine."""


class BaseMultiNodeDeploymentConfig(BaseDeploymentConfig):
    type: Literal["multi_node"] = "multi_node"
    """Serve from several machines behind a router, through SLURM."""
    num_nodes: Count = 2
    """How many nodes serve."""


class BaseDisaggregatedDeploymentConfig(BaseDeploymentConfig):
    type: Literal["disaggregated"] = "disaggregated"
    """Prefill on some machines and decode on others."""
    num_prefill_replicas: Count = 1
    """How many independent prefill instances there are."""
    num_decode_replicas: Count = 1
    """How many independent decode instances there are."""
    prefill_port: int = 8100
    """The port that prefill instances listen on."""
    decode_port: int = 8200
    """The port that decode instances listen on."""

    if TYPE_CHECKING:
        __node_keys__: ClassVar[tuple[str, ...]]
        """The keys that `nodes_by_role` reads."""

        @property
        def nodes_by_role(self) -> dict[str, int]:
            """The number of prefill nodes and of decode nodes."""


class BaseInferenceConfig(RootConfig):
    """The inference keys of every release. Each release narrows the types that are `Any` here."""

    __kind__ = "inference"

    if TYPE_CHECKING:
        __parsers__: ClassVar[Mapping[str, Parsers]]

        deployment: SingleNodeDeploymentConfig | BaseMultiNodeDeploymentConfig | BaseDisaggregatedDeploymentConfig = (
            SingleNodeDeploymentConfig()
        )

    server: ServerConfig = Field(default_factory=ServerConfig)
    """Where the server listens."""
    model: ServedModelConfig = Field(default_factory=ServedModelConfig)
    """The model to serve, and how its output is parsed."""
    parallel: ParallelConfig = Field(default_factory=ParallelConfig)
    """Tensor and data parallelism. The server takes tp times dp GPUs."""
    enable_lora: bool = False
    """Serve LoRA adapters, which can be loaded while the server runs."""
    max_loras: int = 8
    """How many different adapters one batch may use."""
    max_cpu_loras: int = 100
    """How many adapters are kept in CPU memory."""
    max_lora_rank: int | None = None
    """The highest adapter rank to make room for. Rounded up to one that vLLM supports."""
    lora_target_modules: list[str] | None = None
    """Limit adapters to these modules."""
    enable_prefix_caching: bool | None = None
    """Share the KV cache between requests that begin alike. By default, vLLM's choice."""
    gpu_memory_utilization: float = 0.9
    """The fraction of GPU memory for weights and KV cache, from 0 to 1."""
    api_server_count: Natural = 1
    """How many API server processes to start. By default, one for each local data-parallel rank."""
    data_parallel_size_local: Count | None = None
    """How many of the data-parallel ranks are on this node."""
    data_parallel_rpc_port: Port = 13345
    """The port for messages between data-parallel ranks."""
    seed: int = 0
    """vLLM's random seed."""
    enable_expert_parallel: bool = False
    """Use expert parallelism for the layers of an MoE model."""
    all2all_backend: Literal[
        "allgather_reducescatter",
        "deepep_high_throughput",
        "deepep_low_latency",
        "flashinfer_nvlink_one_sided",
        "flashinfer_nvlink_two_sided",
    ] = "allgather_reducescatter"
    """What carries the all-to-all of expert parallelism."""
    enable_eplb: bool = False
    """Use vLLM's expert-parallel load balancer."""
    enable_dbo: bool = False
    """Use vLLM's dual batch overlap, which hides communication behind compute."""
    use_deep_gemm: bool = False
    """Use DeepGEMM's kernels for FP8 matrix products."""
    weight_broadcast: Any = None
    """How the server receives updated weights."""
    kv_cache_offload: Any = None
    """Extend the KV cache beyond GPU memory. Switches prefix caching on."""
    enable_return_routed_experts: bool = False
    """Include each token's experts in responses, as the trainer's router replay needs."""
    enable_fp32_lm_head: bool = False
    """Run the output projection in float32, which narrows the gap to the trainer's log-probabilities."""
    vllm_extra: OpenTable = {}
    """Further vLLM arguments, with underscores in their names. They are passed on unchecked."""
    slurm: SlurmConfig | None = None
    """Submit the server with sbatch, in place of starting it here."""
    output_dir: Path = Path("outputs")
    """The folder for the SLURM script and logs."""
    dry_run: bool = False
    """Only check the config and save it, without launching."""

    __shorthands__ = [NumbersFromText("vllm_extra")]
    __rules__ = [
        inference_rules.pick_parsers,
        inference_rules.offloading_needs_prefix_caching,
        inference_rules.fill_disaggregated_nodes,
        inference_rules.round_up_lora_rank,
        inference_rules.count_api_servers,
    ]
