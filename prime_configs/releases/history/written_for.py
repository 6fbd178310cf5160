"""Tells from its keys which versions of prime-rl a config can have been written for."""

from typing import Any

from prime_configs.releases.history.draft import Draft, WrittenFor
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import VERSIONS, Revision, revision_of
from prime_configs.releases.history.scopes import ENV, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER, Scope
from prime_configs.releases.history.versions import steps_to

# Common keys, each under the first version that took it.
_NEW_KEYS: dict[str, list[tuple[Scope, str]]] = {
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
}
_REUSED_KEYS = ("clean",)


def infer_source(table: dict[str, Any], kind: str, target: Revision) -> WrittenFor:
    """The oldest and the newest version that a table's keys allow.

    A new key rules out the versions before it, and an old key those after it. Where they disagree, the old wins.
    """
    draft = Draft(table, kind, target)
    top, last = DraftKey(draft), len(VERSIONS) - 1

    def has(scope: Scope, keys: list[str]) -> bool:
        return any(key.exists for section in top.sections(scope) for name in keys for key in section.matching(name))

    for step in steps_to(target):
        refused = VERSIONS.index(step.refused_since or step.milestone.version)
        if refused <= last and step.old not in _REUSED_KEYS and not step.old_values and has(step.scope, step.keys):
            last = max(refused - 1, 0)
    found = [version for version, rows in _NEW_KEYS.items() if any(has(scope, keys.split()) for scope, keys in rows)]
    first = VERSIONS.index(found[-1]) if found else 0
    return WrittenFor(revision_of(VERSIONS[min(first, last)]), revision_of(VERSIONS[last]))
