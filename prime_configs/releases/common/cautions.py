"""What the rules of the built-in releases share, and their link to the checks of a run."""

from collections.abc import Iterable, Iterator
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import nearest, shown_key
from prime_configs.core.errors.hints import did_you_mean
from prime_configs.core.paths import as_path, dotted, lookup
from prime_configs.core.provenance import trace_of
from prime_configs.core.pydantic_compat import fields_in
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


def cautions_as(place: str) -> Any:
    """The `__cautions__` of a section that is usually at this key. They serve when it is used by itself."""

    def cautions(section: BaseConfig) -> list[RuleMessage]:
        from prime_configs.launch.checks.cautions import cautions_of

        return cautions_of(section, place)

    return staticmethod(cautions)


def near_misses(section: BaseConfig, taken_for: str) -> Iterator[RuleMessage]:
    """A warning for each undeclared key of an open section that is almost a declared, unwritten one."""
    for name in section.model_extra or ():
        yield from near_miss(
            name, (key for key in fields_in(section) if key not in section.model_fields_set), taken_for
        )


def near_miss(name: str, unwritten: Iterable[str], taken_for: str) -> Iterator[RuleMessage]:
    if close := meant_by(name, keys := list(unwritten)):
        message = f"{shown_key((name,))} is taken for {taken_for}, and {close} keeps its default"
        yield warn("near-miss", message, (name,), hint=did_you_mean((name,), (close,), keys))


def meant_by(typo: str, words: Iterable[str]) -> str | None:
    # A typo changes few letters. Telling that first spares most configs the slow comparison.
    alike = [word for word in words if abs(len(word) - len(typo)) <= 2 and len(set(word) ^ set(typo.lower())) <= 3]
    return nearest(typo, alike, 0.8) if alike else None
