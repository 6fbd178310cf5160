"""Dialects: composing a config from files and overrides the way another tool does."""

from typing import Literal, get_args

Dialect = Literal["hydra", "gym"]
DIALECTS: tuple[Dialect, ...] = get_args(Dialect)
