"""A run's folder as a config: the files that prime-rl's launcher saved in it, put together again."""

import os
from dataclasses import replace
from typing import Any

from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.inputs.launch_lines import LaunchLine
from prime_configs.checking.judge import Judge
from prime_configs.checking.verdict import Verdict
from prime_configs.core.provenance import Record, Trace
from prime_configs.core.pydantic_compat import new_section
from prime_configs.core.tables import tracked
from prime_configs.launch.parts import LAUNCHER_KEYS
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import Loaded, Policy
from prime_configs.releases import Pin

_PLACES = ("configs/latest/resolved", "configs/resolved", "configs", "")
"""Newest layout first. The last is for naming the folder of the files itself."""
_WHOLE = ("rl", "sft", "pretrain", "trainer")
_PARTS = ("trainer", "orchestrator", "inference")
_ALWAYS_SAVED = {"toml": {"output_dir", "log", "tokenizer", "scheduler"}, "json": {"output_dir"}}
"""Keys of a trainer, which tell a launcher's file from a person's. People rarely write JSON."""
_SWITCHES = {"dry_run", "clean", "clean_output_dir"}
"""They are about one launch, and say nothing of the run."""


def saved_run(judge: Judge, folder: str, release: str | Pin | None = None) -> Verdict | None:
    """The verdict on what a run was launched with; None if the folder has no saved config. Raises ConfigError.

    Its config lacks the keys that the launcher does not save, such as `slurm`, so their facts are unknown.
    """
    found = next(filter(None, (_saved_files(os.path.join(folder, place)) for place in _PLACES)), None)
    if found is None:
        return None
    configs: dict[str, Any] = {}
    for kind, file in found.items():  # Each is loaded alone, as its process does. The rules of `rl` have had their say.
        verdict = judge.verdict(LaunchLine(["@", file]), release=release, kind=kind)
        if verdict.config is None or verdict.release is None:
            hint = "pass the --release that this run was launched with"
            errors = [replace(item, hint=hint, fix=None) for item in verdict.diagnostics if item.severity == "error"]
            return verdict._replace(diagnostics=tuple(errors))
        configs[kind], release = verdict.config, Pin(verdict.release, verdict.release_reason or "")
    assert verdict.release is not None and verdict.stack is not None
    if len(found) == 1:
        launch, stack, config = verdict.launch, verdict.stack, configs[kind]
        unsaved = {"deployment", "slurm", *["inference"] * (kind != "rl")} - set(stack.merged)
    else:
        launch = LaunchInput([word for kind, file in found.items() for word in (f"--{kind}", "@", file)])
        kind, cls, unsaved = "rl", verdict.release.schema("rl"), set()
        server = configs.get("inference") and _without(configs["inference"], LAUNCHER_KEYS, None)
        stack, config = launch.stack(cls), new_section(cls, configs | {"inference": server}, set(found), None)
    record = Record(stack.merged, tracked(stack.merged, ()))  # Without derivations, as the files hold every value.
    record.loaded_from = Loaded(stack, Policy())
    config = _without(config, unsaved | _SWITCHES, Trace(record, (), record.table))
    return verdict._replace(launch=launch, diagnostics=(), kind=kind, config=config, stack=stack)


def _saved_files(folder: str) -> dict[str, str]:
    """The files of the last launch by their kinds: one whole config, or the parts of an rl run."""
    paths = (os.path.join(folder, f"{kind}.{ending}") for kind in _WHOLE for ending in _ALWAYS_SAVED)
    tables = {path: Document.read(path).data for path in paths if os.path.isfile(path)}
    trainers = {path: table.get("trainer", table) for path, table in tables.items() if isinstance(table, dict)}
    saved = [path for path, own in trainers.items() if isinstance(own, dict) and set(own) >= _ALWAYS_SAVED[path[-4:]]]
    if not saved:
        return {}
    last = max(saved, key=os.path.getmtime)
    kind, ending = os.path.splitext(os.path.basename(last))
    if kind != "trainer":
        return {kind: last}
    parts = {part: path for part in _PARTS if os.path.isfile(path := os.path.join(folder, part + ending))}
    if "orchestrator" not in parts:
        return {kind: last}
    # A single-node SLURM job splits the whole config once it starts, which only works out the broadcast anew.
    whole = os.path.join(folder, f"rl{ending}")
    if whole in saved:
        own = {"trainer": tables[last], "orchestrator": Document.read(parts["orchestrator"]).data}
        if all(_outline(tables[whole].get(part)) == _outline(table) for part, table in own.items()):
            return {"rl": whole}
    return parts


def _outline(table: Any) -> Any:
    return table | {"weight_broadcast": None} if isinstance(table, dict) else table


def _without(config: Any, keys: set[str], trace: Trace | None) -> Any:
    values = {key: value for key, value in config.__dict__.items() if key not in keys}
    return new_section(type(config), values, config.model_fields_set - keys, trace, config.model_extra)
