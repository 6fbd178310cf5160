"""Measures start-up and load times as ratios, on an installed wheel with its bytecode compiled.

    python tests/benchmark [RL_FILE_FOR_0.5.1 RL_FILE_FOR_0.8]

It installs the checkout and its peers into a temporary environment. Within each table the candidates take turns,
so that a busy machine slows them all alike. It needs a Unix, for the peak memory of a child process. With
VERL set to the absolute path of a clone of verl, it also times one of its launches beside Hydra, and with PRIME_RL
set to that of a clone of prime-rl, `validate`, a `Checker`, the language server and `sweep` against it. VERL, SKYRL,
GYM and MAXTEXT each add launches that their own code judges.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from editing import edits_in_an_editor
from growth import library_scaling, many_mistakes, scaling
from other_stacks import stacks
from second_check import second_checks
from start_up import cold_starts, peers
from sweeps import large_sweep
from verl_launch import verl_launch
from warm_load import warm_loads

ROOT = Path(__file__).resolve().parents[2]
PEERS = ["hydra-core", "tyro", "jsonargparse", "prime-pydantic-config==0.4.2"]


def measure(old, new):
    files = {"0.5.1": old, "0.8": new}
    cold_starts(files)
    if checkout := os.environ.get("PRIME_RL"):
        second_checks(checkout)
        edits_in_an_editor(checkout)
    stacks()
    peers()
    if clone := os.environ.get("VERL"):
        verl_launch(clone)
    large_sweep(new)
    warm_loads(files)
    scaling(old)
    library_scaling()
    many_mistakes()


def install_and_measure(files):
    with tempfile.TemporaryDirectory() as folder:
        python = f"{folder}/env/bin/python"
        subprocess.run([sys.executable, "-m", "venv", f"{folder}/env"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--compile", f"{ROOT}[server]", *PEERS], check=True)
        subprocess.run([python, os.path.abspath(__file__), "--installed", *files], cwd=folder, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--installed"]:
        measure(*sys.argv[2:])
    else:
        paths = sys.argv[1:] or [ROOT / "configs/rl.toml", ROOT / "configs/0.8/rl.toml"]
        install_and_measure([os.path.abspath(path) for path in paths])
