"""What validation says about a key or value that a table of old keys knows."""

import functools
from typing import Any

from prime_configs.core.config import Explanation
from prime_configs.core.display import shown, shown_key
from prime_configs.core.paths import KeyPath, as_path, matches, pattern_of
from prime_configs.core.tables import NONE
from prime_configs.releases.upgrading.history import newest_release, steps_to
from prime_configs.releases.upgrading.steps import Move, Rewrite, Step

OLD_KEY = "old-key"


def explain_old_key(kind: str, release: str, path: KeyPath, value: Any) -> Explanation | None:
    value = NONE if value is None else value
    command = f"prime-configs migrate FILE --to {release}"
    now, first_move = path, None
    for step in steps_to(release):
        section = _section_of(step, kind, now) if step.covers(value) else None
        if section is None:
            continue
        if isinstance(step, Move) and not (step.negated or step.effect):
            # A later step may rename the key again, or remove it.
            now, first_move = (*section, *as_path(step.new)), first_move or step
            continue
        successors = ((*section, *as_path(step.new)),) if isinstance(step, (Move, Rewrite)) and step.new else ()
        subject = f"= {shown(value, path)} was" if step.old_values else "was"
        fate = "replaced" if successors else "removed"
        reason = f"{subject} {fate} in {step.since}: {step.outcome(value).replace('`', '')}"
        return Explanation(OLD_KEY, reason, f"run {command}", successors)
    if first_move is None:
        return None
    reason = f"was replaced in {first_move.since}: it is now {shown_key(now)}"
    return Explanation(OLD_KEY, reason, f"run {command}", (now,))


def was_known(kind: str, path: KeyPath) -> bool:
    """Whether `path` is an old key of this kind of config, or stands inside one."""
    pattern = pattern_of(path)
    return any(pattern[:depth] in _old_paths(kind) for depth in range(len(path) + 1))


@functools.cache
def _old_paths(kind: str) -> set[KeyPath]:
    steps = [step for step in steps_to(newest_release()) if not step.old_values]
    return {
        (*home.path, *as_path(key)) for step in steps for home in step.scope if home.kind == kind for key in step.keys
    }


def _section_of(step: Step, kind: str, path: KeyPath) -> KeyPath | None:
    """The section in which `path` is one of the step's old keys, if it is."""
    for home in step.scope:
        if home.kind == kind and any(matches(path, (*home.path, *as_path(key))) for key in step.keys):
            return path[: len(home.path)]
    return None
