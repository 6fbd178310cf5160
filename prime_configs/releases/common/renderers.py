"""The base classes of every release's renderers. A renderer turns chat messages into a model family's tokens."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, Literal, get_args

from pydantic import ConfigDict

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes
from prime_configs.core.shorthands import Rewriting
from prime_configs.core.tables import Table
from prime_configs.releases.common.cautions import cautions_as, near_misses
from prime_configs.releases.common.open_tables import warn_of_text_flags

_PARSERS = ("tool_parser", "reasoning_parser")


class Renderer(BaseConfig):
    if TYPE_CHECKING:
        __not_for_template__: ClassVar[list[str]]
        """Keys that steer the renderer itself. Like `__rules__`, the lists of base classes add up."""

    name: str
    """Which renderer to use. Its other keys depend on this."""

    __not_for_template__ = ["name"]

    def chat_template_kwargs(self) -> dict[str, Any]:
        """The keyword arguments that make the model's own chat template render as this renderer does."""
        internal = {key for cls in type(self).__mro__ for key in vars(cls).get("__not_for_template__", ())}
        return {key: value for key, value in self if key not in internal and value is not None}


class AutoRenderer(Renderer):
    if TYPE_CHECKING:
        __models__: ClassVar[Mapping[str, str]]
        """The name of each known model's renderer."""
        __variants__: ClassVar[Any]
        """The release's `RendererConfig`."""

    name: Literal["auto"] = "auto"
    """Pick the renderer by the model's name."""

    @classmethod
    def variants(cls) -> dict[str, type[Renderer]]:
        """The release's renderers, by name."""
        union = get_args(get_args(cls.__variants__)[0])
        return {variant.model_fields["name"].default: variant for variant in union}

    def resolve(self, model_name: str) -> Renderer:
        """The model's renderer, or `default` for an unknown model, with the keys that are written here."""
        name = self.__models__.get(model_name, "default")
        written = self.model_fields_set & type(self).model_fields.keys()
        return self.variants()[name](**{key: getattr(self, key) for key in written} | {"name": name})


def template_flags_stay_text(table: Table, rewriting: Rewriting) -> None:
    warn_of_text_flags(table, rewriting, "a template variable has no type", skip=_PARSERS)


def variables_are_no_typos(renderer: "DefaultRenderer") -> Outcomes:
    yield from near_misses(renderer, "a template variable")


class DefaultRenderer(Renderer):
    model_config = ConfigDict(extra="allow")

    name: Literal["default"] = "default"
    """Apply the tokenizer's chat template. Any further key becomes a variable of that template."""
    tool_parser: str | None = None
    """Format of the model's tool calls: qwen3, qwen3.5, glm or deepseek-v3."""
    reasoning_parser: str | None = None
    """Format of the model's reasoning: think."""

    __not_for_template__ = list(_PARSERS)
    __shorthands__ = [template_flags_stay_text]
    __rules__ = [variables_are_no_typos]
    __cautions__ = cautions_as("renderer")


class Thinking(Renderer):
    enable_thinking: bool = True
    """Prompt the model to reason before it answers."""


class ImageCache(Renderer):
    """The base of the renderers that handle images."""

    image_cache_max: int = 256
    """Size of the cache of preprocessed images."""

    __not_for_template__ = ["image_cache_max"]


class QwenVision(ImageCache):
    add_vision_id: bool = False
    """Label each image and video with a running number."""


class Qwen35Keys(QwenVision):
    enable_thinking: bool | None = None
    """Prompt the model to reason before it answers. By default, do as its template does."""


class GLM5Keys(Thinking):
    clear_thinking: bool = True
    """Leave the reasoning of past turns out of the prompt."""


class Nemotron3Keys(Thinking):
    truncate_history_thinking: bool = True
    """Leave the reasoning of past turns out of the prompt."""


class GptOssKeys(Renderer):
    reasoning_effort: Literal["low", "medium", "high"] = "medium"
    """The reasoning level in the system message."""
    conversation_start_date: str | None = None
    """The current date in the system message. By default, the day of the run."""
    use_system_prompt: bool = True
    """Begin with the Harmony system message."""
    knowledge_cutoff: str | None = None
    """A knowledge cutoff for the system message, in place of the usual one."""
    model_identity: str | None = None
    """An opening sentence for the system message, in place of the usual one."""

    __not_for_template__ = ["use_system_prompt", "knowledge_cutoff", "model_identity"]


class KimiK2Keys(Renderer):
    enable_thinking: bool = True
    """Accepted, but Kimi K2 has no reasoning mode to switch."""

    __not_for_template__ = ["enable_thinking"]
    __cautions__ = cautions_as("renderer")


class KimiK25Keys(ImageCache):
    thinking: bool = True
    """Prompt the model to reason before it answers."""


class LagunaXS2Keys(Thinking):
    enable_thinking: bool = False
    render_assistant_messages_raw: bool = False
    """Insert assistant messages as they are, without taking reasoning and tool calls apart."""


class MiniMaxM2Keys(Renderer):
    model_identity: str = "You are a helpful assistant. Your name is MiniMax-M2.5 and is built by MiniMax."
    """The system prompt for conversations that bring none."""
