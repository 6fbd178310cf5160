from prime_rl.configs.evals import EvalsConfig
from prime_rl.utils.config import cli


def main():
    print(cli(EvalsConfig))
