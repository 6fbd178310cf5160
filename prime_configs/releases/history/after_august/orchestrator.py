"""Old keys for batches, evaluations and envs."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.dating import LATER
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import EVAL_MAX_TOKENS, FULL_BATCHES, ONLY_VMS, TRAIN_DEFAULTS, replaced
from prime_configs.releases.history.revisions import Milestone, Revision
from prime_configs.releases.history.scopes import ENV, ENV_SERVER, EVALUATION, EVALUATION_ENV, ORCHESTRATOR, SFT
from prime_configs.releases.history.steps import Ask, Drop, Move, rewrite

_STALENESS = replaced(ORCHESTRATOR, "max_off_policy_steps", "max_staleness")
_MASKED = "stale tokens are now masked from the loss, and their rollouts no longer dropped"
_NO_ZERO = "tokens without an advantage are now always left out"
_NO_MODAL = "this runtime is gone; choose another"


@rewrite(
    EVALUATION,
    "num_examples",
    since=replaced(EVALUATION_ENV, "num_examples", "select.limit"),
    summary='write `select.limit`, with `"None"` for `-1`',
    new="select.limit",
)
def example_count(evaluation: DraftKey) -> None:
    count = evaluation["num_examples"]
    count.move_to(evaluation["select.limit"], NONE if (count.number or 0) < 0 else count.value)


def _rlm_has_compaction(revision: Revision) -> bool:
    keys = {key for plugin in revision.schema("rl").__plugin_sections__("rlm") for key in plugin.cls.model_fields}
    return "compaction" in keys and "summarize_at_tokens" not in keys


COMPACTION = Milestone(LATER, _rlm_has_compaction)


@rewrite(
    ENV + ENV_SERVER,
    "env.agent.harness.summarize_at_tokens",
    since=COMPACTION,
    summary="for the harness `rlm`, write `compaction.summarize_at_tokens`, which takes no range",
    new="env.agent.harness.compaction",
)
def compaction(env: DraftKey) -> None:
    for harness in (agent["harness"] for agent in env["env"].children() if agent["harness.id"].holds("rlm")):
        threshold = harness["summarize_at_tokens"]
        if isinstance(threshold.value, list):
            threshold.ask("write one number as compaction.summarize_at_tokens, which takes no range")
        elif threshold.holds(NONE):
            threshold.move_to(harness["compaction"], False)
        else:
            threshold.move_to(harness["compaction.summarize_at_tokens"])


STEPS = (
    *(Move(ORCHESTRATOR, key, f"train.{key}", since=TRAIN_DEFAULTS) for key in ("group_size", "algo")),
    Move(ORCHESTRATOR, "max_off_policy_steps", "max_staleness", since=_STALENESS, effect=_MASKED),
    Drop(ORCHESTRATOR, "train.filter_zero_advantages", since=FULL_BATCHES, safe=(True,), effect=_NO_ZERO),
    Ask(ORCHESTRATOR, "token_batch_size", since=LATER, safe=(NONE,), advice="count samples instead, in batch_size"),
    Drop(ORCHESTRATOR, "batch_size", values=(NONE,), since=LATER),
    Drop(
        ORCHESTRATOR + SFT,
        "env_server_base_port eval.env_server_base_port",
        since=replaced(ORCHESTRATOR, "env_server_base_port", "train.source.*.serve.address"),
        effect="each env server takes a free port, unless its source has serve.address",
    ),
    Drop(ORCHESTRATOR, "model.lora.name", since=LATER, safe=(NONE,), effect="prime-rl now names the adapter"),
    example_count,
    Move(EVALUATION, "sampling.max_completion_tokens", "sampling.max_tokens", since=EVAL_MAX_TOKENS),
    Drop(EVALUATION, "ratio", since=LATER),
    compaction,
    Drop(ENV + ENV_SERVER, "env.agent.runtime.vm", since=ONLY_VMS, safe=(True,), effect="the sandbox is always a VM"),
    Ask(ENV + ENV_SERVER, "env.agent.runtime.type", values=("modal",), since=LATER, advice=_NO_MODAL),
)
