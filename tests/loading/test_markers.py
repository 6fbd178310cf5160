"""The comments that start with `# prime-configs:`."""

from pathlib import Path

import pytest

from prime_configs import ConfigError
from prime_configs.loading.layers import Document
from prime_configs.loading.markers import bases_of, ignored_codes, is_marked_partial, marker_warnings, markers_in


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *bases):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("".join(f"# prime-configs: base {base}\n" for base in bases))


def bases(name):
    return [base.file for base in bases_of(Document.read(name))]


def test_partial_counts_among_the_comments_at_the_top():
    assert is_marked_partial("#:schema x.json\r\n\r\n# Small.\r\n# prime-configs: partial\r\na = 1")
    assert not is_marked_partial("a = 1\n# prime-configs: partial\n")


def test_bases_chain_from_each_files_own_folder():
    write("rl.toml")
    write("runs/the base.toml", "../rl.toml  # the team's")
    write("runs/small/over.toml", '"../the base.toml"')
    assert bases("runs/small/over.toml") == ["rl.toml", "runs/the base.toml"]


def test_a_base_that_two_bases_share_comes_once():
    write("rl.toml")
    write("lora.toml", "rl.toml")
    write("slurm.toml", "rl.toml")
    write("run.toml", "lora.toml", "slurm.toml")
    assert bases("run.toml") == ["rl.toml", "lora.toml", "slurm.toml"]


def test_a_linked_overlay_keeps_its_base():
    write("runs/rl.toml")
    write("runs/over.toml", "rl.toml")
    Path("latest.toml").symlink_to("runs/over.toml")
    assert bases("latest.toml") == ["runs/rl.toml"]


@pytest.mark.parametrize(
    ("base", "message"),
    [("a.toml", "circle: a.toml -> b.toml -> a.toml"), ("c.toml", "c.toml is not a file"), ("", "needs a file")],
)
def test_a_bad_base_is_an_error_at_its_marker(base, message):
    write("a.toml", "b.toml")
    write("b.toml", base)
    with pytest.raises(ConfigError, match=rf"b.toml:1:1: error\[bad-marker\].*{message}"):
        bases("a.toml")


def test_ignore_counts_for_its_line_the_next_one_or_the_file():
    text = "# prime-configs: ignore a\nx = 1  # prime-configs: ignore b, c  # why\n# prime-configs: ignore d\n\ny = 2"
    assert ignored_codes(text) == {None: {"a"}, 2: {"b", "c"}, 5: {"d"}}


@pytest.mark.parametrize(
    ("marker", "hint"),
    [("bsae x", "base?"), ("base x", "first line"), ("ignore", "brackets"), ("ignore mismach", "mismatch?")],
)
def test_a_marker_without_effect_gets_a_warning(marker, hint):
    (warning,) = marker_warnings(f"a = 1  # prime-configs: {marker}\n", "rl.toml")
    assert (warning.line, warning.code) == (1, "bad-marker")
    assert hint in warning.hint


@pytest.mark.parametrize(
    ("text", "count"),
    [
        pytest.param('a = "x # prime-configs: ignore b"', 0, id="in a string"),
        pytest.param('a = "x\\"" # prime-configs: ignore b', 1, id="after a string"),
        pytest.param("a = 'x\"' # prime-configs: ignore b", 1, id="after a quote in other quotes"),
    ],
)
def test_a_marker_is_a_comment(text, count):
    assert len(list(markers_in(text))) == count
