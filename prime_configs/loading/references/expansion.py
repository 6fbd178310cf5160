"""A merged table with its references resolved, and what went wrong on the way."""

from collections.abc import Callable, Iterator, MutableMapping
from typing import Any

from prime_configs.core.display import shown, shown_key
from prime_configs.core.findings import Finding, Mention
from prime_configs.core.masking import MASK
from prime_configs.core.paths import ABSENT, KeyPath, lookup
from prime_configs.loading.budget import Budget, Overspent
from prime_configs.loading.marks import has_reference, is_missing, with_entries
from prime_configs.loading.references.evaluation import Evaluator, Unresolved

# An error prints only so many diagnostics, and it has to name every missing value.
_MOST_MISSING = 30
_RECOGNISABLE = 6


class Expansion:
    """With `allow_missing`, keys that are `???` are left out. The hooks are the Evaluator's."""

    def __init__(
        self,
        merged: dict[str, Any],
        variables: MutableMapping[str, str | None],
        *,
        allow_missing: bool = False,
        **hooks: Callable[..., Any],
    ) -> None:
        self.written: dict[str, Any] = _without_missing(merged) if allow_missing else merged
        """What was resolved, and so what is to be saved."""
        self.unresolved: set[KeyPath] = set()
        """Where `table` still has what was written."""
        self.table: dict[str, Any] | None = None
        """None if it would be too large."""

        evaluator = Evaluator(self.written, Budget(), variables, **hooks)
        self.secrets, self._sources = evaluator.secrets, evaluator.sources
        try:
            self.table = self._independent(evaluator.resolved(), ())
        except Overspent as excess:
            message = f"references expand to {excess}"
            evaluator.findings.append(Finding("error", "too-large", message, evaluator.current, at_value=True))
        self.findings = [*_missing(self.written), *map(self._masked, evaluator.findings)]

    def restated(self, findings: list[Finding]) -> list[Finding]:
        """What validation found in `table`, less the echoes of other mistakes, and saying where values came from."""
        first_hand = {(finding.code, finding.path) for finding in findings}
        restated = []
        for finding in findings:
            source = self._source(finding.path)
            if (finding.code, source) in first_hand or self._is_about_unresolved(finding):
                continue
            mentions = (*finding.mentions, *self._mentions(finding.path, source))
            restated.append(self._masked(finding._replace(mentions=tuple(dict.fromkeys(mentions)))))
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

    def _masked(self, finding: Finding) -> Finding:
        """A secret may have been pasted into a key whose name does not give it away."""
        mentions = tuple(mention._replace(value=self._mask(mention.value)) for mention in finding.mentions)
        hint = finding.hint and self._mask(finding.hint)
        return finding._replace(message=self._mask(finding.message), hint=hint, mentions=mentions)

    def _mask(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(f'"{secret}"', f'"{MASK}"')
            # A long value is cut short in a message, so its beginning counts too.
            for length in range(min(len(secret), len(text)), _RECOGNISABLE - 1, -1):
                text = text.replace(secret[:length] + ("" if length == len(secret) else "..."), MASK)
        return text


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


def _missing(table: dict[str, Any]) -> Iterator[Finding]:
    paths = list(_missing_paths(table, ()))
    for path in paths[:_MOST_MISSING]:
        key = shown_key(path)
        hint = f"set it in a later file, or with {key}=VALUE"
        yield Finding("error", "missing-value", f"{key} is ???, so it has to be given", path, hint, at_value=True)
    if rest := paths[_MOST_MISSING:]:
        message = f"these are ??? too, and have to be given: {', '.join(map(shown_key, rest))}"
        yield Finding("error", "missing-value", message, rest[0], at_value=True)
