import json

import tomli
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator


class BaseConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, data):
        if not isinstance(data, dict):
            return data
        tags = {name: getattr(field.default, "type", None) for name, field in cls.model_fields.items()}
        tagged = {name: {"type": tags[name], **data[name]} for name in data if tags.get(name)}
        return {name: None if value == "None" else value for name, value in (data | tagged).items()}


def cli(cls, *, args):
    with open(args[1], "rb") as file:
        table = tomli.load(file) if args[1].endswith(".toml") else json.load(file)
    table.pop("ignored_by_the_loader", None)
    try:
        return cls.model_validate(table)
    except ValidationError as error:
        raise RuntimeError("the config is refused") from error
