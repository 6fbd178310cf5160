"""Lets a plain pydantic model or a dataclass stand where a BaseConfig does. Only then is `foreign` imported."""

from typing import Any, TypeVar, cast

from prime_configs.core.config import BaseConfig

T = TypeVar("T")


def as_schema(cls: Any) -> type[BaseConfig]:
    """`cls` or its mirror. Raises TypeError for anything that has no fields."""
    if isinstance(cls, type) and issubclass(cls, BaseConfig):
        return cls

    from prime_configs.foreign.schemas import mirror_of

    return mirror_of(cls)


def as_instance(cls: type[T], config: BaseConfig) -> T:
    """The object of `cls` that a config of `as_schema(cls)` is, or stands for."""
    if isinstance(config, cls):
        return config

    from prime_configs.foreign.schemas import original_of

    return cast(T, original_of(config))
