import importlib.util
import shutil

import pytest
from stacks.conftest import MINIATURES, SKYRL, VERL, problems, unchecked

from prime_configs import Checker, ConfigError, schema_for

BROKEN = f"{VERL} data.train_batch_size=63"
TREE = (MINIATURES / "verl").as_posix()


def test_a_missing_extra_is_one_message(run, write, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    write("jobs/a.sh", VERL)
    write("jobs/b.sh", VERL)
    done = run(f"validate jobs --release {TREE}")
    assert done.status and (done.out + done.err).count("pip install 'prime-configs[stacks]'") == 1


def test_only_prime_rl_is_read_at_a_revision(run):
    done = run(f"validate {VERL} --release {TREE}@main")
    assert done.status and "git worktree add" in done.out + done.err


def test_a_dialect_alone_runs_nothing(run, write):
    write("pyproject.toml", f'[tool.prime-configs]\nrelease = "{TREE}"\n')
    words = f"{TREE}/verl/trainer/config/ppo_trainer.yaml data.train_batch_size=63"
    assert "without a schema" in run(f"validate --dialect hydra {words}").out


@pytest.mark.slow
def test_a_project_pins_a_tree_and_its_settings_hold(run, write):
    write("jobs/pyproject.toml", f'[tool.prime-configs]\nrelease = "{TREE}"\ndialect = "hydra"\nstrict = true\n')
    write("jobs/a.sh", VERL)
    write("jobs/b.sh", f"{VERL} actor_rollout_ref.rollout.n=1")
    assert [result["ok"] for result in run("validate --json jobs").json["results"]] == [True, False]


@pytest.mark.slow
def test_an_installed_package_leaves_those_beside_it_alone(run, write):
    for stack in ("verl", "skyrl"):
        shutil.copytree(MINIATURES / stack / stack, f"site/{stack}")
    write("site/torch/__init__.py", "raise SystemExit('too heavy')")
    done = run(f"validate {BROKEN} --release ./site")
    assert "holds several stacks" in done.out + done.err
    assert "error[conflict]" in run(f"validate {BROKEN} --release ./site/verl").out


@pytest.mark.slow
def test_a_checker_follows_the_trees_code_and_goes_past_a_module_that_fails(copy):
    tree = copy("skyrl")
    with Checker(release=tree) as checker:
        assert checker.check(*SKYRL.split(), "trainer.mini_batch_size=16")[0].ok
        (tree / "skyrl/kernels.py").write_text("import torch\nlen(torch.cuda.devices())\n")
        rules = tree / "skyrl/train/utils.py"
        rules.write_text("from skyrl.kernels import fused\n" + rules.read_text().replace("== 0", "== 1"))
        (result,) = checker.check(*SKYRL.split(), "trainer.mini_batch_size=16")
        assert problems(result) == [("conflict", "trainer.mini_batch_size")]
        assert "any rule in skyrl.kernels" in unchecked(checker.check(*SKYRL.split(), "trainer.mini_batch_size=7")[0])


def test_a_folder_search_passes_over_yaml_that_is_something_else(checker, write):
    write("runs/cluster.yaml", "resources: {gpus: 8}\n")
    write("runs/mine.yml", "base_config: base.yml\nsteps: many\n")
    (result,) = checker.check("runs", "--release", MINIATURES / "maxtext")
    assert problems(result) == [("bad-value", "steps")]


def test_what_is_only_for_prime_rl_is_refused(run, check):
    assert problems(check("verl", "uv run rl @ new.toml")) == [("unknown-kind", None)]
    assert run(f"migrate old.toml --to {TREE}").status == 2
    with pytest.raises(ConfigError, match="main_ppo"):
        schema_for("rl", TREE)


def test_a_misspelt_option_is_not_taken_for_an_override(checker):
    (result,) = checker.check("--release", MINIATURES / "skyrl", "trainer.epochs=1", "--strct")
    assert "did you mean --strict?" in result.diagnostics[0].message


@pytest.mark.slow
def test_one_launch_is_compared_between_two_trees(run, copy):
    defaults = copy("verl") / "verl/trainer/config/ppo_trainer.yaml"
    defaults.write_text(defaults.read_text().replace("n: 4", "n: 8"))
    assert "rollout.n = 4 -> 8" in run(f"diff --release-a {TREE} --release-b ./verl '{VERL}' '{VERL}'").out


def test_an_open_tree_is_found_from_any_working_folder(check, write, monkeypatch):
    assert check("skyrl", SKYRL).ok
    write("deeper/down/empty", "")
    monkeypatch.chdir("deeper/down")
    assert check("skyrl", SKYRL).ok
