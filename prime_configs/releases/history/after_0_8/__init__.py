"""From files for 0.8 to prime-rl's main of 21 August 2026, four days before 0.9.0. Only a checkout is such a target."""

from prime_configs.releases.history.after_0_8 import inference, orchestrator, outputs, tasksets
from prime_configs.releases.history.after_0_8.defaults import CHANGED_DEFAULTS

__all__ = ["CHANGED_DEFAULTS", "STEPS"]

STEPS = (*inference.STEPS, *tasksets.STEPS, *orchestrator.STEPS, *outputs.STEPS)
