"""What a migration is asked to do, and what comes of it."""

import os
from dataclasses import dataclass
from typing import NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.paths import KeyPath
from prime_configs.releases import RELEASES, Release, is_path
from prime_configs.releases.history.revisions import VERSIONS, Milestone, Revision, revision_of
from prime_configs.stacks.opening import SHARED


@dataclass(frozen=True)
class Migration:
    """The outcome of `migrate`. The lines in its diagnostics are those of the text that was given."""

    text: str
    """With every change that needs no decision. It is the same text if there is none."""
    kind: str
    changes: tuple[Diagnostic, ...]
    """A note for each change that leaves the run as it was, and a warning for each that does not."""
    manual: tuple[Diagnostic, ...]
    """What a person must decide or mend. Empty if the target accepts `text`."""
    defaults: tuple[Diagnostic, ...]
    """The changed defaults that the config relies on."""
    written_for: str | None = None
    """The version that `defaults` start from: the one that was given, or the oldest that the keys allow."""


class Options(NamedTuple):
    target: Revision
    source: Revision | None = None
    """None to tell it from the keys."""
    kind: str | None = None
    partial: bool | None = False
    """The lowest layer is itself an overlay. With None, that is not known."""
    keep_defaults: bool = False
    allow_keys: tuple[KeyPath, ...] = ()
    may_be_completed: bool = False
    """`partial` only comes from the lowest file's marker, so an overlay on it may be a whole run."""
    presumes_whole: bool = False
    """Where `partial` is None, a file that lacks a part of a whole config is taken to be whole too."""


def find_target(release: str | os.PathLike[str] | Release) -> Revision:
    """The revision of a release, which may be given by its name or path. Raises ConfigError."""
    return revision_of(release if isinstance(release, Release) else SHARED.release(release))


def find_source(version: str | os.PathLike[str] | Release | None, target: Revision) -> Revision | None:
    """The version that `0.7`, `0.7.0`, `v0.7.0` or a tag names, or a checkout. Raises ConfigError."""
    if version is None:
        return None
    if isinstance(version, (os.PathLike, Release)) or is_path(str(version)):
        return find_target(version)
    known = [known for known in VERSIONS if target.reached(Milestone(known))]
    name = next((name for name, release in RELEASES.items() if release.tag == version), str(version))
    if (source := Revision(name.removeprefix("v")).version) in known:
        return revision_of(str(source))
    message = f"a file that moves to {target} was written for {listed(known)}, not {shown(version)}"
    raise ConfigError.of("unsupported-release", message)
