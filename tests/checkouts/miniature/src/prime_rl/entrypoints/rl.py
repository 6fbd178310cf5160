import torch
from prime_rl.configs.rl import RLConfig
from prime_rl.utils.config import cli


def main():
    torch.train(cli(RLConfig))
