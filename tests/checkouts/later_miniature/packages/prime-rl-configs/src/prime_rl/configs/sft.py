from pathlib import Path
from typing import Literal

from prime_rl.configs.inference import InferenceConfig
from prime_rl.configs.orchestrator import Eval
from prime_rl.configs.shared import Broadcast, Job
from prime_rl.configs.trainer import Init, Model, Optimizer, Training
from prime_rl.utils.config import BaseConfig
from pydantic import model_validator
from renderers import AutoRendererConfig, RendererConfig


class Data(BaseConfig):
    batch_size: int = 128
    micro_batch_size: int = 1
    seq_len: int = 128
    seed: int = 0


class Dataset(BaseConfig):
    name: str
    weight: float | None = None
    dataset: str
    subset: str | None = None
    split: str = "train"


class Fake(BaseConfig):
    length: Literal["fixed", "variable"] = "fixed"


class Chats(Data):
    source: list[Dataset] = [Dataset(name="reverse-text", dataset="PrimeIntellect/Reverse-Text-SFT")]
    fake: Fake | None = None


class Validation(BaseConfig):
    data: Chats


class Shards(BaseConfig):
    name: str
    path: Path


class Documents(Data):
    type: Literal["datatrove"] = "datatrove"
    source: list[Shards]


class Supervised(Training, Job):
    eval: Eval | None = None
    inference: InferenceConfig | None = None
    weight_broadcast: Broadcast | None = None

    @model_validator(mode="after")
    def _splits_rows_evenly(self):
        if self.data.seq_len % self.model.cp:
            raise ValueError("a row has to split evenly among the cp ranks")
        return self


class SFTConfig(Supervised):
    mode: Literal["sft"] | None = None
    renderer: RendererConfig = AutoRendererConfig()
    data: Chats = Chats()
    val: Validation | None = None


class NewModel(Model):
    init: Init = Init(type="scratch")


class FastOptimizer(Optimizer):
    lr: float = 1e-3


class PretrainConfig(Supervised):
    mode: Literal["pretrain"] | None = None
    model: NewModel = NewModel()
    optim: FastOptimizer = FastOptimizer()
    data: Documents
