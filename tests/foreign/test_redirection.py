"""Each script runs twice on the same files: redirected, and for real. It must not be able to tell the difference."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it makes symbolic links")

STEPS = """\
Path("out/new/deep").mkdir(parents=True); Path("out/new/deep/a").write_text("a")
Path("out").mkdir()
Path("nowhere/a").write_text("a")
Path("out/kept/a").write_text("a")
open("out/kept", "a").write(" and more")
open("out/kept", "x")
open("out", "w")
Path("out/touched").touch(); os.chmod("out/touched", 0o700)
Path("linked/../beside").write_text("beside the link's target")
Path("linked/through").write_text("through a link")
Path("shortcut").write_text("through a link to a file")
shutil.rmtree("linked")
shutil.rmtree("missing", ignore_errors=True)
shutil.rmtree(Path("out/../out/steps/1").absolute())
os.rmdir("out/steps")
os.unlink("out/steps")
os.unlink("out/steps/1/data")
os.symlink("steps", "out/.next"); os.replace("out/.next", "out/latest")
Path("out/latest/2/data").write_text("through a new link")
os.symlink(os.path.abspath("far/away"), "out/far"); Path("out/far/data").unlink()
os.rename("out/kept", "out/moved")
shutil.copy("out/moved", "out/copied")
os.symlink("loop", "loop"); open("loop")
sorted(map(str, Path("out").glob("**/data"))), sorted(glob.glob("out/*")), os.path.relpath(Path("out/latest").resolve())
shutil.rmtree("out"); os.makedirs("out/steps"); Path("out/last").write_text("last")
"""
SCRIPT = """\
import contextlib, errno, glob, json, os, shutil, sys
from pathlib import Path
from prime_configs.foreign.worker import guard
from prime_configs.foreign.worker.redirection import redirected

def look():
    paths = [Path(top, name) for top, folders, files in os.walk(".") for name in folders + files]
    return sorted([str(path), path.is_symlink(), path.is_file() and path.read_text()] for path in paths)

scratch, steps, *emptied = sys.argv[1:]
seen = []
if scratch:
    guard.install()
with redirected(scratch, emptied) if scratch else contextlib.nullcontext() as files:
    for step in steps.splitlines():
        try:
            result = exec(step) if ";" in step else eval(step)
        except OSError as error:
            result = ("failed", error.errno or errno.ENOTDIR * ("link" in str(error)))
        seen.append([step, result if isinstance(result, tuple) else None, look()])
    changes = files and [[os.path.relpath(path) for path in paths] for paths in (files.written(), files.deleted)]
print(json.dumps([seen, changes]))
"""


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def play(root, steps, *emptied, is_real=False):
    work, scratch = root / ("real" if is_real else "work"), root / "scratch"
    for name in ("out/kept", "out/steps/1/data", "out/steps/2/data", "far/away/data", "far/file"):
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(name)
    (work / "linked").symlink_to(work / "far/away")
    (work / "shortcut").symlink_to("far/file")
    scratch.mkdir(exist_ok=True)
    before = contents(root)
    command = [sys.executable, "-B", "-c", SCRIPT, "" if is_real else str(scratch), steps, *emptied]
    variables = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    done = subprocess.run(command, cwd=work, env=variables, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert is_real or contents(root) == before
    return json.loads(done.stdout)


def test_their_code_sees_what_it_would_and_nothing_changes(tmp_path):
    seen, (written, deleted) = play(tmp_path, STEPS)
    for redirected, real in zip(seen, play(tmp_path, STEPS, is_real=True)[0], strict=True):
        assert redirected == real
    assert written == ["far/beside", "far/away/through", "far/file", "out/last"]
    assert deleted == ["out/steps/1", "far/away/data", "out/kept", "out"]


def test_a_folder_can_look_empty_and_the_guard_stops_what_is_not_redirected(tmp_path):
    steps = (
        "tuple(os.listdir('far/away'))\nos.truncate('out/kept', 0)\nos.rename('out', 'in')\nos.link('out/kept', 'b')"
    )
    seen, changes = play(tmp_path, steps, "linked")
    assert [result for _, result, _ in seen] == [[], *[["failed", 0]] * 3]
    assert changes == [[], []]
