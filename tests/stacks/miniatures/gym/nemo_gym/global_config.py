import socket
from typing import Any

from omegaconf import OmegaConf
from pydantic import BaseModel, ValidationError

from nemo_gym.config_types import Instance


class GlobalConfigDictParserConfig(BaseModel):
    initial_global_config_dict: Any
    offline: bool = False


class GlobalConfigDictParser:
    def detect_and_report_almost_servers(self, config):
        for name, table in OmegaConf.to_container(config).items():
            try:
                Instance.model_validate(table) if isinstance(table, dict) else None
            except ValidationError as error:
                yield name, error

    def parse(self, options):
        config = options.initial_global_config_dict
        for name, instance in config.items():
            for server in instance.servers.values() if OmegaConf.is_dict(instance) else ():
                if "name" in server.get("uses", ()) and server.uses.name not in config:
                    raise LookupError(f"'{name}' uses '{server.uses.name}', which is none of {list(config)}")
        if not options.offline:
            socket.socket().bind(("", 0))
