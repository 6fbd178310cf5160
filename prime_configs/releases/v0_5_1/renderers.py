"""This release's renderers, in a union that is tagged by `name`."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.schema.shapes import TagRequired
from prime_configs.releases.common import renderers as common
from prime_configs.releases.v0_5_1.model_families import MODEL_RENDERERS

_PRESERVE_KEYS = ("preserve_all_thinking", "preserve_thinking_between_tool_calls")


class BaseRendererConfig(common.Renderer):
    preserve_all_thinking: bool = False
    """Put the reasoning of all past turns back into the prompt, where the template would drop it."""
    preserve_thinking_between_tool_calls: bool = False
    """Do that only for turns that came after the latest user message."""

    __not_for_template__ = list(_PRESERVE_KEYS)


class AutoRendererConfig(common.AutoRenderer, BaseRendererConfig):
    __models__ = MODEL_RENDERERS


class DefaultRendererConfig(common.DefaultRenderer, BaseRendererConfig):
    model_config = common.DefaultRenderer.model_config


class Qwen3RendererConfig(common.Thinking, BaseRendererConfig):
    name: Literal["qwen3"] = "qwen3"


class Qwen35RendererConfig(common.Qwen35Keys, BaseRendererConfig):
    name: Literal["qwen3.5"] = "qwen3.5"


class Qwen36RendererConfig(common.Qwen35Keys, BaseRendererConfig):
    name: Literal["qwen3.6"] = "qwen3.6"


class Qwen3VLRendererConfig(common.QwenVision, BaseRendererConfig):
    name: Literal["qwen3-vl"] = "qwen3-vl"


class GLM5RendererConfig(common.GLM5Keys, BaseRendererConfig):
    name: Literal["glm-5"] = "glm-5"


class GLM51RendererConfig(common.GLM5Keys, BaseRendererConfig):
    name: Literal["glm-5.1"] = "glm-5.1"


class GLM45RendererConfig(common.Thinking, BaseRendererConfig):
    name: Literal["glm-4.5"] = "glm-4.5"


class GptOssRendererConfig(common.GptOssKeys, BaseRendererConfig):
    name: Literal["gpt-oss"] = "gpt-oss"


class KimiK2RendererConfig(common.KimiK2Keys, BaseRendererConfig):
    name: Literal["kimi-k2"] = "kimi-k2"


class KimiK25RendererConfig(common.KimiK25Keys, BaseRendererConfig):
    name: Literal["kimi-k2.5"] = "kimi-k2.5"


class LagunaXS2RendererConfig(common.LagunaXS2Keys, BaseRendererConfig):
    name: Literal["laguna-xs.2"] = "laguna-xs.2"


class MiniMaxM2RendererConfig(common.MiniMaxM2Keys, BaseRendererConfig):
    name: Literal["minimax-m2"] = "minimax-m2"


class Nemotron3RendererConfig(common.Nemotron3Keys, BaseRendererConfig):
    name: Literal["nemotron-3"] = "nemotron-3"


class DeepSeekV3RendererConfig(common.Thinking, BaseRendererConfig):
    name: Literal["deepseek-v3"] = "deepseek-v3"

    __not_for_template__ = ["enable_thinking"]


RendererConfig = Annotated[
    AutoRendererConfig
    | DefaultRendererConfig
    | Qwen3RendererConfig
    | Qwen35RendererConfig
    | Qwen36RendererConfig
    | Qwen3VLRendererConfig
    | GLM5RendererConfig
    | GLM51RendererConfig
    | GLM45RendererConfig
    | GptOssRendererConfig
    | KimiK2RendererConfig
    | KimiK25RendererConfig
    | LagunaXS2RendererConfig
    | MiniMaxM2RendererConfig
    | Nemotron3RendererConfig
    | DeepSeekV3RendererConfig,
    Field(discriminator="name"),
    TagRequired,
]
AutoRendererConfig.__variants__ = RendererConfig
