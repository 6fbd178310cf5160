"""Tells from its keys which versions of prime-rl a config can have been written for."""

from typing import Any

from prime_configs.releases.history.dating import HISTORY, NEW_KEYS, newest_fit, versions_of
from prime_configs.releases.history.draft import Draft, WrittenFor
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import Revision, number, revision_of
from prime_configs.releases.history.scopes import Scope
from prime_configs.releases.history.versions import steps_to

# Old keys that a later version takes too, with another meaning or as an alias.
_REUSED_KEYS = ("clean", "eval.sampling.max_tokens", "sampling.max_tokens", "sampling.max_completion_tokens")


def infer_source(table: dict[str, Any], kind: str, target: Revision) -> WrittenFor:
    """The oldest and the newest version that a table's keys allow.

    A new key speaks against the versions before it, and an old key against those after it. Most keys win.
    """
    draft = Draft(table, kind, target)

    def has(scope: Scope, name: str) -> bool:
        return any(key.exists for section in DraftKey(draft).sections(scope) for key in section.matching(name))

    came = versions_of(NEW_KEYS, has)
    went = [
        max(step.refused_since or step.milestone.version, HISTORY[1], key=number)
        for step in steps_to(target)
        if step.old not in _REUSED_KEYS and not step.old_values and any(step.found(draft))
    ]
    newest = newest_fit(came, went)
    fitting = [version for version in came if number(version) <= number(newest)]
    is_half_migrated = bool(went) and len(came) - len(fitting) == len(went)
    oldest = newest if is_half_migrated else max(fitting, key=number, default=HISTORY[0])
    return WrittenFor(revision_of(oldest), revision_of(newest))
