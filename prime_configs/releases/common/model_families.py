"""What prime-rl knows about models by their names, in every supported release."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from prime_configs.core.errors.formatting import nearest


def by_model(models_by_renderer: dict[str, str]) -> dict[str, str]:
    """Inverts a table of each renderer's models, separated by blanks, into each model's renderer."""
    return {model: renderer for renderer, models in models_by_renderer.items() for model in models.split()}


MODEL_RENDERERS = by_model(
    {
        "qwen3": """
            Qwen/Qwen3-0.6B Qwen/Qwen3-1.7B Qwen/Qwen3-4B Qwen/Qwen3-4B-Instruct-2507 Qwen/Qwen3-4B-Thinking-2507
            Qwen/Qwen3-8B Qwen/Qwen3-14B Qwen/Qwen3-32B Qwen/Qwen3-30B-A3B Qwen/Qwen3-30B-A3B-Instruct-2507
            Qwen/Qwen3-30B-A3B-Thinking-2507 Qwen/Qwen3-235B-A22B
        """,
        "qwen3.5": """
            Qwen/Qwen3.5-0.8B Qwen/Qwen3.5-2B Qwen/Qwen3.5-4B Qwen/Qwen3.5-9B Qwen/Qwen3.5-35B-A3B
            Qwen/Qwen3.5-122B-A10B Qwen/Qwen3.5-397B-A17B
        """,
        "qwen3.6": "Qwen/Qwen3.6-35B-A3B",
        "qwen3-vl": "Qwen/Qwen3-VL-4B-Instruct Qwen/Qwen3-VL-8B-Instruct Qwen/Qwen3-VL-30B-A3B-Instruct",
        "glm-5": "zai-org/GLM-5 zai-org/GLM-5-FP8 zai-org/GLM-4.7-Flash",
        "glm-5.1": "zai-org/GLM-5.1",
        "glm-4.5": "THUDM/GLM-4.5-Air zai-org/GLM-4.5-Air",
        "minimax-m2": "MiniMaxAI/MiniMax-M2 MiniMaxAI/MiniMax-M2.5",
        "deepseek-v3": "deepseek-ai/DeepSeek-V3 deepseek-ai/DeepSeek-V3-Base",
        "kimi-k2": "moonshotai/Kimi-K2-Instruct",
        "kimi-k2.5": "moonshotai/Kimi-K2.5 moonshotai/Kimi-K2.6",
        "nemotron-3": "nvidia/NVIDIA-Nemotron-3-Nano-30B-A3B-BF16 nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-BF16",
        "laguna-xs.2": "poolside/Laguna-XS.2",
        "gpt-oss": "openai/gpt-oss-20b openai/gpt-oss-120b",
    }
)
"""The renderer that `auto` picks, by a model's exact name."""


def nearest_model(name: str, renderers: Mapping[str, str]) -> str | None:
    """The known model that is most like `name`, within its family: Qwen3.5 is spelt much like Qwen3-VL."""
    short = name.rstrip("/").rpartition("/")[2]
    family = max((renderer for renderer in renderers.values() if _words(renderer) in _words(name)), key=len, default="")
    by_short_name = {model.rpartition("/")[2]: model for model in renderers}
    relatives = [known for known, model in by_short_name.items() if renderers[model] == family] or [
        known for known in by_short_name if known.lower().split("-")[0] == short.lower().split("-")[0]
    ]
    misspelt = nearest(name, renderers, 0.97)
    return misspelt or by_short_name.get(nearest(short, relatives, 0) or "") or nearest(name, renderers, 0.9)


def _words(name: str) -> str:
    """The name as words and numbers between blanks: ` qwen 3.5 7 b `, which does not contain ` qwen 3 `."""
    return " ".join(["", *re.findall(r"[a-z]+|\d+(?:\.\d+)?", name.lower()), ""])


class Parsers(NamedTuple):
    """vLLM's parsers for a family of models."""

    tool_calls: str | None
    reasoning: str | None
    reasoning_needs: str = ""
    """What the rest of a model's name must hold for it to get the reasoning parser."""


MODEL_PARSERS = {
    "deepseek-ai/DeepSeek-V3.1": Parsers("deepseek_v31", "deepseek_r1"),
    "deepseek-ai/DeepSeek-V3.2": Parsers("deepseek_v32", "deepseek_r1"),
    "MiniMaxAI/MiniMax-M2": Parsers("minimax_m2", "minimax_m2_append_think"),
    "nvidia/NVIDIA-Nemotron-3": Parsers("qwen3_coder", None),
    "PrimeIntellect/INTELLECT-3": Parsers("qwen3_coder", "deepseek_r1"),
    "Qwen/Qwen3-": Parsers("hermes", "deepseek_r1", "Thinking"),
    "Qwen/Qwen3-Coder": Parsers("qwen3_coder", "deepseek_r1", "Thinking"),
    "Qwen/Qwen3.5-": Parsers("qwen3_coder", "qwen3"),
    "stepfun-ai/Step-3.5": Parsers("step3p5", "step3p5"),
    "zai-org/GLM-": Parsers(None, "glm45"),
    "zai-org/GLM-4.5": Parsers("glm45", "glm45"),
    "zai-org/GLM-4.7": Parsers("glm47", "glm45"),
    "zai-org/GLM-5": Parsers("glm47", "glm45"),
}
"""By how a model's name starts. The longest match counts."""
