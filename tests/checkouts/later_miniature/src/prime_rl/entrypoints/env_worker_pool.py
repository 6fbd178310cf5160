from prime_rl.configs.eval import EnvWorkerPoolConfig
from prime_rl.utils.config import cli


def main():
    print(cli(EnvWorkerPoolConfig))
