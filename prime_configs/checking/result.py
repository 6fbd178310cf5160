"""What a check gives for one config or launch, as a plain record."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from prime_configs.checking.usage import UsageError
from prime_configs.core.errors.diagnostic import ConfigError, Diagnostic, NotChecked
from prime_configs.core.errors.formatting import shortened


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one config or launch, with all that there is to say of it."""

    ok: bool
    """There is no error and, under `strict`, no warning. Under `complete`, nothing is left unchecked either."""
    diagnostics: tuple[Diagnostic, ...]
    files: tuple[str, ...] = ()
    """Those that were merged, weakest first."""
    kind: str | None = None
    """None if the check did not get far enough to tell, as for the two below."""
    release: str | None = None
    release_reason: str | None = None
    details: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """What only some results have: `dialect`, and for a checkout `commit` and `local_changes`."""
    script: str | None = None
    """The script that has the launch, if one does."""
    line: int | None = None
    """Where the launch starts in that script."""
    not_checked: tuple[NotChecked, ...] = ()

    def as_json(self) -> dict[str, Any]:
        """Its entry of `results` in what `validate --json` prints."""
        diagnostics = [item.as_json() | {"related": list(item.related)} for item in self.diagnostics]
        place = {"script": self.script, "line": self.line} if self.script else {}
        not_checked = [item._asdict() for item in self.not_checked]
        return subject_of(self) | {"ok": self.ok, "diagnostics": diagnostics, "not_checked": not_checked} | place


def subject_of(result: Result) -> dict[str, Any]:
    """What was judged and as what, for JSON."""
    judged_as = {"kind": result.kind, "release": result.release, "release_reason": result.release_reason}
    return {"files": list(result.files), **judged_as, **result.details}


def failure(diagnostics: Sequence[Diagnostic]) -> Result:
    """The result for errors that come before any verdict."""
    files = dict.fromkeys(item.file for item in diagnostics if item.file)
    return Result(ok=False, diagnostics=tuple(diagnostics), files=tuple(files))


def diagnostics_of(error: ConfigError | UsageError | OSError) -> Sequence[Diagnostic]:
    """Why a check could not go on."""
    if isinstance(error, ConfigError):
        return error.diagnostics
    if isinstance(error, UsageError):
        return [Diagnostic("error", "bad-usage", str(error))]
    if isinstance(error, FileNotFoundError) and _is_working_folder_gone():
        return [Diagnostic("error", "system", "the working folder has been deleted; change to one that exists")]
    reason = f"{error.filename}: {error.strerror}" if error.filename else str(error)
    return [Diagnostic("error", "system", shortened(reason, 500))]


def _is_working_folder_gone() -> bool:
    try:
        os.getcwd()
    except FileNotFoundError:
        return True
    return False
