"""Which None values have to be saved as "None", since leaving them out would load as something else."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from prime_configs.core.pydantic_compat import fields_in
from prime_configs.core.schema.section import Section

if TYPE_CHECKING:
    from pydantic import SerializationInfo


def needs_sentinel(config: Section, name: str) -> bool:
    """Whether a key that is None has to be saved as "None": it was written so, or has another default."""
    field = fields_in(config).get(name)
    return config.__options__.reads_none and (
        field is None or name in config.model_fields_set or field.default is not None
    )


def keys_saved_as_none(config: Section, info: SerializationInfo) -> Iterator[str]:
    """The keys that `exclude_none` must not drop, of those that the dump's other options keep."""
    by_alias = config.model_config.get("serialize_by_alias") if info.by_alias is None else info.by_alias
    for name, value in config:
        if value is not None or not needs_sentinel(config, name) or not _is_selected(name, info):
            continue
        field = fields_in(config).get(name)
        if field is None:
            yield name
        elif not (
            field.exclude
            or (field.exclude_if and field.exclude_if(None))
            or (info.exclude_unset and name not in config.model_fields_set)
            or (info.exclude_defaults and field.default is None)
        ):
            yield (field.serialization_alias if by_alias else None) or name


def _is_selected(name: str, info: SerializationInfo) -> bool:
    include: Any = info.include
    exclude: Any = info.exclude
    return (include is None or name in include) and not _is_excluded(name, exclude or ())


def _is_excluded(name: str, exclude: Any) -> bool:
    """Whether `exclude` drops the whole key. `{"a": {"b"}}` drops only a part of `a`."""
    return exclude.get(name) in (True, ...) if isinstance(exclude, dict) else name in exclude
