"""How the time grows with the input, and with the number of mistakes in it.

To run only these tables, in the current environment: python tests/benchmark/growth.py
"""

import contextlib
import gc
import io
import json
import os
import random
import statistics
import string
import sys
import tempfile
import time
from pathlib import Path

from processes import run_once

ROUNDS = 5
VALIDATE = [sys.executable, "-m", "prime_configs", "validate"]


def unknown_keys(count):
    """All different, so that no answer can be reused."""
    letters = random.Random(count)
    return [f"{''.join(letters.choices(string.ascii_lowercase, k=6))}_{number}" for number in range(count)]


def environments(count, key):
    return "".join(f"[[train.env]]\nid = 'env{number}'\n{key} = 1\n" for number in range(count))


# For each shape: the file's name, and its text with so many mistakes.
MISTAKES = {
    "wrong items in a list": ("trainer.toml", lambda count: f"model.lora.target_modules = {[1] * count}"),
    "unknown keys": ("trainer.toml", lambda count: "".join(f"{key} = 1\n" for key in unknown_keys(count))),
    "unknown keys on one line of JSON": (
        "rl.json",
        lambda count: json.dumps(dict.fromkeys(unknown_keys(count), 1) | {"trainer": {}, "orchestrator": {}}),
    ),
    "misspelt keys": ("trainer.toml", lambda count: "".join(f"max_steps{n} = 1\n" for n in range(count))),
    "environments with a misspelt key": ("orch.toml", lambda count: environments(count, "max_retrys")),
}


def functions(count):
    """A script whose functions each have variables and a branch, and are each called."""
    function = 'V{0}=0\nstep{0}() {{\n  local n=$1\n  if [ -n "$n" ]; then V{0}=$((n + 1)); fi\n}}\nstep{0} 1\n'
    return "".join(map(function.format, range(count))) + "uv run inference\n"


def written(folder, name, text):
    path = Path(folder, name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return str(path)


def scaling(file):
    from prime_configs.commands.main import main

    def commands(count):
        """Each with its exit status."""
        for number in range(count):
            written(f"files{count}", f"rl{number}.toml", Path(file).read_text())
        tables = written(f"tables{count}", "orch.toml", environments(count, "max_retries"))
        entries = ", ".join(f"{{ id = 'env{number}' }}" for number in range(count))
        inline = written(f"inline{count}", "orch.toml", f"train.env = [{entries}]\n")
        found = {
            "files": (["validate", f"files{count}", "--release", "0.5.1"], 0),
            "environments": (["validate", tables, "--release", "0.5.1"], 0),
            "functions in a script": (["validate", written(f"script{count}", "job.sh", functions(count))], 0),
            "inline environments, migrated": (["migrate", inline, "--to", "0.8"], 0),
        }
        for number, (shape, (name, text)) in enumerate(MISTAKES.items()):
            found[shape] = ["validate", written(f"shape{number}x{count}", name, text(count))], 1
        return found

    def seconds(words, status):
        with contextlib.redirect_stdout(io.StringIO()):
            start = time.process_time()
            assert main(words) == status, words
        return time.process_time() - start

    print("\nFrom 500 to 5,000 of each, in CPU time without start-up")
    small, large = commands(500), commands(5000)
    for name in small:
        seconds(*small[name])
        _print_row(name, [(seconds(*small[name]), seconds(*large[name])) for _ in range(ROUNDS)])


def library_scaling():
    """Unlike the command line, the library leaves the garbage collector as the program has it."""
    from prime_configs import load, schema_for

    schema = schema_for("orchestrator", "0.8")
    source = "[[train.source]]\nname = 'source{}'\nenv.taskset.id = 'reverse-text-v1'\nenv.agent.harness.id = 'null'\n"
    files = [written(f"sources{n}", "orch.toml", "".join(map(source.format, range(n)))) for n in (500, 5000)]

    def seconds(file):
        gc.collect()
        start = time.process_time()
        load(schema, file)
        return time.process_time() - start

    seconds(files[0])
    _print_row("0.8 sources, by load() in Python", [list(map(seconds, files)) for _ in range(ROUNDS)])


def many_mistakes():
    for options in ([], ["--json"]):
        print(f"\nFrom one mistake to 3,000, for the whole process of {' '.join(['validate', *options])}")
        for shape, (name, text) in MISTAKES.items():
            commands = [[*VALIDATE, written(f"with{n}", name, text(n)), *options] for n in (1, 3000)]
            _print_row(shape, [[run_once(command, 1)[0] for command in commands] for _ in range(ROUNDS)])


def _print_row(name, rounds):
    seconds, ratio = (statistics.median(values) for values in zip(*((b, b / a) for a, b in rounds), strict=True))
    print(f"  {name:<40}{seconds * 1e3:6.0f} ms  {ratio:5.2f}x the time", flush=True)


if __name__ == "__main__":
    example = Path(__file__).resolve().parents[2] / "configs/rl.toml"
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        scaling(example)
        library_scaling()
        many_mistakes()
