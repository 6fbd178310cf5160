"""The changes that several rows hang on, or that a row's own keys do not show."""

from prime_configs.releases.history.revisions import Milestone, lacks
from prime_configs.releases.history.scopes import ENV, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER

ONE_WANDB_RUN = Milestone("0.6.0", lacks(RL, "wandb.shared"))
IPO_LOSS = Milestone("0.6.0", lambda revision: bool(revision.declared(TRAINER, "loss.ipo_threshold")))

ALGORITHMS = Milestone("0.7.0", lacks(ORCHESTRATOR, "training_mode"))
TASKSETS = Milestone("0.7.0", lacks(ENV, "max_total_completion_tokens"))
"""An env can be a taskset, and one of the older kind runs through a bridge."""
NCCL_BY_DEFAULT = Milestone("0.7.0", lacks(INFERENCE, "deployment.num_prefill_nodes"))
"""No field shows it, so this is the sign of a change from three days earlier."""

AGENTS = Milestone("0.8.0", lacks(ENV, "harness"))
SOURCES = Milestone("0.8.0", lacks(ORCHESTRATOR, "train.env"))
AGENT_RUNTIMES = Milestone(
    "0.8.0", lambda revision: revision.reached(SOURCES) or bool(revision.declared(ENV, "env.agent.runtime"))
)
SFT_RENDERERS = Milestone(
    "0.8.0", lambda revision: not any(k.shape.nullable for k in revision.declared(SFT, "renderer"))
)
AUTO_ATTENTION = Milestone(
    "0.8.0", lambda revision: any("auto" in key.shape.choices for key in revision.declared(TRAINER, "model.attn"))
)
EVAL_ON_RESUME = Milestone("0.8.0", lambda revision: bool(revision.declared(ORCHESTRATOR, "eval.retrigger_on_resume")))
ZMQ_BY_DEFAULT = Milestone("0.8.0", lambda revision: bool(revision.declared(RL, "rollout_transport")))

VLLM_TABLE = Milestone("0.9.0", lacks(INFERENCE, "vllm_extra"))
ONE_RUN_PER_TRAINER = Milestone("0.9.0", lacks(TRAINER, "max_concurrent_runs"))
TASKSETS_ONLY = Milestone("0.9.0", lacks(ENV, "legacy"))
RUN_FOLDERS = Milestone("0.9.0", lacks(RL, "clean_output_dir"))
MONITORS = Milestone("0.9.0", lacks(ORCHESTRATOR, "wandb"))
CONCURRENCY = Milestone("0.9.0", lacks(ORCHESTRATOR, "oversampling_factor"))
NO_WEIGHT_CHECKPOINTS = Milestone("0.9.0", lacks(TRAINER, "ckpt.weights"))
