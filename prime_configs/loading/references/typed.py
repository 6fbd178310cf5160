"""Resolves references under a schema, where one may also lead to a key's default."""

from collections.abc import Callable
from enum import Enum
from pathlib import PurePath
from typing import Any, Generic, TypeVar

from prime_configs.core.config import BaseConfig
from prime_configs.core.engine.resolve import Resolution
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import ABSENT, KeyPath, is_index, lookup
from prime_configs.core.provenance import Record, snapshot
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.tables import NONE, plain
from prime_configs.loading.references.expansion import Expansion
from prime_configs.loading.references.scheduling import Failed
from prime_configs.loading.stack import Stack

C = TypeVar("C", bound=BaseConfig)

_MOST_ROUNDS = 10


class TypedExpansion(Generic[C]):
    """Resolves a stack's references and validates the result. `validate` also gets the keys that did not resolve.

    An unwritten key's value is only known afterwards, as it may follow another key. So a reference to one first
    gets the declared default, and everything is done again for as long as that turns out to be wrong.
    """

    def __init__(
        self,
        cls: type[C],
        stack: Stack,
        validate: Callable[[dict[str, Any], set[KeyPath]], Resolution[C]],
        *,
        partial: bool,
        allow_missing: bool,
    ) -> None:
        self._cls, self._stack, self._partial = cls, stack, partial
        # To Hydra, a `???` in a file leaves the schema's default in place.
        self._allow_missing = allow_missing or (stack.dialect == "hydra" and bool(cls.model_fields))
        self._assumed: dict[KeyPath, Any] = {}
        self.resolution: Resolution[C] | None = None
        """None if the table would be too large."""
        for _ in range(_MOST_ROUNDS):
            self.expansion = self._expand(self._unwritten)
            if self.expansion.table is None:
                self.ok, self.resolution, self.findings = False, None, self.expansion.findings
                return
            resolution = self.resolution = validate(self.expansion.table, self.expansion.unresolved)
            if not (wrong := self._correct(resolution)):
                break

        # An overlay may leave a value to the next layer, and so fail validation without a mistake.
        self.findings = [f for f in self.expansion.findings if not (partial and f.code == "missing-value")]
        self.findings += self.expansion.restated(resolution.findings)
        for path in wrong or [path for path in list(self._assumed) if self._feeds_itself(path, resolution.record)]:
            message = f"references form a cycle: {shown_key(path)} is derived from a key that refers to it"
            self.findings.append(Finding("error", "cycle", message, path, "give one of them a value"))
        is_valid = resolution.ok or bool(self.expansion.unresolved)
        self.ok = is_valid and all(finding.severity != "error" for finding in self.findings)

    def _expand(self, unwritten: Callable[[KeyPath, bool], Any]) -> Expansion:
        stack, hooks = self._stack, {"unwritten": unwritten, "reading": self._reading}
        return Expansion(
            stack.merged, stack.variables, allow_missing=self._allow_missing, dialect=stack.dialect, **hooks
        )

    def _feeds_itself(self, path: KeyPath, record: Record) -> bool:
        """Whether the unwritten key at `path` is derived from a value that refers back to it, which is a cycle."""
        sources: set[KeyPath] = set()
        waiting = [path]
        while waiting:
            if derivation := record.derivation(waiting.pop()):
                waiting += set(derivation.sources) - sources
                sources.update(derivation.sources)

        def withheld(other: KeyPath, has_default: bool) -> Any:
            if other == path and not has_default:
                raise Failed
            return self._unwritten(other, has_default)

        return bool(sources and sources & (self._expand(withheld).unresolved - self.expansion.unresolved))

    def _unwritten(self, path: KeyPath, has_default: bool) -> Any:
        if self._partial:
            raise Failed  # The base may have it.
        if has_default:
            return ABSENT
        if path not in self._assumed:
            self._assumed[path] = self._declared_default(path)
        return self._assumed[path]

    def _declared_default(self, path: KeyPath) -> Any:
        for target in find_targets(self._cls, path, self._stack.merged):
            if target.trail and not target.trail[-1].required:
                field = target.trail[-1].field
                default = None if field.default_factory_takes_validated_data else target.trail[-1].default()
                return _as_written(lookup(default, target.path[len(target.path) - target.undeclared :]))
        return ABSENT

    def _correct(self, resolution: Resolution[C]) -> list[KeyPath]:
        """Update each assumed default that differs from its resolved value, and return the paths of those."""
        wrong = []
        for path, assumed in self._assumed.items():
            indexed = tuple(int(part) if isinstance(part, str) and is_index(part) else part for part in path)
            values = (lookup(resolution.root, spelling) for spelling in (path, indexed))
            actual = _as_written(next((value for value in values if value is not ABSENT), ABSENT))
            # After an error, a key may be absent just because it could not be trusted.
            is_off = any(lookup(resolution.root, indexed[:depth]) is None for depth in range(1, len(path)))
            if repr(actual) != repr(assumed) and (actual is not ABSENT or is_off or resolution.ok):
                self._assumed[path] = actual
                wrong.append(path)
        return wrong

    def _reading(self, path: KeyPath, value: Any) -> Any:
        if isinstance(value, str) and value == NONE:
            targets = find_targets(self._cls, path, self._stack.merged)
            if any(target.shape.nullable and not target.undeclared for target in targets):
                return None
        return value


def _as_written(value: Any) -> Any:
    if isinstance(value, Enum) and value is not ABSENT:
        return value.value
    return value.as_posix() if isinstance(value, PurePath) else plain(snapshot(value))
