"""The changed defaults that a migrated config relies on: reported, or undone by writing their old values."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import listed, shown, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, lookup, pattern_of, with_value
from prime_configs.core.tables import plain
from prime_configs.migrations.overlay import resolved_values
from prime_configs.releases.history.draft import Draft, described
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import VERSIONS, Milestone
from prime_configs.releases.history.versions import defaults_between

_MOST_NAMED = 3


class _Reliance(NamedTuple):
    """One changed default, as it bears on one draft."""

    keys: Sequence[DraftKey]
    story: str
    old_values: Sequence[tuple[DraftKey, Any]]
    is_certain: bool
    """The config is known to be from before the change."""


def changed_defaults(draft: Draft, allow_keys: tuple[KeyPath, ...]) -> Iterator[Finding]:
    for keys, story, _, _ in _reliances(draft, allow_keys):
        names = [shown_key(key.path) for key in keys]
        if len(names) > _MOST_NAMED:
            names[1:] = [f"{len(names) - 1} more like it"]
        first = keys[0].id
        yield Finding(
            "note", "changed-default", f"{listed(names, 'and')}: {story}", draft.written_key(first.origin) + first.rest
        )


def keep_defaults(draft: Draft, allow_keys: tuple[KeyPath, ...]) -> Iterator[Finding]:
    """Writes the old values that the target accepts.

    Asks for the version if a default may have changed before the config was written.
    """
    unknown: list[DraftKey] = []
    for _, _, values, is_certain in _reliances(draft, allow_keys):
        if not is_certain:
            unknown += [key for key, _ in values]
            continue
        # Some are only accepted together, such as the transports of the trainer and of the orchestrator.
        is_refused = bool(values and _refusal(draft, values, allow_keys))
        for key, value in values:
            if is_refused and (reason := _refusal(draft, [(key, value)], allow_keys)):
                message = f"{described(key.path, value)} cannot be kept: {reason}"
                draft.warnings.append(Finding("warning", "changes-run", message, key.written_at))
            else:
                key.add(value, because=key)
    if unknown:
        message = f"the keys do not tell which default of {shown_key(unknown[0].path)} this was written for"
        yield Finding("error", "manual", message, (), "name the version that you ran with --from")


def _refusal(draft: Draft, values: Sequence[tuple[DraftKey, Any]], allow_keys: tuple[KeyPath, ...]) -> str | None:
    """The first error that these values would add to those of the draft."""

    def errors(table: dict[str, Any]) -> list[str]:
        findings = resolve_table(draft.target.schema(draft.kind), table, allowed_keys=allow_keys).findings
        return [finding.message for finding in findings if finding.severity == "error"]

    table = plain(draft.table)
    for key, value in values:
        if any(isinstance(part, int) and lookup(table, key.path[:at]) is ABSENT for at, part in enumerate(key.path)):
            return "it is in a default list; write that list out to keep it"
        table = with_value(table, key.path, value)
    known = errors(plain(draft.table)) if (found := errors(table)) else []
    return next((message for message in found if message not in known), None)


def _reliances(draft: Draft, allow_keys: tuple[KeyPath, ...]) -> Iterator[_Reliance]:
    """Yield each changed default that a draft relies on. Each sees the old values written for those before it."""
    (oldest, newest), listed_keys = draft.source, set()
    for default in defaults_between(oldest, draft.target):
        if keys := default.relied_on(draft):
            listed_keys |= {key.path for key in keys}
            yield _Reliance(keys, default.story, default.old_values(draft), not newest.reached(default.milestone))
    if draft.target.version is not None:
        return

    from prime_configs.migrations.unlisted_defaults import UnlistedDefault, unlisted_defaults

    groups: dict[KeyPath, list[UnlistedDefault]] = {}
    for found in unlisted_defaults(draft, resolved_values(draft, draft.table, allow_keys)):
        if found.key.path not in listed_keys:
            groups.setdefault(pattern_of(found.key.path), []).append(found)
    is_certain = newest.version is None or not newest.reached(Milestone(VERSIONS[-1]))
    for group in groups.values():
        key, before, after, baseline = group[0]
        story = f"{shown(before, key.path)} -> {shown(after, key.path)} (after {baseline})"
        yield _Reliance([found.key for found in group], story, [(found.key, before) for found in group], is_certain)
