"""Rules for a root that has a model, a tokenizer and a renderer."""

from typing import TYPE_CHECKING, ClassVar

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import shown
from prime_configs.core.paths import as_path
from prime_configs.core.provenance import trace_of
from prime_configs.core.relations import read
from prime_configs.core.rules import Outcomes, RuleMessage, reject, warn
from prime_configs.releases.common.model import BaseModelConfig, TokenizerConfig
from prime_configs.releases.common.model_families import nearest_model
from prime_configs.releases.common.renderers import AutoRenderer, Renderer
from prime_configs.releases.common.swallowed_keys import swallowed_keys


class RendersPrompts(BaseConfig):
    if TYPE_CHECKING:
        __policy_key__: ClassVar[str]
        """The key of the model in training."""
        __auto_renderer__: ClassVar[type[AutoRenderer]]

        tokenizer: TokenizerConfig = TokenizerConfig()
        renderer: Renderer | None = None

    @property
    def policy(self) -> BaseModelConfig:
        """The model in training."""
        model: BaseModelConfig = read(self, as_path(self.__policy_key__))
        return model

    def resolved_renderer(self) -> Renderer | None:
        """The renderer that the run will use, with `auto` settled; None if prompts are not rendered here."""
        if isinstance(self.renderer, AutoRenderer):
            return self.renderer.resolve(lookup_name(self)[1])
        return self.renderer


def lookup_name(config: RendersPrompts) -> tuple[str, str]:
    """The model name by which `auto` picks a renderer, after the key that it comes from."""
    if config.tokenizer.name:
        return "tokenizer.name", config.tokenizer.name
    return f"{config.__policy_key__}.name", config.policy.name


def unknown_model(config: RendersPrompts, otherwise: str) -> RuleMessage | None:
    """The error if the renderer is `auto` and does not know the model. `otherwise` is appended to the hint."""
    if not isinstance(config.renderer, AutoRenderer):
        return None
    key, name = lookup_name(config)
    models = config.renderer.__models__
    if name in models:
        return None
    close = nearest_model(name, models)
    family = f"for a model of that family set renderer.name = {shown(models[close])}" if close else ""
    hint = (
        f"the nearest known model is {shown(close)}: {family}" if close else "set renderer.name to the model's family"
    )
    message = f'the "auto" renderer does not know the model {shown(name)}'
    return reject(message, key, "renderer.name", hint=f"{hint}{otherwise}", code="unknown-model")


def renderer_swallows_no_key(section: BaseConfig) -> Outcomes:
    """Warns of a key of `section` that was written under its default renderer, which accepts any key."""
    trace = trace_of(section)
    for found in swallowed_keys(section, read(section, ("renderer",)), trace.path if trace else ()):
        yield warn(found.code, found.message, found.path[-2:], hint=found.hint)
