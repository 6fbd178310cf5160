"""What this release knows about models by their names."""

from prime_configs.releases.common.model_families import MODEL_PARSERS, MODEL_RENDERERS

__all__ = ["MODEL_PARSERS", "MODEL_RENDERERS"]
