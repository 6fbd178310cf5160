"""Copies a revision and its submodules from git's objects into our cache."""

import atexit
import contextlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import shown
from prime_configs.foreign.cache import cache_folder, delete, mark_used, trim
from prime_configs.stacks.git import GitError, commit_of, git, is_repository
from prime_configs.stacks.prime_rl.tree import LIBRARIES, Tree, refusal

_MOST_TREES = 40
_LARGEST_FILE = 1024 * 1024
_LINK, _SUBMODULE = "120000", "160000"


class _Entry(NamedTuple):
    """A line of `git ls-tree`. Its size is no number for a submodule, or if a partial clone lacks the content."""

    mode: str
    type: str
    id: str
    size: str
    path: str

    @property
    def is_kept(self) -> bool:
        """A large file is data, and on Windows a link takes a privilege."""
        is_small = self.size.isdigit() and int(self.size) <= _LARGEST_FILE
        return is_small and ".." not in self.path.split("/") and (self.mode != _LINK or os.name != "nt")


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
        entries = _entries(repository, commit)
        pins = {entry.path: entry.id for entry in entries if entry.mode == _SUBMODULE}
        folders = _submodules(repository, commit, pins) if pins else {}
        root = _extracted(repository, commit, entries, folders)
    except GitError as error:
        raise refusal(f"{repository} cannot be read: {error}") from None
    stand_ins = [path for path, folder in folders.items() if folder == os.path.abspath(os.path.join(repository, path))]
    return Tree(root, folders, repository, commit, tuple(stand_ins))


def _submodules(repository: str, commit: str, pins: dict[str, str]) -> dict[str, str]:
    """The folder of each submodule that is there. `pins` has their paths and commits."""
    shared = git(repository, "rev-parse", "--git-common-dir").decode().strip()
    common, names = os.path.abspath(os.path.join(repository, shared)), _names(repository, commit)
    folders = {path: _submodule(repository, common, path, names.get(path, []), pinned) for path, pinned in pins.items()}
    return {path: folder for path, folder in folders.items() if folder}


def _submodule(repository: str, common: str, path: str, names: list[str], pinned: str) -> str | None:
    """The folder with the submodule's files. One that git does not manage stands in as it is."""
    in_work_tree = os.path.abspath(os.path.join(repository, path))
    # A `git worktree` has its submodules' objects in the main work tree, or in the git directory that they share.
    places = [in_work_tree, os.path.join(os.path.dirname(common), path)]
    places += (os.path.join(common, "modules", name) for name in (path, *names))
    stores = list(filter(is_repository, dict.fromkeys(places)))
    for store in stores:
        if commit_of(store, pinned):
            return _extracted(store, pinned, _entries(store, pinned))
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


def _entries(repository: str, commit: str) -> list[_Entry]:
    listing = os.fsdecode(git(repository, "ls-tree", "-rlz", "--full-tree", commit))
    rows = (row.partition("\t") for row in listing.split("\0") if row)
    return [_Entry._make([*head.split(), path]) for head, _, path in rows]


def _extracted(repository: str, commit: str, entries: list[_Entry], submodules: Mapping[str, str] = {}) -> str:
    """The folder in our cache that has a commit's files. One that has lost any, as to a cleaning job, is made anew."""
    folder, kept = os.path.join(_trees_folder(), commit), [entry for entry in entries if entry.is_kept]
    was_there = os.path.isdir(folder)
    if not (was_there and _has_all(folder, kept)):
        if lacking := next((one.path for one in entries if not one.size.isdigit() and one.path.endswith(".py")), None):
            raise _incomplete(repository, lacking)
        if was_there:
            delete(folder)
        unfinished = tempfile.mkdtemp(prefix=f"{commit}.", dir=os.path.dirname(folder))
        try:
            _write_files(repository, kept, Tree(unfinished, submodules))
            os.rename(unfinished, folder)
        except OSError as error:
            if not _has_all(folder, kept):  # Otherwise another process was quicker.
                raise refusal(f"the revision cannot be copied to {folder}: {error.strerror}") from None
        finally:
            shutil.rmtree(unfinished, ignore_errors=True)
        trim(os.path.dirname(folder), _MOST_TREES)
    mark_used(folder)
    return folder


def _has_all(folder: str, entries: list[_Entry]) -> bool:
    try:
        sizes = [os.lstat(f"{folder}/{entry.path}").st_size for entry in entries]
    except OSError:
        return False
    return all(entry.mode == _LINK or size == int(entry.size) for entry, size in zip(entries, sizes, strict=True))


def _write_files(repository: str, entries: list[_Entry], tree: Tree) -> None:
    contents = git(repository, "cat-file", "--batch=", given="".join(f"{entry.id}\n" for entry in entries).encode())
    start, links = 1, {}  # An empty line comes before each file, and a line end after it.
    for entry in entries:
        content = contents[start : start + int(entry.size)]
        start += len(content) + 2
        os.makedirs(os.path.dirname(target := os.path.join(tree.root, entry.path)), exist_ok=True)
        if entry.mode == _LINK:
            links[target] = os.path.normpath(os.path.join(os.path.dirname(entry.path), os.fsdecode(content)))
        else:
            with open(target, "wb") as file:
                file.write(content)
    for link, path in links.items():  # Last, so that nothing is written through one.
        leads_out = os.path.isabs(path) or path.split("/")[0] == ".."
        target = tree.folder("outside-the-revision" if leads_out else path)
        os.symlink(os.path.relpath(target, os.path.dirname(link)) if target.startswith(tree.root) else target, link)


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
