"""Packages that are installed: in a checkout's `.venv`, or beside us. Their files are read, and none is run."""

import functools
import glob
import os
import re
import sys
from collections.abc import Iterator
from typing import NamedTuple


def site_folders(repository: str) -> list[str]:
    venv = glob.escape(os.path.join(repository, ".venv"))
    return sorted(glob.glob(f"{venv}/lib/python*/site-packages")) + glob.glob(f"{venv}/Lib/site-packages")


def venv_python(repository: str) -> str | None:
    """The `.venv`'s interpreter, if it has what a worker needs."""
    if not any(os.path.isdir(os.path.join(site, "pydantic")) for site in site_folders(repository)):
        return None
    found = (os.path.join(repository, ".venv", *path) for path in (("bin", "python"), ("Scripts", "python.exe")))
    return next(filter(os.path.exists, found), None)


def editable_folders(site: str) -> Iterator[str]:
    """Where the editable installs have their code: a `.pth` file says, or a finder that setuptools wrote."""
    for file in sorted(glob.glob(os.path.join(glob.escape(site), "*.pth"))):
        paths = (line.strip() for line in _text(file).splitlines() if not line.startswith(("#", "import")))
        yield from filter(os.path.isdir, (os.path.normpath(os.path.join(site, path)) for path in paths if path))
    for file in sorted(glob.glob(os.path.join(glob.escape(site), "__editable__*finder.py"))):
        mapping = re.search(r"(?m)^MAPPING\b.*", _text(file))
        yield from map(os.path.dirname, re.findall(r"': '([^']+)'", mapping[0] if mapping else ""))


@functools.cache
def plugins_in(site: str) -> frozenset[str]:
    """The installed packages that build on verifiers."""
    records = glob.glob(os.path.join(glob.escape(site), "*.dist-info", "METADATA"))
    plugins = (path for path in records if re.search(r"(?m)^Requires-Dist: verifiers\b", _text(path)))
    return frozenset(os.path.basename(os.path.dirname(path)).partition("-")[0].lower() for path in plugins)


class Installation(NamedTuple):
    version: str
    folder: str
    """Its checkout if it is editable, and otherwise the folder of installed packages."""


def installed_prime_rl() -> Installation | None:
    """The prime-rl that this Python would import. `importlib.metadata` would take a tenth of a whole run to load."""
    for site in (folder or "." for folder in sys.path):
        try:
            names = [name for name in os.listdir(site) if name.startswith("prime")]
        except OSError:
            continue
        for name in sorted(names, key=len):
            if re.fullmatch(r"prime[_-]rl([_-]configs)?(-.*\.dist-info|(-.*)?\.egg-info)", name, re.IGNORECASE):
                return _installation(site, os.path.join(site, name))
    return None


def _installation(site: str, record: str) -> Installation:
    import json
    from urllib.parse import unquote, urlsplit

    metadata = _text(os.path.join(record, "METADATA")) or _text(os.path.join(record, "PKG-INFO"))
    version = re.search(r"(?m)^Version: (\S+)", metadata)
    try:
        origin = json.loads(_text(os.path.join(record, "direct_url.json")))
        folder = unquote(urlsplit(origin["url"]).path) if origin["dir_info"]["editable"] else site
    except (ValueError, KeyError, TypeError):
        folder = site
    is_slim = os.path.basename(os.path.dirname(folder)) == "packages"
    return Installation(version[1] if version else "", os.path.dirname(os.path.dirname(folder)) if is_slim else folder)


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""
