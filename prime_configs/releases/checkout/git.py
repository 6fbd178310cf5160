"""Reads a repository with git. Nothing is fetched, and nothing in it is written."""

import os
import subprocess
from typing import NamedTuple

# A partial clone would fetch the objects that it lacks, and `status` would refresh the index.
_SETTINGS = ("-c", "protocol.allow=never", "-c", "core.fsmonitor=false", "--no-optional-locks")
_CODE_FOLDERS = ("src/", "packages/", "deps/", "environments/")


class GitError(Exception):
    """Its text is git's first line."""


def git(repository: str, *arguments: str, given: bytes = b"") -> bytes:
    """What git prints. `repository` is a work tree's root or a git directory, never a folder inside one."""
    own = os.path.join(repository, ".git")
    where = ("-C", repository) if os.path.exists(own) else (f"--git-dir={repository}", f"--work-tree={repository}")
    # Inside a hook, these variables point at the repository that is being committed to.
    environment = {name: value for name, value in os.environ.items() if not _names_a_repository(name)}
    try:
        done = subprocess.run(
            ["git", *_SETTINGS, *where, *arguments],
            input=given,
            capture_output=True,
            env=environment | {"GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"},  # `commit_of` reads its words.
        )
    except OSError:
        raise GitError("git is not installed") from None
    if done.returncode:
        raise GitError(done.stderr.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: "))
    return done.stdout


def _names_a_repository(variable: str) -> bool:
    return variable in ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


def is_repository(folder: str) -> bool:
    is_bare = all(os.path.exists(os.path.join(folder, name)) for name in ("HEAD", "objects", "refs"))
    return is_bare or os.path.exists(os.path.join(folder, ".git"))


def commit_of(repository: str, revision: str) -> str | None:
    try:
        return git(repository, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    except GitError as error:
        if "single revision" in str(error):
            return None
        raise


class State(NamedTuple):
    commit: str | None = None
    has_local_changes: bool = False


def state_of(root: str) -> State:
    """Of a work tree. An untracked file counts if it is among the code, and not if it is a config or an output."""
    if not os.path.exists(os.path.join(root, ".git")):
        return State()
    try:
        lines = git(root, "status", "--porcelain=v2", "--branch", "--ignore-submodules=none").decode().splitlines()
    except (GitError, UnicodeError):
        return State()
    commit = next((line.split()[2] for line in lines if line.startswith("# branch.oid ")), "(initial)")
    changes = [line for line in lines if line[0] != "#" and (line[0] != "?" or line[2:].startswith(_CODE_FOLDERS))]
    return State(None if commit == "(initial)" else commit, bool(changes))
