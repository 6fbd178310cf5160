"""Building blocks for the warnings about settings that prime-rl accepts but that spoil a run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import nearest, shown_key
from prime_configs.core.paths import KeyPath, as_path, dotted, lookup
from prime_configs.core.provenance import trace_of
from prime_configs.core.pydantic_compat import fields_in, written_keys
from prime_configs.core.rules import RuleMessage, warn


def is_written(section: BaseConfig, key: str) -> bool:
    path = as_path(key)
    return path[-1] in getattr(lookup(section, path[:-1]), "model_fields_set", ())


def is_root(section: BaseConfig) -> bool:
    """Whether `section` is the whole config, and not a part of one, as the trainer is of an `rl` config."""
    trace = trace_of(section)
    return trace is None or not trace.path


def header(section: BaseConfig, key: str = "") -> str:
    """The full TOML header, without brackets, of `key` in `section`."""
    trace = trace_of(section)
    return dotted(tuple(part for part in (*(trace.path if trace else ()), *as_path(key)) if isinstance(part, str)))


class _OnWrittenKeys(ABC):
    """The base of rules that check each of the given keys, if the user wrote it."""

    def __init__(self, *keys: str) -> None:
        self._paths = tuple(map(as_path, keys))
        self._heads = {path[0] for path in self._paths}

    def __call__(self, section: BaseConfig) -> list[RuleMessage]:
        if self._heads.isdisjoint(written_keys(section)):
            return []
        rule_messages: list[RuleMessage] = []
        for path in self._paths:
            holder = lookup(section, path[:-1])
            if path[-1] in getattr(holder, "model_fields_set", ()) and path[-1] in holder.__dict__:
                rule_messages += self._look_at(section, holder, path)
        return rule_messages

    @abstractmethod
    def _look_at(self, section: Any, holder: BaseConfig, path: KeyPath) -> Iterator[RuleMessage]: ...


class Unused(_OnWrittenKeys):
    """Warns if one of these keys is set to something other than its default, unless `needs` holds."""

    def __init__(
        self, *keys: str, why: str, hint: str = "delete it", needs: Callable[[Any], object] | None = None
    ) -> None:
        super().__init__(*keys)
        self.why, self.hint, self.needs = why, hint, needs

    def _look_at(self, section: Any, holder: BaseConfig, path: KeyPath) -> Iterator[RuleMessage]:
        name = str(path[-1])
        is_default = getattr(holder, name) == fields_in(holder)[name].default
        if not is_default and not (self.needs and self.needs(section)):
            yield warn("no-effect", f"{name} has no effect: {self.why}", path, hint=self.hint)


class ShouldBePositive(_OnWrittenKeys):
    """Warns of zero or less in keys for which prime-rl has no bound."""

    def _look_at(self, section: Any, holder: BaseConfig, path: KeyPath) -> Iterator[RuleMessage]:
        value = getattr(holder, str(path[-1]))
        if isinstance(value, int) and value < 1:
            hint = "write a positive number, or delete it"
            yield warn("out-of-range", f"{path[-1]} should be at least 1", path, hint=hint)


def near_misses(section: BaseConfig, taken_for: str) -> Iterator[RuleMessage]:
    """A warning for each undeclared key of an open section that is almost a declared, unwritten one."""
    for name in section.model_extra or ():
        yield from near_miss(
            name, (key for key in fields_in(section) if key not in section.model_fields_set), taken_for
        )


def near_miss(name: str, unwritten: Iterable[str], taken_for: str) -> Iterator[RuleMessage]:
    if close := meant_by(name, unwritten):
        message = f"{shown_key((name,))} is taken for {taken_for}, and {close} keeps its default"
        yield warn("near-miss", message, (name,), hint=f"did you mean {close}?")


def meant_by(typo: str, words: Iterable[str]) -> str | None:
    # A typo changes few letters. Telling that first spares most configs the slow comparison.
    alike = [word for word in words if abs(len(word) - len(typo)) <= 2 and len(set(word) ^ set(typo.lower())) <= 3]
    return nearest(typo, alike, 0.8) if alike else None
