"""The tables that a step looks in. Scopes add up with `+`."""

from collections.abc import Iterator
from typing import NamedTuple

from prime_configs.core.paths import KeyPath, as_path
from prime_configs.releases.upgrading.draft import Draft, Spot


class Home(NamedTuple):
    """Where a section stands in one kind of file. `*` is each entry of a list."""

    section: str
    kind: str
    path: KeyPath


Scope = tuple[Home, ...]


def _component(kind: str) -> Scope:
    return Home(kind, kind, ()), Home(kind, "rl", (kind,))


def _entries(section: str, group: str) -> Scope:
    return tuple(
        Home(section, home.kind, (*home.path, group, name, "*")) for home in ORCHESTRATOR for name in ("env", "source")
    )


RL: Scope = (Home("rl", "rl", ()),)
SFT: Scope = (Home("sft", "sft", ()),)
ENV_SERVER: Scope = (Home("env-server", "env-server", ()),)
TRAINER = _component("trainer")
ORCHESTRATOR = _component("orchestrator")
INFERENCE = _component("inference")
TRAINING_ENV = _entries("training env", "train")
EVALUATION_ENV = _entries("evaluation env", "eval")
ENV = TRAINING_ENV + EVALUATION_ENV
EVERYWHERE = RL + TRAINER + ORCHESTRATOR + INFERENCE + SFT + ENV_SERVER
TOP_LEVEL = tuple(home for home in EVERYWHERE if not home.path)


def sections_in(draft: Draft, scope: Scope) -> list[Spot]:
    found = (spot for home in scope if home.kind == draft.kind for spot in spots_at(draft.top, home.path))
    return [spot for spot in found if spot.is_table]


def spots_at(start: Spot, pattern: str | KeyPath) -> Iterator[Spot]:
    """The places that `pattern` names below `start`, vacant or not."""
    path = as_path(pattern)
    if "*" not in path:
        yield start[path]
        return
    star = path.index("*")
    entries = start[path[:star]]
    for index in range(len(entries.value)) if isinstance(entries.value, list) else ():
        yield from spots_at(entries[(index,)], path[star + 1 :])


def entries_of(group: Spot) -> list[Spot]:
    """The envs of `train` or `eval`, under either name of the list."""
    return [entry for name in ("env.*", "source.*") for entry in spots_at(group, name) if entry.is_table]
