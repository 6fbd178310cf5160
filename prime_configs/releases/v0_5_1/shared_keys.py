"""Which top-level keys of an `rl` config go where."""

from collections.abc import Callable
from typing import Any

from prime_configs.core.errors.finding import Mention
from prime_configs.core.errors.formatting import shown
from prime_configs.core.paths import lookup
from prime_configs.core.shorthands import Moved, Rewriting, Shorthand, dropped
from prime_configs.core.tables import Table
from prime_configs.releases.common.shared_keys import BOTH, SHARED_IN_EVERY_RELEASE, Share, SharedKeys, SwitchesOn


def _run_name_for(part: str) -> Callable[[Any, Table], Any]:
    def run_name(name: Any, root: Table) -> Any:
        return f"{name}-{part}" if isinstance(name, str) and root["wandb"].get("shared") is False else name

    return run_name


def shared_model_beats_shorthands(root: Table, rewriting: Rewriting) -> None:
    """Lets the top-level model override `orchestrator.model`. prime-rl sees a conflict only with its long form."""
    student, model = root.find(("orchestrator", "student")), root.find(("orchestrator", "student", "model"))
    for key in ("name", "vlm"):
        if student and model and key in student and lookup(root, ("model", key)) == model.get(key) is not None:
            _lose(*student.take(key), model, key, rewriting)


def _lose(value: Any, origin: Any, winners: Table, key: str, rewriting: Rewriting) -> None:
    if key not in winners:
        winners.place(key, value, origin)
    elif isinstance(value, Table) and isinstance(winners[key], Table):
        for name, inner in value.items():
            _lose(inner, value.origin(name), winners[key], name, rewriting)
    elif value != winners[key] and origin and (winner := winners.origin(key)):
        by = Mention(winner, shown(winners[key], winner))
        rewriting.report(dropped(value, origin, "the top-level model wins", by=by, hint="set the model in one place"))


SHORTHANDS: list[Shorthand] = [
    Moved("orchestrator.model", "orchestrator.student", deprecated=False, both="later"),
    SwitchesOn("ckpt", "wandb", even_if_none=True),
    SharedKeys(
        *SHARED_IN_EVERY_RELEASE,
        *(Share(f"model.{key}", f"orchestrator.student.model.{key}") for key in ("name", "vlm")),
        *(Share("wandb.name", f"{part}.wandb.name", _run_name_for(part)) for part in BOTH),
        equal_values_agree=False,
    ),
    shared_model_beats_shorthands,
]
