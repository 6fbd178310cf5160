"""Settings of an `rl` config that prime-rl accepts, although the parts will not work together as written."""

from urllib.parse import urlsplit

from prime_configs.core.errors.formatting import shown
from prime_configs.core.paths import as_path, lookup
from prime_configs.core.relations import read
from prime_configs.core.rules import Outcomes, warn
from prime_configs.releases.common.cautions import ShouldBePositive, Unused, is_written
from prime_configs.releases.common.inference_rules import LORA_RANKS
from prime_configs.releases.common.rl import BaseRLConfig
from prime_configs.releases.common.rl_agreement import policy_key
from prime_configs.releases.common.rl_deployment import (
    DP,
    GPUS_PER_NODE,
    INFER_GPUS,
    NCCL_NEEDS_TWO_GPUS,
    TP,
    WORLD_SIZES,
    lacks_gpus_for_nccl,
    server_url,
)
from prime_configs.releases.common.types import BENCH_STEPS


def world_size_counts_every_gpu(rl: BaseRLConfig) -> Outcomes:
    """Warns of a stale world size. A SLURM job has none: it resolves the saved config again, with the adjusted dp."""
    if rl.inference is None or rl.weight_broadcast is None or rl.deployment.type != "single_node" or rl.slurm:
        return
    size = lookup(rl, WORLD_SIZES[0])
    gpus = rl.deployment.num_infer_gpus
    if not isinstance(size, int) or size == gpus or gpus < 1:
        return
    if size > gpus:
        consequence = "the trainer waits for GPUs that do not exist, until the broadcast times out"
    elif rl.weight_broadcast.type == "nccl":
        consequence = "the others cannot join the NCCL group, and the weights never reach them"
    else:
        consequence = "the trainer reuses its buffers without waiting for the others to read the weights"
    message = f"inference_world_size stays {shown(size)} although inference has {shown(gpus)} GPUs, so {consequence}"
    hint = f"write {DP} = {shown(rl.inference.parallel.dp)}: prime-rl counts the GPUs before it adjusts dp"
    yield warn("mismatch", message, INFER_GPUS, TP, hint=hint)


def shared_nccl_has_two_gpus(rl: BaseRLConfig) -> Outcomes:
    if lacks_gpus_for_nccl(rl):
        yield warn("fails-at-launch", NCCL_NEEDS_TWO_GPUS, INFER_GPUS, "deployment.num_train_gpus", "weight_broadcast")


def every_part_gets_a_gpu(rl: BaseRLConfig) -> Outcomes:
    if rl.deployment.type != "single_node":
        return
    if rl.inference is not None and rl.deployment.num_infer_gpus < 1:
        yield warn("fails-at-launch", "[inference] needs at least one GPU", INFER_GPUS, hint="delete one of the two")
    if 1 < rl.deployment.num_train_gpus < rl.trainer.model.cp:
        message = "the trainer has fewer GPUs than context parallelism needs"
        yield warn("fails-at-launch", message, "trainer.model.cp", "deployment.num_train_gpus")


def trainer_has_the_model(rl: BaseRLConfig) -> Outcomes:
    if not is_written(rl, "trainer.model.name") and rl.trainer.model.name != rl.orchestrator.policy.name:
        message = "the trainer names no model, so it trains the default one while another is sampled"
        hint = "set model.name once, at the top level"
        yield warn("mismatch", message, policy_key(rl, "name"), "trainer.model.name", hint=hint)


def lora_is_usable(rl: BaseRLConfig) -> Outcomes:
    lora = rl.trainer.model.lora
    if lora is None and rl.orchestrator.policy.lora is not None:
        message = "the orchestrator has an adapter, but the trainer trains none"
        yield warn("mismatch", message, policy_key(rl, "lora"), hint="add [trainer.model.lora]")
    if lora is not None and rl.inference is not None and lora.rank > LORA_RANKS[-1]:
        yield warn("fails-at-launch", f"vLLM supports LoRA ranks up to {LORA_RANKS[-1]}", "trainer.model.lora.rank")


def client_finds_the_server(rl: BaseRLConfig) -> Outcomes:
    client, key = rl.orchestrator.policy_client, f"orchestrator.{rl.orchestrator.__client_key__}.base_url"
    if rl.inference is None or rl.deployment.type != "single_node" or client.elastic or is_written(rl, key):
        return
    port = rl.inference.server.port
    if client.base_url != server_url(rl.inference, port) and urlsplit(client.base_url[0]).port != port:
        message = "the server moves to another port, but the orchestrator still looks for it on the default one"
        hint = f'set {key} = ["http://localhost:{shown(port)}/v1"]'
        yield warn("mismatch", message, "inference.server.port", key, hint=hint)


