import os

import ray
from loguru import logger


def validate_cfg(cfg):
    logger.info("validating")
    if cfg.trainer.logger == "wandb":
        assert os.environ.get("MINIATURE_WANDB_KEY"), "log in first"
    os.makedirs(cfg.trainer.log_path, exist_ok=True)
    assert cfg.trainer.train_batch_size % cfg.trainer.mini_batch_size == 0, "the mini-batches are uneven"


def initialize_ray(cfg):
    ray.init()
