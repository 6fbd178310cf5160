"""Searches the kinds that `keys` is asked about, and prints what it finds."""

import argparse
import sys
from dataclasses import asdict

from prime_configs.commands.key_text import alias_lines, details, no_match
from prime_configs.commands.output import counted, paint, print_json
from prime_configs.commands.project import Projects
from prime_configs.core.display import shown
from prime_configs.core.layouts import layout_of
from prime_configs.releases import KINDS, RELEASES, schema_for
from prime_configs.tools.keys import KeyInfo, find_keys, ranked_keys

Match = tuple[str, KeyInfo]
"""A kind, and one of its keys."""


def search(options: argparse.Namespace) -> int:
    release, reason = Projects().pin_or_newest(options.release)
    query = " ".join(options.query)
    kinds = [options.kind] if options.kind else _outermost_kinds(release)
    ranked = [
        ((distance, position, depth), (kind, key))
        for position, kind in enumerate(kinds)
        for (distance, depth), key in ranked_keys(schema_for(kind, release), query)
    ]
    matches = [match for _, match in sorted(ranked, key=lambda pair: pair[0])]

    if options.json:
        keys = [{"kind": kind, **asdict(key)} for kind, key in matches]
        print_json({"release": release, "release_reason": reason, "keys": keys})
        return 0
    for group in _grouped(matches) if query else ([match] for match in matches):
        for kind, key in group:
            print(paint(key.path, "bold") + ("" if options.kind else paint(f" ({kind})", "dim")))
        aliases = list(dict.fromkeys(alias for _, key in group for alias in key.aliases))
        print(*details(group[0][1]), *alias_lines(aliases), "", sep="\n")
    print(f"{counted(len({(kind, key.path) for kind, key in matches}), 'key')} in release {release}: {reason}")
    if not matches:
        print(_advice(query, kinds, release), file=sys.stderr)
    return 0


def _advice(query: str, kinds: list[str], release: str) -> str:
    for other in RELEASES:
        if other != release and any(find_keys(schema_for(kind, other), query) for kind in kinds):
            return f"release {other} has a match for {shown(query)}; see it with --release {other}"
    return no_match(query, (key for kind in kinds for key in find_keys(schema_for(kind, release))))


def _outermost_kinds(release: str) -> list[str]:
    """The kinds that are not a section of `rl` too."""
    return [kind for kind in KINDS if kind not in layout_of(schema_for("rl", release)).keys]


def _grouped(matches: list[Match]) -> list[list[Match]]:
    """A section that is used in several places would otherwise be described once for each."""
    groups: dict[tuple[str, ...], list[Match]] = {}
    for kind, key in matches:
        groups.setdefault((key.path.rpartition(".")[2], *details(key)), []).append((kind, key))
    return list(groups.values())
