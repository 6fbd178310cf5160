"""The text that `explain` prints."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from prime_configs.core.errors.formatting import shortened, some_of
from prime_configs.tools.explain.origins import Origin
from prime_configs.tools.pages import Page, folded
from prime_configs.tools.summary.memory_text import memory_lines
from prime_configs.tools.summary.text import run_lines

if TYPE_CHECKING:
    from prime_configs.tools.explain.explain import Overview, Provenance

_LONGEST_KEY = 200
_NOTHING_WRITTEN = "from defaults"


def provenance_lines(found: Provenance, page: Page) -> Iterator[str]:
    yield from page.row(_head(page, found), found.origin.place, style="bold")
    yield from page.prose(found.description, 2)
    if found.accepts and not found.keys:
        default = "{}" if found.default == {} else page.worded(found.default)
        default = "It is required." if found.required else f"The default is {default}."
        yield from page.prose(f"Takes {found.accepts}. {default}", 2, "dim")
    if story := [*_story(found.origin, page, 2), *_feeds(found, page)]:
        yield from ("", *story)
    for key in found.keys:
        yield ""
        yield from page.row(_head(page, key), key.origin.place, 2, None if key.origin.state == "default" else "bold")
        yield from page.prose(key.description, 4, "dim")
        yield from _story(key.origin, page, 4)


def _head(page: Page, found: Provenance) -> str:
    key = shortened(found.path, _LONGEST_KEY) or "the whole config"
    if found.keys:
        return f"{key} has {len(found.keys)} {'key' if len(found.keys) == 1 else 'keys'}"
    return f"{key} has no value" if found.origin.state == "unset" else f"{key} = {page.shown(found.value)}"


def _story(origin: Origin, page: Page, indent: int) -> Iterator[str]:
    """Why the key has its value, and so on for each key that this rests on."""
    if origin.why:
        yield from page.prose(f"because {origin.why}", indent)
    for word, others in (("from", origin.sources), ("overrides", origin.overrides)):
        for other in others:
            is_same_key = word == "overrides" and other.path == origin.path
            yield from page.row(
                f"{word} {page.worded(other.value) if is_same_key else _pair(page, other)}", other.place, indent
            )
            yield from _story(other, page, indent + 2)


def _feeds(found: Provenance, page: Page) -> Iterator[str]:
    for key, _, count in folded(found.feeds, str, lambda key: None):
        yield from page.row(f"feeds {key}", f"{count} entries" if count > 1 else "", 2)


def _pair(page: Page, origin: Origin, key: str | None = None) -> str:
    return f"{shortened(key or origin.path, _LONGEST_KEY)} = {page.worded(origin.value)}"


def overview_lines(overview: Overview, page: Page) -> Iterator[str]:
    if overview.run:
        yield from (*run_lines(overview.run, page), "")
    if overview.run and overview.run.nodes:
        yield from (*memory_lines(overview.run.memory, page), "")
    yield page.paint(f"Written ({len(overview.written)})", "bold")
    for origin in overview.written:
        yield from page.row(_pair(page, origin).replace("= {...}", "= {}"), origin.place, 2)

    yield from ("", page.paint(f"Derived ({len(overview.derived)})", "bold"))
    by_roots: dict[str, list[tuple[str, Origin, int]]] = {}
    for key, origin, count in folded(overview.derived, lambda origin: origin.path, _gist):
        by_roots.setdefault(_heading(origin), []).append((key, origin, count))
    for heading in sorted(by_roots, key=lambda heading: heading == _NOTHING_WRITTEN):
        yield from page.prose(heading, 2, "dim")
        for key, origin, count in by_roots[heading]:
            lost = (f"overrides {other.place}" for other in origin.overrides if other.state == "written")
            yield from page.row(_pair(page, origin, key), f"{count} entries" if count > 1 else next(lost, ""), 4)
    yield from ("", *page.prose(f"The other {overview.defaults} values are defaults.", style="dim"))


def _gist(origin: Origin) -> tuple[str, str]:
    return repr(origin.value), _heading(origin)


def _heading(origin: Origin) -> str:
    keys = list(dict.fromkeys(_written_behind(origin)))
    return f"from {some_of(keys)}" if keys else _NOTHING_WRITTEN


def _written_behind(origin: Origin) -> Iterator[str]:
    for source in origin.sources:
        if source.state == "written":
            yield source.path
        yield from _written_behind(source)
