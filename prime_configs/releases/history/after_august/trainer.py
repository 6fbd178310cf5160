"""Old keys for the trainer's model, loss and checkpoints."""

from typing import Any

from prime_configs.core.tables import NONE
from prime_configs.releases.history.dating import LATER
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import KEPT_OPERATORS, MOE_TABLE, ONE_OFFLOAD, replaced
from prime_configs.releases.history.scopes import ORCHESTRATOR, RL, SFT, TRAINER
from prime_configs.releases.history.steps import Ask, Drop, Move, Respell, rewrite

_BOTH = TRAINER + SFT
_PARTS = ("norm", "attn_proj", "mlp", "mla_up_proj", "routed_experts", "linear_attn")
_OPERATORS = "it now lists the operators to keep, not the parts to recompute; name those, or delete it"
_NO_DPPO = "IPO replaces DPPO, and masks a token whose probability has moved by more than loss.eps either way"
_FROM_STEP_0 = "to start at step 0, give the checkpoint's folder as model.name"
_SCHEDULE = "the schedule goes on; scheduler.start_step starts it anew"
_FUSED = replaced(TRAINER, "model.moe_fused_kernel", "model.moe")
_SCRATCH = replaced(TRAINER, "model.debug.random_init", "model.init")


@rewrite(
    _BOTH,
    "model.optim_cpu_offload model.full_offload",
    since=ONE_OFFLOAD,
    summary='write `model.offload`: `"full"` for `full_offload`, else `"optimizer"` or `"none"`',
    new="model.offload",
)
def offload(trainer: DraftKey) -> None:
    states, full, mode = (trainer["model"][key] for key in ("optim_cpu_offload", "full_offload", "offload"))
    if full.is_table or full.holds(True):
        full.move_to(mode, "full", "its options are gone" if full.children() else None)
        states.remove(reason="full_offload replaced it")
    elif states.holds(True) or (states.exists and full.exists):
        states.move_to(mode, "optimizer" if states.holds(True) else "none")
        full.remove()
    elif not any(key.ask_without_base("write the model.offload that you mean") for key in (states, full)):
        states.move_to(mode, "none")
        full.remove()


@rewrite(
    _BOTH,
    "model.deepep_num_sms",
    since=MOE_TABLE,
    summary="write `model.moe.dispatch.num_sms`; without DeepEP, delete it",
)
def deepep_sms(trainer: DraftKey) -> None:
    count, dispatch = trainer["model.deepep_num_sms"], trainer["model.moe.dispatch"]
    if not (dispatch["type"].is_missing or dispatch["type"].holds("torch")):
        count.move_to(dispatch["num_sms"])
    count.remove(reason="only DeepEP read it")


def quantized_experts(trainer: DraftKey) -> dict[str, Any]:
    """The keys that treat the experts as `model.quantization` used to."""
    old = trainer["model.quantization"]
    if old["enable_grouped_gemm"].holds(False):
        return {"model.moe.compute.type": "bf16"}
    if not old["type"].holds("mxfp8"):
        return {"model.moe.compute.type": "deepgemm_fp8"}
    recipe = {"model.moe.compute.recipe": old["recipe"].value} if old["recipe"].exists else {}
    transport = {} if old["enable_a2a"].holds(False) else {"model.moe.dispatch.transport": "mxfp8"}
    return {"model.moe.compute.type": "mxfp8", **recipe, **transport}


@rewrite(
    _BOTH,
    "model.quantization.enable_grouped_gemm model.quantization.enable_a2a",
    since=MOE_TABLE,
    summary="write the experts' precision as `model.moe.compute.type` and `model.moe.dispatch.transport`",
)
def expert_switches(trainer: DraftKey) -> None:
    old = trainer["model.quantization"]
    written = [old[name] for name in ("enable_grouped_gemm", "enable_a2a") if old[name].exists]
    if not written or any(key.ask_without_base("write the model.moe that you mean") for key in written):
        return
    sent_mxfp8 = old["type"].holds("mxfp8") and not old["enable_a2a"].holds(False)
    effect = "bf16 experts get their tokens in bf16" if sent_mxfp8 and old["enable_grouped_gemm"].holds(False) else None
    for name, value in quantized_experts(trainer).items():
        trainer[name].add(value, effect, because=written[0])
    for key in written:
        key.remove(reason="model.moe now says so")


