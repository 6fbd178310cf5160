from pydantic_config import BaseConfig, cli

__all__ = ["BaseConfig", "cli"]
