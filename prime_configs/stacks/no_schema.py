"""What takes the place of a release for a config that is composed in a dialect, and has no schema."""

from prime_configs.core.config import BaseConfig, Options
from prime_configs.releases import Release


class AnyConfig(BaseConfig, extra="allow"):
    """A config that takes any key."""

    __options__ = Options(reads_none=False)


class NoSchema(Release):
    noun = "dialect"
    starts_runs = False

    def __init__(self, dialect: str) -> None:
        super().__init__(dialect, ["config"])

    def _root_class(self, kind: str) -> type[BaseConfig]:
        return AnyConfig
