"""Old keys for where a run writes, how it resumes, and what it reports to."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import MONITORS, NO_WEIGHT_CHECKPOINTS, ONE_RUN_PER_TRAINER, RUN_FOLDERS
from prime_configs.releases.history.scopes import ORCHESTRATOR, RL, SFT, TRAINER
from prime_configs.releases.history.steps import Drop, Move, rewrite

_LATEST = -1
_ANY_RUN = RL + TRAINER + ORCHESTRATOR + SFT
_NO_WEIGHTS = "checkpoints no longer come with weights in Hugging Face's format"
_NO_EXTRAS = "what is logged beside the metrics can no longer be chosen"
_PRIME_DEFAULTS = {
    "base_url": "https://api.primeintellect.ai/api/v1/rft",
    "api_key_var": "PRIME_API_KEY",
    "team_id": NONE,
    "frontend_url": NONE,
}


@rewrite(
    RL,
    since=ONE_RUN_PER_TRAINER,
    only_for_files=True,
    when="`output_dir` in the sections, with `/run_default` after the orchestrator's",
    summary="write the trainer's at the top level, and delete the orchestrator's",
)
def section_folders(rl: DraftKey) -> None:
    shared, trainer, orchestrator = rl["output_dir"], rl["trainer.output_dir"], rl["orchestrator.output_dir"]
    if orchestrator.holds(f"{trainer.get(shared.get('outputs'))}/run_default"):
        orchestrator.remove("the orchestrator now writes beside the trainer, not into run_default")
        trainer.move_to(shared)
    elif not rl["run"].exists and not orchestrator.exists and trainer.exists and trainer.holds(shared.value):
        trainer.remove(reason="it repeated the top-level key")


@rewrite(
    _ANY_RUN,
    "ckpt.resume_step",
    since=RUN_FOLDERS,
    summary='write `resume.step`, or for `-1` an empty `resume`, at the top level; add `run.dir = "."`, so that the '
    "checkpoints are still looked for in `output_dir` itself",
    new="resume",
)
def resume(section: DraftKey) -> None:
    step, top = section["ckpt.resume_step"], section.top
    if step.holds(NONE):
        step.switch_off(top["resume"], NONE)
    if not step.exists:
        return
    if top.draft.kind in ("rl", "sft") and not (top["run.dir"].exists or top["run.name"].exists):
        top["run.dir"].add(".", because=step)
    if not step.holds(_LATEST):
        step.move_to(top["resume.step"])
    elif step.overrides:
        step.move_to(top["resume.step"], NONE)
    else:
        if not top["resume"].is_table:
            top["resume"].add({}, because=step)
        step.remove(reason="an empty [resume] means the latest checkpoint")


STEPS = (
    section_folders,
    Move(RL + SFT, "clean_output_dir", "clean", since=RUN_FOLDERS),
    resume,
    Drop(TRAINER + SFT, "ckpt.weights", since=NO_WEIGHT_CHECKPOINTS, safe=(NONE,), effect=_NO_WEIGHTS),
    Drop(
        TRAINER + SFT, "ckpt.skip_gather_master_weights", since=NO_WEIGHT_CHECKPOINTS, safe=(True,), effect=_NO_WEIGHTS
    ),
    Drop(
        TRAINER + SFT,
        "ckpt.weights_only",
        since=NO_WEIGHT_CHECKPOINTS,
        safe=(False,),
        effect="checkpoints now hold the whole training state, and no weights in Hugging Face's format",
    ),
    Drop(TRAINER, "weight_broadcast.save_sharded", since="0.9.0", safe=(True,), effect="it is always sharded"),
    Drop(
        TRAINER, "weight_broadcast.save_format", since="0.9.0", safe=("safetensors",), effect="it is always safetensors"
    ),
    Move(_ANY_RUN, "wandb", "monitors.wandb", since=MONITORS),
    Move(_ANY_RUN, "file_monitor", "monitors.file", since=MONITORS),
    Move(_ANY_RUN, "monitors.file.filename", "monitors.file.path", since=MONITORS),
    Move(ORCHESTRATOR, "prime_monitor", "monitors.prime", since=MONITORS),
    Move(ORCHESTRATOR, "monitors.prime.run_name", "monitors.prime.name", since=MONITORS),
    Drop(ORCHESTRATOR, "monitors.wandb.log_extras monitors.prime.log_extras", since=MONITORS, effect=_NO_EXTRAS),
    *(
        Drop(
            ORCHESTRATOR,
            f"monitors.prime.{key}",
            since=MONITORS,
            safe=(default,),
            effect="the Prime CLI's own settings and variables now decide this",
        )
        for key, default in _PRIME_DEFAULTS.items()
    ),
)
