"""Times whole processes against each other."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROUNDS = 41
PROGRAM = str(Path(sys.executable).with_name("prime-configs"))


def run_once(command, expected_status=0):
    """Its wall time in seconds, and its peak memory."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == expected_status, command
    return time.perf_counter() - start, usage.ru_maxrss


def compare(title, commands, rounds=ROUNDS):
    """Prints each command against the first: the median of the rounds' ratios."""
    rounds = [[run_once(command) for command in commands.values()] for _ in range(rounds)]
    print(f"\n{title}")
    for column, name in enumerate(commands):
        seconds = statistics.median(row[column][0] for row in rounds)
        times, memory = (statistics.median(row[column][part] / row[0][part] for row in rounds) for part in (0, 1))
        print(f"  {name:<40}{seconds * 1e3:6.0f} ms  {times:5.2f}x the time  {memory:5.2f}x the memory")
