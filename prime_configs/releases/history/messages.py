"""What validation says about a key or value that a table of old keys knows."""

import functools
from typing import Any

from prime_configs.core.config import Explanation
from prime_configs.core.errors.fix import Fix
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import KeyPath, as_path, matches, pattern_of
from prime_configs.core.tables import NONE
from prime_configs.releases import NEWEST, Release
from prime_configs.releases.history.revisions import Revision, revision_of
from prime_configs.releases.history.steps import Move, Rewrite, Step
from prime_configs.releases.history.versions import steps_on_the_way_to, steps_to

OLD_KEY = "old-key"


def explain_old_key(kind: str, release: Release, path: KeyPath, value: Any) -> Explanation | None:
    """What became of a key or value on the way to `release`. None if no step knows it."""
    value = NONE if value is None else value
    now, first_move = path, None
    target = revision_of(release)
    steps, names = _steps_with_names(target)
    for step, own_names in steps if names.intersection(path[-1:]) else ():
        section = _section_of(step, kind, now) if now[-1] in own_names and step.covers(value) else None
        # A checkout is asked last, since it may have to import another kind's classes to tell.
        if section is None or not step.is_called_for_by(target):
            continue
        if isinstance(step, Move) and not (step.negated or step.effect):
            # A later step may rename the key again, or remove it.
            now, first_move = (*section, *as_path(step.new)), first_move or step
            continue
        successors = ((*section, *as_path(step.new)),) if isinstance(step, (Move, Rewrite)) and step.new else ()
        subject = f"= {shown(value, path)} was" if step.old_values else "was"
        fate = "replaced" if successors else "removed"
        reason = f"{subject} {fate} in {step.milestone.date}: {step.outcome(value).replace('`', '')}"
        fix = Fix(next(iter(successors), ()), migrate_to=release.name)
        return Explanation(OLD_KEY, reason, stands_for=successors, fix=fix)
    if first_move is None:
        return None
    reason = f"was replaced in {first_move.milestone.date}: it is now {shown_key(now)}"
    return Explanation(OLD_KEY, reason, stands_for=(now,), fix=Fix(now, same_value=True, migrate_to=release.name))


def was_known(kind: str, path: KeyPath) -> bool:
    """Whether `path` is an old key of this kind of config, or stands inside one."""
    pattern = pattern_of(path)
    return any(pattern[:depth] in _old_paths(kind) for depth in range(len(path) + 1))


@functools.cache
def _old_paths(kind: str) -> set[KeyPath]:
    steps = [step for step in steps_to(revision_of(NEWEST)) if not step.old_values]
    return {(*at.path, *as_path(key)) for step in steps for at in step.scope if at.kind == kind for key in step.keys}


@functools.lru_cache(maxsize=32)
def _steps_with_names(target: Revision) -> tuple[list[tuple[Step, set[str | int]]], set[str | int]]:
    """Each step with the last names of its old keys, and all those names. Most unknown keys are none of them."""
    steps = [(step, {as_path(key)[-1] for key in step.keys}) for step in steps_on_the_way_to(target)]
    return steps, {name for _, names in steps for name in names}


def _section_of(step: Step, kind: str, path: KeyPath) -> KeyPath | None:
    """The section in which `path` is one of the step's old keys, if it is."""
    for at in step.scope:
        if at.kind == kind and any(matches(path, (*at.path, *as_path(key))) for key in step.keys):
            return path[: len(at.path)]
    return None
