"""Explains a key, tag or choice that a release lacks, but that an earlier or a later prime-rl has."""

import functools
from typing import Any

from prime_configs.core.config import Explanation
from prime_configs.core.errors.fix import Fix
from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.paths import KeyPath
from prime_configs.core.schema.key_lookup import OPEN, Target, find_targets
from prime_configs.releases import KINDS, NEWEST, RELEASES, Release
from prime_configs.releases.history.dating import LATER
from prime_configs.releases.history.later_keys import came_after_august, is_later_key, is_later_value
from prime_configs.releases.history.messages import explain_old_key
from prime_configs.releases.history.revisions import Milestone, revision_of


def explain_unknown(kind: str, release: Release, path: KeyPath, value: Any) -> Explanation | None:
    known = explain_old_key(kind, release, path, value) or _known_elsewhere(kind, release, path, value)
    if is_later_value(path, value):
        reason = f"= {shown(value, path)} is from a prime-rl newer than {NEWEST}"
        return _needs_checkout(reason)
    if _declared(kind, release, _first_entries(path)):
        return known
    if not is_later_key(kind, path):
        return known or _known_in_between(kind, release, path, value)
    if known:
        return known._replace(reason=f"{known.reason} (a prime-rl newer than {NEWEST} has it again)")
    return _needs_checkout(f"is from a prime-rl newer than {NEWEST}")


def explain_unknown_to_checkout(kind: str, checkout: Release, path: KeyPath, value: Any) -> Explanation | None:
    if kind not in KINDS or not checkout.is_prime_rl:
        return None
    if known := explain_old_key(kind, checkout, path, value):
        return known
    if find_targets(checkout.schema(kind), path):
        return None
    reached = revision_of(checkout).reached
    is_in_newest = not reached(Milestone(f"{NEWEST}.0")) and bool(_declared(kind, NEWEST, _first_entries(path)))
    first = LATER if came_after_august(kind, path) else "0.9.0"
    if is_in_newest or (is_later_key(kind, path) and not reached(Milestone(first))):
        hint = "update the checkout, or name a later revision as PATH@REV"
        return Explanation("other-release", f"is from a prime-rl newer than {checkout}", hint)
    return None


def _needs_checkout(reason: str) -> Explanation:
    hint = "check it against the checkout of prime-rl that you run: --release ../prime-rl"
    return Explanation("other-release", reason, hint, fix=Fix(needs_checkout=True))


def _known_in_between(kind: str, release: Release, path: KeyPath, value: Any) -> Explanation | None:
    """Explains a key that was added after `release`, and removed or moved with its section by the newest one."""
    if release is NEWEST:
        return None
    moved: KeyPath = ()
    for part in path:
        old = explain_old_key(kind, NEWEST, (*moved, part), value)
        moved = old.fix.new_key if old and old.fix and old.fix.same_value else (*moved, part)
    if not (old or _declared(kind, NEWEST, _first_entries(moved))):
        return None
    return Explanation(
        "other-release", f"is from a prime-rl between {release} and {NEWEST}", fix=Fix(migrate_to=NEWEST.name)
    )


def _first_entries(path: KeyPath) -> KeyPath:
    return tuple(0 if isinstance(part, int) else str(part) for part in path)


def _known_elsewhere(kind: str, release: Release, path: KeyPath, value: Any) -> Explanation | None:
    pattern = _first_entries(path)
    is_key = bool(_declared(kind, release, pattern))
    others = [
        name
        for name, other in RELEASES.items()
        if other is not release
        and any(not is_key or _offers(target, value) for target in _declared(kind, other, pattern))
    ]
    if not others:
        return None
    subject = f"= {shown(value, path)} is a value" if is_key else "is a key"
    fix = Fix(migrate_to=max(release.name, *others, key=list(RELEASES).index), other_release=others[-1])
    return Explanation("other-release", f"{subject} of release {listed(others, 'and')}, not of {release}", fix=fix)


@functools.lru_cache(maxsize=1024)
def _declared(kind: str, release: Release, path: KeyPath) -> list[Target]:
    targets = find_targets(release.schema(kind), path)
    return [target for target in targets if target.shape is not OPEN and target.path == path]


def _offers(target: Target, value: Any) -> bool:
    return target.shape.nullable if value is None else value in target.shape.choices
