"""Checks that the launcher, the trainer, the orchestrator and the servers of an `rl` run work together."""

from prime_configs.core.errors.formatting import shown
from prime_configs.launch.checks.messages import FAILS, Warnings, for_kind, warning
from prime_configs.launch.parts import BENCH_STEPS
from prime_configs.launch.run import Run


def world_size_counts_every_gpu(run: Run) -> Warnings:
    """A SLURM job has no stale world size: it resolves the saved config again, with the adjusted dp."""
    job, server, size = run.job, run.server, run.trainer.receivers.value
    if not (server and job.broadcast) or run.is_multi_node or job.slurm.get() is not None:
        return
    if size == (gpus := job.infer_gpus.size):
        return
    if size > gpus:
        consequence = "the trainer waits for GPUs that do not exist, until the broadcast times out"
    elif job.broadcast.value == "nccl":
        consequence = "the others cannot join the NCCL group, and the weights never reach them"
    else:
        consequence = "the trainer reuses its buffers without waiting for the others to read the weights"
    message = f"inference_world_size stays {shown(size)} although inference has {shown(gpus)} GPUs, so {consequence}"
    hint = f"write {server.dp.key} = {shown(server.dp.value)}: prime-rl counts the GPUs before it adjusts dp"
    yield warning("mismatch", message, job.infer_gpus, server.tp, hint=hint)


def weights_have_a_receiver(run: Run) -> Warnings:
    job = run.job
    if run.is_multi_node:
        if job.broadcast.value != "filesystem" and job.infer_nodes.value == 0 and run.since("0.8"):
            message = "there are no inference GPUs to send weights to"
            yield warning(FAILS, message, job.broadcast, job.infer_nodes, hint='use "filesystem"')
    elif run.trainer.broadcast.value == "nccl" and job.train_gpus.value + job.infer_gpus.value < 2:
        message = "an NCCL broadcast needs at least two GPUs"
        yield warning(FAILS, message, job.infer_gpus, job.train_gpus, job.at("weight_broadcast"))


def server_has_a_gpu(run: Run) -> Warnings:
    if run.server and run.job.infer_gpus.value < 1:
        yield warning(FAILS, "[inference] needs at least one GPU", run.job.infer_gpus, hint="delete one of the two")


def trainer_has_the_model(run: Run) -> Warnings:
    trained, sampled = run.trainer.model, run.orchestrator.model
    if not trained.is_written and trained.value != sampled.value:
        message = "the trainer names no model, so it trains the default one while another is sampled"
        yield warning("mismatch", message, sampled, trained, hint="set model.name once, at the top level")


def layouts_agree(run: Run) -> Warnings:
    job, server = run.job, run.server
    if server.layout.value == "single_node":
        return
    if not run.is_multi_node:
        message = "inference is laid out over several nodes, but the run has only one"
        hint = 'set deployment.type = "multi_node", or delete [inference.deployment]'
        yield warning("mismatch", message, server.layout, job.layout, hint=hint)
    elif server.gpus_per_node.value != job.gpus_per_node.value:
        message = "inference sizes itself by its own gpus_per_node, which is not the run's"
        yield warning("mismatch", message, job.gpus_per_node, server.gpus_per_node, hint="write the same in both")


def inference_job_is_the_runs(run: Run) -> Warnings:
    """The classes demand the key of a server on several nodes. From 0.6 on, they copy the top-level one there."""
    server = run.server
    if server.slurm.get() is None or server.layout.value == "multi_node":
        return
    if (server.layout.value == "single_node" and run.job.slurm.get() is None) or run.is_surely_between(
        "0.5.1", "0.5.1"
    ):
        message = f"{server.slurm.key} has no effect: an rl run is submitted by the top-level [slurm]"
        yield warning("no-effect", message, server.slurm, hint="move it there")


def launcher_sees_the_folder(run: Run) -> Warnings:
    own, job = run.trainer.output_dir, run.job
    if own.is_written and own.value != job.output_dir.value and job.run_dir.get() is None:
        message = "the launcher reads only the top-level output_dir, so it logs to, and cleans, the default folder"
        yield warning("mismatch", message, own, hint="set output_dir once, at the top level")


