"""Tells a config that is launched by itself from a part of one."""

from prime_configs.releases.history.draft import Draft
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.trained_model import policy_key


def what_is_lacking(draft: Draft) -> str | None:
    """What a config that is launched by itself would name."""
    top = DraftKey(draft)
    orchestrator = top["orchestrator"] if draft.kind == "rl" else top
    # Up to 0.6 there was a default training env, so a file with every other part may still be whole.
    has_envs = orchestrator["train"].envs() or (orchestrator["eval"].envs() and top["inference"].is_table)
    if draft.kind in ("rl", "orchestrator") and not has_envs:
        return "training envs"
    if draft.kind == "sft" and not top["data"].exists:
        return "data"
    has_model = policy_key(orchestrator) or top["vllm.model"].exists or draft.kind == "env-server"
    return None if has_model else "a model's name"


def looks_whole(draft: Draft) -> bool:
    return what_is_lacking(draft) is None and (draft.kind != "rl" or "trainer" in draft.table)
