"""Dates a checkout or a config by the weight of its keys. One alone can mislead: forks add keys, and keys return."""

from collections.abc import Callable, Sequence

from prime_configs.releases.history.scopes import ENV, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER, Scope

VERSIONS = ("0.4.0", "0.5.0", "0.5.1", "0.6.0", "0.7.0", "0.8.0", "0.9.0")
"""Oldest first. For 0.9.0, main on 21 August 2026 stands in, four days before it."""
LATER = "0.11.0"
"""The version of every change since. It is known to have them, but not which release had each first."""
HISTORY = (*VERSIONS, LATER)

# Common keys, each under the first version that took it.
NEW_KEYS: dict[str, list[tuple[Scope, str]]] = {
    "0.5.0": [
        (RL + SFT + INFERENCE, "deployment slurm"),
        (TRAINER + SFT, "model.fused_lm_head_token_chunk_size"),
        (INFERENCE, "vllm_extra"),
    ],
    "0.5.1": [
        (ORCHESTRATOR, "train group_size renderer training_mode student teacher"),
        (TRAINER, "loss.dppo_mask_low loss.dppo_mask_high"),
        (SFT, "renderer"),
    ],
    "0.6.0": [
        (ORCHESTRATOR, "pre_batch_filters post_batch_filters eval.skip_first_step"),
        (TRAINER, "enable_token_export loss.ipo_threshold"),
        (INFERENCE, "deployment.router kv_cache_offload.type"),
    ],
    "0.7.0": [
        (ORCHESTRATOR, "algo"),
        (ORCHESTRATOR + SFT, "renderer.thinking_retention"),
        (ENV, "taskset harness algo pool"),
        (RL + TRAINER + ORCHESTRATOR + INFERENCE + SFT, "env_vars"),
        (TRAINER + SFT, "model.moe_router_dtype"),
        (INFERENCE, "deployment.prefill_nodes_per_replica deployment.decode_nodes_per_replica"),
    ],
    "0.8.0": [
        (ORCHESTRATOR, "train.source eval.source max_inflight_episodes"),
        (TRAINER + SFT, "model.quantization"),
        (INFERENCE, "router backend_port"),
    ],
    "0.9.0": [
        (RL + TRAINER + ORCHESTRATOR + SFT, "monitors resume run"),
        (ORCHESTRATOR, "concurrency train.filter_zero_advantages"),
        (ENV, "curriculum"),
        (INFERENCE, "vllm"),
        (SFT, "deployment.num_train_gpus deployment.num_train_nodes eval"),
    ],
    LATER: [
        (RL + SFT, "mode dashboard"),
        (ORCHESTRATOR, "train.group_size train.algo max_staleness constant_trainer_batch_size eval.select"),
        (ENV, "select"),
        (TRAINER + SFT, "model.offload model.moe model.init"),
        (TRAINER, "loss.eps"),
        (SFT, "data.source data.fake"),
    ],
}
# Keys that went, each under the first version without it.
GONE_KEYS: dict[str, list[tuple[Scope, str]]] = {
    "0.5.1": [
        (RL, "max_async_level max_model_len teacher_inference"),
        (ORCHESTRATOR, "use_renderer use_token_client rollouts_per_example strict_async_level"),
    ],
    "0.6.0": [(ORCHESTRATOR, "buffer filters seed ckpt.skip_buffer eval.eval_base_model train.sampling.min_tokens")],
    "0.7.0": [
        (RL + ORCHESTRATOR + INFERENCE, "experimental"),
        (ORCHESTRATOR, "training_mode student advantage train.max_retries eval.max_retries train.num_workers"),
        (ENV, "max_retries max_total_completion_tokens"),
        (INFERENCE, "deployment.num_prefill_nodes deployment.num_decode_nodes"),
    ],
    "0.8.0": [(ORCHESTRATOR, "max_inflight_rollouts"), (ENV, "id args extra_env_kwargs address harness timeout")],
    "0.9.0": [
        (RL, "wandb bench clean_output_dir ckpt.resume_step"),
        (ORCHESTRATOR, "wandb prime_monitor oversampling_factor"),
        (TRAINER, "max_concurrent_runs ckpt.weights"),
        (INFERENCE, "vllm_extra parallel"),
    ],
    LATER: [
        (ORCHESTRATOR, "group_size algo max_off_policy_steps token_batch_size eval.num_examples"),
        (TRAINER, "model.impl model.cp_style model.optim_cpu_offload model.ep_comm_backend loss.kl_tau metrics_server"),
    ],
}


def versions_of(table: dict[str, list[tuple[Scope, str]]], has: Callable[[Scope, str], bool]) -> list[str]:
    """The version of each key in one of the tables above that something has."""
    rows = ((version, scope, keys) for version, rows in table.items() for scope, keys in rows)
    return [version for version, scope, keys in rows for key in keys.split() if has(scope, key)]


def newest_fit(came: Sequence[str], went: Sequence[str]) -> str:
    """The newest of the versions that the fewest keys speak against, given when each key came or went.

    In a tie the keys that went win, since an old config gains new keys more often than a new one old keys.
    """

    def objections(at: int) -> tuple[int, int, int]:
        too_old = sum(HISTORY.index(version) <= at for version in went)
        return too_old + sum(HISTORY.index(version) > at for version in came), too_old, -at

    return HISTORY[min(range(len(HISTORY)), key=objections)]
