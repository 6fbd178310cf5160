"""The datasets of an SFT run."""

from typing import Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.types import Count


def batch_splits_into_micro_batches(data: "BaseDataConfig") -> Outcomes:
    if data.batch_size % data.micro_batch_size:
        yield reject("batch_size must be a multiple of micro_batch_size", "micro_batch_size", "batch_size")


def source_lists_pair_up(data: "DatasetConfig") -> Outcomes:
    lists = {key: getattr(data, key) for key in ("subsets", "splits", "probabilities")}
    lengths = {key: len(values) for key, values in lists.items() if values is not None}
    if len(set(lengths.values())) > 1:
        yield reject(f"{' and '.join(lengths)} pair up by position, so they must be equally long", *lengths)


class BaseDataConfig(BaseConfig):
    batch_size: Count = 128
    """The global batch size, in packed sequences."""
    seq_len: Count = 128
    """Length of a packed sequence, in tokens."""
    micro_batch_size: Count = 1
    """Sequences that one GPU handles at a time. Gradients accumulate up to `batch_size`."""

    __rules__ = [batch_splits_into_micro_batches]


class FakeDatasetConfig(BaseDataConfig):
    type: Literal["fake"] = "fake"
    """Generated tokens, for tests and benchmarks."""
    length: Literal["fixed", "variable"] = "fixed"
    """Whether all generated examples are equally long."""
    input_ids: Literal["increasing", "random"] = "increasing"
    """The pattern of the generated token ids."""


class LossMaskConfig(BaseConfig):
    system: bool = False
    """Count system messages in the loss."""
    user: bool = False
    """Count user messages in the loss."""
    assistant: bool = True
    """Count assistant messages in the loss."""
    tool: bool = False
    """Count tool messages in the loss."""


class DatasetConfig(BaseDataConfig):
    type: Literal["sft"] = "sft"
    """A Hugging Face dataset of conversations."""
    name: str = "PrimeIntellect/Reverse-Text-SFT"
    """The dataset's Hugging Face id, or the folder that holds it."""
    subsets: list[str] | None = None
    """The dataset's subsets to mix."""
    splits: list[str] | None = None
    """The split to take from each subset; `train` if none are given."""
    probabilities: list[float] | None = None
    """How likely each subset or split is to supply the next example."""
    stopping_strategy: Literal["first_exhausted", "all_exhausted"] = "all_exhausted"
    """When an epoch over mixed sources is over, as for `datasets.interleave_datasets`."""
    shuffle: bool = True
    """Shuffle the examples at the start of each epoch."""
    seed: int = 0
    """The seed for shuffling."""
    loss_mask: LossMaskConfig = Field(default_factory=LossMaskConfig)
    """Which messages count in the loss, by role."""

    __rules__ = [
        source_lists_pair_up,
    ]
    __cautions__ = cautions_as("data")


class ValidationConfig(BaseConfig):
    interval: Count = 50
    """Compute the validation loss at every multiple of this step."""
    eval_on_start: bool = False
    """Compute it before the first step too."""
    data: DatasetConfig
    """The validation dataset. It takes nothing from the training data's section."""
