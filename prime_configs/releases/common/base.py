"""What every root of a prime-rl config has in common."""

from typing import TYPE_CHECKING, Any, ClassVar

from prime_configs.core.config import BaseConfig, Explanation, Options
from prime_configs.core.paths import KeyPath
from prime_configs.releases.common.open_tables import read_open_word


class RootConfig(BaseConfig):
    if TYPE_CHECKING:
        __kind__: ClassVar[str]
        __release__: ClassVar[str]

    # prime-rl's files hold shell text such as ${HOME}, so references are off.
    __options__ = Options(references=False, open_word=read_open_word, read_by="prime-rl")

    @classmethod
    def __explain_unknown__(cls, path: KeyPath, value: Any) -> Explanation | None:
        from prime_configs.releases.unknown_keys import explain_unknown

        return explain_unknown(cls.__kind__, cls.__release__, path, value)
