"""Old keys of the trainer's model and loss, and of the teacher that the loss used to bring in."""

from prime_configs.core.paths import same
from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import IPO_LOSS
from prime_configs.releases.history.scopes import ORCHESTRATOR, SFT, TRAINER
from prime_configs.releases.history.steps import Drop, Move, rewrite

_IPO_MASK = 0.2
_NO_BLENDING = (
    'reward and teacher terms can no longer be blended; choose training_mode = "opd" (0.8: algo.type) '
    "or delete the teacher"
)
_NEEDS_TEACHER = (
    'a teacher is required: give its name and URL in teacher, with training_mode = "sft" '
    '(0.8: algo.sampling.source, with algo.type = "sft")'
)
_UNLESS_DISTILLING = "delete it if the base has no teacher either"
_MODE_PICKS_LOSS = "the student now needs a running inference server, and the orchestrator's mode picks the loss"


@rewrite(
    TRAINER + SFT,
    since="0.5.1",
    when='`"mamba"` in `model.ac.targets`',
    summary='write `"linear_attn"`; the old word passes validation, and fails when the run starts',
)
def mamba_target(section: DraftKey) -> None:
    targets = section["model.ac.targets"]
    if isinstance(targets.value, list) and "mamba" in targets.value:
        names = ["linear_attn" if name == "mamba" else name for name in targets.value]
        first = names.index("linear_attn")
        targets.replace([name for index, name in enumerate(names) if name != "linear_attn" or index == first])


@rewrite(
    TRAINER,
    "loss.ipo_mask_low loss.ipo_mask_high",
    since="0.5.1",
    summary="write `loss.dppo_mask_low` and `loss.dppo_mask_high`, which each apply to one sign of advantage only; "
    'in 0.8, equal bounds are exactly `loss.type = "ipo"` with `loss.ipo_threshold`',
)
def ipo_masks(trainer: DraftKey) -> None:
    loss = trainer["loss"]
    low, high = loss["ipo_mask_low"], loss["ipo_mask_high"]
    written = [bound for bound in (low, high) if bound.exists]
    if not written:
        return
    has_ipo = trainer.target_has(IPO_LOSS)  # Then the base's bounds decide which type of loss it has.
    if (has_ipo or len(written) == 1) and written[0].ask_without_base("write the whole loss table that you mean"):
        return
    if has_ipo and same(low.get(_IPO_MASK), high.get(_IPO_MASK)):
        if loss["type"].holds("default"):
            loss["type"].replace("ipo")
        loss["type"].add("ipo", because=written[0])
        for bound in written:
            bound.move_to(loss["ipo_threshold"])
    else:
        effect = "each bound now applies to one sign of advantage only"
        low.move_to(loss["dppo_mask_low"], effect=effect)
        high.move_to(loss["dppo_mask_high"], effect=effect)


@rewrite(
    TRAINER,
    "loss.teacher_tau",
    since="0.5.1",
    summary='delete it if it is `0`; for `1` with `adv_tau = 0`, write `training_mode = "opd"` (0.8: `algo.type`) in '
    "the orchestrator; reward and teacher terms can no longer be blended",
)
def teacher_weight(trainer: DraftKey) -> None:
    weight, orchestrator = trainer["loss.teacher_tau"], trainer.top["orchestrator"]
    if trainer.path and weight.holds(0) and weight.ask_without_base(_UNLESS_DISTILLING):
        return
    if weight.holds(0):
        weight.remove()
    elif weight.holds(1) and trainer["loss.adv_tau"].holds(0) and orchestrator["teacher"].is_table:
        weight.move_to(orchestrator["training_mode"], "opd", "that mode ignores [trainer.loss]")
        trainer["loss.adv_tau"].remove()
    elif weight.exists:
        weight.ask(_NO_BLENDING)


