import sys
from dataclasses import dataclass

import ray
from skyrl.train.config import TrainConfig


@dataclass
class DapoConfig(TrainConfig):
    overlong: int = 512


def main():
    cfg = DapoConfig.from_cli_overrides(sys.argv[1:])
    if cfg.overlong < 0:
        raise ValueError("the buffer is negative")
    ray.init()
    raise SystemExit("this needs a cluster")
