import re
import shlex
from pathlib import Path

import pytest
import yaml

from prime_configs.commands.main import main

(HOOK,) = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())


@pytest.mark.parametrize(
    ("file", "is_checked"),
    [
        ("rl.toml", True),
        ("runs/my-pyproject.toml", True),
        ("runs/safety.toml", True),
        ("pyproject.toml", False),
        ("envs/maze/pyproject.toml", False),
        ("Cargo.toml", False),
        (".ruff.toml", False),
        (".cargo/config.toml", False),
        ("uv.lock", False),
        ("jobs/train.sbatch", True),
    ],
)
def test_which_files_it_is_given(file, is_checked):
    assert bool(re.search(HOOK["files"], file) and not re.search(HOOK["exclude"], file)) is is_checked


def test_its_command_tells_good_from_bad(write):
    command = shlex.split(HOOK["entry"])[1:]
    assert main([*command, write("good.toml", "[trainer]\n[orchestrator]\n")]) == 0
    assert main([*command, "good.toml", write("bad.toml", "[trainer]\nlrr = 1\n[orchestrator]\n")]) == 1


def test_it_rechecks_the_overlays_of_a_changed_base(write):
    command = shlex.split(HOOK["entry"])[1:]
    write("small.toml", "# prime-configs: base rl.toml\n[orchestrator]\nbatch_size = 96\n")
    assert main([*command, write("rl.toml", "[trainer]\n[orchestrator]\ngroup_size = 8\n")]) == 0
    assert main([*command, write("rl.toml", "[trainer]\n[orchestrator]\ngroup_size = 64\n")]) == 1
