"""How many parameters, activations and cached values each layer of a model has.

Every count is a lower bound: norms, biases, routers, vision towers and whatever is not recognised are left out.
"""

from typing import NamedTuple

from prime_configs.launch.models.shape import RECURRENT_LAYERS, ModelShape

_KNOWN_MOE_FAMILIES = (
    "afmoe deepseek_v2 deepseek_v3 deepseek_v32 glm4_moe glm_moe_dsa gpt_oss kimi_k2 laguna minimax_m2 mixtral "
    "nemotron_h qwen2_moe qwen3_moe qwen3_next qwen3_5_moe qwen3_5_moe_text qwen3_vl_moe"
)
"""Others may spread their experts over the layers in ways that are not read here."""


class Matrix(NamedTuple):
    name: str
    """As LoRA's `target_modules` names it."""
    inputs: int
    outputs: int
    copies: int = 1


class ModelLayer(NamedTuple):
    matrices: tuple[Matrix, ...] = ()
    saved: int = 0
    """The values that the backward pass needs for each token."""
    mlp_width: int = 0
    """The values between the MLP's projections, for each token."""
    cached_head: int = 0
    """The values that inference caches for each token and KV head."""

    def joined(self, other: "ModelLayer") -> "ModelLayer":
        sizes = (own + others for own, others in zip(self[1:], other[1:], strict=True))
        return ModelLayer(self.matrices + other.matrices, *sizes)

    @property
    def parameters(self) -> int:
        return sum(matrix.inputs * matrix.outputs * matrix.copies for matrix in self.matrices)

    @property
    def expert_parameters(self) -> int:
        return ModelLayer(tuple(matrix for matrix in self.matrices if matrix.name == "experts")).parameters


def layers_of(shape: ModelShape) -> list[ModelLayer]:
    """Empty if the model's layout is not understood well enough to count."""
    is_understood = shape.is_dense or (shape.experts and shape.model_type in _KNOWN_MOE_FAMILIES.split())
    has_figures = shape.hidden and shape.heads and shape.size("vocab_size")
    if not (is_understood and has_figures) or "block_configs" in shape.config:
        return []
    sorts = [(kind, shape.experts > 0 and _is_sparse(shape, index)) for index, kind in enumerate(shape.layer_types)]
    layers = {(kind, is_sparse): _layer(shape, kind, is_sparse=is_sparse) for kind, is_sparse in set(sorts)}
    return [layers[sort] for sort in sorts]


def embedding_parameters(shape: ModelShape) -> int:
    """Those of the input embedding, and of the output head unless the two are one."""
    return shape.size("vocab_size") * shape.hidden * (2 if shape.config.get("tie_word_embeddings") is False else 1)


def _layer(shape: ModelShape, kind: str, *, is_sparse: bool) -> ModelLayer:
    if kind in RECURRENT_LAYERS:
        mixer = _recurrence(shape)
    else:
        mixer = _attention(shape, is_cached=kind in ("attention", "full_attention")) if "att" in kind else ModelLayer()
    if shape.model_type == "nemotron_h":  # Each of its layers is a mixer or an MLP, never both.
        return _mlp(shape, is_sparse=kind == "moe") if kind in ("moe", "mlp") else mixer
    return mixer.joined(_mlp(shape, is_sparse=is_sparse))


def _attention(shape: ModelShape, *, is_cached: bool) -> ModelLayer:
    hidden, heads, size = shape.hidden, shape.heads, shape.size
    if shape.has_latent_attention:
        rank, rope, nope, value = map(size, ("kv_lora_rank", "qk_rope_head_dim", "qk_nope_head_dim", "v_head_dim"))
        query_rank = size("q_lora_rank")
        matrices = (
            Matrix("q_a_proj", hidden, query_rank),
            Matrix("q_b_proj", query_rank or hidden, heads * (nope + rope)),
            Matrix("kv_a_proj_with_mqa", hidden, rank + rope),
            Matrix("kv_b_proj", rank, heads * (nope + value)),
            Matrix("o_proj", heads * value, hidden),
        )
        return ModelLayer(matrices, 2 * hidden + heads * (nope + rope + value), cached_head=(rank + rope) * is_cached)
    head = size("head_dim") or hidden // heads
    queries, keys = heads * head, (shape.kv_heads or 1) * head
    matrices = (
        Matrix("q_proj", hidden, queries),
        Matrix("gate", hidden, queries * (shape.config.get("attn_output_gate") is True)),
        Matrix("k_proj", hidden, keys),
        Matrix("v_proj", hidden, keys),
        Matrix("o_proj", queries, hidden),
    )
    is_windowed = shape.size("sliding_window") and not shape.config.get("layer_types")
    is_cached &= not is_windowed or shape.config.get("use_sliding_window") is False
    # Saved: the input, its norm, Q, K, V and the attention's output.
    return ModelLayer(matrices, 2 * (hidden + queries + keys), cached_head=2 * head * is_cached)


def _recurrence(shape: ModelShape) -> ModelLayer:
    """A Gated DeltaNet or Mamba mixer, whose state does not grow with the sequence."""
    size = shape.size
    keys = size("linear_num_key_heads") * size("linear_key_head_dim")
    values = size("linear_num_value_heads", "mamba_num_heads") * size("linear_value_head_dim", "mamba_head_dim")
    matrices = (Matrix("in_proj", shape.hidden, 2 * (keys + values)), Matrix("out_proj", values, shape.hidden))
    return ModelLayer(matrices, 2 * (shape.hidden + keys + values))


def _is_sparse(shape: ModelShape, index: int) -> bool:
    listed, dense = shape.config.get("mlp_layer_types"), shape.config.get("mlp_only_layers")
    if isinstance(listed, list):
        return listed[index : index + 1] == ["sparse"]
    if index < shape.size("first_k_dense_replace", "num_dense_layers") or (isinstance(dense, list) and index in dense):
        return False
    return (index + 1) % (shape.size("decoder_sparse_step", "moe_layer_freq") or 1) == 0


def _mlp(shape: ModelShape, *, is_sparse: bool) -> ModelLayer:
    hidden, size, config = shape.hidden, shape.size, shape.config
    activation = config.get("hidden_act") or config.get("mlp_hidden_act") or "silu"
    is_gated = activation in ("silu", "swish", "swiglu") or shape.model_type.startswith("gemma")
    inward = ("gate_proj", "up_proj") if is_gated else ("up_proj",)
    expert_width = size("moe_intermediate_size", "intermediate_size")
    shared_width = size("shared_expert_intermediate_size", "moe_shared_expert_intermediate_size")
    width = shared_width or expert_width * size("n_shared_experts") if is_sparse else size("intermediate_size")
    matrices = (*(Matrix(name, hidden, width) for name in inward), Matrix("down_proj", width, hidden))
    # Saved: the input, its norm, each inward projection and the activation.
    layer = ModelLayer(matrices, 2 * hidden + (len(inward) + 1) * width, width)
    if not is_sparse:
        return layer
    active, inputs = size("num_experts_per_tok"), size("moe_latent_size") or hidden
    experts = Matrix("experts", inputs, expert_width, (len(inward) + 1) * shape.experts)
    # Each token is copied to each of its experts.
    saved = active * (inputs + (len(inward) + 1) * expert_width)
    return layer.joined(ModelLayer((experts,), saved, active * expert_width))
