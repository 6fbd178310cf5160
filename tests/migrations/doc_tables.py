"""Writes the tables of docs/migrating.md from the releases' own. Run this file after changing one of those."""

from pathlib import Path

from prime_configs.releases import RELEASES
from prime_configs.releases.upgrading.history import defaults_of, steps_of

PAGE = Path(__file__).parents[2] / "docs" / "migrating.md"
MARKER = "<!-- The rest of this page is generated: python tests/migrations/doc_tables.py -->\n"


def page():
    parts = [PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER]
    for release in RELEASES:
        rows = [(_sections(step), step.trigger, step.outcome(), step.since) for step in steps_of(release)]
        parts.append(_table(f"Old keys: to {release}", ("In", "Old", "What to do", "Since"), rows))
    rows = [
        (_sections(default), f"`{default.key}`", default.before, default.after, default.since)
        for release in RELEASES
        for default in defaults_of(release)
    ]
    parts.append(_table("Changed defaults", ("In", "Key", "Before", "After", "Since"), rows))
    return "\n".join(parts)


def _sections(row):
    return ", ".join(dict.fromkeys(home.section for home in row.scope)).replace("training env, evaluation env", "env")


def _table(title, columns, rows):
    lines = [f"| {' | '.join(cells)} |\n" for cells in (columns, ["---"] * len(columns), *rows)]
    return f"## {title}\n\n{''.join(lines)}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
