from typing import Literal

from prime_rl.utils.config import BaseConfig
from pydantic import ConfigDict


class Vllm(BaseConfig):
    model_config = ConfigDict(extra="allow")

    model: str = "Qwen/Qwen3-0.6B"
    dtype: str = "auto"
    quantization: str | None = None
    max_model_len: int | None = None
    rope_scaling: dict[str, object] | None = None
    tensor_parallel_size: int = 1
    data_parallel_size: int = 1
    data_parallel_size_local: int | None = None
    api_server_count: int = 1
    enable_expert_parallel: bool = False
    gpu_memory_utilization: float = 0.9


class Server(BaseConfig):
    port: int = 8000


class Router(BaseConfig):
    type: Literal["vllm-router", "llm-d"] = "vllm-router"


class Layout(BaseConfig):
    type: Literal["single_node"] = "single_node"
    gpus_per_node: int = 8


class InferenceConfig(BaseConfig):
    vllm: Vllm = Vllm()
    server: Server = Server()
    backend_port: int = 8100
    router: Router | None = Router()
    deployment: Layout = Layout()
    env_vars: dict[str, str] = {}
