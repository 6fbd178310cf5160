from typing import Literal

import verifiers.v1 as vf
from prime_rl.configs.shared import Broadcast, Checkpoints, Monitors, Resume, Transport
from prime_rl.utils.config import BaseConfig
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, SerializeAsAny, model_validator
from renderers import AutoRendererConfig, RendererConfig


class Match(BaseConfig):
    keys: list[str] = []


class Select(BaseConfig):
    include: Match = Match()
    shuffle: bool = False
    limit: int | None = Field(None, ge=1)


class Algorithm(BaseConfig):
    type: Literal["grpo", "max_rl", "opd", "sft"] = "grpo"


class TrainSampling(BaseConfig):
    temperature: float = 1.0
    max_completion_tokens: int | None = None


class EvalSampling(BaseModel):
    model_config = ConfigDict(extra="allow")

    temperature: float | None = None
    max_tokens: int | None = Field(None, validation_alias=AliasChoices("max_tokens", "max_completion_tokens"))


class Serve(BaseConfig):
    address: str | None = None


class Served(BaseConfig):
    env: SerializeAsAny[vf.EnvConfig] = vf.SingleAgentEnvConfig()
    serve: Serve = Serve()

    @model_validator(mode="before")
    @classmethod
    def _pick_the_plugins(cls, data):
        return vf.resolve_env_field(data)


class Trained(BaseConfig):
    sampling: TrainSampling = TrainSampling()
    select: Select = Select()
    group_size: int = 1
    algo: Algorithm = Algorithm()


class Evaluated(BaseConfig):
    sampling: EvalSampling = EvalSampling()
    select: Select = Select()
    group_size: int = 1


class TrainSource(Served, Trained):
    name: str | None = None
    ratio: float = 1.0


class EvalSource(Served, Evaluated):
    name: str | None = None
    interval: int = 100


class SharedEnv(BaseConfig):
    timeout: float | None = None


class Group(BaseConfig):
    env: SharedEnv = SharedEnv()

    @model_validator(mode="after")
    def _hand_down(self):
        for source in self.source:
            for name in {"sampling", "select", "group_size", "algo"} & self.model_fields_set - source.model_fields_set:
                setattr(source, name, getattr(self, name))
        return self


class Train(Group, Trained):
    source: list[TrainSource] = []


class Eval(Group, Evaluated):
    source: list[EvalSource] = []
    interval: int = 100


class Client(BaseConfig):
    base_url: str = "http://localhost:8000/v1"


class Policy(BaseConfig):
    name: str = "Qwen/Qwen3-0.6B"
    client: Client = Client()


class Concurrency(BaseConfig):
    min_inflight: int = 1
    max_inflight: int | None = 1024


class OrchestratorConfig(BaseConfig):
    model: Policy = Policy()
    renderer: RendererConfig = AutoRendererConfig()
    train: Train = Train()
    eval: Eval | None = None
    batch_size: int = 128
    concurrency: Concurrency = Concurrency()
    max_staleness: int = 8
    seq_len: int = 2048
    max_steps: int | None = None
    ckpt: Checkpoints | None = None
    resume: Resume | None = None
    monitors: Monitors = Monitors()
    weight_broadcast: Broadcast = Broadcast()
    rollout_transport: Transport = Transport()
