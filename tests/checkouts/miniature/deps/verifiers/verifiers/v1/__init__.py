from pydantic import SerializeAsAny, ValidationError
from pydantic_config import BaseConfig


class TasksetConfig(BaseConfig):
    id: str = ""


class HarnessConfig(BaseConfig):
    id: str = "null"


class AgentConfig(BaseConfig):
    harness: SerializeAsAny[HarnessConfig] | None = None
    max_turns: int | None = None


class EnvConfig(BaseConfig):
    taskset: SerializeAsAny[TasksetConfig] = TasksetConfig()


class SingleAgentEnvConfig(EnvConfig):
    agent: AgentConfig = AgentConfig()


class Taskset:
    config = TasksetConfig


class Harness:
    config = HarnessConfig


def resolve_env_field(data):
    from verifiers.v1.loaders import config_class

    env = data.get("env", {})
    for holder, kind, path in ((env, "taskset", ("env",)), (env.get("agent", {}), "harness", ("env", "agent"))):
        if plugin_id := holder.get(kind, {}).get("id"):
            holder[kind] = _built(config_class(plugin_id, kind), holder[kind], (*path, kind))
    return data | {"env": _built(SingleAgentEnvConfig, env, ("env",))}


def _built(cls, table, path):
    try:
        return cls.model_validate(table)
    except ValidationError as error:
        below = [details | {"loc": path + details["loc"]} for details in error.errors()]
        raise ValidationError.from_exception_data(error.title, below) from None
