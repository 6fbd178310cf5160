"""Rewrites a config for a newer release, and proves the result before offering it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import tomli

from prime_configs.core.diagnostics import ConfigError, Diagnostic
from prime_configs.core.display import listed, shown
from prime_configs.core.findings import Finding
from prime_configs.core.paths import as_path
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import Policy
from prime_configs.loading.locating import in_reading_order, locate
from prime_configs.loading.stack import Stack
from prime_configs.migrations import reporting
from prime_configs.migrations.editor import edit
from prime_configs.migrations.layout import comments_of
from prime_configs.releases import RELEASES, find_release, schema_for
from prime_configs.releases.choosing import is_marked_partial
from prime_configs.releases.kinds import Detection, detect_kind
from prime_configs.releases.upgrading.draft import Draft, same
from prime_configs.releases.upgrading.history import OLDEST, number, steps_to, versions

_BYTE_ORDER_MARK = "\ufeff"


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


def migrate(
    text: str,
    to: str,
    kind: str | None = None,
    *,
    written_for: str | None = None,
    partial: bool = False,
    allow_keys: Iterable[str] = (),
) -> Migration:
    """Rewrite TOML for the release `to`, keeping its comments and layout. Raises ConfigError if it is not TOML.

    `written_for` is the version of prime-rl that the text ran under; it only narrows `defaults`.
    With `partial`, the text is an overlay: what it leaves out is neither demanded nor assumed.
    `allow_keys` are dotted keys to accept although the target lacks them.
    """
    if not isinstance(text, str):
        raise TypeError(f"this takes the text of a file, not {type(text).__name__}")
    document = Document(text.removeprefix(_BYTE_ORDER_MARK), "toml", "<string>")
    policy = Policy(partial=partial or is_marked_partial(document.text), allow_keys=tuple(map(as_path, allow_keys)))
    migration = migrate_document(document, to, kind, written_for, policy)
    return replace(migration, text=_BYTE_ORDER_MARK * text.startswith(_BYTE_ORDER_MARK) + migration.text)


def migrate_document(
    document: Document, to: str, kind: str | None, written_for: str | None, policy: Policy
) -> Migration:
    target = find_release(to).name
    source = find_source(written_for, target)
    detection = detect_kind(document.data, document.file or "") if kind is None else Detection(kind)
    kind = detection.kind
    stack = Stack(schema_for(kind, target))
    stack.add_sources([document])

    draft = Draft(document.data, kind, target, partial=policy.partial)
    for step in steps_to(target):
        step.apply(draft)
    text = _rewritten(document, draft)
    manual = list(reporting.open_points(draft, policy.allow_keys))
    if text is None:
        message = "the changes cannot be made safely in this file's layout"
        manual.append(Finding("error", "manual", message, (), "make them by hand; this is a bug in prime-configs"))
    changes = list(reporting.changes(draft))
    if (doubt := detection.doubt) and (changes or manual):
        changes.append(doubt)

    def located(findings: Iterable[Finding]) -> tuple[Diagnostic, ...]:
        return in_reading_order((locate(finding, stack) for finding in findings), stack)

    defaults = () if policy.partial else located(reporting.changed_defaults(draft, source))
    return Migration(document.text if text is None else text, kind, located(changes), located(manual), defaults)


def find_source(version: str | None, target: str) -> str:
    """The version that `0.7`, `0.7.0`, `v0.7.0` or a tag names, or the oldest. Raises ConfigError."""
    if version is None:
        return OLDEST
    known = [known for known in versions() if number(known) <= number(target)]
    name = next((name for name, release in RELEASES.items() if release.tag == version), str(version))
    for candidate in known:
        if name.removeprefix("v") in (candidate, candidate.removesuffix(".0")):
            return candidate
    message = f"a file that moves to {target} was written for {listed(known)}, not {shown(version)}"
    raise ConfigError.of("unsupported-release", message)


def _rewritten(document: Document, draft: Draft) -> str | None:
    """The text that says what the draft does, with all the old comments; None if the editor fails to give that."""
    if same(document.data, draft.table):
        return document.text
    text = edit(document.text, document.data, draft.table, draft.destinations())
    try:
        is_faithful = same(tomli.loads(text), draft.table)
    except tomli.TOMLDecodeError:
        return None
    return text if is_faithful and Counter(comments_of(text)) == Counter(comments_of(document.text)) else None
