from typing import Annotated, Literal

from pydantic import BaseModel, Field
from transformers import PreTrainedTokenizer


class AutoRendererConfig(BaseModel):
    name: Literal["auto"] = "auto"


class Qwen3RendererConfig(BaseModel):
    name: Literal["qwen3"] = "qwen3"
    enable_thinking: bool = True


class Renderer(PreTrainedTokenizer):
    pass


RendererConfig = Annotated[AutoRendererConfig | Qwen3RendererConfig, Field(discriminator="name")]
