"""Puts what happened to a draft into words. Each finding points at a key of the file as it was written."""

import re
from collections.abc import Iterator
from typing import Any

from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.errors.finding import Finding, Mention
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, as_path, leaves, lookup, same
from prime_configs.core.tables import plain
from prime_configs.releases.history.draft import Change, Draft, KeyId, described
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.messages import OLD_KEY
from prime_configs.releases.history.versions import steps_between
from prime_configs.stacks.prime_rl.checkout import Checkout

_REFERENCE = re.compile(r"\$\{([\w.-]+)\}")


def changes(draft: Draft, own: dict[str, Any]) -> Iterator[Finding]:
    """A note for each change that leaves the run as it was, and a warning for each that does not.

    `own` is what the top layer holds afterwards.
    """
    destinations = draft.destinations()
    for key, change in draft.changes.items():
        if change.is_removal and not key.is_written and not change.effects:
            continue  # One step added it, and a later one took it away.
        now = (*destinations[key.origin], *key.rest) if key.origin in destinations else change.path
        if not (key.is_written or change.is_removal or change.effects) and lookup(own, now) is ABSENT:
            continue  # It was added to a base.
        message = _what_happened(draft, key, change, now)
        if change.effects:
            yield Finding("warning", "changes-run", f"{message}: {'; '.join(change.effects)}", change.cause)
        else:
            code = "removed" if change.is_removal else "rewritten"
            yield Finding("note", code, f"{message}: {change.reason}" if change.reason else message, change.cause)
    yield from draft.warnings


def _what_happened(draft: Draft, key: KeyId, change: Change, now: KeyPath) -> str:
    old, new = lookup(draft.original, key.origin), lookup(draft.table, now)
    if not key.is_written:
        return f"{shown_key(change.path)} is removed" if change.is_removal else f"{described(now, new)} is added"
    if change.is_removal:
        return f"{described(key.origin, old)} is removed"
    if new is ABSENT or same(old, new) or (described(now, old) == described(now, new) == shown_key(now)):
        return f"{shown_key(key.origin)} is now {shown_key(now)}"
    successor = shown(new, now) if now == key.origin else f"{shown_key(now)} = {shown(new, now)}"
    return f"{described(key.origin, old)} is now {successor}"


def unknown_base(draft: Draft) -> Iterator[Finding]:
    """A note that an old overlay could not be checked against its base's old keys."""
    effect = "so what its own migration adds or removes is not checked against this overlay"
    if draft.on_newer_base:
        message = f"the base is migrated already, {effect}"
        yield Finding("note", "unchecked", message, (), "restore the old base, and migrate both together")
    elif draft.partial and (draft.changes or not _is_current(draft)):
        message = f"the base is unknown, {effect}"
        yield Finding("note", "unchecked", message, (), "name it in a first line: # prime-configs: base FILE")


def _is_current(draft: Draft) -> bool:
    return not steps_between(draft.source.newest, draft.target)


def open_points(draft: Draft, allowed_keys: tuple[KeyPath, ...], *, partial: bool) -> Iterator[Finding]:
    """What a person must decide, and whatever else keeps the target from accepting the result."""
    for question in draft.questions.values():
        yield Finding("error", "manual", question.problem, question.cause, question.advice)
    yield from _broken_references(draft)
    schema, top = draft.target.schema(draft.kind), DraftKey(draft)
    release = draft.target.release
    for finding in resolve_table(schema, plain(draft.table), partial=partial, allowed_keys=allowed_keys).findings:
        involved = [top[path] for path in (finding.path, *(mention.path for mention in finding.mentions))]
        awaits_answer = bool(draft.questions) and (finding.code == OLD_KEY or any(map(_was_asked, involved)))
        if finding.severity == "error" and not awaits_answer:
            if finding.code == "unknown-key" and isinstance(release, Checkout):
                from prime_configs.migrations.removed_keys import with_history

                finding = with_history(finding, draft.kind, release)
            yield finding._replace(
                path=top[finding.path].written_at,
                mentions=tuple(_as_written(top[mention.path].id, mention) for mention in finding.mentions),
                hint="no step fits it as it stands, so change it by hand" if finding.code == OLD_KEY else finding.hint,
            )


def _broken_references(draft: Draft) -> Iterator[Finding]:
    for path, value in leaves(draft.table):
        for name in _REFERENCE.findall(value) if isinstance(value, str) else ():
            old = as_path(name)
            if lookup(draft.original, old) is not ABSENT and lookup(draft.table, old) is ABSENT:
                new = draft.destinations().get(old)
                message = f"{shown_key(path)} refers to {shown_key(old)}, which is {'moved' if new else 'removed'}"
                hint = f"write ${{{shown_key(new)}}}" if new else "write its value instead"
                yield Finding("error", "manual", message, DraftKey(draft, path).written_at, hint)


def _was_asked(key: DraftKey) -> bool:
    """Whether a question is about this key, about a table that it is in, or about a key in it."""
    above = (key.top[key.path[:depth]].id for depth in range(1, len(key.path)))
    return bool(key.path) and (key.draft.has_question_within(key.id) or any(at in key.draft.questions for at in above))


def _as_written(key: KeyId, mention: Mention) -> Mention:
    if mention.state != "written":
        return mention
    return mention._replace(path=key.origin) if key.is_written else mention._replace(state="derived")
