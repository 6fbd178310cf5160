"""What a checkout can tell about a key that it lacks and no step knows: where it may be now, and what removed it."""

import re
from typing import Any, NamedTuple

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import listed, printable, shown_key
from prime_configs.core.paths import KeyPath, pattern_of, shared_depth
from prime_configs.core.schema.fields import walk_keys
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.releases import KINDS, NEWEST
from prime_configs.stacks.git import GitError, git, is_repository
from prime_configs.stacks.prime_rl.checkout import Checkout

_CLASSES = "packages/prime-rl-configs/src/prime_rl/configs"
_MOST_COMMITS = 20
_MOST_SUGGESTED = 3


class Removal(NamedTuple):
    commit: str
    subject: str
    cls: str
    """The class that had the field."""
    added: frozenset[str]
    """The names of the fields that the same commit added."""


def with_history(finding: Finding, kind: str, checkout: Checkout) -> Finding:
    """Reword an unknown key with what removed it and where it may be now. One that no revision had stays a typo."""
    path, schema = pattern_of(finding.path), checkout.schema(kind)
    earlier = _declared_defaults(NEWEST.schema(kind)) if kind in KINDS else {}
    if "env" in path[:-1]:  # There the keys are a plugin's, whatever prime-rl's own classes have.
        return finding
    holders = [cls for target in find_targets(schema, finding.path[:-1]) for cls in target.shape.sections]
    removals = _removals(checkout, str(path[-1]))
    in_its_class = (removal for removal in removals if removal.cls in {cls.__name__ for cls in holders})
    removal = next(in_its_class, removals[0] if removals and path in earlier else None)
    if removal is None and path not in earlier:
        return finding

    new_keys = {key: default for key, default in _declared_defaults(schema).items() if key not in earlier}
    # Without git, a new key with the same default counts as having come with the removal.
    twins = (str(key[-1]) for key, default in new_keys.items() if default and default == earlier.get(path))
    added = removal.added if removal else frozenset(twins)
    scores = {key: _likeness(path, key, added) for key in new_keys}
    likely = sorted((key for key in new_keys if scores[key][0]), key=scores.__getitem__, reverse=True)
    hints = [f"it may now be {listed(map(shown_key, likely[:_MOST_SUGGESTED]))}"] if likely else []
    if removal:
        hints.append(f"commit {removal.commit} removed it from {removal.cls}: {printable(removal.subject)}")
    message = f"{shown_key(finding.path)} is gone from {checkout}, and no step knows what became of it"
    return finding._replace(message=message, hint="; ".join(hints) or finding.hint)


def _declared_defaults(cls: type[Section]) -> dict[KeyPath, Any]:
    """Each key, with its default if that is a number or text."""
    defaults = ((path, key.field.default) for path, key, _ in walk_keys(cls))
    return {path: default if type(default) in (int, float, str) else None for path, default in defaults}


def _likeness(old: KeyPath, new: KeyPath, added: frozenset[str]) -> tuple[float, int]:
    """How likely `new` is the successor, by its words and by having come with the removal; then how near it is."""
    old_words, new_words = (set(re.split(r"[._]", str(path[-1]))) for path in (old, new))
    section_words = {word for part in new[-2:-1] for word in str(part).split("_")}
    shared = len(old_words & (new_words | section_words)) / len(old_words | new_words)
    score = shared + (new[-1] in added) / 2 if shared >= 1 / 3 or (new[-1] in added and new[:-1] == old[:-1]) else 0
    return score, shared_depth(old, new)


def _removals(checkout: Checkout, name: str) -> list[Removal]:
    """The commits that took a field of this name from a class, newest first. Empty where git cannot tell."""
    tree = checkout.tree
    if not (name.isidentifier() and is_repository(tree.repository)):
        return []
    search = (f"-G^    {name}:", f"-{_MOST_COMMITS}", "--pickaxe-all", "--no-ext-diff", "--no-textconv", "--no-color")
    try:
        log = git(
            tree.repository, "log", *search, "-p", "-U0", "--format=%x00%h %s", tree.commit or "HEAD", "--", _CLASSES
        )
    except GitError:
        return []
    removals = []
    for entry in log.decode(errors="replace").split("\0")[1:]:
        head, _, patch = entry.partition("\n")
        gone, came = _fields_in(patch, "-"), _fields_in(patch, "+")
        commit, _, subject = head.partition(" ")
        added = frozenset(field for _, field in came - gone)
        removals += [Removal(commit, subject, cls, added) for cls, field in sorted(gone - came) if field == name]
    return removals


def _fields_in(patch: str, sign: str) -> set[tuple[str, str]]:
    """The class and name of each field on the lines with this sign. git heads each hunk with the class above it."""
    fields, cls = set(), ""
    for line in patch.splitlines():
        if start := re.match(rf"(?:@@ .* @@ |[{sign}])class (\w+)", line):
            cls = start[1]
        elif field := re.match(rf"[{sign}]    (\w+):", line):
            fields.add((cls, field[1]))
    return fields
