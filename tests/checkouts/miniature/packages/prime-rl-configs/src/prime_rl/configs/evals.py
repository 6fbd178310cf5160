from prime_rl.configs.sources import SourceConfig
from prime_rl.utils.config import BaseConfig


class EvalsConfig(BaseConfig):
    model: str
    examples: int = 10
    source: list[SourceConfig] = []
