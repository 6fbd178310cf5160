"""Old keys of the trainer and of SFT, and files that clash with their new defaults."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import AUTO_ATTENTION, OWN_MODELS_ONLY
from prime_configs.releases.history.revisions import Milestone, lacks
from prime_configs.releases.history.scopes import EVERYWHERE, SFT, TRAINER
from prime_configs.releases.history.steps import Ask, Drop, Respell, rewrite
from prime_configs.releases.history.trained_model import is_vision_run

_FLASH_ONLY = "only flash attention remains, and the GPU and the model must support it"


@rewrite(
    TRAINER,
    "experimental",
    since=Milestone("0.6.0", lacks(TRAINER, "experimental.token_export")),
    refused_since="0.7.0",
    when="`experimental.token_export`",
    summary="write `enable_token_export = true` for `[experimental.token_export]`",
)
def token_export(trainer: DraftKey) -> None:
    export = trainer["experimental.token_export"]
    if export.is_table:
        export.move_to(trainer["enable_token_export"], True)
    elif export.holds(NONE):
        export.switch_off(trainer["enable_token_export"], False)
    trainer["experimental"].remove_if_empty()


@rewrite(
    TRAINER + SFT,
    since=AUTO_ATTENTION,
    when='`model.impl = "hf"` without `model.attn`',
    summary='add `attn = "flash_attention_2"`, as `"hf"` refuses the new default',
)
def hf_attention(section: DraftKey) -> None:
    if section["model.impl"].holds("hf") and section["model.attn"].is_missing:
        section["model.attn"].add("flash_attention_2", because=section["model.impl"])


@rewrite(
    TRAINER + SFT,
    "model.fp8",
    since="0.8.0",
    summary='for `true`, write `model.quantization.type = "fp8"`; delete `false`',
)
def fp8(section: DraftKey) -> None:
    switch = section["model.fp8"]
    if switch.holds(True):
        switch.move_to(section["model.quantization.type"], "fp8")
    elif switch.holds(False):
        switch.switch_off(section["model.quantization"], NONE)


@rewrite(
    TRAINER + SFT,
    since="0.7.0",
    when="`model.fsdp_cpu_offload = true`, or `max_concurrent_runs` above 1, without `model.optim_cpu_offload`",
    summary="add `model.optim_cpu_offload = false`, as the new default clashes with both",
)
def optimizer_offload(section: DraftKey) -> None:
    fsdp, runs = section["model.fsdp_cpu_offload"], section["max_concurrent_runs"]
    if section["model.optim_cpu_offload"].is_missing and (fsdp.holds(True) or (runs.number or 1) > 1):
        section["model.optim_cpu_offload"].add(False, because=fsdp if fsdp.holds(True) else runs)


@rewrite(
    TRAINER + SFT,
    since="0.8.0",
    until=OWN_MODELS_ONLY,
    when='a vision model; `model.cp` above 1 with `model.impl = "hf"`',
    summary='By hand: vision training needs `impl = "custom"`, and `cp_style = "ulysses"` when `cp` is above 1; '
    '`"hf"` has no context parallelism',
)
def model_implementation(section: DraftKey) -> None:
    impl, cp, style = section["model.impl"], section["model.cp"], section["model.cp_style"]
    is_split = (cp.number or 1) > 1
    if is_vision_run(section):
        vlm = section["model.vlm"] if section["model.vlm"].exists else section.top["model.vlm"]
        if _is_not(impl, "custom"):
            advice = 'vision training needs impl = "custom", which exists for Qwen3.5 but not for Qwen3-VL'
            impl.ask(advice, 'has to be "custom" for a vision model', because=vlm)
        if is_split and _is_not(style, "ulysses"):
            style.ask('write cp_style = "ulysses", or cp = 1', 'has to be "ulysses" for a vision model', because=cp)
    if is_split and impl.holds("hf"):
        cp.ask('impl = "hf" has no context parallelism; write impl = "custom", or cp = 1')


def _is_not(key: DraftKey, value: str) -> bool:
    return key.is_missing or (key.exists and not key.holds(value))


STEPS = (
    Drop(
        SFT,
        "loss_impl",
        since="0.8.0",
        safe=("torch",),
        effect="model.fused_lm_head_token_chunk_size now governs the loss's memory",
    ),
    Drop(
        SFT,
        "data.pack_function val.data.pack_function",
        since="0.8.0",
        safe=("cat",),
        effect="samples are always concatenated",
    ),
    Drop(EVERYWHERE, "experimental", values=({},), since="0.7.0"),
    token_export,
    Respell(TRAINER + SFT, "model.attn", {"fa4": "flash_attention_4"}, since="0.8.0"),
    hf_attention,
    Respell(TRAINER + SFT, "model.attn", {"sdpa": "flash_attention_2"}, since="0.8.0", effect=_FLASH_ONLY),
    Ask(TRAINER + SFT, "model.attn", values=("eager",), since="0.8.0", advice=_FLASH_ONLY),
    fp8,
    Respell(TRAINER, "model.fused_lm_head_token_chunk_size", {"auto": 8192}, since="0.7.0"),
    Respell(SFT, "model.fused_lm_head_token_chunk_size", {"auto": "disabled"}, since="0.7.0"),
    optimizer_offload,
    model_implementation,
)
