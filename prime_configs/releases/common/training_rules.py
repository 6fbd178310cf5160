"""Whole-config rules of the RL and SFT trainers. Each release lists those that it has, in its own order."""

from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.launch.parts import BENCH_STEPS
from prime_configs.releases.common.cautions import header
from prime_configs.releases.common.training import BaseTrainingConfig
from prime_configs.releases.common.training_model import USE_CUSTOM_IMPL

_MOST_TRACED_STEPS = 9


@sets("optim.max_norm")
def deepep_turns_clipping_off(config: BaseTrainingConfig) -> Outcomes:
    if config.model.ep_comm_backend == "deepep" and config.optim.max_norm is not None:
        why, hint = "DeepEP does not support gradient clipping", 'set optim.max_norm = "None"'
        yield derive("optim.max_norm", None, "model.ep_comm_backend", why=why, hint=hint)


@sets("max_steps", "ckpt")
def bench_shortens_the_run(config: BaseTrainingConfig) -> Outcomes:
    if config.bench is not None:
        hint = "delete bench for a real run"
        yield derive("max_steps", BENCH_STEPS, "bench", why=f"a benchmark runs {BENCH_STEPS} steps", hint=hint)
        yield derive("ckpt", None, "bench", why="a benchmark saves and resumes nothing", hint=hint)


def vision_needs_bfloat16(config: BaseTrainingConfig) -> Outcomes:
    if config.model.vlm is None:
        return
    keys = [key for key in ("optimization_dtype", "reduce_dtype") if getattr(config.model, key) != "bfloat16"]
    if keys:
        hint = "set " + " and ".join(f'model.{key} = "bfloat16"' for key in keys)
        yield reject("a vision model has to train in bfloat16", *(f"model.{k}" for k in keys), "model.vlm", hint=hint)


def lora_needs_a_frozen_vision_encoder(config: BaseTrainingConfig) -> Outcomes:
    if config.model.vlm is not None and not config.model.vlm.freeze_vision_encoder and config.model.lora is not None:
        yield reject(
            "LoRA freezes the vision encoder, so it cannot be trained",
            "model.vlm.freeze_vision_encoder",
            "model.lora",
            hint="set freeze_vision_encoder = true, or train without LoRA",
        )


def tracing_needs_a_short_run(config: BaseTrainingConfig) -> Outcomes:
    if config.trace_path is not None and (config.max_steps is None or config.max_steps > _MOST_TRACED_STEPS):
        hint = f"set max_steps to {_MOST_TRACED_STEPS} or less"
        yield reject("only a short run can be traced", "trace_path", "max_steps", hint=hint)


def separate_adapter_needs_lora(config: BaseTrainingConfig) -> Outcomes:
    weights = config.ckpt.weights if config.ckpt else None
    if weights and weights.save_adapter_separately and config.model.lora is None:
        yield reject(
            "there is no adapter to save without LoRA",
            "ckpt.weights.save_adapter_separately",
            "model.lora",
            hint=f"add [{header(config, 'model.lora')}], or delete save_adapter_separately",
        )


def muon_stays_on_the_gpu(config: BaseTrainingConfig) -> Outcomes:
    if config.model.fsdp_cpu_offload and config.optim.type == "muon":
        hint = "use model.optim_cpu_offload instead, or another optimizer"
        yield reject("Muon does not work with FSDP's CPU offload", "model.fsdp_cpu_offload", "optim.type", hint=hint)


def experts_need_custom_code(config: BaseTrainingConfig) -> Outcomes:
    if config.model.impl == "hf" and config.model.ep != "auto" and config.model.ep > 1:
        yield reject(
            "expert parallelism needs prime-rl's own model code", "model.ep", "model.impl", hint=USE_CUSTOM_IMPL
        )
