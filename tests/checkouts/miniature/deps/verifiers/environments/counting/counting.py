import verifiers.v1 as vf
from datasets import load_dataset

__all__ = ["Counting"]


class CountingConfig(vf.TasksetConfig):
    highest: int = 10
    """The largest number to count to."""


class Counting(vf.Taskset):
    config = CountingConfig
    load = load_dataset
