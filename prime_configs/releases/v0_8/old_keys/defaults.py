"""Defaults that changed between 0.5.1 and 0.8."""

from prime_configs.releases.common.models import MODEL_RENDERERS as OLD_MODEL_RENDERERS
from prime_configs.releases.upgrading.defaults import ChangedDefault
from prime_configs.releases.upgrading.draft import Spot
from prime_configs.releases.upgrading.policy import policy_name
from prime_configs.releases.upgrading.scopes import ENV, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER, TRAINING_ENV
from prime_configs.releases.v0_8.models import MODEL_RENDERERS

_MODELS_WITH_NEW_PARSERS = (
    *("arcee-ai/Trinity-", "openai/gpt-oss", "poolside/Laguna"),
    *("nvidia/NVIDIA-Nemotron-3-Nano", "nvidia/NVIDIA-Nemotron-3-Super"),
)
_CHUNK_SIZE = "model.fused_lm_head_token_chunk_size"


def _renderer_of(section: Spot) -> object:
    name = section["renderer.name"].get("auto")
    return MODEL_RENDERERS.get(policy_name(section)) if name == "auto" else name


def _is_new_to_auto(section: Spot) -> bool:
    is_auto, name = section["renderer.name"].get("auto") == "auto", policy_name(section)
    return is_auto and name in MODEL_RENDERERS and name not in OLD_MODEL_RENDERERS


def _gains_a_parser(inference: Spot) -> bool:
    name = inference["model.name"].get(inference.draft.top["model.name"].value)
    is_auto = any(inference["model"][key].get("auto") == "auto" for key in ("tool_call_parser", "reasoning_parser"))
    return is_auto and str(name).startswith(_MODELS_WITH_NEW_PARSERS)


def _is_on_one_node(inference: Spot) -> bool:
    layouts = (inference["deployment.type"], inference.draft.top["deployment.type"])
    return all(layout.get("single_node") == "single_node" for layout in layouts)


CHANGED_DEFAULTS = (
    ChangedDefault(INFERENCE, "enable_fp32_lm_head", "`false`", "`true`", "0.6.0"),
    ChangedDefault(
        INFERENCE,
        "use_deep_gemm",
        "left to vLLM when `false`",
        "off when `false`",
        "0.6.0",
        when=lambda inference: not inference["use_deep_gemm"].holds(True),
        even_if_written=True,
    ),
    ChangedDefault(
        ORCHESTRATOR,
        "max_off_policy_steps",
        "for training rollouts only",
        "for evaluation rollouts too",
        "0.6.0",
        when=lambda orchestrator: orchestrator["eval"].is_table,
        even_if_written=True,
    ),
    ChangedDefault(
        ORCHESTRATOR + SFT,
        "renderer",
        'opening a thinking block for `"deepseek-v3"`',
        "not opening one",
        "0.6.0",
        when=lambda section: _renderer_of(section) == "deepseek-v3",
        even_if_written=True,
    ),
    ChangedDefault(
        TRAINING_ENV,
        "ratio",
        "in proportion to the size of the data set",
        "`1.0` for each env",
        "0.7.0",
        when=lambda env: len(env.draft.top[env.path[:-1]].value) > 1,
    ),
    ChangedDefault(ORCHESTRATOR, "train.source", "one `reverse-text` env", "empty", "0.7.0"),
    ChangedDefault(
        ORCHESTRATOR,
        "eval.source",
        "one `reverse-text` env",
        "empty, which `eval` refuses",
        "0.7.0",
        when=lambda orchestrator: orchestrator["eval"].is_table,
    ),
    ChangedDefault(
        ENV,
        "name",
        "the id without its `@version`",
        "the whole id",
        "0.7.0",
        when=lambda env: any("@" in str(env[key].value) for key in ("legacy.id", "env.taskset.id")),
    ),
    ChangedDefault(ENV, "serve.pool", "one worker for each 256 rollouts in flight", "one that grows to more", "0.7.0"),
    ChangedDefault(
        RL,
        "weight_broadcast.type",
        '`"filesystem"`',
        '`"nccl"`, given `[inference]` and no LoRA',
        "0.7.0",
        when=lambda rl: rl["inference"].is_table and not rl["trainer.model.lora"].is_table,
    ),
    ChangedDefault(TRAINER + SFT, "model.compile", '`"None"`', "on", "0.7.0"),
    ChangedDefault(TRAINER + SFT, "model.ac", '`"None"`', "on", "0.7.0"),
    ChangedDefault(TRAINER + SFT, "model.ac_offloading", '`"None"`', 'on, which overrides `ac = "None"`', "0.7.0"),
    ChangedDefault(TRAINER + SFT, "model.optim_cpu_offload", "`false`", "`true`", "0.7.0"),
    ChangedDefault(TRAINER, _CHUNK_SIZE, '`"disabled"` (in 0.4.0, 2048 vocabulary rows)', "`1024`", "0.7.0"),
    ChangedDefault(SFT, _CHUNK_SIZE, '`"disabled"`', "`1024`", "0.8.0"),
    ChangedDefault(TRAINER + SFT, "model.ep", "`1`", '`"auto"`, up to 8 for MoE models', "0.7.0"),
    ChangedDefault(TRAINER + SFT, "model.moe_router_dtype", 'in effect `"bfloat16"`', '`"float32"`', "0.7.0"),
    ChangedDefault(INFERENCE, "enable_fp32_router_logits", "in effect `false`", "`true`", "0.7.0"),
    ChangedDefault(TRAINER + SFT, "dist_timeout_seconds", "`600`", "`3600`", "0.7.0"),
    ChangedDefault(TRAINER + SFT, "model.attn", '`"flash_attention_2"`', '`"auto"`, chosen by the GPU', "0.8.0"),
    ChangedDefault(
        TRAINER + ORCHESTRATOR,
        "rollout_transport.type",
        '`"filesystem"`',
        '`"zmq"`; trainer and orchestrator must agree',
        "0.8.0",
        when=lambda section: not section.draft.top["rollout_transport.type"].exists,
    ),
    ChangedDefault(
        INFERENCE,
        "router",
        'in effect `"None"` on one node',
        "on `server.port`, with the engine 100 above it",
        "0.8.0",
        when=_is_on_one_node,
    ),
    ChangedDefault(SFT, "renderer", "none, with masks built from the chat template", '`"auto"`', "0.8.0"),
    ChangedDefault(
        ORCHESTRATOR + SFT,
        "renderer.name",
        'unknown to `"auto"` for models such as `PrimeIntellect/Qwen3-0.6B`',
        "the model's own",
        "0.8.0",
        when=_is_new_to_auto,
        even_if_written=True,
    ),
    ChangedDefault(
        INFERENCE,
        "model.reasoning_parser",
        'unknown to `"auto"` for Trinity, Nemotron, gpt-oss and Laguna',
        "the model's own, as is `tool_call_parser`",
        "0.8.0",
        when=_gains_a_parser,
        even_if_written=True,
    ),
)
