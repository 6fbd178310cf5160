from prime_rl.configs.rl import RLConfig
from prime_rl.utils.config import cli


def main():
    print(cli(RLConfig))
