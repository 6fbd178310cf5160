"""Supervised fine-tuning."""

from typing import Annotated, Literal

from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, RuleMessage, derive, reject
from prime_configs.releases import RELEASES
from prime_configs.releases.common import sft_data, training_rules
from prime_configs.releases.common.renderer_rules import (
    renderer_swallows_no_key,
)
from prime_configs.releases.common.sft import BaseSFTConfig
from prime_configs.releases.v0_5_1.experimental import EmptyConfig
from prime_configs.releases.v0_5_1.renderers import AutoRendererConfig, RendererConfig
from prime_configs.releases.v0_5_1.training_model import TrainingModelConfig

_STACKED_ROW_UNIT = 256


def stacking_is_possible(sft: "SFTConfig") -> Outcomes:
    for key, data in sft.data_sections():
        if not isinstance(data, Packing) or data.pack_function != "stack":
            continue
        if sft.model.cp > 1:
            yield reject('context parallelism needs pack_function = "cat"', f"{key}.pack_function", "model.cp")
        elif data.seq_len % _STACKED_ROW_UNIT:
            message = f"stacking needs a seq_len that is a multiple of {_STACKED_ROW_UNIT}"
            yield reject(message, f"{key}.seq_len", f"{key}.pack_function")


def renderers_handle_only_text(sft: "SFTConfig") -> Outcomes:
    if sft.renderer is not None and sft.model.vlm is not None:
        yield reject("SFT cannot use a renderer for a vision model", "renderer", "model.vlm", hint="delete [renderer]")


def output_layer_is_not_chunked(sft: "SFTConfig") -> Outcomes:
    key, why = "model.fused_lm_head_token_chunk_size", "SFT cannot chunk the output layer"
    hint = 'delete it; loss_impl = "liger_fused" saves the same memory'
    if isinstance(sft.model.fused_lm_head_token_chunk_size, int):
        yield reject(why, key, hint=hint, code="bad-value")
    elif sft.model.fused_lm_head_token_chunk_size == "auto":
        yield derive(key, "disabled", why=why, hint=hint)


def vision_settings_are_sound(sft: "SFTConfig") -> Outcomes:
    """Warns of the vision settings that the RL trainer rejects, but that SFT accepts."""
    for rule in (training_rules.vision_needs_bfloat16, training_rules.lora_needs_a_frozen_vision_encoder):
        yield from (r._replace(severity="warning", code="mismatch") for r in rule(sft) if isinstance(r, RuleMessage))


class Packing(BaseConfig):
    pack_function: Literal["cat", "stack"] = "cat"
    """Fill a row by concatenating examples ("cat"), or by padding them to a common length ("stack")."""


class FakeDatasetConfig(Packing, sft_data.FakeDatasetConfig):
    pass


class DatasetConfig(Packing, sft_data.DatasetConfig):
    pass


class ValidationConfig(sft_data.ValidationConfig):
    data: DatasetConfig


class SFTConfig(BaseSFTConfig):
    """A supervised fine-tuning run of prime-rl 0.5.1."""

    __release__ = RELEASES["0.5.1"]
    __auto_renderer__ = AutoRendererConfig

    model: TrainingModelConfig = Field(default_factory=TrainingModelConfig)
    renderer: RendererConfig | None = None
    """Tokenize with a renderer, for chat templates that rewrite earlier turns, as Qwen3's does."""
    data: Annotated[FakeDatasetConfig | DatasetConfig, Field(discriminator="type")] = Field(
        default_factory=DatasetConfig
    )
    val: ValidationConfig | None = None
    loss_impl: Literal["liger", "torch", "liger_fused", "quack_fused"] = "torch"
    """The cross-entropy implementation. A fused one includes the output layer, and needs far less memory."""
    experimental: EmptyConfig = Field(default_factory=EmptyConfig)
    """Features that may change or go away. There are none at present."""

    __rules__ = [
        stacking_is_possible,
        renderers_handle_only_text,
        output_layer_is_not_chunked,
        vision_settings_are_sound,
        renderer_swallows_no_key,
    ]
