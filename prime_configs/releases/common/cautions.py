"""Building blocks for the warnings about settings that prime-rl accepts but that spoil a run."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.display import nearest, shown_key
from prime_configs.core.paths import KeyPath, as_path, dotted, lookup
from prime_configs.core.records import trace_of
from prime_configs.core.rules import Remark, warn


def is_written(section: BaseConfig, key: str) -> bool:
    path = as_path(key)
    return path[-1] in getattr(lookup(section, path[:-1]), "__pydantic_fields_set__", ())


def is_root(section: BaseConfig) -> bool:
    """False for the trainer, say, as a part of an `rl` config."""
    trace = trace_of(section)
    return trace is None or not trace.path


def header(section: BaseConfig, key: str = "") -> str:
    """The name to put in brackets for `key`, in the file that `section` stands in."""
    trace = trace_of(section)
    return dotted(tuple(part for part in (*(trace.path if trace else ()), *as_path(key)) if isinstance(part, str)))


class _OnWrittenKeys(ABC):
    """A rule that looks at each of some keys, if it is written."""

    def __init__(self, *keys: str) -> None:
        self._paths = tuple(map(as_path, keys))
        self._heads = {path[0] for path in self._paths}

    def __call__(self, section: BaseConfig) -> list[Remark]:
        if self._heads.isdisjoint(section.__pydantic_fields_set__):
            return []
        remarks: list[Remark] = []
        for path in self._paths:
            holder = lookup(section, path[:-1])
            if path[-1] in getattr(holder, "__pydantic_fields_set__", ()) and path[-1] in holder.__dict__:
                remarks += self._look_at(section, holder, path)
        return remarks

    @abstractmethod
    def _look_at(self, section: Any, holder: BaseConfig, path: KeyPath) -> Iterator[Remark]: ...


class Unused(_OnWrittenKeys):
    """Warns if one of these keys is set to something other than its default, unless `needs` holds."""

    def __init__(
        self, *keys: str, why: str, hint: str = "delete it", needs: Callable[[Any], object] | None = None
    ) -> None:
        super().__init__(*keys)
        self.why, self.hint, self.needs = why, hint, needs

    def _look_at(self, section: Any, holder: BaseConfig, path: KeyPath) -> Iterator[Remark]:
        name = str(path[-1])
        is_default = getattr(holder, name) == type(holder).__pydantic_fields__[name].default
        if not is_default and not (self.needs and self.needs(section)):
            yield warn("no-effect", f"{name} has no effect: {self.why}", path, hint=self.hint)


class ShouldBePositive(_OnWrittenKeys):
    """Warns of zero or less in keys for which prime-rl has no bound."""

    def _look_at(self, section: Any, holder: BaseConfig, path: KeyPath) -> Iterator[Remark]:
        value = getattr(holder, str(path[-1]))
        if isinstance(value, int) and value < 1:
            hint = "write a positive number, or delete it"
            yield warn("out-of-range", f"{path[-1]} should be at least 1", path, hint=hint)


def near_misses(section: BaseConfig, taken_for: str) -> Iterator[Remark]:
    """A warning for each undeclared key of an open section that is almost a declared, unwritten one."""
    for name in section.model_extra or ():
        # A typo changes few letters. Telling that first spares most configs the slow comparison.
        alike = [
            key
            for key in type(section).__pydantic_fields__
            if key not in section.model_fields_set
            and abs(len(key) - len(name)) <= 2
            and len(set(key) ^ set(name.lower())) <= 3
        ]
        if alike and (close := nearest(name, alike, 0.8)):
            message = f"{shown_key((name,))} is taken for {taken_for}, and {close} keeps its default"
            yield warn("near-miss", message, (name,), hint=f"did you mean {close}?")
