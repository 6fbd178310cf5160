"""The checks of a run whose models have roles: its parallel sizes, batches, lengths, groups and memory."""

import math
from collections.abc import Callable, Iterator
from functools import partial

from prime_configs.core.rules import RuleMessage
from prime_configs.launch.checks.card import floor_fits
from prime_configs.launch.checks.messages import FAILS, Warnings, gpus, nearest_multiples, nearest_working, warning
from prime_configs.launch.checks.server import limit_is_within
from prime_configs.launch.checks.sources import group_has_several
from prime_configs.launch.facts import if_known
from prime_configs.launch.memory import GIB, counted_layers
from prime_configs.launch.models.layers import embedding_parameters
from prime_configs.launch.roles import Role, RoleRun

_COMPARES_A_GROUP = ("grpo", "gdpo", "gpg", "opo", "rloo", "maxrl", "reinforce_plus_plus_baseline", "optimal_token")


def _problems(role: Role, ways: dict[str, int]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """What these parallel sizes cannot divide, each with the names of the sizes to blame."""
    run, total, is_engine = role.run, if_known(lambda: role.gpus) or 0, role.name == "rollout"
    meshes = [("tp", "dp", "pp", "cp", "sp")] + [("shards",)] * (ways.get("shards", total) < total)
    for names in meshes + [("ep", "etp" if "etp" in ways else "tp", "pp")] * (not is_engine):
        if total % math.prod(ways.get(name, 1) for name in names):
            yield f"the {gpus(total)}", names
    if not (shape := if_known(lambda: role.shape)):
        return
    for name in () if is_engine and run.sets("enable_dp_attention") else ("tp", "sp"):
        if heads := shape.undivided_heads(ways.get(name, 1), can_copy=True):
            yield f"the model's {heads}", (name,)
    if shape.is_dense and ways.get("ep", 1) > 1 and role.fact("strategy").get() in ("megatron", "vllm"):
        yield "a dense model, which has no experts", ("ep",)
    if shape.experts % ways.get("ep", 1) and not is_engine:
        yield f"the model's {shape.experts} experts", ("ep",)
    if ways.get("pp", 1) > 1 and not is_engine:
        if shape.is_hybrid or run.sets(r"num_layers_in_.*|.*_pipeline_split|pipeline_model_parallel_layout"):
            run.gaps.note("the pipeline's stages", "the config or the model lays them out in its own way")
        elif len(shape.layer_types) % (ways["pp"] * ways.get("vpp", 1)):
            yield f"the model's {len(shape.layer_types)} layers", ("pp", "vpp")


def has_a_model(role: Role) -> Warnings:
    if role.run.may_lose_its_model and (model := role.fact("model")).key and model.get() is None:
        hint = f"set {model.key}; writing any other key of its table drops the default"
        yield warning(FAILS, "there is no model to train", model, hint=hint)


def sizes_divide(role: Role) -> Warnings:
    ways, sizes = role.ways, role.sizes

    def working(name: str) -> str:
        return nearest_working(ways[name], lambda size: not any(_problems(role, ways | {name: size})), range(1, 65))

    what, names = next(_problems(role, ways), ("", ()))
    if blamed := [name for name in names if ways.get(name, 1) > 1]:
        product = " x ".join(f"{sizes[name].name} = {ways[name]}" for name in blamed)
        hint = ", or ".join(f"set {sizes[name].key} to {values}" for name in blamed if (values := working(name)))
        facts = [*map(sizes.__getitem__, blamed), *role.facts("model" if "model" in what else "gpus_per_node nodes")]
        yield warning(FAILS, f"{product} does not divide {what}", *facts, hint=hint or None)


def batch_reaches_every_rank(role: Role) -> Warnings:
    """verl's older workers round a rank's share down, and differ in when it must hold whole micro-batches."""
    batch, group, micro, packs, workers = role.facts("mini_batch group micro_batch packs workers")
    total, is_older = batch.size * group.size, workers.get() in ("auto", "enable")
    ranks, idle = divmod(role.gpus, math.prod(role.ways.get(name, 1) for name in ("tp", "pp", "cp", "sp")))
    at_once = micro.size if micro and ("sp" in role.sizes if is_older else not packs) else 1
    if not idle and (total < ranks or (total // ranks % at_once if is_older else total % (ranks * at_once))):
        each = f"whole micro-batches of {at_once}" if at_once > 1 else "an equal share"
        message = f"a mini-batch of {total} sequences cannot give each of {ranks} data-parallel ranks {each}"
        sizes = nearest_multiples(batch.size, math.lcm(ranks * at_once, group.size) // group.size)
        facts = role.facts("mini_batch group micro_batch gpus_per_node nodes")
        yield warning(FAILS, message, *facts, hint=f"set {batch.key} to {sizes}")


def micro_batch_holds_a_sequence(role: Role) -> Warnings:
    packs, tokens, prompt, answer = role.facts("packs tokens prompt answer")
    needed = math.ceil((prompt.size + answer.size) / (role.ways.get("sp") or role.ways.get("cp", 1)))
    if packs and needed > tokens.size:
        message = f"a sequence of full length puts {needed:,} tokens on a GPU, and training stops above {tokens.size:,}"
        yield warning("mismatch", message, tokens, answer, prompt, hint=f"set {tokens.key} to {needed} or more")


def lengths_are_within_the_context(role: Role) -> Warnings:
    if role.run.sets(r"rope_.*|max_position_embeddings|hf_overrides"):
        raise role.run.gaps.missing("the model's context", "the config overrides what the model's config.json says")
    model, limit, prompt, answer = role.facts("model max_model_len prompt answer")
    if not (context := role.shape.context):
        raise role.run.gaps.missing("the model's context", "it is not known for sure; see --model-config")
    if limit:
        yield from limit_is_within(limit, context, model, "the engine")
    elif prompt.size + answer.size > context:
        message = f"prompt and answer may exceed the model's context of {context:,} tokens, so rollouts end there"
        yield warning("mismatch", message, answer, prompt, model, hint=f"keep their sum within {context}")


def groups_can_be_compared(role: Role) -> Warnings:
    if str((estimator := role.fact("estimator")).get()).removeprefix("tir_").startswith(_COMPARES_A_GROUP):
        yield from group_has_several(role.fact("group"), f"{estimator.value} has nothing to compare a rollout with")


def _held(role: Role) -> tuple[float, float]:
    """The GiB that a role holds on each GPU while it takes a step, and while another role does."""
    run, ways, shape = role.run, role.ways, role.shape
    layers, is_trained = counted_layers(run, shape), role.name != "ref" and not role.fact("lora")
    embeddings = shape.size("vocab_size") * shape.hidden if role.name == "critic" else embedding_parameters(shape)
    total = sum(layer.parameters for layer in layers) + embeddings
    if "sp" in role.sizes:  # FSDP shards all of it. Its reference model is in bf16 or on the CPU.
        width = 4 if role.name != "ref" and role.fact("dtype").get() in (None, "fp32", "float32") else 2
        weights = 0 if role.fact("on_cpu") else total * width / min(ways.get("shards", role.gpus), role.gpus)
        state = 2 * weights
    else:  # Megatron has bf16 weights, and shards an fp32 copy and two moments over all GPUs.
        experts = sum(layer.expert_parameters for layer in layers)
        tp, pp, ep = (role.sizes[name].size for name in ("tp", "pp", "ep"))
        weights = 2 * ((total - experts) / tp + experts / ep / ways.get("etp", tp)) / pp
        state = 0 if run.sets("optimizer_cpu_offload|use_precision_aware_optimizer") else 12 * total / role.gpus
    state *= is_trained and role.fact("optimizer").get() in (None, "AdamW", "adam")
    kept = [fact.get() is False for fact in role.facts("parks_weights parks_optimizer")]
    idle = weights * kept[0] * (role.name != "ref" or "sp" not in role.sizes) + state * kept[1]
    return (weights * (1 + is_trained) + state) / GIB, idle / GIB


def models_fit(role: Role) -> Warnings:
    total, facts = _held(role)[0], [role.fact("model")]
    hint = f"the {role.name} holds {total:,.1f} GiB"
    for other in role.run.roles:
        if other.name not in (role.name, "rollout") and (idle := (if_known(partial(_held, other)) or (0, 0))[1]):
            total, hint = total + idle, f"{hint}, and the idle {other.name} {idle:,.1f}"
            facts.append(other.fact("model"))
    hint += "; use more GPUs or a LoRA, or offload more"
    yield from floor_fits(role.run, total, facts + role.facts("gpus_per_node nodes"), hint)


def for_first(names: str, check: Callable[[Role], Warnings]) -> Callable[[RoleRun], list[RuleMessage]]:
    """Make a check of the run that stops at the first of these roles with a fault, as the later mostly follow it."""
    return lambda run: next(filter(None, (if_known(partial(list, check(r))) for r in run.roles if r.name in names)), [])


ROLE_CHECKS = (
    for_first("actor", has_a_model),
    for_first("actor ref critic", sizes_divide),
    for_first("rollout", sizes_divide),
    for_first("actor critic", batch_reaches_every_rank),
    for_first("actor ref critic", micro_batch_holds_a_sequence),
    for_first("rollout", lengths_are_within_the_context),
    for_first("actor", groups_can_be_compared),
    for_first("actor critic ref", models_fit),
)
