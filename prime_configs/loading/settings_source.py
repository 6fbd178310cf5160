"""Layered files as a source for a pydantic-settings class."""

from typing import Any, get_args

from pydantic import BaseModel
from pydantic_settings import BaseSettings, InitSettingsSource

from prime_configs.core.schema.shapes import is_section, shape_of
from prime_configs.core.tables import NONE
from prime_configs.loading.compose import compose
from prime_configs.loading.layers import Source


class LayeredSettingsSource(InitSettingsSource):
    """What `compose` makes of `layers`. Return it from a `BaseSettings` class's `settings_customise_sources`."""

    def __init__(self, settings_cls: type[BaseSettings], *layers: Source, allow_missing: bool = False) -> None:
        super().__init__(settings_cls, _with_nones(settings_cls, compose(*layers, allow_missing=allow_missing)))

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"  # The base class would print the values, which may be secrets.


def _with_nones(model: type[BaseModel], table: dict[str, Any]) -> dict[str, Any]:
    """Reads "None" as None for the nullable fields of ordinary pydantic models. A BaseConfig does so itself."""
    for name, field in model.model_fields.items():
        key = field.alias if field.alias in table else name
        value = table.get(key)
        if value == NONE and shape_of(field, model).nullable:
            table[key] = None
        elif isinstance(value, dict):
            for kind in (field.annotation, *get_args(field.annotation)):
                if hasattr(kind, "model_fields") and not is_section(kind):
                    _with_nones(kind, value)  # type: ignore[arg-type]
    return table
