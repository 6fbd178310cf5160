"""Keys of a section that were written under its default renderer, which accepts any key."""

from collections.abc import Iterator
from typing import Any

from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import KeyPath, child, is_model, leaves, lookup
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.section import Section


def swallowed_keys(section: Section, renderer: Any, at: KeyPath) -> Iterator[Finding]:
    """A warning for each such key of the section that stands at the path `at`."""
    variables = getattr(renderer, "model_extra", None)
    if not variables:
        return
    fields, header = fields_of(type(section)), tuple(part for part in at if isinstance(part, str))
    for name in variables:
        if name in fields.keys or any(move.old == (name,) for move in fields.moves):
            key = shown_key((*header, name))
            message = f"{name} is taken for a variable of the chat template, and does not set {key}"
            hint = f"move it above the [{shown_key((*header, 'renderer'))}] header"
            yield Finding("warning", "near-miss", message, (*at, "renderer", name), hint)


def all_swallowed_keys(config: Any, written: dict[str, Any]) -> Iterator[Finding]:
    """For a checkout's config, whose sections have no rules that could ask."""
    for at in dict.fromkeys(path[: path.index("renderer")] for path, _ in leaves(written) if "renderer" in path):
        if is_model(section := lookup(config, at)):
            yield from swallowed_keys(section, child(section, "renderer"), at)
