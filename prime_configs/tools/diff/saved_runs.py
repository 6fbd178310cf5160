"""The differences that only come of saving a run, so that it compares as equal with the config that launched it."""

import re
from collections.abc import Sequence
from typing import Any

from prime_configs.core.config import BaseConfig
from prime_configs.core.paths import ABSENT, KeyPath, pattern_of, same
from prime_configs.core.tables import NONE
from prime_configs.launch.parts import LAUNCHER_KEYS
from prime_configs.launch.run import Run
from prime_configs.tools.explain.history import History

_ONLY_IN_A_LAUNCH = ("deployment", "slurm", "env_vars")
"""What shapes a run without leaving a copy in its parts."""


class SavedHistory(History):
    """A launcher writes every key, so its files do not tell which ones a person chose."""

    def written_at(self, path: KeyPath) -> None:
        return None


def unsaved_keys(config: BaseConfig) -> list[str]:
    """The top-level keys that a run's folder does not hold. Empty for any other config."""
    return [key for key in type(config).model_fields if key not in config.__dict__]


def not_compared(configs: Sequence[BaseConfig]) -> list[str]:
    """What may differ although `diff` says nothing, since one of the configs is a run's folder."""
    unsaved = {key for config in configs for key in unsaved_keys(config)}
    lacks_defaults = bool(unsaved) and any(_lacks_defaults(run) for run in map(Run.of, configs) if run)
    return [key for key in _ONLY_IN_A_LAUNCH if key in unsaved] + ["a plugin's unwritten keys"] * lacks_defaults


def comes_of_saving(key: KeyPath, saved: Any, loaded: Any, other: Run, theirs: Any) -> bool:
    """Whether a key is no difference, given its value in a run's file, as that loads, and in the other run."""
    if loaded is ABSENT:
        return len(key) == 1 or (key[:-1] == ("inference",) and key[-1] in LAUNCHER_KEYS)
    if theirs is ABSENT:
        return pattern_of(key)[2:5] == ("source", "*", "env") and len(key) > 5 and _lacks_defaults(other)
    layout = other.job.layout.get_if_known()
    if key == ("inference", "router") and loaded is None:  # Several nodes share one, which the job starts.
        return layout == "multi_node"
    if key[-1] == "inference_world_size" and other.job.slurm.get_if_known() and layout == "single_node":
        return True  # The job resolves its config once more, and so gets this from the server's final size.
    name = other.job.run_name
    if isinstance(saved, str) and name.get_if_known() and not name.is_written:  # Each launch draws another end for it.
        saved = re.sub(re.escape(name.value[:-8]) + r"[\da-f]{8}", lambda _: name.value, saved)
    return same(saved, theirs) or (saved in (ABSENT, NONE) and theirs is None)  # TOML has no None.


def _lacks_defaults(run: Run) -> bool:
    """Whether it has plugins whose defaults the launcher would fill in, and a built-in release does not."""
    return (
        run.is_built_in
        and not unsaved_keys(run.config)
        and any(source.env for source in (*run.sources, *run.evaluations))
    )
