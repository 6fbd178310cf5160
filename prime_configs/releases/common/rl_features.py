"""Features of an `rl` config that one part turns on and the others have to follow."""

import functools
from collections.abc import Mapping
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.formatting import shown
from prime_configs.core.rules import Outcomes, derive, reject, sets
from prime_configs.releases.common.orchestrator import AdapterConfig
from prime_configs.releases.common.rl import BaseRLConfig
from prime_configs.releases.common.rl_agreement import bench_agrees, policy_key
from prime_configs.releases.common.trainer import LORA_NEEDS_FILES, FakeDataConfig
from prime_configs.releases.common.training import BenchConfig

_FAKE_BATCH_SIZE = 32
_QUANTIZE = "weight_broadcast.quantize_in_weight_transfer"


@functools.lru_cache(maxsize=64)
def section_of(cls: type[BaseConfig], **keys: Any) -> BaseConfig:
    """A cached `cls(**keys)`. Most configs derive the same few sections, and `derive` copies what it is given."""
    return cls(**keys)


class SpreadsBroadcast:
    """The shared `[weight_broadcast]` replaces each part's own.

    `classes` has, for each type, the trainer's class and the orchestrator's.
    """

    sets = ("trainer.weight_broadcast", "orchestrator.weight_broadcast", "inference.weight_broadcast")

    def __init__(self, classes: Mapping[str, tuple[type[BaseConfig], type[BaseConfig]]]) -> None:
        self._classes = classes

    def __call__(self, rl: BaseRLConfig) -> Outcomes:
        shared = rl.weight_broadcast
        if shared is None:
            return
        why, hint = "the top-level weight_broadcast replaces it", "set these keys in the top-level [weight_broadcast]"
        classes = self._classes[shared.type]
        fields = classes[0].model_fields
        keys = {key: getattr(shared, key) for key in type(shared).model_fields if key in fields}
        sized = "inference_world_size" in fields and rl.inference is not None
        sources = ("inference.parallel.tp", "inference.parallel.dp")
        if rl.inference and sized:
            keys["inference_world_size"] = rl.inference.parallel.dp * rl.inference.parallel.tp
            if keys["inference_world_size"] < 1:
                yield reject("weights need at least one inference GPU to go to", *sources, code="bad-value")
                return
        for part, cls in zip(("trainer", "orchestrator"), classes, strict=True):
            yield derive(f"{part}.weight_broadcast", section_of(cls, **keys), "weight_broadcast", why=why, hint=hint)
            if sized:
                key = f"{part}.weight_broadcast.inference_world_size"
                yield derive(key, keys["inference_world_size"], *sources, why="it is tp times dp", quiet=True)
        if rl.inference:
            yield derive("inference.weight_broadcast.type", shared.type, "weight_broadcast.type", why=why, hint=hint)


def quantizes(broadcast: Any) -> bool:
    return "quantize_in_weight_transfer" in type(broadcast).model_fields and broadcast.quantize_in_weight_transfer


def quantized_transfer_is_possible(rl: BaseRLConfig) -> Outcomes:
    if rl.weight_broadcast is None or not quantizes(rl.weight_broadcast):
        return
    needs = {
        "weight_broadcast.type": (rl.weight_broadcast.type == "nccl", 'type = "nccl"'),
        "inference": (rl.inference is not None, "an [inference] section"),
        "trainer.model.impl": (rl.trainer.model.impl == "custom", 'trainer.model.impl = "custom"'),
    }
    if unmet := {key: wording for key, (is_met, wording) in needs.items() if not is_met}:
        yield reject(f"quantize_in_weight_transfer needs {' and '.join(unmet.values())}", _QUANTIZE, *unmet)


def load_balancing_needs_quantized_transfer(rl: BaseRLConfig) -> Outcomes:
    if rl.inference and rl.inference.enable_eplb and not quantizes(rl.trainer.weight_broadcast):
        hint = 'under [weight_broadcast], set type = "nccl" and quantize_in_weight_transfer = true'
        message = "enable_eplb needs weights that are sent quantized, over NCCL"
        yield reject(message, "inference.enable_eplb", "trainer.weight_broadcast.type", hint=hint)


@sets("trainer.bench", "orchestrator.bench", "trainer.data.fake")
def bench_every_part(rl: BaseRLConfig) -> Outcomes:
    if rl.bench:
        why = "the top-level bench sets up the benchmark"
        fake = FakeDataConfig(batch_size=rl.orchestrator.batch_size or _FAKE_BATCH_SIZE)
        yield derive("trainer.bench", BenchConfig(), "bench", why=why)
        yield derive("orchestrator.bench", True, "bench", why=why)
        yield derive("trainer.data.fake", fake, "bench", "orchestrator.batch_size", why=why)


def lora_is_broadcast_as_files(rl: BaseRLConfig) -> Outcomes:
    if rl.trainer.model.lora is not None and rl.trainer.weight_broadcast.type != "filesystem":
        hint = 'set weight_broadcast.type = "filesystem"'
        yield reject(LORA_NEEDS_FILES, "trainer.weight_broadcast.type", "trainer.model.lora", hint=hint)


def sample_from_the_adapter(rl: BaseRLConfig) -> Outcomes:
    lora, key = rl.trainer.model.lora, policy_key(rl, "lora")
    if lora is None:
        return
    why = "the orchestrator samples from the trainer's adapter"
    if rl.orchestrator.policy.lora is None:
        yield derive(key, AdapterConfig(), "trainer.model.lora", why=why)
    adapter = rl.orchestrator.policy.lora
    assert adapter is not None
    for name in ("rank", "alpha"):
        own, trainers = f"{key}.{name}", f"trainer.model.lora.{name}"
        if getattr(adapter, name) is None:
            yield derive(own, getattr(lora, name), trainers, why=why, quiet=True)
        elif getattr(adapter, name) != getattr(lora, name):
            yield reject(f"the adapter's {name} must be the trainer's", own, trainers, hint=f"delete {own}")
    if adapter.name is None:
        name, why = f"r{shown(lora.rank)}-a{lora.alpha}", "an adapter is named after its rank and alpha"
        yield derive(f"{key}.name", name, f"{key}.rank", f"{key}.alpha", why=why, quiet=True)


@sets("inference.enable_lora", "inference.max_lora_rank")
def serve_the_adapter(rl: BaseRLConfig) -> Outcomes:
    lora = rl.trainer.model.lora
    if lora is not None and rl.inference is not None:
        why = "the server has to hold the trainer's adapter"
        yield derive("inference.enable_lora", True, "trainer.model.lora", why=why)
        yield derive("inference.max_lora_rank", lora.rank, "trainer.model.lora.rank", why=why)


@sets("inference.enable_return_routed_experts")
def return_experts_for_replay(rl: BaseRLConfig) -> Outcomes:
    replay = "trainer.enable_router_replay"
    if not rl.trainer.enable_router_replay or rl.inference is None:
        return
    yield derive("inference.enable_return_routed_experts", True, replay, why="router replay needs the server's routing")
    if rl.inference.kv_cache_offload is not None:
        message = "router replay does not work with an offloaded KV cache, which keeps no routing"
        yield reject(message, "inference.kv_cache_offload", replay, hint="switch one of the two off")


FEATURES = (
    load_balancing_needs_quantized_transfer,
    bench_every_part,
    bench_agrees,
    lora_is_broadcast_as_files,
    sample_from_the_adapter,
    serve_the_adapter,
    return_experts_for_replay,
)