def launcher_sees_the_resume(run: Run) -> Warnings:
    own = run.trainer.resume
    if own.is_written and own.get() is not None and run.job.resume.get() is None:
        key = own.key.removeprefix(run.trainer.prefix)
        message = f"the launcher reads only the top-level {key}, so it takes the run for a fresh one"
        yield warning("mismatch", message, own, hint=f"set {key} once, at the top level")


def shared_sections_arrive(run: Run) -> Warnings:
    for key in ("ckpt", "wandb", "monitors.wandb"):
        shared, parts = run.job.at(key), (run.trainer.at(key), run.orchestrator.at(key))
        if shared and shared.is_written and shared.written and all(part.get() is None for part in parts):
            yield warning(
                "no-effect", f"{key} has no effect: both parts switch it off", shared, *parts, hint="delete it"
            )


def bench_keeps_its_word(run: Run) -> Warnings:
    if not run.job.bench:
        return
    facts = (run.trainer.max_steps, run.trainer.at("ckpt"), run.orchestrator.at("eval"))
    if lost := [fact for fact in facts if fact.get_if_known() not in (None, BENCH_STEPS)]:
        message = f"at launch, a benchmark becomes {BENCH_STEPS} steps without trainer checkpoints or evaluation"
        yield warning("lost-at-launch", message, run.job.bench, *lost, hint="delete bench for a real run")


def peers_meet(run: Run) -> Warnings:
    for name in ("transport", "transport_port", "broadcast_port"):
        ours, theirs = getattr(run.trainer, name), getattr(run.orchestrator, name)
        if len({ours.get_if_known(), theirs.get_if_known()} - {None}) > 1:
            message = f"the trainer and the orchestrator differ in {ours.key.removeprefix(run.trainer.prefix)}"
            yield warning("mismatch", message, ours, theirs, hint="write the same in both")


def samples_fit_the_server(run: Run) -> Warnings:
    limit, length = run.server.max_model_len, run.orchestrator.seq_len
    if limit.size < length.value:
        message = "the server's context is shorter than seq_len, so longer rollouts fail or are cut off"
        yield warning("mismatch", message, limit, length, hint="raise max_model_len, or lower seq_len")


def own_server_reports_its_routing(run: Run) -> Warnings:
    if run.trainer.router_replay and not run.server:
        message = "there is no [inference] section, so the server that you start has to report its routing"
        hint = "give it enable_return_routed_experts = true"
        yield warning("external-server", message, run.trainer.router_replay, hint=hint)


def trainer_finds_the_batches(run: Run) -> Warnings:
    folder = run.orchestrator.output_dir
    if folder.is_written and not folder.value.rpartition("/")[2].startswith("run_") and run.until("0.8"):
        message = "the trainer takes batches only from folders named run_*, so it waits for ever"
        yield warning(FAILS, message, folder, hint="set output_dir once, at the top level")


def orchestrator_packs_the_whole_length(run: Run) -> Warnings:
    packed, trained = run.orchestrator.seq_len, run.trainer.seq_len
    is_real = run.trainer.fake_data.get() is None
    if is_real and trained.size > packed.size and not packed.is_written and run.since("0.9"):
        message = f"the orchestrator packs the batches, so samples are cut at its seq_len of {packed.size:,}"
        yield warning("mismatch", message, trained, packed, hint="set seq_len once, at the top level")


CAUTIONS = for_kind(
    "rl",
    world_size_counts_every_gpu,
    weights_have_a_receiver,
    server_has_a_gpu,
    trainer_has_the_model,
    layouts_agree,
    inference_job_is_the_runs,
    launcher_sees_the_folder,
    launcher_sees_the_resume,
    shared_sections_arrive,
    bench_keeps_its_word,
    peers_meet,
    samples_fit_the_server,
    own_server_reports_its_routing,
)
CHECKS = for_kind("rl", trainer_finds_the_batches, orchestrator_packs_the_whole_length)
