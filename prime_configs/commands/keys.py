"""`prime-configs keys`: searches the keys and their descriptions, and prints the matches."""

import argparse
import sys
from dataclasses import asdict

from prime_configs.checking.workspace import Workspace, checked_kind
from prime_configs.commands.printing.key_text import alias_lines, details, no_match
from prime_configs.commands.printing.output import counted, paint, print_json
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import as_path
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.releases import KINDS, RELEASES, Release
from prime_configs.releases.history.later_keys import is_later_key
from prime_configs.tools.keys.search import KeyInfo, find_keys, ranked_keys

Match = tuple[str, KeyInfo]
"""A kind, and one of its keys."""


def run(options: argparse.Namespace, workspace: Workspace) -> int:
    release, reason = pin = workspace.pin_or_newest()
    query = " ".join(options.query)
    kinds = [options.kind] if checked_kind(options.kind, pin) else _outermost_kinds(release)
    ranked = [
        ((distance, position, depth), (kind, key))
        for position, kind in enumerate(kinds)
        for (distance, depth), key in ranked_keys(release.declared_keys(kind), query)
    ]
    matches = [match for _, match in sorted(ranked, key=lambda pair: pair[0])]

    if options.json:
        keys = [{"kind": kind, **asdict(key)} for kind, key in matches]
        print_json({"release": release.name, "release_reason": reason, "keys": keys})
        return 0
    for group in _grouped(matches) if query else ([match] for match in matches):
        for kind, key in group:
            print(paint(key.path, "bold") + ("" if len(kinds) == 1 else paint(f" ({kind})", "dim")))
        aliases = list(dict.fromkeys(alias for _, key in group for alias in key.aliases))
        print(*details(group[0][1]), *alias_lines(aliases), "", sep="\n")
    print(f"{counted(len({(kind, key.path) for kind, key in matches}), 'key')} in {release.title}: {reason}")
    if not matches:
        print(_advice(query, kinds, release), file=sys.stderr)
    return 0


def _advice(query: str, kinds: list[str], release: Release) -> str:
    for other in RELEASES.values() if release.is_built_in else ():
        if other is not release and any(find_keys(other.schema(kind), query) for kind in kinds):
            return f"release {other} has a match for {shown(query)}; see it with --release {other}"
    path, roots = as_path(query), [release.schema(kind) for kind in kinds]
    unknown = [
        path[:end] for end in range(1, len(path) + 1) if not any(find_targets(root, path[:end]) for root in roots)
    ]
    if release.is_built_in and unknown and any(is_later_key(kind, unknown[0]) for kind in KINDS):
        return f"{shown_key(unknown[0])} is from a newer prime-rl; search its checkout with --release ../prime-rl"
    return no_match(query, (key for kind in kinds for key in find_keys(release.declared_keys(kind))))


def _outermost_kinds(release: Release) -> list[str]:
    """The kinds to search when none is named. Those that are also a section of `rl` are searched as part of it."""
    parts = fields_of(release.schema("rl")).keys if release.is_prime_rl else ()
    return [kind for kind in release.kinds if kind not in parts]


def _grouped(matches: list[Match]) -> list[list[Match]]:
    """Groups the keys that are one declaration used in several places, so that it is described once."""
    groups: dict[tuple[str, ...], list[Match]] = {}
    for kind, key in matches:
        groups.setdefault((key.path.rpartition(".")[2], *details(key)), []).append((kind, key))
    return list(groups.values())
