"""From files for 0.4.0, 0.5.0 and the builds with a flat `[renderer]` to 0.5.1. Each step sees what the last left."""

from prime_configs.releases.v0_5_1.old_keys import inference, launcher, orchestrator, renderers, shared_keys, trainer
from prime_configs.releases.v0_5_1.old_keys.defaults import CHANGED_DEFAULTS

__all__ = ["CHANGED_DEFAULTS", "STEPS"]

STEPS = (*launcher.STEPS, *trainer.STEPS, *orchestrator.STEPS, *renderers.STEPS, *inference.STEPS, *shared_keys.STEPS)
