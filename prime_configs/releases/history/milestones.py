"""The changes that several rows hang on, or that a row's own keys do not show."""

from prime_configs.releases.history.dating import LATER
from prime_configs.releases.history.revisions import Milestone, gains, lacks
from prime_configs.releases.history.scopes import ENV, EVALUATION_ENV, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER, Scope


def replaced(scope: Scope, old: str, new: str) -> Milestone:
    """The change after August 2026 in which one key gave way to another."""
    return Milestone(LATER, lambda revision: lacks(scope, old)(revision) and gains(scope, new)(revision))


TYPED_RENDERERS = Milestone("0.5.1", lacks(ORCHESTRATOR, "use_renderer"))

ONE_WANDB_RUN = Milestone("0.6.0", lacks(RL, "wandb.shared"))
IPO_LOSS = Milestone("0.6.0", gains(TRAINER, "loss.ipo_threshold"))

ALGORITHMS = Milestone("0.7.0", lacks(ORCHESTRATOR, "training_mode"))
TASKSETS = Milestone("0.7.0", lacks(ENV, "max_total_completion_tokens"))
"""An env can be a taskset, and one of the older kind runs through a bridge."""
NCCL_BY_DEFAULT = Milestone("0.7.0", lacks(INFERENCE, "deployment.num_prefill_nodes"))
"""No field shows it, so this is the sign of a change from three days earlier."""

AGENTS = Milestone("0.8.0", lacks(ENV, "harness"))
SOURCES = Milestone("0.8.0", gains(ORCHESTRATOR, "train.source"))
AGENT_RUNTIMES = Milestone(
    "0.8.0", lambda revision: revision.reached(SOURCES) or bool(revision.declared(ENV, "env.agent.runtime"))
)
SFT_RENDERERS = Milestone(
    "0.8.0", lambda revision: not any(k.shape.nullable for k in revision.declared(SFT, "renderer"))
)
AUTO_ATTENTION = Milestone(
    "0.8.0", lambda revision: any("auto" in key.shape.choices for key in revision.declared(TRAINER, "model.attn"))
)
EVAL_ON_RESUME = Milestone("0.8.0", gains(ORCHESTRATOR, "eval.retrigger_on_resume"))
ZMQ_BY_DEFAULT = Milestone("0.8.0", gains(RL, "rollout_transport"))

VLLM_TABLE = Milestone("0.9.0", lacks(INFERENCE, "vllm_extra"))
ONE_RUN_PER_TRAINER = Milestone("0.9.0", lacks(TRAINER, "max_concurrent_runs"))
TASKSETS_ONLY = Milestone("0.9.0", lacks(ENV, "legacy"))
RUN_FOLDERS = Milestone("0.9.0", lacks(RL, "clean_output_dir"))
MONITORS = Milestone("0.9.0", lacks(ORCHESTRATOR, "wandb"))
CONCURRENCY = Milestone("0.9.0", lacks(ORCHESTRATOR, "oversampling_factor"))
NO_WEIGHT_CHECKPOINTS = Milestone("0.9.0", lacks(TRAINER, "ckpt.weights"))

TRAIN_DEFAULTS = replaced(ORCHESTRATOR, "group_size", "train.group_size")
FULL_BATCHES = replaced(ORCHESTRATOR, "train.filter_zero_advantages", "constant_trainer_batch_size")
ONE_OFFLOAD = replaced(TRAINER, "model.optim_cpu_offload", "model.offload")
MOE_TABLE = replaced(TRAINER, "model.ep_comm_backend", "model.moe.dispatch")
EVAL_MAX_TOKENS = replaced(EVALUATION_ENV, "sampling.max_completion_tokens", "sampling.max_tokens")
ONLY_VMS = Milestone(LATER, lacks(ENV, "env.agent.runtime.vm"))
OWN_MODELS_ONLY = Milestone(LATER, lacks(TRAINER, "model.impl"))
KEPT_OPERATORS = Milestone(
    LATER, lambda revision: any(key.shape.nullable for key in revision.declared(TRAINER, "model.ac.targets"))
)
