import shutil
import subprocess
from pathlib import Path

import pytest
from commands.conftest import run  # noqa: F401

MINIATURE = Path(__file__).with_name("miniature")
RL = """\
[trainer]
[orchestrator]
[[orchestrator.train.source]]
env.taskset.id = "counting"
"""


class Clone:
    """A copy of the miniature checkout, in the working folder."""

    def __init__(self, name):
        self.root = Path(shutil.copytree(MINIATURE, name, ignore=shutil.ignore_patterns("__pycache__")))

    def edit(self, old, new, file="packages/prime-rl-configs/src/prime_rl/configs/rl.py"):
        text = (self.root / file).read_text()
        assert old in text
        (self.root / file).write_text(text.replace(old, new, 1))

    def on_validation(self, statement):
        """Makes the last rule of an rl config run `statement`."""
        self.edit("        if self.inference:", f"        {statement}\n        if self.inference:")

    def git(self, *words, folder=""):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        done = subprocess.run(["git", *identity, *words], cwd=self.root / folder, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def commit(self, folder=""):
        if shutil.which("git") is None:
            pytest.skip("git is not installed")
        self.git("init", "--quiet", folder=folder)
        self.git("add", ".", folder=folder)
        self.git("commit", "--quiet", "--allow-empty", "--message", "A change", folder=folder)
        return self.git("rev-parse", "HEAD", folder=folder)

    def files(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


@pytest.fixture
def clone(write):
    """A checkout of one's own at `./prime-rl`, beside a valid `rl.toml`."""
    write("rl.toml", RL)
    return Clone("prime-rl")


@pytest.fixture
def fork(clone):
    return Clone("fork")


@pytest.fixture
def judge(write):
    """The diagnostics for a config under the miniature itself, whose worker all such tests share."""
    import prime_configs as pc

    def judge(text, *args, kind="rl", **options):
        return pc.check(pc.schema_for(kind, MINIATURE), write("rl.toml", text), args=args, **options)

    return judge
