"""Checks of one written key against its own section: nothing reads it, or its value makes no sense."""

from collections.abc import Callable
from typing import Any

from prime_configs.launch.checks.messages import Check, Warnings, header, on_keys, warning
from prime_configs.launch.facts import Fact, Part
from prime_configs.launch.run import Run

_OUT_OF_RANGE = "out-of-range"
_COUNTS = """
    rl.max_steps rl.seq_len sft.max_steps pretrain.max_steps trainer.max_steps orchestrator.max_steps
    orchestrator.seq_len model.seq_len model.cp model.ep model.dp_replicate model.fused_lm_head_token_chunk_size
    deployment.gpus_per_node deployment.num_gpus deployment.num_train_gpus deployment.num_nodes
    deployment.num_train_nodes deployment.nodes_per_fsdp_group parallel.tp vllm.tensor_parallel_size
    model.max_model_len vllm.max_model_len sampling.max_completion_tokens train.num_workers eval.num_workers
    env.num_workers
"""
"""The keys for which prime-rl has no lower bound."""


def _unused(
    keys: str, why: str, hint: str = "delete it", unless: Callable[[Part, Run], object] = lambda section, run: False
) -> Check:
    """A check that warns if one of the keys is set to something other than its default."""

    @on_keys(keys)
    def check(fact: Fact[Any], section: Part, run: Run) -> Warnings:
        if not fact.is_default and not unless(section, run):
            yield warning("no-effect", f"{fact.name} has no effect: {why}", fact, hint=hint)

    return check


_UNUSED = (
    _unused(
        "ac.targets",
        "full mode recomputes whole blocks",
        'set mode = "selective"',
        lambda ac, run: ac.at("mode").value == "selective" or not run.is_surely_between("0.5.1", "0.9"),
    ),
    _unused(
        "model.deepep_num_sms model.deepep_token_chunk_size",
        "only DeepEP reads it",
        'set ep_comm_backend = "deepep", or delete it',
        lambda model, run: model.at("ep_comm_backend").value == "deepep",
    ),
    _unused("trainer.ckpt.skip_progress trainer.ckpt.skip_scheduler trainer.ckpt.skip_dataloader", "only SFT reads it"),
    _unused(
        "sft.model.seq_len",
        "SFT packs its rows to data.seq_len",
        "set data.seq_len instead",
        lambda model, run: model.at("seq_len").value == run.trainer.seq_len.value,
    ),
    _unused(
        "data.probabilities",
        "there is only one source",
        "list the sources in subsets or splits",
        lambda data, run: data.at("subsets").get() is not None or data.at("splits").get() is not None,
    ),
    _unused(
        "client.base_url source.base_url teacher.base_url",
        "elastic finds the servers instead",
        unless=lambda client, run: client.at("elastic").get() is None,
    ),
    _unused(
        "legacy.args legacy.extra_env_kwargs",
        "there is no legacy.id",
        "a taskset's settings go under env.taskset",
        lambda legacy, run: legacy.at("id"),
    ),
    _unused("eval.source.ratio", "every evaluation source is run in full"),
    _unused("eval.env.ratio", "every evaluation environment is run in full"),
    _unused("env-server.env.ratio", "the orchestrator decides on the mix"),
    _unused(
        "train.env.num_workers eval.env.num_workers",
        "the server at address has its own workers",
        unless=lambda env, run: env.at("address").get() is None,
    ),
    _unused(
        "orchestrator.seed",
        "nothing reads it",
        "set buffer.seed or train.sampling.seed instead",
        lambda _, run: not run.until("0.5.1"),
    ),
    _unused(
        "rl.orchestrator.optim.lr",
        "only a trainer with max_concurrent_runs above 1 reads it",
        "set trainer.optim.lr instead",
        lambda _, run: run.trainer.serves_several_runs,
    ),
    _unused(
        "rl.weight_broadcast.port rl.weight_broadcast.timeout",
        "only NCCL reads it",
        'set type = "nccl", or delete it',
        lambda broadcast, run: broadcast.at("type").value != "filesystem",
    ),
    _unused(
        "renderer.enable_thinking",
        "Kimi K2 has no reasoning mode",
        unless=lambda renderer, run: renderer.at("name").value != "kimi-k2",
    ),
    _unused(
        "renderer.preserve_all_thinking renderer.preserve_thinking_between_tool_calls",
        "Kimi K2 has no reasoning to keep",
        unless=lambda renderer, run: renderer.at("name").value != "kimi-k2",
    ),
    # In an `rl` config the shared `model.vlm` is copied there, which is nobody's mistake.
    _unused(
        "inference.model.vlm", "vLLM recognises vision models by itself", unless=lambda _, run: run.kind != "inference"
    ),
    _unused("rl.inference.output_dir rl.inference.dry_run", "an rl run goes by the top-level one", "set it there"),
    _unused(
        "inference.use_deep_gemm",
        "only a disaggregated SLURM job reads it",
        unless=lambda _, run: run.server.layout.value == "disaggregated" or not run.until("0.5.1"),
    ),
)


