"""The base class of prime-rl's top-level configs, with the hooks that word their unknown keys."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar

from prime_configs.core.config import BaseConfig, Explanation, Options
from prime_configs.core.paths import KeyPath
from prime_configs.releases import BuiltIn
from prime_configs.releases.common.cautions import cautions_as
from prime_configs.releases.common.open_tables import read_open_word


def synonyms() -> Mapping[str, Sequence[str]]:
    """Other tools' words for prime-rl's keys. It serves as `__synonyms__` for built-in releases and checkouts alike."""
    from prime_configs.releases.common.synonyms import SYNONYMS

    return SYNONYMS


class RootConfig(BaseConfig):
    if TYPE_CHECKING:
        __kind__: ClassVar[str]
        __release__: ClassVar[BuiltIn]

    # prime-rl's files hold shell text such as ${HOME}, so references are off.
    __options__ = Options(references=False, open_word=read_open_word, read_by="prime-rl")
    __synonyms__ = staticmethod(synonyms)
    __cautions__ = cautions_as("")

    @classmethod
    def __model_renderers__(cls) -> Mapping[str, str]:
        """The renderer that `auto` picks, by a model's name."""
        models: Mapping[str, str] = cls.__release__.module("model_families").MODEL_RENDERERS
        return models

    @classmethod
    def __plugins__(cls, table: str, selector: str) -> Mapping[str, Any]:
        if not find_spec(f"{BuiltIn.__module__}.{cls.__release__.package}.shipped_plugins"):
            return {}
        plugins = cls.__release__.module("shipped_plugins").BY_KEY.get(f"{table}.{selector}", {})
        return {name: keys.section for name, keys in plugins.items()}

    @classmethod
    def __fallback_hint__(cls) -> str | None:
        if cls is not cls.__release__.schema(cls.__kind__):
            return None  # A class that extends ours is its author's schema, which no checkout has.
        return "a newer prime-rl or a fork may have it; check against its checkout: --release ../prime-rl"

    @classmethod
    def __explain_unknown__(cls, path: KeyPath, value: Any) -> Explanation | None:
        from prime_configs.releases.history.unknown_keys import explain_unknown

        return explain_unknown(cls.__kind__, cls.__release__, path, value)
