"""The keys that prime-rl gained after the newest built-in release. They only word an error, and never judge."""

from typing import Any

from prime_configs.core.paths import KeyPath, as_path, dotted, matches, pattern_of
from prime_configs.releases.history.dating import LATER, NEW_KEYS

_TRAINING = "monitors resume model.full_offload model.moe_fused_kernel"
_LATER_KEYS = {
    "rl": "monitors resume run clean",
    "trainer": _TRAINING,
    "orchestrator": """
        monitors resume concurrency pad_to_multiple_of train.filter_zero_advantages train.source.*.curriculum
        train.source.*.serve.address eval.source.*.serve.address
    """,
    "inference": "vllm",
    "sft": f"""
        {_TRAINING} run clean eval inference weight_broadcast data.num_workers val.data.num_workers
        deployment.num_train_gpus deployment.num_train_nodes deployment.num_infer_gpus deployment.num_infer_nodes
    """,
}
_EVALS_KEYS = (("eval", "client"), ("eval", "concurrency"))
"""Of a later kind for evaluation alone, whose files are taken for an orchestrator's."""
_LATER_RENDERERS = ("gemma4", "inkling", "laguna-m.1", "laguna-s-2.1", "nemotron-3.5", "qwen3.8")


def later_root_keys() -> set[str]:
    return {key for keys in _LATER_KEYS.values() for key in keys.split() if "." not in key}


def later_kind(table: dict[str, Any]) -> str | None:
    """The kind of a table whose sections no built-in kind has together."""
    if "data" in table and ("eval" in table or "inference" in table):
        return "sft"
    return "inference" if "vllm" in table else None


def came_after_august(kind: str, path: KeyPath) -> bool:
    places = ((at, key) for scope, keys in NEW_KEYS[LATER] for at in scope if at.kind == kind for key in keys.split())
    return any(matches(path, (*at.path, *as_path(key))) for at, key in places)


def is_later_key(kind: str, path: KeyPath) -> bool:
    if (kind == "orchestrator" and path in _EVALS_KEYS) or came_after_august(kind, path):
        return True
    if kind == "rl" and len(path) > 1:
        kind, path = str(path[0]), path[1:]
    return dotted(pattern_of(path)) in _LATER_KEYS.get(kind, "").split()


def is_later_value(path: KeyPath, value: Any) -> bool:
    return path[-2:] == ("renderer", "name") and value in _LATER_RENDERERS
