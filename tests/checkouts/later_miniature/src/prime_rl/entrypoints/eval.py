import json
import sys

from prime_rl.configs.eval import EvalConfig
from prime_rl.utils.config import cli


def expand_shorthands(argv):
    words = list(argv)
    if words and words[0][0] not in "-@":
        words = [*words[1:], "--source", json.dumps([{"env": {"taskset": {"id": words[0]}}}])]
    if "-c" in words:
        at = words.index("-c")
        count = words[at + 1]
        words[at : at + 2] = ["--concurrency.min_inflight", count, "--concurrency.max_inflight", count]
    return words


def main():
    print(cli(EvalConfig, args=expand_shorthands(sys.argv[1:])))
