"""From main on 21 August 2026 to what single files show of prime-rl up to 0.11. Each row has a sign of its own."""

from prime_configs.releases.history.after_august import data, orchestrator, trainer
from prime_configs.releases.history.after_august.defaults import CHANGED_DEFAULTS

__all__ = ["CHANGED_DEFAULTS", "STEPS"]

STEPS = (*orchestrator.STEPS, *trainer.STEPS, *data.STEPS)
