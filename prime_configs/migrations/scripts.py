"""Rewrites the old flags in a launch script."""

from collections.abc import Mapping

from prime_configs.checking.fixing import fix_all, results_with
from prime_configs.checking.workspace import Workspace
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.migrations.options import Migration

_NEEDS_A_PERSON = ("old-key", "other-release", "unknown-key", "nothing-to-check")


def migrate_script(path: str, text: str, workspace: Workspace, migrated: Mapping[str, str]) -> Migration:
    """Rename each flag whose meaning is kept. `migrated` has the new texts of the files that it may launch."""
    texts, applied, results = fix_all(
        lambda texts: results_with(workspace, [path], {**migrated, **texts}),
        lambda _: text,
        lambda item, edit: item.code == "old-key" and edit.changes[0].file == path,
    )
    changes = [Diagnostic("note", "rewritten", item.message, item.path, path, item.line) for item, _ in applied]
    left = [item for result in results for item in result.diagnostics]
    skipped = (item for item in left if item.unchecked == "the launch")
    changes += [Diagnostic("note", "unchecked", item.message, None, path, item.line) for item in skipped]
    manual = dict.fromkeys(item for item in left if item.severity == "error" and item.code in _NEEDS_A_PERSON)
    kind = next((result.kind for result in results if result.kind), "script")
    return Migration(texts.get(path, text), kind, tuple(dict.fromkeys(changes)), tuple(manual), ())
