import dataclasses
import enum
from dataclasses import dataclass, field
from typing import Literal

from omegaconf import OmegaConf


def build(cls, table):
    types = {one.name: one.type for one in dataclasses.fields(cls)}
    if unknown := sorted(set(table) - set(types)):
        raise ValueError(f"{cls.__name__} lacks {unknown}")
    inner = {key: build(types[key], value) for key, value in table.items() if dataclasses.is_dataclass(types[key])}
    inner |= {key: Resume(value) for key, value in table.items() if types[key] is Resume}
    return cls(**table | inner)


class Resume(enum.Enum):
    LATEST = "latest"


@dataclass
class Placement:
    policy_gpus: int = 1
    critic_gpus: int = 1


@dataclass
class Trainer:
    epochs: int = 1
    strategy: Literal["fsdp", "megatron"] = "fsdp"
    logger: str = "console"
    log_path: str = "logs"
    restart: Resume = Resume.LATEST
    critic: str | None = None
    train_batch_size: int = 64
    mini_batch_size: int = 16
    placement: Placement = field(default_factory=Placement)


@dataclass
class TrainConfig:
    trainer: Trainer = field(default_factory=Trainer)

    @classmethod
    def from_cli_overrides(cls, words):
        table = OmegaConf.to_container(OmegaConf.from_cli(words))
        table.get("trainer", {}).pop("old_switch", None)
        return build(cls, table)
