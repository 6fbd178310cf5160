from prime_rl.configs.sft import PretrainConfig
from prime_rl.utils.config import cli


def main():
    print(cli(PretrainConfig))
