import importlib
import sys
from pathlib import Path

import tomli


def main():
    (mode,) = {tomli.loads(Path(word).read_text()).get("mode") for word in sys.argv if word.endswith(".toml")} - {None}
    importlib.import_module(f"prime_rl.entrypoints.{mode}").main()
