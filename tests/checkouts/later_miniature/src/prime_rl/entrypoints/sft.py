from prime_rl.configs.sft import SFTConfig
from prime_rl.utils.config import cli


def main():
    print(cli(SFTConfig))
