"""What the `[deployment]` sections of every kind have in common."""

from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, derive, reject
from prime_configs.releases.common.cautions import cautions_as, is_root


class BaseDeploymentConfig(BaseConfig):
    gpus_per_node: int = 8
    """How many GPUs a node has."""

    __cautions__ = cautions_as("deployment")


class NeedsSlurm:
    """A rule that rejects the given deployment types unless the config has a `[slurm]` section.

    `as_a_part` is the section that the hint names when this config is a part of an `rl` config.
    """

    def __init__(self, *types: str, as_a_part: str = "slurm") -> None:
        self.types, self.as_a_part = types, as_a_part

    def __call__(self, config: Any) -> Outcomes:
        if config.deployment.type in self.types and config.slurm is None:
            message = f"a {config.deployment.type} deployment needs SLURM"
            hint = f"add [{'slurm' if is_root(config) else self.as_a_part}]; it may be empty"
            yield reject(message, "slurm", "deployment.type", hint=hint)


def replicate_fsdp_groups(deployment: Any, nodes_key: str, target: str) -> Outcomes:
    """Derive `target`, a `dp_replicate`, from the deployment's `nodes_per_fsdp_group`."""
    group = deployment.nodes_per_fsdp_group
    if group is None:
        return
    nodes, keys = getattr(deployment, nodes_key), ("deployment.nodes_per_fsdp_group", f"deployment.{nodes_key}")
    if group == 0 or nodes % group:
        yield reject(f"nodes_per_fsdp_group must divide {nodes_key}", *keys)
    else:
        yield derive(target, nodes // group, *keys, why="each FSDP group holds one replica")
