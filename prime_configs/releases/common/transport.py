"""How batches travel to the trainer, and new weights back to the inference servers."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.types import Count


class FileSystemTransportConfig(BaseConfig):
    type: Literal["filesystem"] = "filesystem"
    """Pass batches through the shared output folder."""


class ZMQTransportConfig(BaseConfig):
    type: Literal["zmq"] = "zmq"
    """Pass batches through ZeroMQ sockets."""
    host: str = "localhost"
    """The machine at the other end of the sockets."""
    port: int = 5555
    """The lowest port of the range that the sockets use."""
    hwm: int = 10
    """ZeroMQ's high-water mark: how many messages may wait in a socket."""


TransportConfig = Annotated[FileSystemTransportConfig | ZMQTransportConfig, Field(discriminator="type")]


class FileSystemBroadcastConfig(BaseConfig):
    type: Literal["filesystem"] = "filesystem"
    """Pass weights through the shared output folder."""


class TrainerFileSystemBroadcastConfig(FileSystemBroadcastConfig):
    save_sharded: bool = True
    """Write each set of weights in shards."""
    save_format: Literal["safetensors", "torch"] = "safetensors"
    """The format that the weights are written in."""


class NCCLBroadcastConfig(BaseConfig):
    type: Literal["nccl"] = "nccl"
    """Send weights straight from the trainer's GPUs with NCCL."""
    host: str = "localhost"
    """Host of the NCCL rendezvous."""
    port: int = 29501
    """Port of the NCCL rendezvous."""
    timeout: int = 1200
    """How long a broadcast may take, in seconds."""
    quantize_in_weight_transfer: bool = False
    """Quantize to FP8 on the trainer, and send that."""


class TrainerNCCLBroadcastConfig(NCCLBroadcastConfig):
    inference_world_size: int = 1
    """The number of inference GPUs in the broadcast."""


class OrchestratorNCCLBroadcastConfig(TrainerNCCLBroadcastConfig):
    inference_world_size: Count = 1
