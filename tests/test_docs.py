"""Runs the examples in the README and the docs, each page from top to bottom in a folder of its own.

A block with `title="NAME"` is written to that file, and any other `python` block is executed. In a `console`
block, each `$` line is run and has to print the lines below it, where `...` stands for any lines. `../prime-rl`
and `../verl` are the miniatures.
"""

import re
import shlex
import shutil
import subprocess
import sys
import types
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PROGRAMS = {"prime-configs": [sys.executable, "-m", "prime_configs"], "python": [sys.executable]}


def run_session(session, monkeypatch):
    for line, expected in re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", session):
        words = shlex.split(line.replace("\\\n", ""))
        with monkeypatch.context() as patch:
            while "=" in words[0]:
                patch.setenv(*words.pop(0).split("=", 1))
            command = [*PROGRAMS[words[0]], *words[1:]]
            printed = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8").stdout
        lines = (r"(?:.*\n)*" if want.strip() == "..." else re.escape(want) + r" *\n" for want in expected.splitlines())
        assert re.fullmatch("".join(lines), printed), f"$ {line}\n{printed}"


@pytest.mark.parametrize(
    "page", [PAGES[0], *(pytest.param(page, marks=pytest.mark.slow) for page in PAGES[1:])], ids=lambda page: page.name
)
@pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")
def test_examples(page, write, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    shutil.copytree(ROOT / "tests/checkouts/miniature", tmp_path.parent / "prime-rl", dirs_exist_ok=True)
    shutil.copytree(ROOT / "tests/stacks/miniatures/verl", tmp_path.parent / "verl", dirs_exist_ok=True)
    monkeypatch.syspath_prepend(tmp_path)
    for name, value in (("PYTHONUNBUFFERED", "1"), ("PYTHONIOENCODING", "utf-8"), ("COLUMNS", "80")):
        monkeypatch.setenv(name, value)
    module = types.ModuleType(f"docs_{page.stem.replace('-', '_')}")
    monkeypatch.setitem(sys.modules, module.__name__, module)

    for info, body in re.findall(r"(?ms)^```([^\n]*)\n(.*?)^```$", page.read_text(encoding="utf-8")):
        if title := re.search(r'title="(.+)"', info):
            write(title[1], body)
        elif info == "python":
            exec(compile(body, page.name, "exec"), vars(module))
        elif info == "console":
            run_session(body, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_a_session_that_prints_something_else_fails(monkeypatch):
    with pytest.raises(AssertionError):
        run_session("$ prime-configs --version\nprime-configs 0.0.0\n", monkeypatch)
