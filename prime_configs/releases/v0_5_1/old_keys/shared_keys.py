"""Keys that an `rl` file sets both at the top level and in a section, which used to be allowed."""

from collections.abc import Iterator

from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import ONE_WANDB_RUN
from prime_configs.releases.history.scopes import RL
from prime_configs.releases.history.steps import rewrite
from prime_configs.releases.history.trained_model import model_keys

_LENGTHS = ("trainer.model.seq_len", "orchestrator.seq_len")
_IN_TRAINER_AND_ORCHESTRATOR = (
    *("max_steps", "output_dir", "log.level", "log.json_logging", "wandb.project", "wandb.name"),
    *("ckpt.interval", "ckpt.resume_step", "ckpt.keep_last", "ckpt.keep_interval"),
)
_SECTION_WINS = "the section's value is kept, as 0.5.0 did; 0.4.0 used the top-level one"


@rewrite(
    RL,
    since="0.5.1",
    when="`seq_len` beside a different one in a section",
    summary="write it in the section that has none, and delete it",
)
def differing_lengths(rl: DraftKey) -> None:
    shared, own = rl["seq_len"], [rl[key] for key in _LENGTHS]
    if shared.exists and any(length.exists and not length.holds(shared.value) for length in own):
        for length in own:
            if not length.exists:
                shared.move_to(length, effect=_SECTION_WINS)
        shared.remove(_SECTION_WINS)


@rewrite(
    RL,
    since="0.5.1",
    when="`model.name` beside a different `inference.model.name`",
    summary="move it to `trainer.model.name`, and give the orchestrator the name that inference serves",
)
def differing_models(rl: DraftKey) -> None:
    shared, served, orchestrator = rl["model.name"], rl["inference.model.name"], rl["orchestrator"]
    if not (shared.exists and served.exists) or served.holds(shared.value):
        return
    # Beside `student`, a `model` table would replace it whole.
    unwritten = orchestrator["student.model.name" if orchestrator["student"].exists else "model.name"]
    for name in model_keys(orchestrator, "name") or [unwritten]:
        name.add(served.value, because=served)
    shared.move_to(rl["trainer.model.name"], effect=_SECTION_WINS)
    if rl["model"].holds({}):
        rl["model"].remove()


@rewrite(
    RL,
    since="0.5.1",
    when="a shared key that a section sets again",
    summary="delete the section's copy, which never counted; 0.8 keeps a copy that agrees",
)
def repeated_keys(rl: DraftKey) -> None:
    for shared, copy in _copies(rl):
        if not shared.exists or shared.id in rl.draft.questions:
            continue
        agreeing = f"{shared.value}/run_default" if copy == rl["orchestrator.output_dir"] else shared.value
        # Copies that agree were allowed again just before the two W&B runs became one.
        if not rl.target_has(ONE_WANDB_RUN) or not copy.holds(agreeing):
            copy.remove(reason="the top-level key always won")


def _copies(rl: DraftKey) -> Iterator[tuple[DraftKey, DraftKey]]:
    for key in _IN_TRAINER_AND_ORCHESTRATOR:
        yield rl[key], rl["trainer"][key]
        yield rl[key], rl["orchestrator"][key]
    for key in ("name", "vlm"):
        for section in ("trainer", "orchestrator", "inference"):
            yield from ((rl["model"][key], copy) for copy in model_keys(rl[section], key))
    yield rl["ckpt.output_dir"], rl["trainer.ckpt.output_dir"]
    yield from ((rl["seq_len"], rl[key]) for key in _LENGTHS)


STEPS = (differing_lengths, differing_models, repeated_keys)
