"""What this release knows about models by their names."""

from prime_configs.releases.common import model_families
from prime_configs.releases.common.model_families import Parsers, by_model

MODEL_RENDERERS = model_families.MODEL_RENDERERS | by_model(
    {
        "deepseek-r1": "deepseek-ai/DeepSeek-R1 deepseek-ai/DeepSeek-R1-0528",
        "hy3": "tencent/Hy3 tencent/Hy3-FP8",
        "laguna-xs-2.1": "poolside/Laguna-XS-2.1",
        "llama-3": "meta-llama/Llama-3.2-1B-Instruct meta-llama/Llama-3.2-3B-Instruct",
        "nemotron-3-ultra": """
            nvidia/NVIDIA-Nemotron-3-Ultra-550B-A55B-BF16 nvidia/NVIDIA-Nemotron-3-Ultra-550B-A55B-FP8
        """,
        "prime-qwen3": "PrimeIntellect/Qwen3-0.6B PrimeIntellect/Qwen3-1.7B",
    }
)

MODEL_PARSERS = model_families.MODEL_PARSERS | {
    "arcee-ai/Trinity-": Parsers("hermes", None),
    "arcee-ai/Trinity-Large-Thinking": Parsers("qwen3_coder", "deepseek_r1"),
    "arcee-ai/Trinity-Mini": Parsers("hermes", "deepseek_r1"),
    "arcee-ai/Trinity-Nano": Parsers("hermes", "deepseek_r1"),
    "nvidia/NVIDIA-Nemotron-3-Nano": Parsers("qwen3_coder", "nano_v3"),
    "nvidia/NVIDIA-Nemotron-3-Super": Parsers("qwen3_coder", "nemotron_v3"),
    "openai/gpt-oss": Parsers("openai", None),
    "poolside/Laguna": Parsers("poolside_v1", "poolside_v1"),
}
