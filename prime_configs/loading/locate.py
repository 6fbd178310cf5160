"""Gives the engine's findings their files, lines and flags."""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.finding import MOST_MENTIONS, Finding, Mention
from prime_configs.core.errors.fix import Fix
from prime_configs.core.errors.formatting import listed, shown_key
from prime_configs.core.errors.hints import Replacement, offering, replacements_in
from prime_configs.core.errors.secrets import KnownSecrets
from prime_configs.core.paths import KeyPath, pattern_of, starts_with
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.loading.flags.parser import Setting
from prime_configs.loading.locations import Location
from prime_configs.loading.stack import Stack


def locate(finding: Finding, stack: Stack) -> Diagnostic:
    """The finding as a diagnostic, with its file, line or flag, and with the config's secrets masked."""
    location, secrets = stack.location(finding.path, finding.at_value), stack.secrets
    location = Location(*finding.in_code) if finding.in_code else location
    fix, new_flag = _fix_for_flag(finding, stack) if location.file is None else (finding.fix, None)

    def hint() -> str | None:
        text = finding.worded_hint() if finding.hint or not fix else fix.hint(location.file, new_flag)
        written = [mention.path for mention in finding.mentions if mention.state == "written"]
        offers = [one.written_at(finding.path, written) for one in replacements_in(text)]
        if finding.fix and finding.fix.same_value and finding.fix.new_key:
            offers.append(Replacement(finding.path, finding.fix.new_key, safe=True))
        return text and offering(secrets.mask(text), offers)

    deferred: dict[str, Any] = {
        "hint": hint,
        "excerpt": location.excerpt and functools.partial(location.excerpt, secrets),
    }
    return Diagnostic(
        finding.severity,
        finding.code,
        secrets.mask(finding.message),
        shown_key(finding.path) or None,
        location.file,
        location.line,
        location.column,
        origin=location.origin and secrets.mask(location.origin),
        related=tuple(secrets.mask(f"{mention} ({_source(mention, stack)})") for mention in finding.mentions),
        fix=fix,
        unchecked=finding.unchecked,
        end_line=location.end_line,
        end_column=location.end_column,
        **deferred,
    )


def without_secrets(item: Diagnostic, secrets: KnownSecrets) -> Diagnostic:
    """Masks a diagnostic that was not made by `locate`."""
    if not secrets.texts:
        return item
    mask = secrets.mask
    hint = item.hint and offering(mask(item.hint), replacements_in(item.hint))
    origin = item.origin and mask(item.origin)
    return replace(item, message=mask(item.message), hint=hint, origin=origin, related=tuple(map(mask, item.related)))


def without_copies(findings: list[Finding], stack: Stack) -> Iterator[Finding]:
    """The findings, without those that repeat a table's mistake in a copy that a reference made of it."""
    found = {(finding.code, finding.path) for finding in findings}
    for finding in findings:
        original = stack.written_at(finding.path)
        if original == finding.path or (finding.code, original) not in found:
            yield finding


def without_moot(findings: list[Finding]) -> list[Finding]:
    """The findings that are worth telling. If the config is newer than the schema, that is the only one."""
    newer = [finding for finding in findings if finding.fix and finding.fix.needs_checkout]
    others = list(dict.fromkeys(shown_key(pattern_of(finding.path)) for finding in newer))[1:MOST_MENTIONS]
    if not others:
        return newer[:1] or findings
    message = f"{newer[0].message}, as {'are' if others[1:] else 'is'} {listed(others, 'and')}"
    return [newer[0]._replace(message=message)]


def rests_on(finding: Finding, keys: Iterable[KeyPath]) -> bool:
    """Whether the finding is about the value of one of these keys, as opposed to its name."""
    is_about_a_name = finding.code in ("unknown-key", "old-key", "other-release")
    paths = [*[finding.path] * (not is_about_a_name), *(mention.path for mention in finding.mentions)]
    return any(starts_with(path, key) for key in keys for path in paths)


def in_reading_order(diagnostics: Iterable[Diagnostic], stack: Stack) -> tuple[Diagnostic, ...]:
    """The diagnostics, sorted by layer and then by line."""
    names = [layer.document.file if layer.document else layer.origin for layer in stack.layers]
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(names))}
    return tuple(sorted(diagnostics, key=lambda d: (ranks.get(d.file or d.origin, len(ranks)), d.line or 0)))


def _fix_for_flag(finding: Finding, stack: Stack) -> tuple[Fix | None, str | None]:
    """The fix for the last flag that sets an old key or a key below it, and the flag to write in its place."""
    fix, cls = finding.fix, stack.cls
    if fix is None or cls is None or not fix.new_key:
        return fix, None
    settings = [item for item in stack.command_line.items if isinstance(item, Setting)]
    setting = next((item for item in reversed(settings) if starts_with(item.path, finding.path)), None)
    if setting is None:
        return fix, None

    from prime_configs.core.errors.suggestions import synonym_paths

    if fix.same_value:
        fix = fix._replace(new_key=fix.new_key + setting.path[len(finding.path) :])
    elif renamed := [path for path in synonym_paths(cls, setting.path) if starts_with(path[:-1], fix.new_key)]:
        fix = fix._replace(new_key=renamed[0], same_value=True)
    # A key can move with its section, and then be renamed or removed by itself.
    for depth in range(1, len(fix.new_key) + 1):
        if depth <= len(fix.new_key) and not find_targets(cls, fix.new_key[:depth]):
            later = cls.__explain_unknown__(fix.new_key[:depth], setting.value)
            if later and later.fix:
                rest = fix.new_key[depth:] if later.fix.same_value else ()
                fix = later.fix._replace(new_key=later.fix.new_key + rest)
    key = shown_key(fix.new_key)
    is_negated = fix.same_value and setting.words[0].startswith("--no-") and len(setting.words) == 1
    return fix, f"--{'no-' * is_negated}{key.replace('_', '-')}" if setting.is_flag else key


def _source(mention: Mention, stack: Stack) -> str:
    return str(stack.location(mention.path)) if mention.state == "written" else mention.state