@rewrite(
    _BOTH,
    since=KEPT_OPERATORS,
    when="a part such as `norm` in `model.ac.targets`",
    summary=f'delete it unless the mode is `"selective"`. By hand then: {_OPERATORS}',
)
def recomputed_parts(trainer: DraftKey) -> None:
    targets, mode = trainer["model.ac.targets"], trainer["model.ac.mode"]
    if any(target.holds(*_PARTS) for target in targets.matching("*")):
        if mode.is_missing or mode.holds("full"):
            targets.remove(reason="only the selective mode read it")
        else:
            targets.ask(_OPERATORS)


@rewrite(_BOTH, "model.debug.random_init", since=_SCRATCH, summary='for `true`, write `model.init.type = "scratch"`')
def random_init(trainer: DraftKey) -> None:
    old, new = trainer["model.debug.random_init"], trainer["model.init.type"]
    if old.holds(True):
        old.move_to(new, "scratch", "the model's own code now draws the weights")
    old.switch_off(new, "pretrained")


STEPS = (
    Ask(_BOTH, "model.fsdp_cpu_offload", since=LATER, safe=(False,), advice='the nearest is model.offload = "full"'),
    offload,
    Move(_BOTH, "model.ep_comm_backend", "model.moe.dispatch.type", since=MOE_TABLE),
    deepep_sms,
    expert_switches,
    Drop(_BOTH, "model.moe_fused_kernel", since=_FUSED, safe=(False,), effect="model.moe.compute now picks the kernel"),
    Drop(_BOTH, "model.moe_router_dtype", since=LATER, effect="the router's precision can no longer be chosen"),
    Drop(_BOTH, "model.moe_use_grouped_mm", since=LATER, safe=(True,), effect="model.moe.compute now picks the kernel"),
    Drop(_BOTH, "model.cp_style", since=LATER, safe=("ulysses",), effect="context parallelism is always Ulysses"),
    Drop(_BOTH, "model.impl", since=LATER, safe=("auto", "custom"), effect="only prime-rl's own model code is left"),
    Drop(_BOTH, "model.index_cache", since=LATER, safe=(NONE,), effect="the reuse of indices can no longer be chosen"),
    Ask(_BOTH, "model.lora.modules_to_save", since=LATER, safe=([],), advice="only the adapters can be trained"),
    recomputed_parts,
    random_init,
    Ask(_BOTH, "optim.type", values=("sgd",), since=LATER, advice='choose "adamw", "muon" or "sign_sgd"'),
    Respell(TRAINER, "loss.type", {"default": "ipo"}, since=LATER, effect=_NO_DPPO),
    Ask(TRAINER, "loss.dppo_mask_low loss.dppo_mask_high", since=LATER, advice=_NO_DPPO),
    Move(TRAINER, "loss.ipo_threshold", "loss.eps", since=replaced(TRAINER, "loss.ipo_threshold", "loss.eps")),
    Drop(TRAINER, "loss.kl_tau", since=LATER, safe=(0,), effect="the loss has no KL term"),
    Ask(_BOTH + ORCHESTRATOR, "ckpt.skip_progress", since=LATER, safe=(False,), advice=_FROM_STEP_0),
    Drop(_BOTH, "ckpt.skip_scheduler", since=LATER, safe=(False,), effect=_SCHEDULE),
    Drop(TRAINER, "metrics_server", since=LATER, safe=(NONE,), effect="the trainer serves no metrics"),
    Drop(TRAINER, "enable_token_export", since=LATER, safe=(False,), effect="tokens are no longer exported"),
    Drop(
        RL + _BOTH + ORCHESTRATOR,
        "weight_broadcast.quantize_in_weight_transfer",
        since=LATER,
        safe=(False,),
        effect="the weights are sent as they are",
    ),
)
