"""The schemas of prime-rl 0.8. Each name is imported when it is first used."""

from typing import TYPE_CHECKING

from prime_configs.releases import lazy_name

if TYPE_CHECKING:
    from prime_configs.releases.v0_8.env_server import EnvServerConfig as EnvServerConfig
    from prime_configs.releases.v0_8.inference import InferenceConfig as InferenceConfig
    from prime_configs.releases.v0_8.orchestrator import OrchestratorConfig as OrchestratorConfig
    from prime_configs.releases.v0_8.renderers import *  # noqa: F403
    from prime_configs.releases.v0_8.rl import RLConfig as RLConfig
    from prime_configs.releases.v0_8.sft import SFTConfig as SFTConfig
    from prime_configs.releases.v0_8.trainer import TrainerConfig as TrainerConfig
else:

    def __getattr__(name: str) -> object:
        return lazy_name(__name__, name)
