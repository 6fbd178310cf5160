"""The tables that a step looks in. Scopes add up with `+`."""

from typing import NamedTuple

from prime_configs.core.paths import KeyPath


class Section(NamedTuple):
    """Where a section stands in one kind of file. `*` is each entry of a list."""

    name: str
    kind: str
    path: KeyPath


Scope = tuple[Section, ...]


def _component(kind: str) -> Scope:
    return Section(kind, kind, ()), Section(kind, "rl", (kind,))


def _entries(name: str, group: str) -> Scope:
    lists = ("env", "source")
    return tuple(Section(name, at.kind, (*at.path, group, entries, "*")) for at in ORCHESTRATOR for entries in lists)


RL: Scope = (Section("rl", "rl", ()),)
SFT: Scope = (Section("sft", "sft", ()),)
ENV_SERVER: Scope = (Section("env-server", "env-server", ()),)
TRAINER = _component("trainer")
ORCHESTRATOR = _component("orchestrator")
INFERENCE = _component("inference")
TRAINING_ENV = _entries("training env", "train")
EVALUATION_ENV = _entries("evaluation env", "eval")
ENV = TRAINING_ENV + EVALUATION_ENV
_EVALUATIONS = tuple(Section("evaluation", at.kind, (*at.path, "eval")) for at in ORCHESTRATOR + SFT)
EVALUATION = (*_EVALUATIONS, *EVALUATION_ENV, Section("evaluation env", "sft", ("eval", "source", "*")))
"""Each table of evaluations, and each of its sources."""
SFT_DATA: Scope = tuple(Section("sft's `data`", "sft", path) for path in (("data",), ("val", "data")))
EVERYWHERE = RL + TRAINER + ORCHESTRATOR + INFERENCE + SFT + ENV_SERVER
TOP_LEVEL = tuple(section for section in EVERYWHERE if not section.path)


def in_each_client(key: str) -> str:
    """The key in the policy's client and in each kind of teacher's, parted by spaces as a step takes them."""
    return " ".join(f"{client}.{key}" for client in ("model.client", "algo.teacher", "algo.sampling.source"))
