"""Windows is simulated: the command and its worker lack POSIX's modules, and print a path with backslashes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="the simulation builds on POSIX")]

COMMANDS = """\
import pathlib, sys
from prime_configs.commands.main import main
assert str(pathlib.Path("a/b")) == "a\\\\b"
for line in sys.argv[1:]:
    assert main(line.split()) == 0, line
    print("<end>")
"""


def outputs_on_windows(*lines):
    folders = [str(Path(__file__).with_name("like_windows")), str(Path(__file__).parents[2])]
    variables = os.environ | {"PYTHONPATH": os.pathsep.join(folders)}
    done = subprocess.run([sys.executable, "-c", COMMANDS, *lines], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.split("<end>")[:-1]


def test_a_checkout_imports_without_posix_modules_and_keeps_its_slashes(clone, write):
    clone.edit("import uuid", "import fcntl, grp, pty, pwd, resource, termios, tty, uuid\nLOCK = fcntl.LOCK_EX")
    clone.on_validation("self.template = self.template / 'job'")
    write("rl.toml", "[trainer]\n[orchestrator]\n")
    clone.edit('Path(__file__).with_name("job.sbatch")', 'Path("/scratch/me")')
    lines = ("show --resolved", "show --resolved --json", "explain --key template")
    for output in outputs_on_windows(*(f"{line} rl.toml --release ./prime-rl" for line in lines)):
        assert "/scratch/me/job" in output and "\\" not in output


def test_a_built_in_release_keeps_its_slashes(write):
    write("rl.toml", "output_dir = '/scratch/me'\n[trainer]\n[orchestrator]\n")
    write("other.toml", "[trainer]\n[orchestrator]\n")
    shown = (f"show rl.toml --resolved {option}" for option in ("", "--json", "--yaml"))
    lines = (*shown, "explain rl.toml --json", "diff rl.toml other.toml", "keys orchestrator.output_dir")
    for output in outputs_on_windows(*(f"{line} --release 0.8" for line in lines)):
        assert "/run_default" in output and "\\run_default" not in output


def test_a_posix_module_is_real_where_there_is_one(clone, run):
    clone.on_validation("import pwd; assert pwd.struct_passwd.n_fields == 7")
    assert run("validate rl.toml --release ./prime-rl").status == 0
