import os
from pathlib import Path

from pydantic import Field
from pydantic_config import BaseConfig, cli

__all__ = ["BaseConfig", "cli"]


def output_dir():
    return Field(default_factory=lambda: Path(os.environ.get("PRL_OUTPUT_DIR", "outputs")))


def tagged(default):
    return Field(default, discriminator="type")
