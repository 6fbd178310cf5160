"""Defaults that changed between 0.5.1 and 0.8."""

from prime_configs.core.tables import NONE
from prime_configs.releases.common.model_families import MODEL_RENDERERS as OLD_MODEL_RENDERERS
from prime_configs.releases.history.defaults import ChangedDefault
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import (
    AUTO_ATTENTION,
    NCCL_BY_DEFAULT,
    ONE_OFFLOAD,
    SFT_RENDERERS,
    TASKSETS,
    ZMQ_BY_DEFAULT,
)
from prime_configs.releases.history.revisions import Milestone, lacks
from prime_configs.releases.history.scopes import ENV, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER, TRAINING_ENV
from prime_configs.releases.history.trained_model import picks_parsers_for, policy_name
from prime_configs.releases.v0_8.model_families import MODEL_RENDERERS

_MODELS_WITH_NEW_PARSERS = (
    *("arcee-ai/Trinity-", "openai/gpt-oss", "poolside/Laguna"),
    *("nvidia/NVIDIA-Nemotron-3-Nano", "nvidia/NVIDIA-Nemotron-3-Super"),
)
_CHUNK_SIZE = "model.fused_lm_head_token_chunk_size"


def _renderer_of(section: DraftKey) -> object:
    name = section["renderer.name"].get("auto")
    return MODEL_RENDERERS.get(policy_name(section)) if name == "auto" else name


def _is_new_to_auto(section: DraftKey) -> bool:
    is_auto, name = section["renderer.name"].get("auto") == "auto", policy_name(section)
    return is_auto and name in MODEL_RENDERERS and name not in OLD_MODEL_RENDERERS


def _retried_by_default(env: DraftKey) -> bool:
    is_written = env["max_retries"].was_written or env.top[env.path[:-2]]["max_retries"].was_written
    is_taskset = env["taskset"].exists or env["env.taskset"].exists
    return not (is_written or is_taskset) and env.draft.source.newest.reached(Milestone("0.5.1"))


def _unchunked(trainer: DraftKey) -> dict[str, str]:
    """The value that switches chunking off again. There is none for 0.4.0, which chunked by vocabulary rows."""
    return {_CHUNK_SIZE: "disabled"} if trainer.draft.source.oldest.reached(Milestone("0.5.0")) else {}


def _is_on_one_node(inference: DraftKey) -> bool:
    types = (inference["deployment.type"], inference.top["deployment.type"])
    return all(key.get("single_node") == "single_node" for key in types)


CHANGED_DEFAULTS = (
    ChangedDefault(INFERENCE, "enable_fp32_lm_head", "`false`", "`true`", "0.6.0", keep=False),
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
        when=lambda env: len(env.top[env.path[:-1]].value) > 1,
    ),
    ChangedDefault(
        ENV,
        "max_retries",
        "`3`",
        "gone, so failed rollouts are not retried",
        Milestone("0.7.0", lacks(ENV, "max_retries")),
        when=_retried_by_default,
    ),
    ChangedDefault(ORCHESTRATOR, "train.source train.env", "one `reverse-text` env", "empty", TASKSETS),
    ChangedDefault(
        ORCHESTRATOR,
        "eval.source eval.env",
        "one `reverse-text` env",
        "empty, which `eval` refuses",
        TASKSETS,
        when=lambda orchestrator: orchestrator["eval"].is_table,
    ),
    ChangedDefault(
        ENV,
        "name",
        "the id without its `@version`",
        "the whole id",
        TASKSETS,
        when=lambda env: any("@" in str(env[key].value) for key in ("id", "legacy.id", "env.taskset.id")),
    ),
    ChangedDefault(
        ENV, "serve.pool pool", "one worker for each 256 rollouts in flight", "one that grows to more", TASKSETS
    ),
    ChangedDefault(
        RL,
        "weight_broadcast.type",
        '`"filesystem"`',
        '`"nccl"`, given `[inference]` and no LoRA',
        NCCL_BY_DEFAULT,
        keep="filesystem",
        when=lambda rl: rl["inference"].is_table and not rl["trainer.model.lora"].is_table,
    ),
    ChangedDefault(TRAINER + SFT, "model.compile", '`"None"`', "on", "0.7.0", keep=NONE),
    ChangedDefault(TRAINER + SFT, "model.ac", '`"None"`', "on", "0.7.0", keep=NONE),
    ChangedDefault(
        TRAINER + SFT, "model.ac_offloading", '`"None"`', 'on, which overrides `ac = "None"`', "0.7.0", keep=NONE
    ),
    ChangedDefault(TRAINER + SFT, "model.optim_cpu_offload", "`false`", "`true`", "0.7.0", keep=False),
    ChangedDefault(
        TRAINER + SFT,
        "model.offload",
        'in effect `"none"`',
        '`"optimizer"`',
        Milestone("0.7.0"),
        keep="none",
        when=lambda trainer: trainer.target_has(ONE_OFFLOAD),
    ),
    ChangedDefault(
        TRAINER, _CHUNK_SIZE, '`"disabled"` (in 0.4.0, 2048 vocabulary rows)', "`1024`", "0.7.0", keep=_unchunked
    ),
    ChangedDefault(
        SFT, _CHUNK_SIZE, '`"disabled"`', "`1024`", Milestone("0.8.0", lacks(SFT, "loss_impl")), keep="disabled"
    ),
    ChangedDefault(TRAINER + SFT, "model.ep", "`1`", '`"auto"`, up to 8 for MoE models', "0.7.0", keep=1),
    ChangedDefault(
        TRAINER + SFT, "model.moe_router_dtype", 'in effect `"bfloat16"`', '`"float32"`', "0.7.0", keep="bfloat16"
    ),
    ChangedDefault(INFERENCE, "enable_fp32_router_logits", "in effect `false`", "`true`", "0.7.0", keep=False),
    ChangedDefault(TRAINER + SFT, "dist_timeout_seconds", "`600`", "`3600`", "0.7.0", keep=600),
    ChangedDefault(
        TRAINER + SFT,
        "model.attn",
        '`"flash_attention_2"`',
        '`"auto"`, chosen by the GPU',
        AUTO_ATTENTION,
        keep="flash_attention_2",
    ),
    ChangedDefault(
        TRAINER + ORCHESTRATOR,
        "rollout_transport.type",
        '`"filesystem"`',
        '`"zmq"`; trainer and orchestrator must agree',
        ZMQ_BY_DEFAULT,
        keep="filesystem",
        when=lambda section: not section.top["rollout_transport.type"].exists,
    ),
    ChangedDefault(
        INFERENCE,
        "router",
        'in effect `"None"` on one node',
        "on `server.port`, with the engine 100 above it",
        "0.8.0",
        keep=NONE,
        when=_is_on_one_node,
    ),
    ChangedDefault(SFT, "renderer", "none, with masks built from the chat template", '`"auto"`', SFT_RENDERERS),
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
        "vllm.reasoning_parser model.reasoning_parser",
        'unknown to `"auto"` for Trinity, Nemotron, gpt-oss and Laguna',
        "the model's own, as is `tool_call_parser`",
        "0.8.0",
        when=lambda inference: picks_parsers_for(inference, _MODELS_WITH_NEW_PARSERS),
        even_if_written=True,
    ),
)
