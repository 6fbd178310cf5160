import verifiers.v1 as vf
from prime_rl.utils.config import BaseConfig
from pydantic import SerializeAsAny, model_validator


class SourceConfig(BaseConfig):
    env: SerializeAsAny[vf.EnvConfig] = vf.SingleAgentEnvConfig()
    ratio: float = 1.0

    @model_validator(mode="before")
    @classmethod
    def _pick_the_plugins(cls, data):
        return vf.resolve_env_field(data)

    @model_validator(mode="after")
    def _has_tasks(self):
        if not self.env.taskset.id:
            raise ValueError("a source has nothing to train on")
        return self
