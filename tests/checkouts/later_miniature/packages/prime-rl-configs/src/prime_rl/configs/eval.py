from typing import Literal

from prime_rl.configs.orchestrator import Concurrency, EvalSource, Evaluated, Group, Select, Served
from pydantic import AliasChoices, Field


class ShortSelect(Select):
    shuffle: bool = Field(False, validation_alias=AliasChoices("shuffle", "s"))
    limit: int | None = Field(None, ge=1, validation_alias=AliasChoices("limit", "n"))


class EvalConfig(Group, Evaluated):
    mode: Literal["eval"] | None = None
    model: str = Field("tiny", validation_alias=AliasChoices("model", "m"))
    source: list[EvalSource] = Field(min_length=1)
    select: ShortSelect = ShortSelect()
    group_size: int = Field(1, ge=1, validation_alias=AliasChoices("group_size", "r"))
    concurrency: Concurrency = Concurrency()


class EnvWorkerPoolConfig(Served):
    address_file: str | None = None
