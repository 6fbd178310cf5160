"""The least memory that each GPU of a run needs, derived from how prime-rl's trainer and vLLM hold a model."""

from dataclasses import dataclass
from typing import NamedTuple

from prime_configs.launch.any_run import AnyRun
from prime_configs.launch.facts import MissingFact, if_known
from prime_configs.launch.models.layers import ModelLayer, embedding_parameters, layers_of
from prime_configs.launch.models.shape import ModelShape
from prime_configs.launch.run import Run

GIB = 2**30
_BF16, _FP32 = 2, 4
_VOCABULARY_CHUNK = 8192
_ARGUMENTS_THAT_MOVE_MEMORY = (
    "cpu_offload_gb",
    "decode_context_parallel_size",
    "hf_overrides",
    "offload_group_size",
    "pipeline_parallel_size",
)


class Terms(NamedTuple):
    """What a trainer GPU holds at one moment, in GiB."""

    weights: float
    gradients: float
    optimizer: float
    activations: float = 0
    logits: float = 0


class Engine(NamedTuple):
    """What each GPU of one vLLM engine holds, in GiB."""

    weights: float
    cache_per_token: float


@dataclass(frozen=True)
class Memory:
    """Lower bounds for one GPU of each role, in GiB. What cannot be worked out is None."""

    trainer_gib: float | None = None
    trainer_terms: dict[str, dict[str, float]] | None = None
    """For the loss, the backward pass and the optimizer step, what is held then. The largest sum is the floor."""
    inference_gib: float | None = None
    """The weights alone."""
    cached_sequences: int | None = None
    """How many sequences of `sequence_length` tokens one engine's KV cache holds at most. It needs a `gpu`."""
    sequence_length: int | None = None
    gpu: str | None = None
    gpu_gib: float | None = None
    model_config: str | None = None
    """Where the model's shape came from. None for an unknown model."""
    room_gib: float | None = None
    """What the floors leave of the fullest GPU."""
    outlook: str | None = None
    """It is "cannot fit", or "tight" if the usual peak would not. None promises nothing."""
    longest_seq_len: int | None = None
    """Above it, the trainer's floor exceeds the card."""


