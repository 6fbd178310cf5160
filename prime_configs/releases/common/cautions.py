"""Building blocks for the warnings about settings that prime-rl accepts but that spoil a run."""

from collections.abc import Callable, Iterator
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.display import nearest, shown_key
from prime_configs.core.paths import as_path, dotted, lookup
from prime_configs.core.records import trace_of
from prime_configs.core.relations import expand
from prime_configs.core.rules import Outcomes, Remark, warn


def is_written(section: BaseConfig, key: str) -> bool:
    path = as_path(key)
    holder = lookup(section, path[:-1])
    return isinstance(holder, BaseConfig) and path[-1] in holder.model_fields_set


def is_root(section: BaseConfig) -> bool:
    """False for the trainer, say, as a part of an `rl` config."""
    trace = trace_of(section)
    return trace is None or not trace.path


class Unused:
    """Warns if one of these keys is set to something other than its default, unless `needs` holds."""

    def __init__(
        self, *keys: str, why: str, hint: str = "delete it", needs: Callable[[Any], object] | None = None
    ) -> None:
        self.patterns = tuple(map(as_path, keys))
        self.why, self.hint, self.needs = why, hint, needs

    def __call__(self, section: Any) -> Outcomes:
        for *above, name in self.patterns:
            for path, holder in expand(section, tuple(above)):
                if holder is None or name not in holder.model_fields_set:
                    continue
                is_default = getattr(holder, str(name)) == type(holder).model_fields[name].default
                if not is_default and not (self.needs and self.needs(section)):
                    yield warn("no-effect", f"{name} has no effect: {self.why}", (*path, name), hint=self.hint)


class ShouldBePositive:
    """Warns of zero or less in keys for which prime-rl has no bound."""

    def __init__(self, *keys: str) -> None:
        self.patterns = tuple(map(as_path, keys))

    def __call__(self, section: Any) -> Outcomes:
        for pattern in self.patterns:
            for path, value in expand(section, pattern):
                if isinstance(value, int) and value < 1 and is_written(section, dotted(path)):
                    hint = "write a positive number, or delete it"
                    yield warn("out-of-range", f"{path[-1]} should be at least 1", path, hint=hint)


def near_misses(section: BaseConfig, taken_for: str) -> Iterator[Remark]:
    """A warning for each undeclared key of an open section that is almost a declared, unwritten one."""
    for name in section.model_extra or ():
        unwritten = [key for key in type(section).model_fields if key not in section.model_fields_set]
        if close := nearest(name, [key for key in unwritten if abs(len(key) - len(name)) <= 2], 0.8):
            message = f"{shown_key((name,))} is taken for {taken_for}, and {close} keeps its default"
            yield warn("near-miss", message, (name,), hint=f"did you mean {close}?")
