"""Which model and tokenizer a component works with."""

from prime_configs.core.config import BaseConfig
from prime_configs.core.relations import Follows

DEFAULT_MODEL = "Qwen/Qwen3-0.6B"


class VLMConfig(BaseConfig):
    vision_encoder_attr: str
    """Dotted attribute path from the model object to its vision encoder, such as `model.visual`."""
    language_model_attr: str
    """Dotted attribute path from the model object to its language model."""
    freeze_vision_encoder: bool = True
    """Leave the vision encoder out of training."""


class BaseModelConfig(BaseConfig):
    name: str = DEFAULT_MODEL
    """The model's Hugging Face id, or the folder that holds it."""
    trust_remote_code: bool = False
    """Let Transformers run Python code from the model's repository."""
    vlm: VLMConfig | None = None
    """Write this section for a model that takes images as well as text."""


class TokenizerConfig(BaseConfig):
    name: str | None = None
    """The tokenizer's Hugging Face id or folder. Follows the model's name."""
    trust_remote_code: bool | None = None
    """Let Transformers run Python code from the tokenizer's repository. By default, as for the model."""
    chat_template: str | None = None
    """A Jinja template, or the path of one, to use in place of the tokenizer's own."""


def tokenizer_follows(model: str) -> tuple[Follows, ...]:
    """The rules by which a section's `tokenizer` takes its defaults from the model at the key `model`."""
    return tuple(Follows(f"tokenizer.{key}", f"{model}.{key}", when="null") for key in ("name", "trust_remote_code"))
