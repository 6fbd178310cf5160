"""A sweep of 1,000 points, from a cold start to its last file."""

import os
import statistics
import tempfile

from processes import PROGRAM, run_once

RATES = ",".join(f"{rate}e-7" for rate in range(1, 51))
STEPS = ",".join(map(str, range(101, 121)))


def large_sweep(file):
    print(f"\nA sweep of 1,000 points, with {os.cpu_count()} cores")
    configs = {"0.8": file}
    if clone := os.environ.get("PRIME_RL"):
        configs[clone] = os.path.join(clone, "examples/basic/reverse-text/rl.toml")
    for release, config in configs.items():
        command = [PROGRAM, "sweep", config, "--release", release, "--ignore", "unknown-plugin"]
        command += ["--vary", f"trainer.optim.lr={RATES}", "--vary", f"max_steps={STEPS}"]
        with tempfile.TemporaryDirectory() as folder:
            seconds = statistics.median(run_once([*command, "--out", f"{folder}/{at}"])[0] for at in range(3))
        print(f"  {'release ' + release:<40}{seconds:6.1f} s")
