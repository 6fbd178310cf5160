"""The figures of a model that decide how it can be split over GPUs."""

from typing import Any

from prime_configs.launch.facts import LARGEST_SIZE

_EXPERT_KEYS = ("num_experts", "n_routed_experts", "num_local_experts")
_MOST_LAYERS = 10_000
_NEMOTRON_LAYERS = {"M": "mamba", "*": "attention", "E": "moe", "-": "mlp"}
RECURRENT_LAYERS = ("linear_attention", "mamba")


class ModelShape:
    """A Hugging Face `config.json`. A figure that it lacks is 0, and whatever needs that figure is skipped."""

    def __init__(self, config: dict[str, Any], source: str) -> None:
        self.source = source
        """Where it was found, in words."""
        self.outer = config
        text = config.get("text_config")
        self.config: dict[str, Any] = config | text if isinstance(text, dict) else config
        """The language model's keys, over those of a multimodal wrapper."""
        self.model_type = str(config.get("model_type", ""))
        self.hidden = self.size("hidden_size")
        self.heads = self.size("num_attention_heads")
        self.kv_heads = self.size("num_key_value_heads")
        self.experts = self.size(*_EXPERT_KEYS)
        self.has_latent_attention = self.size("kv_lora_rank") > 0

    def size(self, *keys: str) -> int:
        """The first of these keys that holds a positive number."""
        sizes = (self.config.get(key) for key in keys)
        return next((size for size in sizes if type(size) is int and 0 < size <= LARGEST_SIZE), 0)

    def undivided_heads(self, ways: int, *, can_copy: bool) -> str:
        """The heads that cannot be split so many ways, as "32 attention heads"; empty if all can.

        With `can_copy`, fewer KV heads than ways are copied to fill them.
        """
        if self.heads % ways:
            return f"{self.heads} attention heads"
        if self.has_latent_attention or self.kv_heads % ways == 0 or (can_copy and ways % self.kv_heads == 0):
            return ""
        return f"{self.kv_heads} KV heads"

    @property
    def is_dense(self) -> bool:
        """True only if nothing in the file speaks of experts, as families differ in what they call them."""
        stated = " ".join(f"{key} {value}" for key, value in self.config.items() if value).lower()
        return self.heads > 0 and "expert" not in stated and "moe" not in stated

    @property
    def gets_automatic_ep(self) -> bool:
        """Whether `ep = "auto"` surely turns expert parallelism on: prime-rl looks for two top-level names."""
        return self.experts > 1 and any(key in self.outer for key in _EXPERT_KEYS[:2])

    @property
    def layer_types(self) -> list[str]:
        """One name for each layer."""
        listed, pattern = self.config.get("layer_types"), self.config.get("hybrid_override_pattern")
        listed = listed or self.config.get("layers_block_type")
        if isinstance(pattern, str):
            return [_NEMOTRON_LAYERS.get(letter, "other") for letter in pattern[:_MOST_LAYERS]]
        if isinstance(listed, list):
            return [str(name) for name in listed[:_MOST_LAYERS]]
        count, interval = min(self.size("num_hidden_layers"), _MOST_LAYERS), self.size("full_attention_interval") or 1
        return ["linear_attention" if (index + 1) % interval else "full_attention" for index in range(count)]

    @property
    def is_hybrid(self) -> bool:
        return any(name in RECURRENT_LAYERS for name in self.layer_types)

    @property
    def context(self) -> int:
        """The longest sequence that the model takes. 0 if its own RoPE scaling leaves a doubt."""
        positions = self.size("model_max_length", "max_position_embeddings")
        rope = self.config.get("rope_scaling") or self.config.get("rope_parameters")
        # Some families have a table for each type of layer.
        tables = (
            [table for table in (rope, *rope.values()) if isinstance(table, dict)] if isinstance(rope, dict) else []
        )
        return positions if all(_keeps_the_context(table, positions) for table in tables) else 0


def _keeps_the_context(rope: dict[str, Any], positions: int) -> bool:
    """Whether vLLM takes `positions` for the context under this RoPE scaling."""
    kind, factor = rope.get("rope_type") or rope.get("type"), rope.get("factor")
    if kind == "yarn":
        original = rope.get("original_max_position_embeddings")
        return type(original) is int and positions / max(original, 1) == factor
    # With LongRoPE it serves the shorter, original context unless it is asked for more.
    return kind == "llama3" or (factor in (None, 1) and kind not in ("longrope", "su"))