def memory_of(run: Run) -> Memory:
    moments, engine = if_known(lambda: trainer_moments(run)), if_known(lambda: inference_engine(run))
    length = if_known(lambda: full_length(run)) if engine else None
    return Memory(
        trainer_gib=max(map(sum, moments.values())) if moments else None,
        trainer_terms={name: terms._asdict() for name, terms in moments.items()} if moments else None,
        inference_gib=engine.weights if engine else None,
        cached_sequences=if_known(lambda: cached_tokens(run) // length) if length else None,
        sequence_length=length,
        gpu=run.gpu.name if run.gpu else None,
        gpu_gib=run.gpu.gib if run.gpu else None,
        model_config=if_known(lambda: run.shape.source),
    )


def counted_layers(run: AnyRun, shape: ModelShape) -> list[ModelLayer]:
    if layers := layers_of(shape):
        return layers
    raise run.gaps.missing("memory", "the layers of this model's family cannot be counted from its config.json")


def trainer_moments(run: Run) -> dict[str, Terms]:
    """The three moments at which a trainer GPU can be at its fullest, for a micro-batch of full length."""
    trainer, shape = run.trainer, run.shape
    layers = counted_layers(run, shape)[: trainer.layers.size if trainer.layers else None]
    shards = max(run.trainer_gpus // trainer.dp_replicate.size, 1)
    tokens = trainer.seq_len.size * (trainer.micro_batch_size.size if trainer.micro_batch_size else 1) / trainer.cp.size

    # FSDP shards the master weights, their gradients and the optimizer's state.
    parameters = sum(layer.parameters for layer in layers) + embedding_parameters(shape)
    adapter = _adapter_parameters(run, layers)
    is_optimized_on_cpu = trainer.offload_weights or trainer.offloads_gradients
    width = _FP32 if trainer.dtype.value == "float32" and not is_optimized_on_cpu else _BF16
    adapters = adapter * (trainer.concurrent_runs.size if trainer.concurrent_runs else 1)
    weights = 0 if trainer.offload_weights else (parameters + adapters) * width / shards
    gradients = 0 if is_optimized_on_cpu else (adapter if trainer.lora_rank else parameters) * width / shards
    state, scratch = _optimizer_copies(run)
    kept_gradients = gradients if _accumulates_gradients(run) else 0
    kept_state = 0 if trainer.offloads_optimizer else gradients * state

    # It computes with bf16 copies: of the output head, then of a layer and the one that it prefetches.
    ep = if_known(lambda: run.expert_parallel_size) or shards
    gathered = [(layer.parameters - layer.expert_parameters * (1 - 1 / ep)) * _BF16 for layer in layers]
    unsharded = sum(gathered) if trainer.reshard.get() is False else 0
    head = shape.size("vocab_size") * shape.hidden * _BF16
    # A head that is also the embedding stays, with its gradient, until the backward pass reaches the embedding.
    tied_head = head if shape.config.get("tie_word_embeddings") is True else 0
    is_trained = not trainer.lora_rank
    kept, recomputed = _activations(run, layers)
    moments = {
        "loss": (weights + unsharded + head, kept_gradients, kept_state, kept * tokens, _logits(run, tokens)),
        "backward": (
            weights + (unsharded or sum(gathered[-2:])) + tied_head,
            kept_gradients + (gathered[-1] + tied_head) * is_trained,
            kept_state,
            (kept + recomputed) * tokens,
        ),
        "step": (weights, gradients, gradients * (state + scratch)),
    }
    return {name: Terms(*(size / GIB for size in sizes)) for name, sizes in moments.items()}


def _adapter_parameters(run: Run, layers: list[ModelLayer]) -> int:
    if not run.trainer.lora_rank:
        return 0
    targets = run.trainer.lora_targets.get() or ()
    adapted = (m for layer in layers for m in layer.matrices if m.name in targets and m.inputs and m.outputs)
    return run.trainer.lora_rank.size * sum((matrix.inputs + matrix.outputs) * matrix.copies for matrix in adapted)


def _optimizer_copies(run: Run) -> tuple[int, int]:
    """How many copies of the trained weights the optimizer keeps, and how many more it makes during a step."""
    trainer = run.trainer
    if trainer.optimizer.value == "adamw":
        # Unfused AdamW takes the root of all second moments at once. After 0.8 it may be fused.
        return 2, int(run.is_surely_between("0.5.1", "0.8"))
    return int(trainer.optimizer.value == "muon" or bool(trainer.momentum)), 0


def _accumulates_gradients(run: Run) -> bool:
    """Whether a GPU takes several micro-batches in a step, so that gradients are there during a forward pass."""
    trainer, orchestrator = run.trainer, run.orchestrator
    sequences = (trainer.fake_batch_size or trainer.batch_size or orchestrator.batch_size).get()
    sequences = sequences or (orchestrator.token_batch_size.get() or 0) // trainer.seq_len.size
    return sequences * trainer.cp.size > run.trainer_gpus * (trainer.micro_batch_size.get() or 1)


def _activations(run: Run, layers: list[ModelLayer]) -> tuple[int, int]:
    """Bytes for each token: those kept from the forward pass, and those that the last layer's backward pass adds."""
    trainer, last = run.trainer, layers[-1]
    layer_input = run.shape.hidden
    gradients = layer_input + 2 * last.mlp_width  # Those of the residual stream, and of the MLP's projections.
    if trainer.offload_activations.get() is not None:
        return 0, (last.saved + gradients) * _BF16
    every = trainer.recompute_every.size if trainer.recompute.get() is not None else 0
    # Selective checkpointing keeps more than the input, but how much more depends on the model's code.
    kept = [layer_input if every and index % every == 0 else layer.saved for index, layer in enumerate(layers)]
    return sum(kept) * _BF16, (last.saved - kept[-1] + gradients) * _BF16


def _logits(run: Run, tokens: float) -> float:
    """Three fp32 tensors at once: the log-probabilities, their gradient, and that of the logits."""
    trainer, vocabulary = run.trainer, run.shape.size("vocab_size")
    chunk, loss = trainer.logit_chunk.get(), trainer.loss_impl.get() or ""
    if isinstance(chunk, int):
        return min(max(chunk, 0), tokens) * min(vocabulary, _VOCABULARY_CHUNK) * 3 * _FP32
    if chunk != "disabled" or loss.endswith("_fused"):
        return 0
    return tokens * vocabulary * (1 if loss == "liger" else 3) * _FP32  # Liger's kernel works in place.


def inference_engine(run: Run) -> Engine:
    server, shape = run.server, run.server_shape
    if argument := next(filter(server.passes, _ARGUMENTS_THAT_MOVE_MEMORY), None):
        raise run.gaps.missing("the server's memory", f"there is no floor for a server with vLLM's {argument}")
    layers, tp = counted_layers(run, shape), server.tp.size
    width = _FP32 if server.dtype.get() == "float32" else _BF16
    quantization = shape.config.get("quantization_config")
    method = (server.quantization or server.argument("quantization")).get() or (
        quantization.get("quant_method", "?") if isinstance(quantization, dict) else ""
    )
    layer_width = (1 if str(method).startswith("fp8") else 0.5) if method else width
    experts = sum(layer.expert_parameters for layer in layers)
    others = sum(layer.parameters for layer in layers) - experts
    weights = (others / tp + experts / _gpus_sharing_experts(run)) * layer_width + embedding_parameters(
        shape
    ) * width / tp

    heads = 1 if shape.has_latent_attention else max(shape.kv_heads // tp, 1)
    cache_width = width if server.argument("kv_cache_dtype").get() in (None, "auto", "bfloat16", "float16") else 1
    return Engine(weights / GIB, sum(layer.cached_head for layer in layers) * heads * cache_width / GIB)


def _gpus_sharing_experts(run: Run) -> int:
    """vLLM spreads the experts over all data-parallel ranks of a server, with or without expert parallelism."""
    server, tp = run.server, run.server.tp.size
    if not run.is_multi_node:
        return tp * server.dp.size
    nodes = {role: group.count for group in run.nodes for role in group.gpus if role != "training"}
    replicas = {"prefill": server.prefill_replicas, "decode": server.decode_replicas}
    per_group = [count // (replicas.get(role, run.job.infer_replicas).get() or 1) for role, count in nodes.items()]
    if "inference" in nodes and not server.expert_parallel:
        # Revisions with a router of their own start each rank as a server by itself.
        return tp if server.router.key else max(run.job.gpus_per_node.size, tp)
    if "inference" not in nodes:
        per_group = [count // (run.job.infer_replicas.get() or 1) for count in per_group]
    return max(min(per_group, default=1) * run.job.gpus_per_node.size, tp)


def full_length(run: Run) -> int:
    """The longest sequence that the server is asked for."""
    lengths = (run.server.max_model_len.get(), run.orchestrator.seq_len.get(), run.server_shape.context)
    if length := next((length for length in lengths if length and length > 0), 0):
        return length
    raise MissingFact("max_model_len")


def cached_tokens(run: Run) -> int:
    """The most tokens that one engine's KV cache can hold beside the weights."""
    engine, share = inference_engine(run), run.server.memory_share.value
    if run.gpu is None or not engine.cache_per_token or not 0 < share <= 1:
        raise MissingFact("gpu")
    return int(max(run.gpu.gib * share - engine.weights, 0) / engine.cache_per_token)