@rewrite(ORCHESTRATOR, since="0.5.1", when="`teacher` without `training_mode`", summary=f"By hand: {_NO_BLENDING}")
def teacher_without_mode(orchestrator: DraftKey) -> None:
    if orchestrator["teacher"].is_table and orchestrator["training_mode"].is_missing:
        orchestrator["teacher"].ask(_NO_BLENDING, "needs a training_mode")


@rewrite(
    TRAINER,
    "loss.type",
    values=("sft",),
    since="0.5.1",
    summary='delete `loss`; the orchestrator\'s `training_mode = "sft"` (0.8: `algo.type`) picks that loss, '
    "and needs a teacher",
)
def sft_loss(trainer: DraftKey) -> None:
    if not trainer["loss.type"].holds("sft"):
        return
    if trainer.path and _lacks_rollout_teacher(trainer.top["orchestrator"]):
        trainer["loss.type"].ask(_NEEDS_TEACHER)
    else:
        trainer["loss"].remove(_MODE_PICKS_LOSS)


@rewrite(
    ORCHESTRATOR,
    "teacher_rollout_model use_sft_loss",
    since="0.5.1",
    summary='write `teacher`, with `training_mode = "sft"` (0.8: `algo.sampling.source`, with `algo.type`); '
    "the student now needs a running inference server",
)
def teacher_rollouts(orchestrator: DraftKey) -> None:
    teacher, switch = orchestrator["teacher_rollout_model"], orchestrator["use_sft_loss"]
    if switch.holds(True) and _lacks_rollout_teacher(orchestrator):
        switch.ask(_NEEDS_TEACHER)
    switch.remove()
    if teacher.holds(NONE):
        if not teacher.ask_without_base(_UNLESS_DISTILLING):
            teacher.remove()
    elif teacher.is_table and orchestrator.path and _lacks_inference(orchestrator.top):
        teacher.ask("the student now needs a running inference server; add [inference], with GPUs for it")
    elif teacher.is_table:
        orchestrator["training_mode"].add("sft", because=teacher)
        teacher.move_to(orchestrator["teacher"], effect=_MODE_PICKS_LOSS)


def _lacks_rollout_teacher(orchestrator: DraftKey) -> bool:
    is_current = orchestrator["training_mode"].holds("sft") and orchestrator["teacher"].is_table
    return not (orchestrator["teacher_rollout_model"].is_table or is_current or orchestrator.draft.partial)


def _lacks_inference(rl: DraftKey) -> bool:
    return rl["inference"].is_missing or rl["inference"].holds(NONE)


@rewrite(
    TRAINER + SFT,
    "model.experimental",
    since="0.4.0",
    when="`model.experimental.lora`",
    summary="write `model.lora`",
    new="model.lora",
)
def experimental_lora(section: DraftKey) -> None:
    section["model.experimental.lora"].move_to(section["model.lora"])
    section["model.experimental"].remove_if_empty()


STEPS = (
    experimental_lora,
    Drop(
        TRAINER + SFT,
        "model.tp",
        since="0.5.0",
        safe=(1,),
        effect="the trainer has no tensor parallelism, so those GPUs become data parallel",
    ),
    Move(
        TRAINER + SFT,
        "model.fused_lm_head_chunk_size",
        "model.fused_lm_head_token_chunk_size",
        since="0.5.0",
        safe=("auto", "disabled"),
        effect="a number counts tokens, no longer vocabulary rows, so memory use differs",
    ),
    mamba_target,
    Drop(
        TRAINER,
        "loss.ratio_type loss.token_mask_low loss.token_mask_high loss.sequence_clip_high "
        "loss.geo_mask_low loss.geo_mask_high loss.sequence_mask_low loss.sequence_mask_high",
        since="0.5.0",
        effect="ratio masks are gone; the loss masks on probability differences (dppo_mask_low, dppo_mask_high)",
    ),
    ipo_masks,
    Move(ORCHESTRATOR, "teacher_model", "teacher", since="0.5.1", refused_since="0.7.0"),
    teacher_weight,
    teacher_without_mode,
    sft_loss,
    teacher_rollouts,
)
