"""A checkout's runs: their folders, and which changes of their sources rule out resuming."""

import json
import re
import shutil
from pathlib import Path

import pytest
from checkouts.later import later  # noqa: F401

from prime_configs import load, resume_conflicts, schema_for

pytestmark = pytest.mark.slow

RL = "[trainer]\n[inference]\n[orchestrator]\n"
SOURCE = "[[orchestrator.train.source]]\nenv.taskset.id = 'counting'\n"
CURRICULA = """
class Progress(Checkpoints):
    skip_progress: bool = False


class TrainSource(Served, Trained):
    curriculum: dict | None = None
"""


def test_a_run_with_a_random_name_on_several_nodes_is_its_config(later, run, write):  # noqa: F811
    write("rl.toml", f"{RL}{SOURCE}[slurm]\n[deployment]\ntype = 'multi_node'\n")
    whole = run(f"show --release {later} rl.toml --resolved --json").json
    whole["run"] = {"name": "run--0123abcd", "dir": "run--0123abcd"}
    del whole["orchestrator"]["train"]["source"][0]["env"]["agent"]  # The miniature cannot read its None back.
    write("first/configs/latest/resolved/rl.json", json.dumps({k: v for k, v in whole.items() if k != "slurm"}))
    assert run(f"diff --release {later} first rl.toml --json").json["changes"] == []
    keys = run(f"diff --release {later} first rl.toml 'rl.toml --run.name run--aaaabbbb' --json").json["keys"]
    assert [cell["value"] for cell in keys["run.name"]][::2] == ["run--0123abcd", "run--aaaabbbb"]


def test_sources_with_curricula_have_to_stay_the_same(later, write):  # noqa: F811
    file = Path(shutil.copytree(later, "newer"), "packages/prime-rl-configs/src/prime_rl/configs/orchestrator.py")
    text = file.read_text().replace("class TrainSource(Served, Trained):\n", CURRICULA)
    file.write_text(text.replace("ckpt: Checkpoints", "ckpt: Progress"))
    file = Path("newer/deps/verifiers/verifiers/v1/__init__.py")
    file.write_text(re.sub(r"(class EnvConfig.*\n)", r"\1    id: str = ''\n", file.read_text()))

    def conflicts(before, after):
        configs = (load(schema_for("rl", "./newer"), write("rl.toml", RL + text)) for text in (before, after))
        return [conflict.path.removeprefix("orchestrator.train.") for conflict in resume_conflicts(*configs)]

    other = f"{SOURCE}name = 'other'\n"
    for before, after in ((SOURCE, SOURCE + other), (SOURCE + other, SOURCE), (SOURCE, other)):
        assert conflicts(before, after) == ["source"]
    for change in ("sampler.type = 'difficulty_pool'", "gates.easy = {}"):
        assert conflicts(SOURCE, f"{SOURCE}curriculum.{change}") == ["source.0.curriculum"]
    assert conflicts(SOURCE + other, f"{other}{SOURCE}ratio = 2\ncurriculum.sampler.type = 'standard'") == []
    assert conflicts(SOURCE, f"ckpt.skip_progress = true\n{other}") == []
