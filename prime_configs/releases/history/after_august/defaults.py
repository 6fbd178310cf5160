"""Defaults and meanings that changed after August 2026."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.after_august.orchestrator import COMPACTION
from prime_configs.releases.history.after_august.trainer import quantized_experts
from prime_configs.releases.history.dating import LATER
from prime_configs.releases.history.defaults import ChangedDefault
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import FULL_BATCHES, KEPT_OPERATORS, MOE_TABLE, replaced
from prime_configs.releases.history.revisions import Milestone, lacks
from prime_configs.releases.history.scopes import ENV, ENV_SERVER, ORCHESTRATOR, RL, SFT, TRAINER

_BOTH, _JOB = TRAINER + SFT, RL + SFT
_IPO_ONLY = replaced(TRAINER, "loss.dppo_mask_low", "loss.eps")
_ULYSSES_ONLY = Milestone(LATER, lacks(TRAINER, "model.cp_style"))
_WIDER_EPS = Milestone(LATER, lambda at: any(key.default() != 0.1 for key in at.declared(TRAINER, "loss.eps")))
_NO_KL = Milestone(LATER, lambda at: not any(key.default() for key in at.declared(TRAINER, "loss.kl_tau")))


def _has_several_gpus(trainer: DraftKey) -> bool:
    layout = trainer.top["deployment"]
    return trainer.draft.kind == "trainer" or layout["type"].holds("multi_node") or layout["num_train_gpus"].get(1) != 1


def _chose_ipo(trainer: DraftKey) -> bool:
    return trainer["loss.type"].holds("ipo") and trainer["loss.type"].id not in trainer.draft.changes


def _uses_deepep(trainer: DraftKey) -> bool:
    return trainer["model.moe.dispatch.type"].holds("deepep")


def _uses_slurm(job: DraftKey) -> bool:
    return job["slurm"].is_table


CHANGED_DEFAULTS = (
    ChangedDefault(TRAINER, "loss.type", '`"default"`, which is DPPO with a KL term', '`"ipo"`', _IPO_ONLY),
    ChangedDefault(
        TRAINER,
        "loss.eps",
        '`0.1` for `"ipo"`',
        "`0.3`",
        _WIDER_EPS,
        keep=lambda trainer: {"loss.eps": 0.1} if _chose_ipo(trainer) else {},
        when=lambda trainer: trainer["loss.type"].get("ipo") == "ipo",
    ),
    ChangedDefault(TRAINER, "loss.kl_tau", "`0.001`", "no KL term", _NO_KL, when=_chose_ipo),
    ChangedDefault(TRAINER, "optim.weight_decay", "`0.01`", '`"auto"`, which is 0 for RL', LATER, keep=0.01),
    ChangedDefault(
        TRAINER, "model.freeze_moe_router", "`false`", '`"auto"`, which freezes an MoE router in RL', LATER, keep=False
    ),
    ChangedDefault(
        _BOTH,
        "model.ep",
        'a replica\'s GPUs up to 8, for `"auto"`',
        "the largest size up to 8 that also divides the experts and is a multiple of `cp`",
        MOE_TABLE,
        when=lambda trainer: trainer["model.ep"].get("auto") == "auto" and _has_several_gpus(trainer),
        even_if_written=True,
    ),
    ChangedDefault(
        _BOTH,
        "model.moe.compute.type",
        "in effect the type of `model.quantization`",
        '`"bf16"`, as that now covers only dense layers',
        MOE_TABLE,
        keep=quantized_experts,
        when=lambda trainer: trainer["model.quantization"].is_table,
    ),
    ChangedDefault(_BOTH, "model.moe.dispatch.num_sms", "`20`", "`32`", LATER, keep=20, when=_uses_deepep),
    ChangedDefault(_BOTH, "optim.max_norm", "off with DeepEP", "`1.0`", Milestone(LATER), keep=NONE, when=_uses_deepep),
    ChangedDefault(
        _BOTH,
        "model.cp_style",
        '`"ring"`',
        "gone, and always Ulysses",
        _ULYSSES_ONLY,
        when=lambda trainer: (trainer["model.cp"].number or 1) > 1 and not trainer["model.cp_style"].was_written,
    ),
    ChangedDefault(
        _BOTH,
        "model.ac.targets",
        "recomputing the norms",
        "recomputing all but a built-in list of operators",
        KEPT_OPERATORS,
        when=lambda trainer: trainer["model.ac.mode"].holds("selective"),
    ),
    ChangedDefault(
        _BOTH,
        "model.ac",
        'on despite `"None"`, for `ac_offloading`',
        "off, as is that",
        Milestone(LATER),
        when=lambda trainer: trainer["model.ac"].holds(NONE) and not trainer["model.ac_offloading"].holds(NONE),
        even_if_written=True,
    ),
    ChangedDefault(
        RL + TRAINER + ORCHESTRATOR,
        "weight_broadcast.timeout",
        "`1200`",
        "`3600`",
        Milestone(LATER),
        keep=lambda part: (
            {"weight_broadcast.timeout": 1200} if part["weight_broadcast.type"].exists or not part.path else {}
        ),
    ),
    ChangedDefault(_BOTH, "dist_timeout_seconds", "`3600`", "`900`", LATER, keep=3600),
    ChangedDefault(
        ORCHESTRATOR,
        "constant_trainer_batch_size",
        "in effect `false`",
        "`true`, which refills a batch for samples without an advantage",
        FULL_BATCHES,
        keep=False,
    ),
    ChangedDefault(
        ENV + ENV_SERVER,
        "env.agent.harness.compaction",
        "off for `rlm`",
        "on",
        COMPACTION,
        keep=False,
        when=lambda env: env["env.agent.harness.id"].holds("rlm"),
    ),
    ChangedDefault(_JOB, "slurm.job_name", '`"prime-rl"`', "the run's name", LATER, keep="prime-rl", when=_uses_slurm),
    ChangedDefault(_JOB, "slurm.partition", '`"cluster"`', "SLURM's own", LATER, keep="cluster", when=_uses_slurm),
    ChangedDefault(_JOB, "output_dir", '`"outputs"`', "`$PRL_OUTPUT_DIR`, if set", Milestone(LATER), keep="outputs"),
)
