"""What takes the place of a release for a config that is composed in a dialect, and has no schema."""

from collections.abc import Sequence

from prime_configs.core.config import BaseConfig, Options
from prime_configs.releases import ForeignRelease


class AnyConfig(BaseConfig, extra="allow"):
    """A config that takes any key."""

    __options__ = Options(reads_none=False)


class NoSchema(ForeignRelease):
    """Its text is the dialect's name."""

    @property
    def kinds(self) -> Sequence[str]:
        return ["config"]

    @property
    def label(self) -> str:
        return f"dialect {self}"

    def schema(self, kind: str) -> type[BaseConfig]:
        return AnyConfig
