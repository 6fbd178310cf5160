"""The second check of a `Checker` on a checkout, against the floor."""

import statistics
import subprocess
import sys

from processes import ROUNDS, run_once
from start_up import FLOOR

# In a process of its own, so that the time includes all that a first mistake has to import.
PROGRAM = """
import pathlib, re, sys, time
from prime_configs import Checker

checkout, line, code = sys.argv[1:]
file = pathlib.Path(checkout, "examples/basic/wordle/rl.toml")
with Checker(release=checkout) as checker:
    assert checker.check(file)[0].ok
    text = re.sub("(?m)^batch_size.*", line, file.read_text())
    start = time.perf_counter()
    (result,) = checker.check(file, texts={file: text})
    print(time.perf_counter() - start)
assert [item.code for item in result.diagnostics if item.line] == code.split(), result
"""
EDITS = {
    "no mistake": ("batch_size = 256", ""),
    "a bad value": ("batch_size = 'many'", "bad-value"),
    "a misspelt key": ("batch_siz = 512", "unknown-key"),
    "a broken rule": ("batch_size = 1001", "conflict"),
}


def second_checks(checkout):
    print("\nA Checker's second check on a checkout")
    for name, edit in EDITS.items():
        command, rounds = [sys.executable, "-c", PROGRAM, checkout, *edit], []
        for _ in range(ROUNDS):
            rounds.append((float(subprocess.check_output(command)), run_once([sys.executable, "-c", FLOOR])[0]))
        seconds = statistics.median(own for own, _ in rounds)
        ratio = statistics.median(own / floor for own, floor in rounds)
        print(f"  {name:<40}{seconds * 1e3:6.0f} ms  {ratio:5.2f}x the floor")
