"""Gives the engine's findings their files, lines and flags."""

from collections.abc import Iterable, Iterator

from prime_configs.core.diagnostics import Diagnostic
from prime_configs.core.display import shown_key
from prime_configs.core.findings import Finding, Mention
from prime_configs.loading.stack import Stack


def locate(finding: Finding, stack: Stack) -> Diagnostic:
    place = stack.place(finding.path, finding.at_value)
    return Diagnostic(
        finding.severity,
        finding.code,
        finding.message,
        shown_key(finding.path) or None,
        hint=finding.hint,
        related=tuple(f"{mention} ({_source(mention, stack)})" for mention in finding.mentions),
        **place.details(),
    )


def without_copies(findings: list[Finding], stack: Stack) -> Iterator[Finding]:
    """A mistake in a table is reported there, and not again for each copy of it that replaced a reference."""
    found = {(finding.code, finding.path) for finding in findings}
    for finding in findings:
        original = stack.written_at(finding.path)
        if original == finding.path or (finding.code, original) not in found:
            yield finding


def in_reading_order(diagnostics: Iterable[Diagnostic], stack: Stack) -> tuple[Diagnostic, ...]:
    """By layer, then by line."""
    names = [layer.document.file if layer.document else layer.origin for layer in stack.layers]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(names))}
    return tuple(sorted(diagnostics, key=lambda d: (ranks.get(d.file or d.origin, len(ranks)), d.line or 0)))


def _source(mention: Mention, stack: Stack) -> str:
    return str(stack.place(mention.path)) if mention.state == "written" else mention.state
