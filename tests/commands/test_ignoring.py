"""Silencing warnings by line and by file, and leaving files out."""

from pathlib import Path

import pytest

from prime_configs.checking.path_patterns import covers

IDLE = "[deployment]\n{}num_infer_gpus = 4{}\n"
MARKER = "# prime-configs: ignore mismatch"


@pytest.fixture
def noisy(run, write):
    """Writes a config that gets a `mismatch` warning."""
    return lambda name, top="", above="", beside="": write(
        name, top + Path("new.toml").read_text() + IDLE.format(above, beside)
    )


def passes(run, words):
    return run(f"validate --strict --release 0.8 --ignore wasted-run {words}").status == 0


@pytest.mark.parametrize("place", ["top", "above", "beside"])
def test_a_marker_silences_a_warning(run, noisy, place):
    assert not passes(run, noisy("a.toml"))
    assert passes(run, noisy("a.toml", **{place: f" {MARKER}\n"}))


def test_a_marker_is_for_its_own_line_and_code(run, noisy):
    assert not passes(run, noisy("a.toml", above=f"num_train_gpus = 1 {MARKER}\n"))
    assert not passes(run, noisy("a.toml", beside=" # prime-configs: ignore no-effect"))


def test_an_error_cannot_be_silenced(run, write):
    assert not passes(run, write("a.toml", "max_stepz = 1  # prime-configs: ignore unknown-key\n"))


def test_a_misspelt_code_is_pointed_out(run, noisy):
    assert "did you mean mismatch?" in run(f"validate {noisy('a.toml', beside=MARKER[:-1])}").out


def test_an_overlay_or_a_launch_can_silence_its_base(run, write, noisy):
    noisy("a.toml")
    assert passes(run, write("b.toml", f"# prime-configs: base a.toml\n{MARKER}\n"))
    assert passes(run, write("a.sh", f"set -e\n{MARKER}\nuv run rl \\\n @ a.toml\n"))
    assert not passes(run, write("a.sh", f"uv run rl @ new.toml {MARKER}\nuv run rl @ a.toml\n"))


def test_per_file_ignores_go_by_pattern(run, write, noisy, monkeypatch):
    old, new = noisy("runs/old/a.toml"), noisy("runs/a.toml")
    write("pyproject.toml", '[tool.prime-configs.per-file-ignores]\n"runs/old/*" = ["mismatch"]\n')
    assert (passes(run, old), passes(run, new)) == (True, False)
    write("pyproject.toml", '[tool.prime-configs.per-file-ignores]\n"!runs/old/*" = ["mismatch"]\n')
    monkeypatch.chdir("runs")
    assert (passes(run, "old/a.toml"), passes(run, "a.toml")) == (False, True)


@pytest.mark.parametrize("setting", ['{ a = "mismatch" }', '{ a = ["mismach"] }', '["a"]'])
def test_bad_per_file_ignores_are_refused(run, write, setting):
    write("pyproject.toml", f"[tool.prime-configs]\nper-file-ignores = {setting}\n")
    assert run("validate new.toml").status == 2


def test_exclude_is_for_folders_and_changed_files(run, write):
    write("runs/archive/bad.toml", "max_steps = 'x'\n")
    assert [run(f"validate {words}").status for words in (".", ". --exclude archive")] == [1, 0]
    write("pyproject.toml", '[tool.prime-configs]\nexclude = ["runs/archive"]\n')
    lines = (".", "--changed runs/archive/bad.toml", "runs/archive/bad.toml")
    assert [run(f"validate {words}").status for words in lines] == [0, 0, 1]


@pytest.mark.parametrize(
    ("pattern", "fits"),
    [
        *[(pattern, True) for pattern in ("old", "old/", "*.toml", "runs/*", "./runs", "**/runs/**", "runs/{old,x}")],
        *[(pattern, False) for pattern in ("old/a.toml", "./old", "*.json", "run", "team")],
    ],
)
def test_a_pattern_fits_a_name_or_a_path_from_the_project(pattern, fits):
    assert covers(pattern, "team/runs/old/a.toml", "team") is fits
