"""The miniature of a later prime-rl. Import `later` into a test module to use it."""

import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def later(tmp_path_factory):
    """The path of a checkout at about 0.11, for `--release`. All tests share it, so none may change it."""
    root = tmp_path_factory.getbasetemp() / "later-prime-rl"
    if not root.exists():  # Each module that imports the fixture has a copy of it.
        bytecode = shutil.ignore_patterns("__pycache__")
        shutil.copytree(HERE / "later_miniature", root, ignore=bytecode)
        shutil.copytree(HERE / "miniature" / "deps", root / "deps", ignore=bytecode)
    return str(root)
