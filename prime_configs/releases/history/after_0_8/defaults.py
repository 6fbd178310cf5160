"""Defaults that changed after 0.8."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.after_0_8.orchestrator import fixed_concurrency
from prime_configs.releases.history.defaults import ChangedDefault
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import (
    CONCURRENCY,
    MONITORS,
    NO_WEIGHT_CHECKPOINTS,
    ONE_RUN_PER_TRAINER,
    ONLY_VMS,
    RUN_FOLDERS,
)
from prime_configs.releases.history.scopes import ENV, ENV_SERVER, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER
from prime_configs.releases.history.trained_model import picks_parsers_for

_VM_SANDBOXES = RUN_FOLDERS  # They came with the verifiers of the same day, and show in none of prime-rl's own fields.
_MODELS_WITH_NEW_PARSERS = ("Qwen/Qwen3.6-", "Qwen/Qwen3.8-", "nvidia/NVIDIA-Nemotron-3.5")
_RUNTIME = "env.agent.runtime"


def _has_one_agent(env: DraftKey) -> bool:
    """Whether an env has just the agent that is called `agent`, and none of another name."""
    others = (key for key in env["env"].children() if key.path[-1] != "agent")
    return not any(key["harness"].exists or key["runtime"].exists or key.path[-1] == "id" for key in others)


def _is_prime_sandbox(env: DraftKey) -> bool:
    return env[_RUNTIME]["type"].holds("prime")


def _saves_checkpoints(section: DraftKey) -> bool:
    ckpt = section["ckpt"]
    has_said = any(ckpt[key].was_written for key in ("weights", "weights_only", "skip_gather_master_weights"))
    return (ckpt.is_table or section.top["ckpt"].is_table) and not has_said


def _logs_extras(orchestrator: DraftKey) -> bool:
    own = orchestrator["monitors.wandb"]
    return (own.is_table or orchestrator.top["monitors.wandb"].is_table) and not own["log_extras"].was_written


CHANGED_DEFAULTS = (
    ChangedDefault(
        ENV + ENV_SERVER,
        f"{_RUNTIME}.type",
        '`"subprocess"`',
        '`"prime"`, a hosted sandbox',
        _VM_SANDBOXES,
        keep="subprocess",
        when=_has_one_agent,
    ),
    ChangedDefault(
        ENV + ENV_SERVER,
        f"{_RUNTIME}.vm",
        "`false`",
        "`true`",
        _VM_SANDBOXES,
        keep=False,
        when=_is_prime_sandbox,
        until=ONLY_VMS,
    ),
    ChangedDefault(
        RL + SFT,
        "run.dir",
        "in effect `output_dir` itself",
        "a folder in it, named after the run and new for each launch",
        RUN_FOLDERS,
        keep=".",
    ),
    ChangedDefault(
        ORCHESTRATOR,
        "output_dir",
        "`run_default` in the trainer's",
        "the trainer's, where its checkpoints are then looked for",
        ONE_RUN_PER_TRAINER,
    ),
    ChangedDefault(
        TRAINER + ORCHESTRATOR + SFT,
        "monitors.file",
        "off",
        "on",
        MONITORS,
        keep=NONE,
        when=lambda section: not section.top["monitors.file"].exists,
    ),
    ChangedDefault(
        RL + SFT,
        "monitors.wandb.name wandb.name",
        "made up by W&B",
        "the run's name",
        RUN_FOLDERS,
        when=lambda section: section["monitors.wandb"].is_table or section["wandb"].is_table,
    ),
    ChangedDefault(
        ORCHESTRATOR,
        "monitors.wandb.log_extras",
        "on",
        "gone, so W&B gets no samples or distributions",
        MONITORS,
        when=_logs_extras,
    ),
    ChangedDefault(
        ORCHESTRATOR,
        "concurrency",
        "fixed at `batch_size`",
        "adapting to the load, up to 1024 episodes",
        CONCURRENCY,
        keep=fixed_concurrency,
    ),
    ChangedDefault(
        TRAINER + SFT,
        "ckpt.weights",
        "on",
        "gone, so checkpoints come without weights in Hugging Face's format",
        NO_WEIGHT_CHECKPOINTS,
        when=_saves_checkpoints,
    ),
    ChangedDefault(TRAINER + SFT, "model.fused_lm_head_token_chunk_size", "`1024`", "`8192`", "0.9.0", keep=1024),
    ChangedDefault(
        ORCHESTRATOR,
        "max_off_policy_steps",
        "for rollouts in flight",
        "for those that wait in the queue too",
        NO_WEIGHT_CHECKPOINTS,
        even_if_written=True,
    ),
    ChangedDefault(
        INFERENCE,
        "vllm.reasoning_parser",
        'unknown to `"auto"` for Qwen3.6, Qwen3.8 and Nemotron 3.5',
        "the model's own, as is `tool_call_parser`",
        "0.9.0",
        when=lambda inference: picks_parsers_for(inference, _MODELS_WITH_NEW_PARSERS),
        even_if_written=True,
    ),
)
