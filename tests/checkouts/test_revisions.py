"""`PATH@REV`, the commit in a verdict, and the checkout that a project or an installation names."""

import json
import shutil

import pytest
from checkouts.conftest import RL

pytestmark = pytest.mark.slow  # Each starts a worker, or several.


def batch_size(run, release):
    return run(f"show rl.toml --resolved --json --release {release}").json["orchestrator"]["batch_size"]


def test_the_verdict_names_the_commit_and_local_changes(clone, run, write):
    commit = clone.commit()
    write("prime-rl/my-run.toml", "")
    assert f"release ./prime-rl at {commit[:9]}: set" in run("validate rl.toml --release ./prime-rl").out
    clone.edit("= 128", "= 64")
    assert f"at {commit[:9]} with local changes:" in run("validate rl.toml --release ./prime-rl").out
    result = run("validate rl.toml --release ./prime-rl --json").json["results"][0]
    assert (result["release"], result["commit"], result["local_changes"]) == ("./prime-rl", commit, True)


def test_a_revision_is_read_from_git_and_the_work_tree_left_alone(clone, run):
    clone.commit()
    clone.edit("= 128", "= 64")
    clone.commit()
    clone.edit("= 64", "= 32")
    before = clone.files()
    assert [batch_size(run, f"./prime-rl{at}") for at in ("@HEAD~1", "@HEAD", "")] == [128, 64, 32]
    assert clone.files() == before
    clone.commit()
    assert batch_size(run, "./prime-rl@HEAD") == 32


def test_a_revision_has_its_submodules_as_it_pins_them(clone, run):
    clone.commit("deps/verifiers")
    clone.commit()
    clone.edit("= 10", "= 99", "deps/verifiers/environments/counting/counting.py")
    clone.commit("deps/verifiers")
    shown = run("show rl.toml --resolved --json --release ./prime-rl@HEAD").json
    assert shown["orchestrator"]["train"]["source"][0]["env"]["taskset"]["highest"] == 10


def test_a_submodule_that_lacks_the_pinned_commit_says_how_to_fetch_it(clone, run):
    clone.commit("deps/verifiers")
    clone.git("init", "--quiet")
    clone.git("add", ".")
    clone.git("update-index", "--cacheinfo", f"160000,{'1' * 40},deps/verifiers")
    clone.git("commit", "--quiet", "--message", "A pin")
    assert f"deps/verifiers fetch origin {'1' * 40}" in run("validate rl.toml --release ./prime-rl@HEAD").err


def test_a_submodule_without_history_stands_in_with_a_note(clone, run):
    clone.commit("deps/renderers")
    clone.commit()
    shutil.rmtree("prime-rl/deps/renderers/.git")
    status, out, _ = run("validate rl.toml --release ./prime-rl@HEAD")
    assert (status, "the work tree's copy is used" in out) == (0, True)


def test_an_unknown_revision_is_refused(clone, run):
    clone.commit()
    status, _, err = run("validate rl.toml --release ./prime-rl@--nothing")
    assert (status, 'has no revision "--nothing"' in err) == (1, True)


def test_a_hook_is_not_misled_by_the_repository_that_it_runs_in(clone, fork, run, monkeypatch):
    commit = clone.commit()
    fork.edit("= 128", "= 64")
    fork.commit()
    monkeypatch.setenv("GIT_DIR", str((fork.root / ".git").resolve()))
    assert commit[:9] in run("validate rl.toml --release ./prime-rl").out


def test_a_project_pins_a_path_from_its_own_folder(clone, run, write):
    write("team/pyproject.toml", "[tool.prime-configs]\nrelease = '../prime-rl'\n")
    write("team/runs/rl.toml", f"name = 'a'\n{RL}")
    assert "ok (rl, release team/../prime-rl: set by team/pyproject.toml)" in run("validate team/runs").out
    assert run("validate team/runs --isolated").status == 1


def test_an_installed_prime_rl_is_a_checkout_whatever_its_version(clone, run, write, monkeypatch, tmp_path):
    write("site/prime_rl-0.8.0.dist-info/METADATA", "Name: prime-rl\nVersion: 0.8.0\n")
    origin = {"url": clone.root.resolve().as_uri(), "dir_info": {"editable": True}}
    write("site/prime_rl-0.8.0.dist-info/direct_url.json", json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert f"ok (rl, release {clone.root.resolve()}: it is installed)" in run("validate rl.toml").out


def test_so_is_one_that_is_installed_from_wheels(clone, run, write, monkeypatch, tmp_path):
    for folder in ("packages/prime-rl-configs/src", "deps/pydantic-config/src", "deps/renderers", "deps/verifiers"):
        shutil.copytree(clone.root / folder, "site-packages", dirs_exist_ok=True)
    write("site-packages/prime_rl_configs-0.4.0.dist-info/METADATA", "Name: prime-rl-configs\nVersion: 0.4.0\n")
    write("site-packages/httpx.py", "raise SystemExit('only a placeholder is wanted')")
    write("rl.toml", f"name = 'a'\n{RL}")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    assert f"ok (rl, release {tmp_path / 'site-packages'}: it is installed)" in run("validate rl.toml").out


@pytest.mark.parametrize("folder", ["environments/counting", "environments/math/counting", "plugins/counting"])
def test_a_revision_has_a_plugin_that_is_a_submodule(clone, run, folder):
    shutil.move("prime-rl/deps/verifiers/environments/counting", f"prime-rl/{folder}")
    clone.edit("[tool.uv.sources]", "[tool.uv.workspace]\nmembers = ['plugins/*']\n[tool.uv.sources]", "pyproject.toml")
    clone.commit(folder)
    clone.commit()
    assert run("validate rl.toml --release ./prime-rl@HEAD --strict").status == 0


def test_a_revision_of_a_git_worktree_has_the_submodules_of_the_main_one(clone, run):
    clone.commit("deps/verifiers")
    clone.commit()
    clone.git("worktree", "add", "--detach", "../other")
    assert "submodule update --init deps/verifiers" in run("validate rl.toml --release ./other").err
    assert run("validate rl.toml --release ./other@HEAD --strict").status == 0


def test_a_folder_inside_a_clone_is_not_taken_for_an_old_one(clone, run):
    assert "name the root of the clone" in run("validate rl.toml --release ./prime-rl/src").err


def test_an_unknown_revision_is_told_whatever_language_git_speaks(clone, run, monkeypatch):
    clone.commit()
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("LANGUAGE", "de")
    assert 'has no revision "nothing"' in run("validate rl.toml --release ./prime-rl@nothing").err
