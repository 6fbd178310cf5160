"""From files for 0.5.1, 0.6.0 and 0.7.0 to 0.8. Each step sees what the last left."""

from prime_configs.releases.v0_8.old_keys import (
    algorithms,
    inference,
    launcher,
    orchestrator,
    packages,
    renderers,
    sources,
    trainer,
)
from prime_configs.releases.v0_8.old_keys.defaults import CHANGED_DEFAULTS

__all__ = ["CHANGED_DEFAULTS", "STEPS"]

STEPS = (
    *algorithms.STEPS,
    *sources.STEPS,
    *packages.STEPS,
    *orchestrator.STEPS,
    *renderers.STEPS,
    *trainer.STEPS,
    *launcher.STEPS,
    *inference.STEPS,
)
