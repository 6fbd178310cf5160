from typing import Literal

from pydantic import BaseModel


class BaseRunServerTypeConfig(BaseModel, extra="allow"):
    entrypoint: str
    port: int | None = None
    domain: Literal["math", "coding"] | None = None


class Instance(BaseModel):
    servers: dict[str, BaseRunServerTypeConfig]
