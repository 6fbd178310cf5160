import abc
import sys

import torch
from skyrl.train.config import TrainConfig
from skyrl.train.utils import initialize_ray, validate_cfg


class Prompts(torch.Dataset, abc.ABC):
    pass


class BasePPOExp:
    def run(self):
        raise SystemExit("this needs a cluster")


def main():
    cfg = TrainConfig.from_cli_overrides(sys.argv[1:])
    validate_cfg(cfg)
    initialize_ray(cfg)
    BasePPOExp().run()
