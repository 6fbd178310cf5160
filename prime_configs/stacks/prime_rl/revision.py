"""Copies a revision and its submodules from git's objects into our cache."""

import atexit
import contextlib
import os
import shutil
import tempfile

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown
from prime_configs.foreign.cache import cache_folder, mark_used, trim
from prime_configs.stacks.prime_rl.git import GitError, commit_of, git, is_repository
from prime_configs.stacks.prime_rl.tree import LIBRARIES, Tree, refusal

_MOST_TREES = 40
_LARGEST_FILE = 1024 * 1024


def tree_at(repository: str, revision: str) -> Tree:
    """The files of a repository at a revision, from our cache or else from git. Raises ConfigError."""
    if not is_repository(repository):
        message = f"{repository} is not the root of a git repository, so it has no revision {shown(revision)}"
        raise refusal(message, f"name the folder alone: {repository}")
    try:
        if (commit := commit_of(repository, revision)) is None:
            raise refusal(
                f"{repository} has no revision {shown(revision)}", f"fetch it: git -C {repository} fetch --tags"
            )
        links = {path: pinned for mode, pinned, _, path in _entries(repository, commit) if mode == "160000"}
        folders = _submodules(repository, commit, links) if links else {}
        root = _extracted(repository, commit)
    except GitError as error:
        raise refusal(f"{repository} cannot be read: {error}") from None
    stand_ins = [path for path, folder in folders.items() if folder == os.path.abspath(os.path.join(repository, path))]
    return Tree(
        root, {path: folder for path, folder in folders.items() if folder}, repository, commit, tuple(stand_ins)
    )


def _submodules(repository: str, commit: str, links: dict[str, str]) -> dict[str, str | None]:
    """The folder of each submodule in `links`, which has their paths and pinned commits."""
    shared = git(repository, "rev-parse", "--git-common-dir").decode().strip()
    common, names = os.path.abspath(os.path.join(repository, shared)), _names(repository, commit)
    return {path: _submodule(repository, common, path, names.get(path, []), pinned) for path, pinned in links.items()}


def _submodule(repository: str, common: str, path: str, names: list[str], pinned: str) -> str | None:
    """The folder with the submodule's files. One that git does not manage stands in as it is."""
    in_work_tree = os.path.abspath(os.path.join(repository, path))
    # A `git worktree` has its submodules' objects in the main work tree, or in the git directory that they share.
    places = [in_work_tree, os.path.join(os.path.dirname(common), path)]
    places += (os.path.join(common, "modules", name) for name in (path, *names))
    stores = list(filter(is_repository, dict.fromkeys(places)))
    for store in stores:
        if commit_of(store, pinned):
            return _extracted(store, pinned)
    if stores and os.path.basename(path) in LIBRARIES.values():
        message = f"that revision pins {path} at {pinned[:9]}, which {repository} does not have"
        raise refusal(message, f"fetch it: git -C {os.path.join(repository, path)} fetch origin {pinned}")
    return in_work_tree if not stores and os.path.isdir(in_work_tree) and os.listdir(in_work_tree) else None


def _names(repository: str, commit: str) -> dict[str, list[str]]:
    """What the revision calls the submodule at each path. git keeps its objects under that name."""
    try:
        listing = git(repository, "config", "--blob", f"{commit}:.gitmodules", "--get-regexp", r"\.path$").decode()
    except GitError:
        return {}
    names: dict[str, list[str]] = {}
    for key, _, path in (line.partition(".path ") for line in listing.splitlines()):
        names.setdefault(path, []).append(key.removeprefix("submodule."))
    return names


def _entries(repository: str, commit: str) -> list[tuple[str, str, str, str]]:
    """The mode, object, size and path of each file."""
    rows = (
        row.partition(b"\t") for row in git(repository, "ls-tree", "-rlz", "--full-tree", commit).split(b"\0") if row
    )
    return [(*(head.decode().split()[at] for at in (0, 2, 3)), os.fsdecode(path)) for head, _, path in rows]  # type: ignore[misc]


def _extracted(repository: str, commit: str) -> str:
    folder = os.path.join(_trees_folder(), commit)
    if not os.path.isdir(folder):
        unfinished = tempfile.mkdtemp(prefix=f"{commit}.", dir=os.path.dirname(folder))
        try:
            _write_files(repository, commit, unfinished)
            os.rename(unfinished, folder)
        except OSError as error:
            if not os.path.isdir(folder):  # Otherwise another process was quicker.
                raise refusal(f"the revision cannot be copied to {folder}: {error.strerror}") from None
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
        trim(os.path.dirname(folder), _MOST_TREES)
    mark_used(folder)
    return folder


def _write_files(repository: str, commit: str, folder: str) -> None:
    """Write a commit's files into a folder, without large ones, which are data, or links, which could lead out."""
    files = []
    for mode, blob, size, path in _entries(repository, commit):
        if not size.isdigit() and path.endswith(".py"):
            raise _incomplete(repository, path)
        if mode.startswith("100") and size.isdigit() and int(size) <= _LARGEST_FILE and ".." not in path.split("/"):
            files.append((blob, int(size), path))
    contents = git(repository, "cat-file", "--batch=", given="".join(f"{blob}\n" for blob, _, _ in files).encode())
    start = 1  # An empty line comes before each file, and a line end after it.
    for _, length, path in files:
        os.makedirs(os.path.dirname(target := os.path.join(folder, path)), exist_ok=True)
        with open(target, "wb") as file:
            file.write(contents[start : start + length])
        start += length + 2


def _incomplete(repository: str, path: str) -> ConfigError:
    hint = "it may be a partial clone, and nothing is fetched from here; check that revision out once"
    return refusal(f"{repository} lacks the content of {path} at that revision", hint)


def _trees_folder() -> str:
    folder = cache_folder("revisions")
    with contextlib.suppress(OSError):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    if os.access(folder, os.W_OK):
        return folder
    folder = tempfile.mkdtemp(prefix="prime-configs-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder
