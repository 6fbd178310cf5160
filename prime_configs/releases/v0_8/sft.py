"""Supervised fine-tuning."""

from pydantic import Field

from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases import RELEASES
from prime_configs.releases.common import training_rules
from prime_configs.releases.common.renderer_rules import renderer_swallows_no_key, unknown_model
from prime_configs.releases.common.sft import BaseSFTConfig
from prime_configs.releases.v0_8.launching import HasFileMonitor, SlurmConfig, TrainerLogConfig
from prime_configs.releases.v0_8.renderers import AutoRendererConfig, RendererConfig
from prime_configs.releases.v0_8.training_model import TrainingModelConfig


def real_data_needs_the_models_renderer(sft: "SFTConfig") -> Outcomes:
    if sft.data.type == "fake" and sft.val is None:
        return
    if sft.renderer.name == "default":
        message, hint = "SFT cannot mask the loss with the default renderer", "name the renderer of the model's family"
        yield reject(message, "renderer.name", hint=hint, code="bad-value")
    elif error := unknown_model(sft, ""):
        yield error


def images_come_one_row_at_a_time(sft: "SFTConfig") -> Outcomes:
    for key, data in sft.data_sections() if sft.model.vlm is not None else ():
        if data.micro_batch_size != 1:
            yield reject("a vision model needs micro_batch_size = 1", f"{key}.micro_batch_size", "model.vlm")


class SFTConfig(HasFileMonitor, BaseSFTConfig):
    """A supervised fine-tuning run of prime-rl 0.8."""

    __release__ = RELEASES["0.8"]
    __auto_renderer__ = AutoRendererConfig

    model: TrainingModelConfig = Field(default_factory=TrainingModelConfig)
    renderer: RendererConfig = Field(default_factory=AutoRendererConfig)
    """What turns conversations into tokens and loss masks."""
    log: TrainerLogConfig = Field(default_factory=TrainerLogConfig)
    dist_timeout_seconds: int = 3600
    slurm: SlurmConfig | None = None

    __rules__ = [
        training_rules.vision_needs_bfloat16,
        training_rules.lora_needs_a_frozen_vision_encoder,
        real_data_needs_the_models_renderer,
        images_come_one_row_at_a_time,
        renderer_swallows_no_key,
    ]
