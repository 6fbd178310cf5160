from typing import Literal

from pydantic import BaseModel, model_validator


class Dataset(BaseModel):
    use: Literal["train"] | Literal["example"]
    license: str | None = None

    @model_validator(mode="after")
    def _is_licensed(self):
        assert self.license or self.use != "train", "training data needs a license"
        return self


class Benchmark(BaseModel):
    use: Literal["benchmark"]
    script: str


class BaseRunServerTypeConfig(BaseModel, extra="allow"):
    datasets: tuple[Dataset | Benchmark, ...] = ()
    entrypoint: str
    port: int | None = None
    domain: Literal["math", "coding"] | None = None


class Instance(BaseModel):
    servers: dict[str, BaseRunServerTypeConfig]
