"""Measures start-up and load times as ratios, on an installed wheel with its bytecode compiled.

    python tests/benchmark.py [RL_FILE_FOR_0.5.1 RL_FILE_FOR_0.8]

It installs the checkout and its peers into a temporary environment. Within each table the candidates take turns,
so that a busy machine slows them all alike. It needs a Unix, for the peak memory of a child process.
"""

import contextlib
import io
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import warnings
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ROUNDS = 41
PEERS = ["hydra-core", "tyro", "jsonargparse", "prime-pydantic-config==0.4.2"]

FLOOR = """
import pydantic, tomli
class Tiny(pydantic.BaseModel):
    steps: int = 1
Tiny(steps=2)
"""

SCHEMA = """
{decorator}class Optim({base}):
    lr: float = 1e-3
    weight_decay: float = 0.0
{decorator}class Model({base}):
    name: str = "small"
    layers: int = 2
{decorator}class Run({root}):
    steps: int = 10
    optim: Optim = {field}(default_factory=Optim)
    model: Model = {field}(default_factory=Model)
"""
DATACLASSES = "from dataclasses import dataclass, field" + SCHEMA.format(
    decorator="@dataclass\n", base="", root="", field="field"
)
FLAGS = ["--steps", "5", "--optim.lr", "0.1"]
SCRIPTS = {
    "prime-configs": (
        "from pydantic import Field\nfrom prime_configs import BaseConfig, cli"
        + SCHEMA.format(decorator="", base="BaseConfig", root="BaseConfig", field="Field")
        + "run = cli(Run)",
        FLAGS,
    ),
    "Hydra": (
        DATACLASSES + "import hydra\nhydra.core.config_store.ConfigStore.instance().store('run', Run)\nruns = []\n"
        "hydra.main(config_name='run', version_base=None)(lambda run: runs.append(run))()\nrun = runs[0]",
        ["steps=5", "optim.lr=0.1", "hydra.run.dir=.", "hydra.output_subdir=null"],
    ),
    "tyro": (DATACLASSES + "import tyro\nrun = tyro.cli(Run)", FLAGS),
    "jsonargparse": (DATACLASSES + "import jsonargparse\nrun = jsonargparse.auto_cli(Run, as_positional=False)", FLAGS),
    "pydantic-settings": (
        "from pydantic import BaseModel, Field\nfrom pydantic_settings import BaseSettings"
        + SCHEMA.format(decorator="", base="BaseModel", root="BaseSettings", field="Field")
        + "run = Run(_cli_parse_args=True)",
        FLAGS,
    ),
}


def run_once(command):
    """Its wall time in seconds, and its peak memory."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return time.perf_counter() - start, usage.ru_maxrss


def compare(title, commands):
    """Prints each command against the first: the median of the rounds' ratios."""
    rounds = [[run_once(command) for command in commands.values()] for _ in range(ROUNDS)]
    print(f"\n{title}")
    for column, name in enumerate(commands):
        seconds = statistics.median(row[column][0] for row in rounds)
        times, memory = (statistics.median(row[column][part] / row[0][part] for row in rounds) for part in (0, 1))
        print(f"  {name:<40}{seconds * 1e3:6.0f} ms  {times:5.2f}x the time  {memory:5.2f}x the memory")


def cold_starts(files):
    program = str(Path(sys.executable).with_name("prime-configs"))
    commands = {"the floor": [sys.executable, "-c", FLOOR]}
    for release, file in files.items():
        commands[f"validate, {release} pinned"] = [program, "validate", file, "--release", release]
        commands[f"validate, {release} detected"] = [program, "validate", file]
    compare("Cold start", commands | {option: [program, option] for option in ("--help", "--version")})


def peers():
    commands = {}
    for name, (source, flags) in SCRIPTS.items():
        script = Path(f"with_{len(commands)}.py")
        script.write_text(f"{source}\nassert (run.steps, run.optim.lr, run.model.layers) == (5, 0.1, 2)\n")
        commands[name] = [sys.executable, str(script), *flags]
    compare("A small script's cold start", commands)


def warm_loads(files):
    import pydantic_config

    import prime_configs

    print("\nWarm load, against prime-pydantic-config's cli() on the same class")
    warnings.simplefilter("ignore")
    for release, file in files.items():
        cls = prime_configs.schema_for("rl", release)
        loaders = [
            lambda f=f, cls=cls, file=file: f(cls, args=["@", file]) for f in (prime_configs.load, pydantic_config.cli)
        ]
        assert loaders[0]() == loaders[1]()
        rounds = [[timeit.timeit(loader, number=5) / 5 for loader in loaders] for _ in range(ROUNDS)]
        ours, ratio = statistics.median(row[0] for row in rounds), statistics.median(row[1] / row[0] for row in rounds)
        print(f"  {release:<40}{ours * 1e3:6.2f} ms  {ratio:5.2f}x faster")


def scaling(file):
    from prime_configs.commands.main import main

    def inputs(count):
        for number in range(count):
            Path(f"files{count}").mkdir(exist_ok=True)
            Path(f"files{count}/rl{number}.toml").write_text(Path(file).read_text())
        entries = [f"[[train.env]]\nid = 'env{number}'\n" for number in range(count)]
        Path(f"environments{count}.toml").write_text("".join(entries))
        Path(f"errors{count}.toml").write_text("".join(f"{entry}max_retrys = 1\n" for entry in entries))
        return {"files": f"files{count}", "environments": f"environments{count}.toml", "errors": f"errors{count}.toml"}

    def seconds(path):
        with contextlib.redirect_stdout(io.StringIO()):
            start = time.perf_counter()
            assert main(["validate", path, "--release", "0.5.1"]) == path.startswith("errors")
        return time.perf_counter() - start

    print("\nvalidate, from 500 to 5,000 of each, without start-up")
    small, large = inputs(500), inputs(5000)
    for name in small:
        seconds(small[name])
        rounds = [(seconds(small[name]), seconds(large[name])) for _ in range(5)]
        ratio = statistics.median(many / few for few, many in rounds)
        print(f"  {name:<40}{statistics.median(many for _, many in rounds) * 1e3:6.0f} ms  {ratio:5.2f}x the time")


def measure(old, new):
    files = {"0.5.1": old, "0.8": new}
    cold_starts(files)
    peers()
    warm_loads(files)
    scaling(old)


def install_and_measure(files):
    with tempfile.TemporaryDirectory() as folder:
        python = f"{folder}/env/bin/python"
        subprocess.run([sys.executable, "-m", "venv", f"{folder}/env"], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", "--compile", str(ROOT), *PEERS], check=True)
        subprocess.run([python, os.path.abspath(__file__), "--installed", *files], cwd=folder, check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--installed"]:
        measure(*sys.argv[2:])
    else:
        paths = sys.argv[1:] or [ROOT / "configs/rl.toml", ROOT / "configs/0.8/rl.toml"]
        install_and_measure([os.path.abspath(path) for path in paths])
