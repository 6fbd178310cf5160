"""Splits an `rl` config into the files that prime-rl's launcher starts its processes from.

A checkout's own launcher writes them. Where that cannot be rehearsed, revisions are told apart by their keys.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import tomli

from prime_configs.core.config import BaseConfig
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import ABSENT, leaves, lookup, with_value
from prime_configs.core.tables import NONE
from prime_configs.launch.checks.launcher import Launcher
from prime_configs.launch.facts import if_known
from prime_configs.launch.parts import LAUNCHER_KEYS
from prime_configs.launch.run import Run
from prime_configs.loading.layers import Document
from prime_configs.loading.loader import Policy, Report, check, gather, resolve
from prime_configs.loading.saving.dump import resolved_table, to_toml
from prime_configs.loading.stack import Stack
from prime_configs.releases import Release
from prime_configs.tools.split_folder import PART

Table = dict[str, Any]

_MOST_LISTED = 10


class Part(NamedTuple):
    kind: str
    file: str
    """Relative to the folder that it is written to, with forward slashes."""
    text: str
    values: Table
    """The values that the process should end up with, by the top-level keys that the whole config decides."""

    def reload_warnings(self, release: Release, file: str) -> Iterator[Diagnostic]:
        """Warns if the text, loaded alone, gives other values: a part's rules then run on what the whole derived."""
        if self.kind not in (*release.kinds, "env-server"):
            return
        report = self._reloaded(release)
        if report.config is None:
            reasons = tuple(item.message for item in report.diagnostics if item.severity == "error")
            message = f"the {self.kind} will refuse this file"
        else:
            reloaded = {key: value for key, value in _as_json(report.config).items() if key in self.values}
            before, after = dict(leaves(self.values)), dict(leaves(reloaded))
            pairs = {path: (before.get(path, ABSENT), after.get(path, ABSENT)) for path in before | after}
            changed = [path for path, (old, new) in pairs.items() if old != new and repr(old) != repr(new)]
            reasons = tuple(
                f"{shown_key(path)} = {shown(before.get(path), path)} becomes {shown(after.get(path), path)}"
                for path in changed
                if not (path not in after and any(path[:depth] in after for depth in range(len(path))))
            )
            message = f"the {self.kind} will resolve this file differently"
        if reasons:
            yield Diagnostic("warning", "reloads-differently", message, file=file, related=reasons[:_MOST_LISTED])

    def _reloaded(self, release: Release) -> Report[BaseConfig]:
        cls, document = release.schema(self.kind), Document(self.text, self.file.rpartition(".")[2], None)
        return resolve(cls, gather(Stack(cls), [document], ()), Policy())


def split(rl: BaseConfig) -> list[Part]:
    rl = _as_the_job_loads_it(rl)
    values = dict(_tables(rl, _as_json, None))
    if lookup(rl, "run") is ABSENT:
        files = [(name, "toml", to_toml(table)) for name, table in _tables(rl, resolved_table, NONE)]
    else:  # The launcher took up JSON together with [run].
        files = [(name, "json", json.dumps(table, indent=2) + "\n") for name, table in values.items()]
    texts = {f"{name}.{ending}": text for name, ending, text in files}
    return [
        Part("env-server", file, text, {})
        if file.startswith("envs/")
        else Part(name := file.partition(".")[0], file, text, values[name])
        for file, text in (_by_its_launcher(rl, texts) or texts).items()
    ]


def _by_its_launcher(rl: BaseConfig, ours: dict[str, str]) -> dict[str, str] | None:
    """The parts that a checkout's launcher writes. None if it fails, or was not given all keys, such as a plugin's."""
    launcher = if_known(lambda: Launcher(Run(rl, "rl")))
    if not launcher or launcher.table != launcher.record.given:
        return None
    written, refusal = launcher.rehearsal.written, launcher.rehearsal.refusal
    trainer = next((path for path in written if re.fullmatch(r"trainer\.\w+", os.path.basename(path))), None)
    if trainer is None or (refusal and not (refusal.doubt and "jinja2" in refusal.doubt)):
        return None
    names = {os.path.relpath(path, os.path.dirname(trainer)).replace(os.sep, "/"): path for path in written}
    texts = {name: written[path].decode() for name, path in names.items() if re.fullmatch(PART, name)}
    return {
        name: _with_nones(text, ours.get(name, "")) if name.endswith(".toml") else text for name, text in texts.items()
    }


def _with_nones(theirs: str, ours: str) -> str:
    """A launcher's TOML, with each "None" that it left out."""
    table = before = tomli.loads(theirs)
    for path, value in leaves(tomli.loads(ours)):
        if value == NONE and lookup(table, path) is ABSENT and isinstance(lookup(table, path[:-1]), dict):
            table = with_value(table, path, NONE)
    return theirs if table is before else to_toml(table)


def _as_json(config: BaseConfig) -> Table:
    return config.model_dump(mode="json")


def _as_the_job_loads_it(rl: BaseConfig) -> BaseConfig:
    """A single-node SLURM job resolves the saved config again before it splits it, which can change derived values."""
    if lookup(rl, "deployment.type") != "single_node" or lookup(rl, "slurm") in (None, ABSENT):
        return rl
    saved = {key: value for key, value in resolved_table(rl).items() if key != "slurm"}
    return check(type(rl), saved).config or rl


def _tables(rl: BaseConfig, as_table: Callable[[BaseConfig], Table], none: Any) -> Iterator[tuple[str, Table]]:
    """Each file's name without its ending, and its content. `none` is how the format says None."""
    for name in ("trainer", "orchestrator"):
        yield name, as_table(lookup(rl, name))
    if inference := lookup(rl, "inference"):
        table = {key: value for key, value in as_table(inference).items() if key not in LAUNCHER_KEYS}
        if "router" in table and lookup(rl, "deployment.type") == "multi_node":
            table["router"] = none  # Each node runs a bare engine, and the job starts one router for all.
        yield "inference", table
    yield from _env_servers(lookup(rl, "orchestrator"), as_table)


def _env_servers(orchestrator: BaseConfig, as_table: Callable[[BaseConfig], Table]) -> Iterator[tuple[str, Table]]:
    first_port = lookup(orchestrator, "env_server_base_port")
    if first_port is ABSENT:
        return  # The orchestrator starts its environments itself.
    log = {"level": lookup(orchestrator, "log.vf_level"), "json_logging": lookup(orchestrator, "log.json_logging")}
    groups = {group: lookup(orchestrator, f"{group}.source") for group in ("train", "eval")}
    sources = [(group, source) for group, entries in groups.items() if entries is not ABSENT for source in entries]
    for port, (group, source) in enumerate(sources, first_port):
        if _text_at(source, "serve.address"):
            continue  # Someone else runs its server.
        table = {key: value for key, value in as_table(source).items() if key in ("env", "serve", "legacy")}
        table["serve"] = table.get("serve", {}) | {"address": f"tcp://127.0.0.1:{port}"}
        yield f"envs/{group}/{_file_name(source)}", table | {"log": log}


def _file_name(source: BaseConfig) -> str:
    """The source's name, with whatever a file's name cannot hold escaped."""
    ids = "+".join(filter(None, (_text_at(source, "env.id"), _text_at(source, "env.taskset.id"))))
    name = _text_at(source, "name") or ids or _text_at(source, "legacy.id")
    return "".join(f"%{ord(letter):02X}" if letter in "/\\" or letter < " " else letter for letter in name)


def _text_at(section: BaseConfig, key: str) -> str:
    value = lookup(section, key)
    return value if isinstance(value, str) else ""
