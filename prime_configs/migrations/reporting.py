"""Puts what happened to a draft into words. Each finding points at a key of the file as it was written."""

from collections.abc import Iterator

from prime_configs.core.display import listed, shown, shown_key
from prime_configs.core.findings import Finding, Mention
from prime_configs.core.paths import ABSENT, KeyPath, lookup, starts_with
from prime_configs.core.resolving import Resolution
from prime_configs.core.tables import plain
from prime_configs.releases import schema_for
from prime_configs.releases.upgrading.draft import Address, Change, Draft, Spot, described, same
from prime_configs.releases.upgrading.explaining import OLD_KEY
from prime_configs.releases.upgrading.history import defaults_between

_MOST_NAMED = 3


def changes(draft: Draft) -> Iterator[Finding]:
    """A note for each change that leaves the run as it was, and a warning for each that does not."""
    destinations = draft.destinations()
    for address, change in draft.changes.items():
        if change.is_removal and address.rest:
            continue  # One step added it, and a later one took it away.
        written, rest = address
        now = (*destinations[written], *rest) if written in destinations else change.path
        message = _what_happened(draft, address, change, now)
        if change.effects:
            yield Finding("warning", "changes-run", f"{message}: {'; '.join(change.effects)}", change.cause)
        else:
            code = "removed" if change.is_removal else "rewritten"
            yield Finding("note", code, f"{message}: {change.reason}" if change.reason else message, change.cause)


def _what_happened(draft: Draft, address: Address, change: Change, now: KeyPath) -> str:
    old, new = lookup(draft.original, address.written), lookup(draft.table, now)
    if address.rest:
        return f"{described(now, new)} is added"
    if change.is_removal:
        return f"{described(address.written, old)} is removed"
    if new is ABSENT or same(old, new) or (described(now, old) == described(now, new) == shown_key(now)):
        return f"{shown_key(address.written)} is now {shown_key(now)}"
    successor = shown(new, now) if now == address.written else f"{shown_key(now)} = {shown(new, now)}"
    return f"{described(address.written, old)} is now {successor}"


def open_points(draft: Draft, allowed_keys: tuple[KeyPath, ...]) -> Iterator[Finding]:
    """What a person must decide, and whatever else keeps the target from accepting the result."""
    for question in draft.questions.values():
        yield Finding("error", "manual", question.problem, question.cause, question.advice)
    schema = schema_for(draft.kind, draft.target)
    resolution = Resolution(schema, plain(draft.table), partial=draft.partial, allowed_keys=allowed_keys)
    for finding in resolution.findings:
        involved = [finding.path, *(mention.path for mention in finding.mentions)]
        awaits_answer = finding.code == OLD_KEY and draft.questions
        if finding.severity == "error" and not (awaits_answer or any(_was_asked(draft.top[key]) for key in involved)):
            yield finding._replace(
                path=draft.top[finding.path].written_at,
                mentions=tuple(_as_written(draft, mention) for mention in finding.mentions),
                hint="no step fits it as it stands, so change it by hand" if finding.code == OLD_KEY else finding.hint,
            )


def _was_asked(spot: Spot) -> bool:
    """Whether a question is about this key, about a table that it is in, or about a key in it."""
    path = sum(spot.address, ())
    asked = [sum(address, ()) for address in spot.draft.questions]
    return bool(path) and any(starts_with(path, other) or starts_with(other, path) for other in asked)


def _as_written(draft: Draft, mention: Mention) -> Mention:
    if mention.state != "written":
        return mention
    written, rest = draft.top[mention.path].address
    return mention._replace(state="derived") if rest else mention._replace(path=written)


def changed_defaults(draft: Draft, source: str) -> Iterator[Finding]:
    for default in defaults_between(source, draft.target):
        if spots := default.relied_on(draft):
            keys = [shown_key(spot.path) for spot in spots]
            if len(keys) > _MOST_NAMED:
                keys[1:] = [f"{len(keys) - 1} more like it"]
            story = f"{default.before} -> {default.after} (since {default.since})".replace("`", "")
            yield Finding("note", "changed-default", f"{listed(keys, 'and')}: {story}", sum(spots[0].address, ()))
