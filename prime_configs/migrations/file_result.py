"""What became of one file in a batch of migrations."""

from dataclasses import dataclass
from typing import Any

from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import printable
from prime_configs.core.errors.secrets import mask_line
from prime_configs.migrations.options import Migration
from prime_configs.migrations.patches import unified_diff


@dataclass
class FileResult:
    file: str
    """Empty for the flags of a launch line."""
    migration: Migration | None = None
    """None if the file cannot be read."""
    old_text: str = ""
    errors: tuple[Diagnostic, ...] = ()
    """Why it cannot be read or written."""
    written: bool = False
    waits_for: str | None = None
    """The base or overlay that keeps it from being written."""

    @property
    def name(self) -> str:
        return printable(self.file) or "flags"

    @property
    def outcome(self) -> str:
        if self.migration is None or self.errors:
            return "failed"
        if self.migration.manual:
            return "manual"
        return "unchanged" if self.migration.text == self.old_text else "migrated"

    def diff(self) -> str:
        return unified_diff(self.old_text, self.migration.text, self.file) if self.migration and self.file else ""

    def as_json(self, release: str) -> dict[str, Any]:
        found = self.migration
        groups = (found.changes, found.manual, found.defaults) if found else ((), (), ())
        lists = zip(("changes", "manual", "defaults", "errors"), (*groups, self.errors), strict=True)
        return {
            "file": self.file or None,
            "kind": found and found.kind,
            "release": release,
            "written_for": found and found.written_for,
            "outcome": self.outcome,
            "written": self.written,
            "diff": self.diff(),
            **({"flags": mask_line(found.text)} if found and not self.file else {}),
            **{name: [item.as_json() for item in items] for name, items in lists},
        }
