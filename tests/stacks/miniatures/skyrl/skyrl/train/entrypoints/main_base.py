import abc
import sys

import torch
from skyrl.train.config import TrainConfig
from skyrl.train.utils import initialize_ray, validate_cfg


class Prompts(torch.Dataset, abc.ABC):
    pass


class Tracker:
    def __init__(self, name):
        assert name in ("console", "wandb"), "there is no such tracker"


class BasePPOExp:
    def _setup_trainer(self):
        from skyrl.workers import NeedsACard

        Tracker(name=self.cfg.trainer.logger)
        self.get_inference_client(NeedsACard)
        raise ValueError("the engines were started")

    def run(self):
        raise SystemExit("this needs a cluster")


def main():
    cfg = TrainConfig.from_cli_overrides(sys.argv[1:])
    validate_cfg(cfg)
    initialize_ray(cfg)
    BasePPOExp().run()
