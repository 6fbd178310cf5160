"""Writes the tables of docs/old-keys.md from the releases' own. Run this file after changing one of those."""

from pathlib import Path

from prime_configs.core.paths import ABSENT
from prime_configs.releases.history.versions import TABLES, table_of

PAGE = Path(__file__).parents[2] / "docs" / "old-keys.md"
MARKER = "<!-- The rest of this page is generated: python tests/migrations/doc_tables.py -->\n"


def page():
    parts = [PAGE.read_text(encoding="utf-8").partition(MARKER)[0] + MARKER]
    for release in TABLES:
        rows = [
            (_sections(step), step.trigger, step.outcome(), step.milestone.date) for step in table_of(release).STEPS
        ]
        parts.append(_table(f"Old keys: to {release}", ("In", "Old", "What to do", "Since"), rows))
    rows = [
        (
            _sections(default),
            f"`{default.key.split()[0]}`",
            default.before,
            default.after,
            "no" if default.keep is ABSENT else "yes",
            default.milestone.date,
        )
        for release in TABLES
        for default in table_of(release).CHANGED_DEFAULTS
    ]
    parts.append(_table("Changed defaults", ("In", "Key", "Before", "After", "Can be kept", "Since"), rows))
    return "\n".join(parts)


def _sections(row):
    return ", ".join(dict.fromkeys(section.name for section in row.scope)).replace(
        "training env, evaluation env", "env"
    )


def _table(title, columns, rows):
    lines = [f"| {' | '.join(cells)} |\n" for cells in (columns, ["---"] * len(columns), *rows)]
    return f"## {title}\n\n{''.join(lines)}"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
