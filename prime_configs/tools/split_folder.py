"""The folder that `show --split` writes to. A list of checksums tells its untouched files from anyone's work."""

import hashlib
import os
import re
from collections.abc import Mapping

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.loading.saving.atomic import replaceable, write_atomically

CHECKSUMS = ".split-checksums"
PART = r"(?:trainer|orchestrator|inference|envs/(?:train|eval)/[^/\\\n]+)\.(?:toml|json)"
_OLD_PARTS = ("trainer.toml", "orchestrator.toml", "inference.toml")
_OLD_HEADER = b"# Written by prime-configs show --split.\n"
"""How the files began before there were checksums."""


def replace_parts(folder: str, texts: Mapping[str, str]) -> list[str]:
    """Write `texts` by their file names, delete the earlier parts that they lack, and return the paths of those.

    Raises ConfigError, before it changes anything, if that would lose an edit or someone else's file.
    """
    contents = {name: text.encode() for name, text in texts.items()}
    recorded = _recorded_checksums(folder)
    stale, problems = [], []
    for name in dict.fromkeys([*contents, *recorded]):
        path = os.path.join(folder, name)
        if not (replaceable(path) or os.path.lexists(path)):
            continue
        found = _read(path)
        if found != contents.get(name) and _checksum(found) not in recorded.get(name, ()):
            reason = "was edited since --split wrote it" if name in recorded else "was not written by --split"
            hint = "move it, or choose another folder"
            problems.append(
                Diagnostic("error", "exists", f"this file is in the way, and {reason}", file=path, hint=hint)
            )
        elif name not in contents:
            stale.append(path)
    if problems:
        raise ConfigError(problems)

    new = {name: {_checksum(content)} for name, content in contents.items()}
    os.makedirs(folder or ".", exist_ok=True)
    # With both versions on record, a run that is cut short leaves nothing that looks edited.
    _record(folder, {name: recorded.get(name, set()) | new.get(name, set()) for name in recorded | new})
    for name, content in contents.items():
        path = os.path.join(folder, name)
        os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
        write_atomically(path, content)
    for path in stale:
        os.unlink(path)
    _record(folder, new)
    return stale


def _recorded_checksums(folder: str) -> dict[str, set[str]]:
    listing = _read(os.path.join(folder, CHECKSUMS)).decode(errors="replace")
    if not listing:
        old = {name: _read(os.path.join(folder, name)) for name in _OLD_PARTS}
        return {name: {_checksum(content)} for name, content in old.items() if content.startswith(_OLD_HEADER)}
    recorded: dict[str, set[str]] = {}
    for checksum, name in re.findall(rf"^(\w+)  ({PART})\r?$", listing, re.MULTILINE):
        recorded.setdefault(name, set()).add(checksum)
    return recorded


def _record(folder: str, checksums: Mapping[str, set[str]]) -> None:
    """In the format of `sha256sum`."""
    lines = (f"{checksum}  {name}\n" for name, versions in checksums.items() for checksum in sorted(versions))
    write_atomically(os.path.join(folder, CHECKSUMS), "".join(lines).encode())


def _read(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
