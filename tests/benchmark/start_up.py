"""Cold starts: of `validate` against the floor, and of a small script against the same on other libraries."""

import os
import sys
from pathlib import Path

from processes import PROGRAM, compare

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


def cold_starts(files):
    commands = {"the floor": [sys.executable, "-c", FLOOR]}
    for release, file in files.items():
        commands[f"validate, {release} pinned"] = [PROGRAM, "validate", file, "--release", release]
        commands[f"validate, {release} detected"] = [PROGRAM, "validate", file]
    if checkout := os.environ.get("PRIME_RL"):
        for label, path in (("a checkout", "examples/basic/wordle/rl.toml"), ("its examples/basic", "examples/basic")):
            commands[f"validate, {label}"] = [PROGRAM, "validate", f"{checkout}/{path}", "--release", checkout]
        in_a_job = ["@", f"{checkout}/examples/basic/wordle/rl.toml", "--slurm.time", "1:00:00"]
        commands["validate, that as a SLURM job"] = [PROGRAM, "validate", *in_a_job, "--release", checkout]
    compare("Cold start", commands | {option: [PROGRAM, option] for option in ("--help", "--version")})


def peers():
    commands = {}
    for name, (source, flags) in SCRIPTS.items():
        script = Path(f"with_{len(commands)}.py")
        script.write_text(f"{source}\nassert (run.steps, run.optim.lr, run.model.layers) == (5, 0.1, 2)\n")
        commands[name] = [sys.executable, str(script), *flags]
    compare("A small script's cold start", commands)
