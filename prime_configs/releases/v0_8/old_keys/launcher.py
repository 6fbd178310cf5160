"""Old keys that an `rl` file shares between its sections."""

from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import NCCL_BY_DEFAULT, ONE_WANDB_RUN, ZMQ_BY_DEFAULT
from prime_configs.releases.history.revisions import Milestone
from prime_configs.releases.history.scopes import RL
from prime_configs.releases.history.steps import Ask, Drop, rewrite

_TAGGED_BROADCAST = Milestone("0.8.0", lambda revision: len(revision.declared(RL, "weight_broadcast.type")) > 1)
_NCCL_KEYS = ("port", "timeout", "quantize_in_weight_transfer")
_WHICH_TYPE = 'it meant "filesystem" up to 0.6.0 and "nccl" in 0.7.0; write one of them as its type'
_OVERWRITTEN = "rl now overwrites the sections' tables without warning; move the values to [weight_broadcast]"


@rewrite(
    RL,
    since=_TAGGED_BROADCAST,
    when='`weight_broadcast` with the type `"filesystem"`, or with none',
    summary=f"delete `port`, `timeout` and `quantize_in_weight_transfer`. By hand without a type: {_WHICH_TYPE}",
)
def shared_broadcast(rl: DraftKey) -> None:
    broadcast = rl["weight_broadcast"]
    if broadcast.is_table and broadcast["type"].is_missing:
        broadcast.ask(_WHICH_TYPE, "needs a type")
    elif broadcast["type"].holds("filesystem"):
        for key in _NCCL_KEYS:
            broadcast[key].remove(reason="only nccl read it")


@rewrite(
    RL,
    since=NCCL_BY_DEFAULT,
    when="`weight_broadcast` in a section, and not at the top level",
    summary="move it to the top level. By hand unless all hold just the same `type`",
)
def section_broadcasts(rl: DraftKey) -> None:
    tables = [rl[section]["weight_broadcast"] for section in ("trainer", "orchestrator", "inference")]
    written = [table for table in tables if table.is_table and table.value]
    if not written or rl["weight_broadcast"].is_set:
        return
    if written[0].ask_without_base("write it at the top level, unless the base has a [weight_broadcast] there"):
        return
    if all(table.holds({"type": written[0]["type"].value}) for table in written):
        rl["weight_broadcast"].remove()
        for table in written:
            table.move_to(rl["weight_broadcast"])
    else:
        for table in written:
            table.ask(_OVERWRITTEN)


@rewrite(
    RL,
    since=ZMQ_BY_DEFAULT,
    when='`rollout_transport.type = "filesystem"` in only one of trainer and orchestrator',
    summary="write it in the other too, as that now defaults to `zmq`",
)
def one_sided_transport(rl: DraftKey) -> None:
    for one, other in (("trainer", "orchestrator"), ("orchestrator", "trainer")):
        chosen, unwritten = rl[one]["rollout_transport.type"], rl[other]["rollout_transport"]
        if chosen.holds("filesystem") and unwritten.is_missing and not rl["rollout_transport"].exists:
            unwritten["type"].add("filesystem", because=chosen)


STEPS = (
    Drop(RL, "wandb.shared", since="0.6.0", safe=(True,), effect="trainer and orchestrator now log to one run"),
    Ask(
        RL,
        "wandb.offline",
        values=(True,),
        since=ONE_WANDB_RUN,
        advice="rl refuses it; remove it and set WANDB_MODE=offline in the environment, or drop [wandb]",
    ),
    shared_broadcast,
    section_broadcasts,
    one_sided_transport,
)
