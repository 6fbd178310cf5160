"""This release's renderers, in a union that is tagged by `name`."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.errors.formatting import shown
from prime_configs.core.rules import Outcomes, UnknownKey, reject
from prime_configs.core.schema.shapes import TagRequired
from prime_configs.releases.common import renderers as common
from prime_configs.releases.v0_8.model_families import MODEL_RENDERERS


class AgreesWithRetention:
    """A rule that rejects a template's own thinking switch where it contradicts `thinking_retention`."""

    def __init__(self, switch: str, *, keeps_all_when: bool) -> None:
        self.switch, self.keeps_all_when = switch, keeps_all_when

    def __call__(self, renderer: "BaseRendererConfig") -> Outcomes:
        value = getattr(renderer, self.switch)
        if renderer.thinking_retention is None or value is None or self.switch not in renderer.model_fields_set:
            return
        if (value == self.keeps_all_when) != (renderer.thinking_retention == "all"):
            message = f"{self.switch} contradicts thinking_retention"
            yield reject(
                message, self.switch, "thinking_retention", hint=f"set it to {shown(not value)}, or delete one"
            )


def old_keys_are_no_variables(renderer: "DefaultRendererConfig") -> Outcomes:
    for key in ("preserve_all_thinking", "preserve_thinking_between_tool_calls"):
        if key in (renderer.model_extra or ()):
            yield UnknownKey((key,), "thinking_retention took its place")


class BaseRendererConfig(common.Renderer):
    thinking_retention: Literal["tool_cycle", "all"] | None = None
    """How long past reasoning stays in the prompt: until the next user message, or for good.
    By default, as the model's template has it."""

    __not_for_template__ = ["thinking_retention"]


class AutoRendererConfig(common.AutoRenderer, BaseRendererConfig):
    __models__ = MODEL_RENDERERS


class DefaultRendererConfig(common.DefaultRenderer, BaseRendererConfig):
    model_config = common.DefaultRenderer.model_config

    __rules__ = [
        old_keys_are_no_variables,
    ]


class Qwen3RendererConfig(common.Thinking, BaseRendererConfig):
    name: Literal["qwen3"] = "qwen3"


class PrimeQwen3RendererConfig(BaseRendererConfig):
    name: Literal["prime-qwen3"] = "prime-qwen3"


class Qwen35RendererConfig(common.Qwen35Keys, BaseRendererConfig):
    name: Literal["qwen3.5"] = "qwen3.5"


class Qwen36RendererConfig(common.Qwen35Keys, BaseRendererConfig):
    name: Literal["qwen3.6"] = "qwen3.6"
    preserve_thinking: bool = False
    """Keep the reasoning of turns before the latest user message."""

    __rules__ = [AgreesWithRetention("preserve_thinking", keeps_all_when=True)]


class Qwen3VLRendererConfig(common.QwenVision, BaseRendererConfig):
    name: Literal["qwen3-vl"] = "qwen3-vl"


_CLEARS_THINKING = AgreesWithRetention("clear_thinking", keeps_all_when=False)


class GLM5RendererConfig(common.GLM5Keys, BaseRendererConfig):
    name: Literal["glm-5"] = "glm-5"

    __rules__ = [_CLEARS_THINKING]


class GLM51RendererConfig(common.GLM5Keys, BaseRendererConfig):
    name: Literal["glm-5.1"] = "glm-5.1"

    __rules__ = [_CLEARS_THINKING]


class GLM45RendererConfig(common.Thinking, BaseRendererConfig):
    name: Literal["glm-4.5"] = "glm-4.5"


class GptOssRendererConfig(common.GptOssKeys, BaseRendererConfig):
    name: Literal["gpt-oss"] = "gpt-oss"
    auto_drop_analysis: bool = True
    """Leave the analysis channel of finished turns out of the prompt."""

    __not_for_template__ = ["auto_drop_analysis"]
    __rules__ = [AgreesWithRetention("auto_drop_analysis", keeps_all_when=False)]


