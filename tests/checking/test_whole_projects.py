"""A bare `validate`, and what a folder search leaves out."""

from pathlib import Path

import pytest
from checkouts.conftest import RL

PINNED = "[tool.prime-configs]\nrelease = './prime-rl'\n"


def files_of(outcome):
    return [result["files"][-1] for result in outcome.json["results"]]


def test_it_checks_the_whole_project_from_any_folder_in_it(run, write, monkeypatch):
    write("pyproject.toml", "[tool.prime-configs]\nexclude = ['old.toml']\n")
    write("runs/deep/a.toml", Path("new.toml").read_text())
    assert (
        run("validate .").out
        == "./pyproject.toml: note[skipped]: this is not a prime-rl config\n" + run("validate").out
    )
    monkeypatch.chdir("runs/deep")
    assert files_of(run("validate --json")) == ["../../new.toml", "../../runs/deep/a.toml"]
    assert files_of(run("validate --json --isolated")) == ["./a.toml"]


def test_without_a_project_it_checks_the_working_folder(run, monkeypatch):
    assert files_of(run("validate --json")) == ["./new.toml", "./old.toml"]
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    outcome = run("validate")
    assert (outcome.status, "there is no config in this folder" in outcome.out) == (1, True)


def test_a_kind_alone_still_means_its_defaults(run):
    assert run("validate --kind inference").out.startswith("command line: ok")


@pytest.fixture
def team(run, clone, write):
    """A repository with `rl.toml`, and a checkout in it that has a config and a script of its own."""
    Path("old.toml").unlink()
    Path("new.toml").unlink()
    write("prime-rl/examples/theirs.toml", "# prime-configs: base ../../rl.toml\n" + RL)
    write("prime-rl/examples/theirs.sh", "uv run rl @ rl.toml\n")
    return clone


@pytest.mark.parametrize(
    ("settings", "line"),
    [
        (PINNED, ""),
        (PINNED, "."),
        (PINNED, ". --release 0.8"),
        (PINNED, "--changed ./rl.toml"),
        (PINNED.replace("prime-rl'", "prime-rl@HEAD'"), "."),
        ("", ". --release prime-rl/"),
    ],
)
def test_the_pinned_checkout_is_left_out(run, team, write, settings, line):
    team.commit()
    write("pyproject.toml", settings)
    assert files_of(run(f"validate --json {line}")) == ["./rl.toml"]


def test_so_is_the_one_that_the_variable_names(run, team, monkeypatch):
    monkeypatch.setenv("PRIME_CONFIGS_RELEASE", str(team.root.absolute()))
    assert files_of(run("validate --json")) == ["./rl.toml"]


def test_it_is_searched_when_it_is_named_or_not_pinned(run, team, write, monkeypatch):
    assert "./prime-rl/examples/theirs.toml" in files_of(run("validate --json --release 0.8"))
    write("pyproject.toml", PINNED)
    assert "prime-rl/examples/theirs.toml" in files_of(run("validate --json prime-rl"))
    monkeypatch.chdir("prime-rl")
    assert "./examples/theirs.toml" in files_of(run("validate --json . --release ."))


@pytest.mark.parametrize("releases", ["--to ./prime-rl", "--to 0.8 --from ./prime-rl"])
def test_migrate_leaves_the_checkouts_own_files_alone(run, team, releases):
    assert [result["file"] for result in run(f"migrate . --json {releases}").json["results"]] == ["./rl.toml"]
