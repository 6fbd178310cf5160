# ruff: noqa: F811
import re
import shlex
from pathlib import Path

import pytest
import yaml
from checkouts.conftest import clone, run  # noqa: F401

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


def checked(run, paths=""):
    outcome = run(f"{HOOK['entry'].partition(' ')[2]} --json {paths}")
    return outcome.status, sorted(result["files"][-1].removeprefix("./") for result in outcome.json["results"])


@pytest.fixture
def team(write):
    write("pyproject.toml", "[tool.prime-configs]\nrelease = '0.8'\nexclude = ['old.toml', 'new.toml']\n")
    write("runs/base.toml", "[trainer]\n[orchestrator]\n")
    write("runs/small.toml", "# prime-configs: base base.toml\nmax_steps = 1\n")


@pytest.mark.parametrize("paths", ["pyproject.toml", "pyproject.toml runs/small.toml"])
def test_a_changed_pin_has_each_config_checked_once(team, run, paths):
    assert checked(run, paths) == (0, ["runs/base.toml", "runs/small.toml"])


def test_settings_and_code_concern_only_their_own_project(team, run, write):
    write("other/pyproject.toml", "[tool.prime-configs]\nimport-path = ['plugins']\n")
    write("other/rl.toml", "[trainer]\n[orchestrator]\n")
    assert checked(run, write("envs/maze/pyproject.toml", "") + " " + write("tool.py", "")) == (0, [])
    assert checked(run, "other/pyproject.toml") == (0, ["other/rl.toml"])
    assert checked(run, write("other/plugins/maze.py", "")) == (0, ["other/rl.toml"])


def test_a_deleted_file_fails_only_if_it_was_used(team, run):
    assert checked(run, "runs/unused.toml") == (0, [])
    Path("runs/base.toml").unlink()
    assert checked(run, "runs/base.toml") == (1, ["runs/small.toml"])


def test_a_deleted_include_of_a_dialect_is_missed(run, write):
    write("main.yaml", "defaults: [common]")
    assert checked(run, "--dialect hydra common.yaml") == (1, ["main.yaml"])


@pytest.mark.slow
def test_it_asks_git_for_what_pre_commit_does_not_pass(team, clone, run, write, monkeypatch):
    def stage(*words):
        clone.git(*words or ("add", "--all"), folder="..")

    write("pyproject.toml", "[tool.prime-configs]\nrelease = './prime-rl'\nexclude = ['old.toml', 'new.toml']\n")
    clone.commit()
    clone.commit("..")
    monkeypatch.setenv("PRE_COMMIT", "1")
    write("README.md", "")
    stage()
    assert HOOK["always_run"] and checked(run) == (0, [])
    stage("mv", "runs/base.toml", "runs/moved.txt")
    assert checked(run) == (1, ["runs/small.toml"])
    stage("reset", "--hard")
    clone.on_validation("raise ValueError('no longer')")
    clone.commit()
    stage()
    everything = (1, ["rl.toml", "runs/base.toml", "runs/small.toml"])
    assert checked(run) == everything
    clone.commit("..")
    assert checked(run) == (0, [])
    monkeypatch.setenv("PRE_COMMIT_FROM_REF", "HEAD~1")
    monkeypatch.setenv("PRE_COMMIT_TO_REF", "HEAD")
    assert checked(run) == everything
