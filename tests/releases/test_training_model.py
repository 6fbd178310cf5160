"""The `[model]` section, which the RL trainer and SFT share."""

import pytest
from releases.cases import BOTH, NEW, OLD, VLM, bad, cases, ok, warns

pytestmark = pytest.mark.parametrize("kind", ["trainer", "sft"])

HF = 'model.impl = "hf"; model.attn = "flash_attention_2"'
CUSTOM = 'model.impl = "custom"'
DEEPEP = 'optim.max_norm = "None"; model.ep_comm_backend = "deepep"'
VISION = f'model.name = "Qwen/Qwen3.5-4B"; model.vlm = {VLM}'
VISION += '; model.optimization_dtype = "bfloat16"; model.reduce_dtype = "bfloat16"'


@cases(
    BOTH,
    "selective mode needs known targets, and the custom model",
    ok(
        'model.ac = {mode = "selective", targets = ["mlp", "norm", "mlp"]}',
        {"model.ac.targets": ["mlp", "norm"]},
    ),
    bad('model.ac = {mode = "selective", targets = []}', "model.ac.targets"),
    bad(f'{HF}; model.ac.mode = "selective"', "model.ac.mode"),
    ok(f'{HF}; model.ac.mode = "full"'),
    warns('model.ac = {mode = "selective", targets = ["mlp", "nrom"]}', "fails-at-launch model.ac.targets.1"),
    "full mode ignores targets",
    warns('model.ac.targets = ["mlp"]', "no-effect model.ac.targets"),
    "offloading switches checkpointing on",
    ok("model.ac_offloading = {}", {"model.ac.mode": "full"}),
    warns('model.ac_offloading = {}; model.ac = "None"', "overwritten model.ac", values={"model.ac.freq": 1}),
    ok('model.ac_offloading = "None"; model.ac = "None"', {"model.ac": None}),
)
def test_activation_checkpointing_is_checked(kind, case):
    case.verify(kind)


@cases(
    BOTH,
    "the custom model runs no remote code",
    bad(f"{CUSTOM}; model.trust_remote_code = true", "model.trust_remote_code"),
    ok(f"{CUSTOM}; tokenizer.trust_remote_code = true"),
    "one kind of offloading at a time",
    bad("model.fsdp_cpu_offload = true; model.optim_cpu_offload = true", "model.optim_cpu_offload"),
    ok("model.fsdp_cpu_offload = true; model.optim_cpu_offload = false"),
    "DeepEP needs expert parallelism, and its keys need DeepEP",
    bad(f"{DEEPEP}; model.ep = 1", "model.ep_comm_backend"),
    ok(f"{DEEPEP}; model.ep = 2; model.deepep_num_sms = 8"),
    warns("model.deepep_num_sms = 8", "no-effect model.deepep_num_sms"),
    ok("model.deepep_num_sms = 20"),
    "expert parallelism needs the custom model",
    bad(f"{HF}; model.ep = 2", "model.ep"),
    ok(f"{HF}; model.ep = 1"),
    "sizes are positive, and attention has a name",
    warns("model.cp = 0; model.dp_replicate = -1", "out-of-range model.cp", "out-of-range model.dp_replicate"),
    bad("model.attn = []", "model.attn"),
)
def test_features_that_need_or_exclude_each_other(kind, case):
    case.verify(kind)


@cases(
    OLD,
    "FlashAttention 4 needs the custom model",
    ok(f'{CUSTOM}; model.attn = "flash_attention_4"', {"model.attn": "fa4"}),
    bad('model.attn = "flash_attention_4"', "model.attn"),
    "context parallelism needs FlashAttention",
    bad('model.attn = "sdpa"; model.cp = 2', "model.attn"),
    ok('model.attn = "sdpa"; model.cp = 1'),
    bad('model.attn = "flash_attention_3"; model.cp = 2', "model.attn"),
    ok(f'{CUSTOM}; model.attn = "flash_attention_3"; model.cp = 2'),
    ok(f"{HF}; model.cp = 2"),
    "fp8 needs the custom model",
    bad(f"{HF}; model.fp8 = true", "model.fp8"),
    ok("model.fp8 = true"),
    "ep is positive",
    warns(f"{HF}; model.ep = 0", "out-of-range model.ep"),
)
def test_attention_and_precision_in_the_old_release(kind, case):
    case.verify(kind)


@cases(
    NEW,
    "the Hugging Face model lacks the custom one's features",
    bad('model.impl = "hf"', "model.impl"),
    ok('model.attn = "flash_attention_4"', {"model.attn": "flash_attention_4"}),
    bad(f"{HF}; model.cp = 2", "model.cp"),
    bad(f"{HF}; model.ep = 0", "model.ep"),
    bad(f'{HF}; model.quantization.type = "fp8"', "model.quantization"),
    bad('model.impl = "hf"; model.attn = "sdpa"; model.cp = 2', "model.attn", "model.cp"),
    "quantization needs a type that the backend takes",
    bad("model.quantization = {}", "model.quantization"),
    bad(f'{DEEPEP}; model.quantization.type = "mxfp8"', "model.ep_comm_backend"),
    ok(f'{DEEPEP}; model.quantization.type = "fp8"', {"model.ep": "auto"}),
    "offloading is on by default",
    bad("model.fsdp_cpu_offload = true", "model.fsdp_cpu_offload"),
    warns('model.ac = "None"', "overwritten model.ac"),
    "a vision model needs the custom model, and Ulysses for cp",
    bad(VISION, "model.vlm"),
    bad(f'{VISION}; model.impl = "hf"', "model.impl"),
    bad(f"{VISION}; {CUSTOM}; model.cp = 2", "model.cp"),
    ok(f'{VISION}; {CUSTOM}; model.cp = 2; model.cp_style = "ulysses"'),
    "the fused head's chunk size is a number",
    bad('model.fused_lm_head_token_chunk_size = "auto"', "model.fused_lm_head_token_chunk_size"),
    warns("model.fused_lm_head_token_chunk_size = true", "out-of-range model.fused_lm_head_token_chunk_size"),
    ok("model.fused_lm_head_token_chunk_size = 2"),
)
def test_attention_precision_and_vision_in_the_new_release(kind, case):
    case.verify(kind)
