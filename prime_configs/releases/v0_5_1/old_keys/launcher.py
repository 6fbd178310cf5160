"""Old keys for including files, placing processes and logging."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import ONE_WANDB_RUN, RUN_FOLDERS
from prime_configs.releases.history.revisions import Milestone
from prime_configs.releases.history.scopes import ORCHESTRATOR, RL, SFT, TOP_LEVEL, TRAINER
from prime_configs.releases.history.steps import Ask, Drop, rewrite

_GPUS_PER_NODE = 8
_OWN_TEACHER = (
    "rl no longer launches a teacher; start one yourself, and give its name and URL in orchestrator.teacher "
    "(0.8: orchestrator.algo.teacher)"
)
_FIXED_LAG = "the lag between sampling and training is fixed at one step"
_NO_WIPING = (
    "old logs and rollouts are no longer wiped at the start; clean_output_dir is no substitute, "
    "as it deletes checkpoints too"
)
_LOG_FILES = "the launcher now decides which log files are written"


@rewrite(
    SFT,
    since="0.5.1",
    when="a key with a hyphen in `data` or `val.data`",
    summary="write it with underscores; 0.4.0 ignored it, and it now counts",
)
def hyphenated_data_keys(sft: DraftKey) -> None:
    for data in (sft["data"], sft["val.data"]):
        for key in data.children():
            if "-" in (name := str(key.path[-1])):
                key.move_to(data[(name.replace("-", "_"),)], effect="0.4.0 ignored it, and it now counts")


@rewrite(
    RL,
    "inference_gpu_ids trainer_gpu_ids",
    since="0.5.0",
    summary="give the number of GPUs in `deployment.num_infer_gpus` and `deployment.num_train_gpus`, which cannot "
    "overlap, and choose the cards with `CUDA_VISIBLE_DEVICES`",
)
def gpu_lists(rl: DraftKey) -> None:
    inference, trainer = rl["inference_gpu_ids"], rl["trainer_gpu_ids"]
    inference_ids, trainer_ids = inference.get([0]), trainer.get([1])
    if not (isinstance(inference_ids, list) and isinstance(trainer_ids, list) and (inference.exists or trainer.exists)):
        return
    written = trainer if trainer.exists else inference
    used = inference_ids + trainer_ids if rl["inference"].is_table else trainer_ids
    knows_both = not rl.draft.partial or (inference.exists and trainer.exists)
    if rl["inference"].is_table and knows_both and any(gpu in inference_ids for gpu in trainer_ids):
        for ids in (inference, trainer):
            if ids.exists:
                advice = "give each its own, with deployment.num_infer_gpus and deployment.num_train_gpus"
                ids.ask(advice, "has trainer and inference on one GPU, which they can no longer share")
        return

    if (total := len(inference_ids) + len(trainer_ids)) > _GPUS_PER_NODE:
        rl["deployment.gpus_per_node"].add(total, because=written)
    effect = (
        "inference now gets the first visible GPUs and the trainer the next; choose cards with CUDA_VISIBLE_DEVICES"
    )
    is_in_order = used == list(range(len(used)))
    for ids, count in ((inference, "num_infer_gpus"), (trainer, "num_train_gpus")):
        ids.move_to(rl["deployment"][count], len(ids.get([])), None if is_in_order or ids != written else effect)


@rewrite(
    RL,
    since="0.5.0",
    until=ONE_WANDB_RUN,
    when="`wandb.offline = true` without `wandb.shared`",
    summary="add `wandb.shared = false`",
)
def offline_wandb(rl: DraftKey) -> None:
    if rl["wandb.offline"].holds(True) and not rl["wandb.shared"].exists:
        rl["wandb.shared"].add(False, because=rl["wandb.offline"])


@rewrite(
    RL,
    "clean",
    since=Milestone("0.5.0"),
    summary=f"delete it (no change for `false`); {_NO_WIPING}",
)
def clean(rl: DraftKey) -> None:
    # The name came back after 0.8, for deleting the whole folder of a run.
    if not rl.target_has(RUN_FOLDERS) or not rl.draft.source.newest.reached(Milestone("0.5.0")):
        rl["clean"].remove(None if rl["clean"].holds(False) else _NO_WIPING)


STEPS = (
    Ask(
        TOP_LEVEL,
        "toml_files",
        since="0.5.0",
        safe=([], NONE),
        advice="a file can no longer include others; give each with its own @, and put the listed files last, "
        "because they used to override this one",
    ),
    hyphenated_data_keys,
    gpu_lists,
    Ask(RL, "teacher_gpu_ids", since="0.5.0", safe=(NONE, [], 0), advice=_OWN_TEACHER),
    Ask(
        RL,
        "teacher_inference deployment.num_teacher_gpus deployment.num_teacher_nodes",
        since="0.5.1",
        safe=(NONE, [], 0),
        advice=_OWN_TEACHER,
    ),
    clean,
    Drop(RL, "max_model_len", since="0.5.1"),
    Drop(RL + TRAINER + ORCHESTRATOR, "max_async_level", since="0.5.1", safe=(1, NONE), effect=_FIXED_LAG),
    Drop(ORCHESTRATOR, "strict_async_level", since="0.5.1", safe=(False,), effect=_FIXED_LAG),
    Drop(RL + TRAINER + ORCHESTRATOR + SFT, "log.file", since="0.5.1", safe=(True, NONE), effect=_LOG_FILES),
    Drop(RL + TRAINER + ORCHESTRATOR + SFT, "log.env_worker_logs", since="0.5.1", safe=(False,), effect=_LOG_FILES),
    Drop(
        TRAINER + ORCHESTRATOR + SFT,
        "wandb.id",
        since="0.5.0",
        safe=(NONE,),
        effect="the file can no longer pick the W&B run to continue",
    ),
    offline_wandb,
)
