import functools
from dataclasses import dataclass


def with_old_name(cls):
    init = cls.__init__
    cls.__init__ = functools.wraps(init)(lambda self, old_name: init(self, old_name))
    return cls


@dataclass
class RolloutConfig:
    temperature: float = 1.0


@with_old_name
@dataclass
class AliasedConfig:
    new_name: int = 0


class OpenConfig:
    def __init__(self, **options):
        pass