@on_keys(_COUNTS)
def counts_are_positive(count: Fact[Any], section: Part, run: Run) -> Warnings:
    if isinstance(count.value, int) and count.value < 1:
        hint = "write a positive number, or delete it"
        yield warning(_OUT_OF_RANGE, f"{count.name} should be at least 1", count, hint=hint)


@on_keys("model.fused_lm_head_token_chunk_size")
def chunks_hold_several_tokens(size: Fact[Any], section: Part, run: Run) -> Warnings:
    if size.value == 1:
        message = f"{size.name} is a number of tokens, and true counts as 1: the output layer takes one token at a time"
        yield warning(_OUT_OF_RANGE, message, size, hint="write a size such as 1024")


@on_keys("optim.betas1 optim.betas2")
def betas_stay_below_one(beta: Fact[float], section: Part, run: Run) -> Warnings:
    if beta.value >= 1:
        yield warning(_OUT_OF_RANGE, f"{beta.name} has to be below 1", beta, hint="usual values are 0.9 to 0.999")


@on_keys("sampling.top_p")
def top_p_is_a_probability(top_p: Fact[float], section: Part, run: Run) -> Warnings:
    if not 0 < top_p.value <= 1:
        yield warning(_OUT_OF_RANGE, "top_p is a probability, above 0 and at most 1", top_p)


@on_keys("data.probabilities")
def probabilities_add_up(shares: Fact[list[float]], data: Part, run: Run) -> Warnings:
    total = sum(shares.value)
    if shares and (data.at("subsets") or data.at("splits")) and (min(shares.value) < 0 or not abs(total - 1) < 1e-6):
        message = f"probabilities have to be at least 0 and add up to 1, and these add up to {total:g}"
        yield warning(_OUT_OF_RANGE, message, shares)


@on_keys("ckpt.weights_only")
def something_is_saved(weights_only: Fact[bool], ckpt: Part, run: Run) -> Warnings:
    export, skip = ckpt.at("weights"), ckpt.at("skip_gather_master_weights")
    if weights_only and export.key and (export.get() is None or skip):
        other = export if export.get() is None else skip
        message = f"nothing is saved: weights_only skips the training state, and {other.name} skips the weights"
        yield warning("no-effect", message, weights_only, other, hint="delete one of the two")


@on_keys("algo.roles")
def tool_role_is_not_forgotten(roles: Fact[Any], algo: Part, run: Run) -> Warnings:
    tool = algo.at("roles.tool")
    if tool.key and not tool.is_written and tool.get() is None:
        message = "a written roles table replaces the default one, so tool output is no longer learnt from"
        hint = f'add [{header(tool)}], or tool = "None" if that is meant'
        yield warning("surprising-default", message, roles, hint=hint)


@on_keys("sft.val")
def validation_has_its_own_data(val: Fact[Any], sft: Part, run: Run) -> Warnings:
    for name in ("name", "seq_len"):
        own, training = sft.at(f"val.data.{name}"), sft.at(f"data.{name}")
        if own and not own.is_written and training and training.value != own.value:
            message = f"val.data takes nothing from data, so its {name} is the default"
            yield warning("surprising-default", message, sft.at("val.data"), own, training, hint=f"set {own.key}")


@on_keys("orchestrator.filters orchestrator.post_batch_filters")
def zero_advantage_filter_stays(filters: Fact[list[Any]], orchestrator: Part, run: Run) -> Warnings:
    def keeps_it(name: str) -> bool:
        entries = (f"{name}.{index}" for index in range(len(orchestrator.at(name).get() or ())))
        active = (key for key in entries if name == filters.name or orchestrator.at(f"{key}.enforce"))
        return any(orchestrator.at(f"{key}.type").value == "zero_advantage" for key in active)

    if filters and not (keeps_it(filters.name) or keeps_it("pre_batch_filters")):
        message = f"a written list of {filters.name} replaces the default one, whose zero_advantage filter is now gone"
        hint = 'add an entry with type = "zero_advantage", and enforce = false if that is meant'
        yield warning("surprising-default", message, filters, hint=hint)


@on_keys("pre_batch_filters.type")
def early_filter_is_meant_to_enforce(kind: Fact[str], entry: Part, run: Run) -> Warnings:
    if (enforce := entry.at("enforce")) and not enforce.is_written:
        message = f"a written {kind.value} filter drops rollouts, while the one in the default list only flags them"
        whole = Fact(entry.prefix[:-1], entry.section)
        yield warning("surprising-default", message, whole, hint="write enforce = true or false")


CAUTIONS = (
    *_UNUSED,
    counts_are_positive,
    chunks_hold_several_tokens,
    betas_stay_below_one,
    top_p_is_a_probability,
    probabilities_add_up,
    something_is_saved,
    tool_role_is_not_forgotten,
    validation_has_its_own_data,
    zero_advantage_filter_stays,
    early_filter_is_meant_to_enforce,
)
