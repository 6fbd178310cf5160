"""A merged table with its references resolved, and what went wrong on the way."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from prime_configs.core.errors.finding import Finding, Mention
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.errors.secrets import secrets_in
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.loading.dialects import Dialect
from prime_configs.loading.limits import Budget, Overspent
from prime_configs.loading.references.evaluation import Evaluator, Unresolved
from prime_configs.loading.references.marks import has_reference, is_missing, with_entries

# An error prints only so many diagnostics, and it has to name every missing value.
_MOST_MISSING = 30


class Expansion:
    """Resolves every reference in a table, and finds each `???`. The hooks are the Evaluator's.

    With `allow_missing`, keys that are `???` are left out. In Hydra's dialect, one that nothing refers to may stay.
    """

    def __init__(
        self,
        merged: dict[str, Any],
        variables: MutableMapping[str, str | None],
        *,
        allow_missing: bool = False,
        dialect: Dialect | None = None,
        **hooks: Callable[..., Any],
    ) -> None:
        self.written: dict[str, Any] = _without_missing(merged) if allow_missing else merged
        """The input, with its references still in it. This is what `dumps` saves."""
        self.unresolved: set[KeyPath] = set()
        """The keys whose reference or `???` could not be resolved, and is still in `table`."""
        self.table: dict[str, Any] | None = None
        """The result. None if it would be too large."""

        evaluator = Evaluator(self.written, Budget(), variables, **hooks)
        self.secrets, self._sources = evaluator.secrets, evaluator.sources
        try:
            self.table = self._independent(evaluator.resolved(), ())
        except Overspent as excess:
            message = f"references expand to {excess}"
            evaluator.findings.append(Finding("error", "too-large", message, evaluator.current, at_value=True))
        needed = list(_missing_paths(self.written, ()))
        if dialect == "hydra":
            self.unresolved = {path for path in self.unresolved if not is_missing(lookup(self.table, path))}
            # A reference also fails, without needing any one key, if it pastes a table that holds a `???`.
            if evaluator.needed or evaluator.findings or not self.unresolved:
                needed = [path for path in needed if path in evaluator.needed]
        found = (finding if dialect else finding._replace(unchecked=None) for finding in evaluator.findings)
        self.findings = [*_missing(needed, dialect), *found]

    def secret_texts(self) -> Iterator[str]:
        """The secrets that were read from variables, or that references have put under the name of one."""
        yield from self.secrets
        yield from secrets_in(self.table)

    def restated(self, findings: list[Finding]) -> list[Finding]:
        """Validation's findings, each naming the key that its value came from, without those that repeat another."""
        first_hand = {(finding.code, finding.path) for finding in findings}
        restated = []
        for finding in findings:
            source = self._source(finding.path)
            if (finding.code, source) in first_hand or self._is_about_unresolved(finding):
                continue
            mentions = (*finding.mentions, *self._mentions(finding.path, source))
            restated.append(finding._replace(mentions=tuple(dict.fromkeys(mentions))))
        return restated

    def _independent(self, value: Any, path: KeyPath) -> Any:
        if isinstance(value, dict):
            return with_entries(value, {key: self._independent(inner, (*path, key)) for key, inner in value.items()})
        if isinstance(value, list):
            return [self._independent(item, (*path, index)) for index, item in enumerate(value)]
        if isinstance(value, Unresolved):
            self.unresolved.add(path)
            return str(value)
        return value

    def _is_about_unresolved(self, finding: Finding) -> bool:
        if finding.code == "unknown-key":
            return False
        paths = [finding.path, *(mention.path for mention in finding.mentions)]
        return any(path[:depth] in self.unresolved for path in paths for depth in range(1, len(path) + 1))

    def _source(self, path: KeyPath) -> KeyPath | None:
        """Where the value at `path` is written, if it came through references."""
        source: KeyPath = ()
        for part in path:
            source = self._sources.get((*source, part), (*source, part))
        return None if source == path else source

    def _mentions(self, path: KeyPath, source: KeyPath | None) -> Iterator[Mention]:
        if source is not None and (value := lookup(self.written, source)) is not ABSENT:
            yield Mention(source, shown(value, (*path, *source)))
        elif has_reference(text := lookup(self.written, path)):
            yield Mention(path, shown(text, path))


def _without_missing(value: Any) -> Any:
    if isinstance(value, dict):
        return with_entries(value, {key: _without_missing(v) for key, v in value.items() if not is_missing(v)})
    return [_without_missing(item) for item in value] if isinstance(value, list) else value


def _missing_paths(value: Any, path: KeyPath) -> Iterator[KeyPath]:
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(inner, (dict, list)):
            yield from _missing_paths(inner, (*path, key))
        elif is_missing(inner):
            yield (*path, key)


def _missing(paths: list[KeyPath], dialect: Dialect | None) -> Iterator[Finding]:
    for path in paths[:_MOST_MISSING]:
        key = shown_key(path)
        hint = f"set it in a later file, or with {'++' * (dialect == 'gym')}{key}=VALUE"
        yield Finding("error", "missing-value", f"{key} is ???, so it has to be given", path, hint, at_value=True)
    if rest := paths[_MOST_MISSING:]:
        message = f"these are ??? too, and have to be given: {', '.join(map(shown_key, rest))}"
        yield Finding("error", "missing-value", message, rest[0], at_value=True)
