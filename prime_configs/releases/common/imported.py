"""A function of the user's own, which prime-rl imports by name."""

from prime_configs.core.config import BaseConfig
from prime_configs.releases.common.open_tables import NumbersFromText
from prime_configs.releases.common.types import OpenTable


class ImportedFunction(BaseConfig):
    import_path: str
    """Your function, as `package.module.name`. It is imported when the run starts, not by validation."""
    kwargs: OpenTable = {}
    """Keyword arguments to call it with."""

    __shorthands__ = [NumbersFromText("kwargs")]
