"""Reads a repository with git. Nothing is fetched, and nothing in it is written."""

import functools
import os
import subprocess
import weakref
from collections.abc import Callable
from subprocess import PIPE
from typing import NamedTuple

# A partial clone would fetch the objects that it lacks, and `status` would refresh the index.
_SETTINGS = ("-c", "protocol.allow=never", "-c", "core.fsmonitor=false", "--no-optional-locks")
_CODE_FOLDERS = ("src/", "packages/", "deps/", "environments/")


class GitError(Exception):
    """git failed, or is not installed. The text is the first line of its complaint."""


def git(repository: str, *arguments: str, given: bytes = b"") -> bytes:
    """What git prints. `repository` is a work tree's root or a git directory, never a folder inside one."""
    return _output_of(_start(repository, *arguments), given)


def _start(repository: str, *arguments: str) -> "subprocess.Popen[bytes]":
    own = os.path.join(repository, ".git")
    where = ("-C", repository) if os.path.exists(own) else (f"--git-dir={repository}", f"--work-tree={repository}")
    # Inside a hook, these variables point at the repository that is being committed to.
    environment = {name: value for name, value in os.environ.items() if not _names_a_repository(name)}
    environment |= {"GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}  # `commit_of` reads its words.
    try:
        command = ["git", *_SETTINGS, *where, *arguments]
        return subprocess.Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, env=environment)
    except OSError:
        raise GitError("git is not installed") from None


def _output_of(process: "subprocess.Popen[bytes]", given: bytes = b"") -> bytes:
    with process:
        printed, complaint = process.communicate(given)
    if process.returncode:
        raise GitError(complaint.decode(errors="replace").strip().partition("\n")[0].removeprefix("fatal: "))
    return printed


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
    """Where a work tree stands. An untracked file is a change if it is among the code, not if it is an output."""

    commit: str | None = None
    has_local_changes: bool = False


def ask_for_state(root: str) -> Callable[[], State]:
    """Start `git status`, which takes as long as a warm check, and return a function that waits for its answer."""
    if not os.path.exists(os.path.join(root, ".git")):
        return State
    try:
        process = _start(root, "status", "--porcelain=v2", "--branch", "--ignore-submodules=none")
    except GitError:
        return State
    answer = functools.cache(lambda: _state_in(process))
    weakref.finalize(answer, process.__exit__, None, None, None)  # Nobody may ever call it.
    return answer


def _state_in(status: "subprocess.Popen[bytes]") -> State:
    try:
        lines = _output_of(status).decode().splitlines()
    except (GitError, UnicodeError):
        return State()
    commit = next((line.split()[2] for line in lines if line.startswith("# branch.oid ")), "(initial)")
    changes = [line for line in lines if line[0] != "#" and (line[0] != "?" or line[2:].startswith(_CODE_FOLDERS))]
    return State(None if commit == "(initial)" else commit, bool(changes))