def layouts_agree(rl: BaseRLConfig) -> Outcomes:
    if rl.inference is None or rl.inference.deployment.type == "single_node":
        return
    if rl.deployment.type == "single_node":
        message = "inference is laid out over several nodes, but the run has only one"
        hint = 'set deployment.type = "multi_node", or delete [inference.deployment]'
        yield warn("mismatch", message, "inference.deployment.type", "deployment.type", hint=hint)
    elif rl.inference.deployment.gpus_per_node != rl.deployment.gpus_per_node:
        message = "inference sizes itself by its own gpus_per_node, which is not the run's"
        yield warn("mismatch", message, GPUS_PER_NODE, f"inference.{GPUS_PER_NODE}", hint="write the same in both")


def launcher_sees_it(rl: BaseRLConfig) -> Outcomes:
    consequences = {
        "output_dir": "it logs to, and cleans, the default folder",
        "ckpt.resume_step": "it takes the run for a fresh one",
    }
    for key, consequence in consequences.items():
        if is_written(rl.trainer, key) and read(rl.trainer, as_path(key)) not in (None, read(rl, as_path(key))):
            message = f"the launcher reads only the top-level {key}, so {consequence}"
            yield warn("mismatch", message, f"trainer.{key}", hint=f"set {key} once, at the top level")


def shared_sections_arrive(rl: BaseRLConfig) -> Outcomes:
    for name in ("ckpt", "wandb"):
        shared = getattr(rl, name)
        parts = (f"trainer.{name}", f"orchestrator.{name}")
        if shared is not None and shared.model_fields_set and all(lookup(rl, part) is None for part in parts):
            yield warn("no-effect", f"{name} has no effect: both parts switch it off", name, *parts, hint="delete it")


def bench_keeps_its_word(rl: BaseRLConfig) -> Outcomes:
    if not rl.bench:
        return
    keys = ("trainer.max_steps", "trainer.ckpt", "orchestrator.eval")
    if lost := [key for key in keys if is_written(rl, key) and read(rl, as_path(key)) not in (None, BENCH_STEPS)]:
        message = f"at launch, a benchmark becomes {BENCH_STEPS} steps without trainer checkpoints or evaluation"
        yield warn("lost-at-launch", message, "bench", *lost, hint="delete bench for a real run")


def peers_meet(rl: BaseRLConfig) -> Outcomes:
    for key in ("rollout_transport.type", "rollout_transport.port", "weight_broadcast.port"):
        keys = (f"trainer.{key}", f"orchestrator.{key}")
        values = [lookup(rl, path) for path in keys]
        if all(isinstance(value, (int, str)) for value in values) and values[0] != values[1]:
            yield warn(
                "mismatch", f"the trainer and the orchestrator differ in {key}", *keys, hint="write the same in both"
            )


def samples_fit_the_server(rl: BaseRLConfig) -> Outcomes:
    limit = rl.inference.model.max_model_len if rl.inference else None
    if limit and 0 < limit < rl.orchestrator.seq_len:
        message = "the server's context is shorter than seq_len, so longer rollouts fail or are cut off"
        keys = ("inference.model.max_model_len", "orchestrator.seq_len")
        yield warn("mismatch", message, *keys, hint="raise max_model_len, or lower seq_len")


WARNINGS = (
    world_size_counts_every_gpu,
    shared_nccl_has_two_gpus,
    every_part_gets_a_gpu,
    ShouldBePositive("deployment.nodes_per_fsdp_group"),
    trainer_has_the_model,
    lora_is_usable,
    client_finds_the_server,
    layouts_agree,
    launcher_sees_it,
    shared_sections_arrive,
    bench_keeps_its_word,
    peers_meet,
    samples_fit_the_server,
    Unused("inference.output_dir", "inference.dry_run", why="an rl run goes by the top-level one", hint="set it there"),
    Unused(
        "orchestrator.optim.lr",
        why="only a trainer with max_concurrent_runs above 1 reads it",
        hint="set trainer.optim.lr instead",
        needs=lambda rl: rl.trainer.max_concurrent_runs > 1,
    ),
)
