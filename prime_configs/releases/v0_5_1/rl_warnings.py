"""Settings of an `rl` config that go wrong in this release only."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prime_configs.core.errors.formatting import shown
from prime_configs.core.paths import KeyPath, lookup
from prime_configs.core.rules import Outcomes, warn
from prime_configs.core.schema.sections import sections_of
from prime_configs.releases.common.inference_rules import usual_parsers
from prime_configs.releases.common.rl_deployment import DP, GPUS_PER_NODE, SERVERS, WORLD_SIZES

if TYPE_CHECKING:
    from prime_configs.releases.v0_5_1.rl import RLConfig


def none_switches_it_off(rl: RLConfig) -> Outcomes:
    for name in ("ckpt", "wandb"):
        if name in rl.model_fields_set and getattr(rl, name) is None and getattr(rl.trainer, name) is not None:
            message = f'at the top level, "None" or --no-{name} switches {name} on in the trainer and the orchestrator'
            hint = f'remove the top-level {name} altogether, or set trainer.{name} and orchestrator.{name} to "None"'
            yield warn("reversed", message, name, hint=hint)


def separate_runs_are_told_apart(rl: RLConfig) -> Outcomes:
    if rl.wandb is None or rl.wandb.shared or rl.trainer.wandb is None:
        return
    if rl.wandb.name is None and rl.trainer.wandb.name == "None-trainer":
        message = "the W&B runs are named None-trainer and None-orchestrator"
        yield warn("converted", message, "wandb.name", "wandb.shared", hint="delete wandb.name")
    elif rl.wandb.name is not None and rl.trainer.wandb.name == rl.wandb.name:
        message = "both W&B runs get the same name, as only a shared that is the boolean false adds their endings"
        hint = "write shared = false"
        yield warn("stays-text", message, "wandb.shared", "wandb.name", hint=hint)


def shared_run_is_online(rl: RLConfig) -> Outcomes:
    offline = [key for key in ("trainer.wandb.offline", "orchestrator.wandb.offline") if lookup(rl, key) is True]
    if offline and rl.wandb and rl.wandb.shared and not rl.wandb.offline:
        message = "one W&B run for both parts cannot be offline"
        yield warn("mismatch", message, *offline, "wandb.shared", hint="set wandb.shared = false")


def broadcast_is_shared(rl: RLConfig) -> Outcomes:
    if rl.weight_broadcast is not None:
        return
    sent, hint = rl.trainer.weight_broadcast, "set the type once, in the top-level [weight_broadcast]"
    if rl.inference and rl.inference.weight_broadcast.type != sent.type:
        message = "the server expects weights another way than the trainer sends them"
        yield warn("mismatch", message, "inference.weight_broadcast.type", "trainer.weight_broadcast.type", hint=hint)
    elif rl.inference and sent.type == "nccl":
        gpus = rl.inference.parallel.dp * rl.inference.parallel.tp
        is_local = rl.deployment.type == "single_node"
        if (is_local and sent.inference_world_size != gpus) or (not is_local and sent.host == "localhost"):
            message = "NCCL is set in the parts, so nothing works out its host or inference_world_size"
            yield warn("mismatch", message, "trainer.weight_broadcast.type", WORLD_SIZES[0], hint=hint)


def world_size_fits_the_nodes(rl: RLConfig) -> Outcomes:
    if rl.deployment.type != "multi_node" or rl.weight_broadcast is None or rl.inference is None:
        return
    size = lookup(rl, WORLD_SIZES[0])
    gpus = rl.deployment.num_infer_nodes * rl.deployment.num_infer_replicas * rl.deployment.gpus_per_node
    if isinstance(size, int) and size > gpus:
        message = f"inference_world_size becomes {shown(size)} although inference has {shown(gpus)} GPUs"
        hint = "without expert parallelism, dp and api_server_count are for one node; delete them"
        yield warn("mismatch", message, DP, SERVERS, GPUS_PER_NODE, hint=hint)


def none_survives_the_launch(rl: RLConfig) -> Outcomes:
    """Warns of a "None" that is lost: the launcher omits nulls from the parts' files, so the defaults come back."""
    for path, section in sections_of(rl, only_written=True):
        if path[:1] not in (("trainer",), ("orchestrator",), ("inference",)):
            continue
        for name in sorted(section.model_fields_set):
            is_none = section.__dict__.get(name, True) is None
            if is_none and _comes_back(rl, (*path, name), type(section).model_fields[name].default):
                message = f'"None" does not survive the launch: {name} goes back to its default or inherited value'
                hint = "start this part yourself, from the file that prime-configs show --split writes"
                yield warn("lost-at-launch", message, (*path, name), hint=hint)


def _comes_back(rl: RLConfig, path: KeyPath, default: object) -> bool:
    if path == ("orchestrator", "renderer"):
        return False
    if path == ("trainer", "optim", "max_norm") and rl.trainer.model.ep_comm_backend == "deepep":
        return False
    if path[-1] == "log_extras" and rl.orchestrator.bench:
        return False
    if rl.inference and path[:2] == ("inference", "model") and default == "auto":
        return usual_parsers(rl.inference)[str(path[-1])] is not None
    is_inherited = len(path) == 6 and path[2] == "env" and path[4] == "sampling"
    return (lookup(rl, (*path[:2], *path[4:])) if is_inherited else default) is not None


def slurm_can_reload_the_config(rl: RLConfig) -> Outcomes:
    if rl.slurm is not None and rl.deployment.type == "single_node" and rl.slurm.template_path is None:
        message = "a single-node SLURM job starts from the resolved rl.toml, which this release refuses to load"
        hint = "submit your own script that runs rl on this config without [slurm], or use release 0.8"
        yield warn("fails-at-launch", message, "slurm", "deployment.type", hint=hint)


WARNINGS = (
    none_switches_it_off,
    separate_runs_are_told_apart,
    shared_run_is_online,
    broadcast_is_shared,
    world_size_fits_the_nodes,
    none_survives_the_launch,
    slurm_can_reload_the_config,
)
