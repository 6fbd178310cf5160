"""The run of a stack such as verl or SkyRL, in which each model has a role and is split over GPUs in its own way."""

import re
from functools import cached_property, partial
from typing import Any, NamedTuple

from prime_configs.core.paths import is_model, values_of
from prime_configs.launch.any_run import AnyRun
from prime_configs.launch.facts import Fact, Part, if_known
from prime_configs.launch.models.shape import ModelShape

_NONE: Fact[Any] = Fact("", None)
_MEGATRON = {
    "tp": "tensor_model_parallel_size",
    "pp": "pipeline_model_parallel_size",
    "cp": "context_parallel_size",
    "ep": "expert_model_parallel_size",
    "etp": "expert_tensor_parallel_size",
    "vpp": "virtual_pipeline_model_parallel_size?",
}


class Role(NamedTuple):
    """The actor, ref, critic or rollout of a run."""

    run: "RoleRun"
    name: str
    places: dict[str, str]

    def fact(self, name: str) -> Fact[Any]:
        """None if the stack's table has no such fact."""
        return self.run.fact(self.places.get(name, "?"))

    def facts(self, names: str) -> list[Fact[Any]]:
        return [self.fact(name) for name in names.split()]

    @property
    def gpus(self) -> int:
        return self.fact("nodes").size * self.fact("gpus_per_node").size

    @property
    def shape(self) -> ModelShape:
        if self.run.sets("num_(hidden_)?layers|hf_config_path"):
            raise self.run.gaps.missing("the model's shape", "the config overrides what its config.json says")
        return self.run.shape_of(self.fact("model"))

    @property
    def sizes(self) -> dict[str, Fact[int]]:
        """The parallel sizes that its engine reads."""
        if self.name == "rollout":
            return {name: self.fact(name) for name in ("tp", "dp", "pp", "ep")}
        if (strategy := self.fact("strategy")).value == "megatron":
            return {name: self.run.fact(f"{self.fact('megatron').key}.{key}") for name, key in _MEGATRON.items()}
        if strategy.value in ("fsdp", "fsdp2"):
            return {name: self.fact(name) for name in ("sp", "shards")}
        raise self.run.gaps.missing("the trainer's sizes", f"only FSDP and Megatron are known, not {strategy.value}")

    @property
    def ways(self) -> dict[str, int]:
        """The values of the sizes that are set."""
        return {name: size.size for name, size in self.sizes.items() if size.get() not in (None, -1)}


class RoleRun(AnyRun):
    """A subclass is a stack's table of facts."""

    may_lose_its_model = False
    """Its own validation lets a run without a model through."""

    def places(self, role: str) -> dict[str, str]:
        """The keys of each of a role's facts, as `fact` takes them."""
        raise NotImplementedError

    def has(self, role: str) -> bool:
        raise NotImplementedError

    def fact(self, keys: str) -> Fact[Any]:
        """The value at one of these keys, the largest if several are set. After a final `?`, all may be absent."""
        root, names = Part(self.config, "", self.gaps), keys.rstrip("?").split()
        found = [fact for fact in map(root.at, names) if fact.key]
        if any(not fact.is_known or fact.get() == "???" for fact in found) or not (found or keys.endswith("?")):
            raise self.gaps.missing(names[0], "its value is not known here, or this revision keeps it elsewhere")
        return max(found, key=lambda fact: fact.value if type(fact.get()) is int else bool(fact), default=_NONE)

    def sets(self, pattern: str, table: Any = None) -> bool:
        """Whether a key with such a name is switched on anywhere, as in a table that is passed on to a library."""
        table = self.config if table is None else table
        values = values_of(table) if is_model(table) else table if isinstance(table, dict) else {}
        return any(re.fullmatch(pattern, str(key)) or self.sets(pattern, on) for key, on in values.items() if on)

    @cached_property
    def roles(self) -> list[Role]:
        def role(name: str) -> Role | None:
            return Role(self, name, self.places(name)) if self.has(name) else None

        return [found for name in ("actor", "ref", "critic", "rollout") if (found := if_known(partial(role, name)))]

    @property
    def model(self) -> Fact[str]:
        return self.fact(self.places("actor")["model"])
