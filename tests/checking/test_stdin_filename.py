"""`--stdin-filename` checks standard input as the file at that path would be checked."""

import io
from pathlib import Path

import pytest

OVERLAY = "# prime-configs: base ../new.toml\nmax_step = 1\n"


@pytest.fixture
def pipe(monkeypatch):
    return lambda text: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("team/small.toml", OVERLAY, "-"),
        ("team/small.toml", "\ufeff" + OVERLAY.replace("\n", "\r\n"), "-"),
        ("team/small.toml", "max_step = 1\n", "@ new.toml @ - --seq-len 8"),
        ("team/train.yaml", "max_step: 1\n", "-"),
        ("team/job.sh", "uv run rl @ new.toml --max-step 1\n", "-"),
    ],
)
def test_its_base_project_kind_and_format_are_those_of_the_path(run, write, pipe, name, text, line):
    write("team/pyproject.toml", "[tool.prime-configs]\nrelease = '0.8'\n")
    pipe(text)
    piped = run(f"validate {line} --stdin-filename {name}")
    assert f"{name}:" in piped.out and "did you mean max_steps?" in piped.out
    assert not Path(name).exists()
    write(name, text)
    assert piped == run("validate " + " ".join(name if word == "-" else word for word in line.split()))


def test_it_takes_the_place_of_the_saved_file_and_needs_no_dash(run, pipe):
    pipe("max_step = 1\n" + Path("new.toml").read_text())
    assert run("validate --stdin-filename=new.toml").out.startswith("new.toml:1:1: error[unknown-key]")


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("new.toml --stdin-filename a.toml", 2, "write - in place of the file"),
        ("- --stdin-filename", 2, "needs a value"),
        ("- --stdin-filename .", 2, "takes the path of a file"),
        ("- --stdin-filename a.toml", 1, "a.toml: error[nothing-to-check]: standard input is empty"),
    ],
)
def test_a_wrong_use_is_named(run, pipe, line, status, message):
    pipe("")
    outcome = run(f"validate {line}")
    assert (outcome.status, message in outcome.err) == (status, True), outcome


def test_a_schema_with_a_key_of_that_name_keeps_its_flag(run, write, pipe):
    source = "from pydantic import BaseModel\nclass Plain(BaseModel):\n    steps: int = 1\n"
    write("piped.py", source + "class Own(Plain):\n    stdin_filename: int = 1\n")
    pipe("steps = 2\n")
    assert "stdin_filename must be an integer" in run("validate - --stdin-filename a.toml --schema piped.py:Own").out
    assert run("validate - --stdin-filename a.toml --schema piped.py:Plain").out.startswith("a.toml: ok")