class Hy3RendererConfig(BaseRendererConfig):
    name: Literal["hy3"] = "hy3"
    reasoning_effort: Literal["no_think", "low", "high"] = "no_think"
    """The reasoning mode that the prompt asks for."""
    preserved_thinking: bool | None = None
    """Keep the reasoning of past turns. By default, do as the template does."""
    is_training: bool = False
    """Use the template's training form, in which the last reply is a target."""
    raw_last_assistant: bool = False
    """Do not close the last assistant message, so that the model can go on with it."""
    fallback_strategy: Literal["reasoning_toolcall_retry"] | None = None
    """The template's strategy for retrying a tool call."""

    __rules__ = [AgreesWithRetention("preserved_thinking", keeps_all_when=True)]


class KimiK2RendererConfig(common.KimiK2Keys, BaseRendererConfig):
    name: Literal["kimi-k2"] = "kimi-k2"


class KimiK25RendererConfig(common.KimiK25Keys, BaseRendererConfig):
    name: Literal["kimi-k2.5"] = "kimi-k2.5"


class LagunaXS2RendererConfig(common.LagunaXS2Keys, BaseRendererConfig):
    name: Literal["laguna-xs.2"] = "laguna-xs.2"


class LagunaXS21RendererConfig(common.Thinking, BaseRendererConfig):
    name: Literal["laguna-xs-2.1"] = "laguna-xs-2.1"
    enable_thinking: bool = False


class Llama3RendererConfig(BaseRendererConfig):
    name: Literal["llama-3"] = "llama-3"
    date_string: str = "26 Jul 2024"
    """Today's date, as the system message states it."""
    tools_in_user_message: bool = True
    """Where tool definitions go: with the opening question if true, or else into the system prompt."""


class MiniMaxM2RendererConfig(common.MiniMaxM2Keys, BaseRendererConfig):
    name: Literal["minimax-m2"] = "minimax-m2"


_TRUNCATES_THINKING = AgreesWithRetention("truncate_history_thinking", keeps_all_when=False)


class Nemotron3RendererConfig(common.Nemotron3Keys, BaseRendererConfig):
    name: Literal["nemotron-3"] = "nemotron-3"
    low_effort: bool = False
    """Tell the model to keep its reasoning short."""

    __rules__ = [_TRUNCATES_THINKING]


class Nemotron3UltraRendererConfig(common.Nemotron3Keys, BaseRendererConfig):
    name: Literal["nemotron-3-ultra"] = "nemotron-3-ultra"
    medium_effort: bool = False
    """Tell the model to reason at medium length."""

    __rules__ = [_TRUNCATES_THINKING]


class DeepSeekV3RendererConfig(BaseRendererConfig):
    name: Literal["deepseek-v3"] = "deepseek-v3"


class DeepSeekR1RendererConfig(BaseRendererConfig):
    name: Literal["deepseek-r1"] = "deepseek-r1"


RendererConfig = Annotated[
    AutoRendererConfig
    | DefaultRendererConfig
    | Qwen3RendererConfig
    | PrimeQwen3RendererConfig
    | Qwen35RendererConfig
    | Qwen36RendererConfig
    | Qwen3VLRendererConfig
    | GLM5RendererConfig
    | GLM51RendererConfig
    | GLM45RendererConfig
    | GptOssRendererConfig
    | Hy3RendererConfig
    | KimiK2RendererConfig
    | KimiK25RendererConfig
    | LagunaXS2RendererConfig
    | LagunaXS21RendererConfig
    | Llama3RendererConfig
    | MiniMaxM2RendererConfig
    | Nemotron3RendererConfig
    | Nemotron3UltraRendererConfig
    | DeepSeekV3RendererConfig
    | DeepSeekR1RendererConfig,
    Field(discriminator="name"),
    TagRequired,
]
AutoRendererConfig.__variants__ = RendererConfig
