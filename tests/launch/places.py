"""Writes prime_configs/launch/verified.json from the table of facts and the recorded keys of each revision.

python tests/launch/places.py                       after a change to launch/parts.py
python tests/launch/places.py VERSION RELEASE       to record a revision's keys first, from its checkout
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import prime_configs
from prime_configs.core.paths import as_path, dotted, pattern_of
from prime_configs.core.schema.fields import fields_of
from prime_configs.core.schema.shapes import Shape
from prime_configs.launch.facts import At
from prime_configs.launch.parts import EnvSource, Job, Orchestrator, Server, Trainer
from prime_configs.launch.run import PARTS
from prime_configs.launch.verified import VERSIONS

RECORD = Path(__file__).parents[1] / "recorded" / "keys.txt"
VERIFIED = Path(prime_configs.__file__).with_name("launch") / "verified.json"
WHOLE_KINDS = ("rl", "sft", "pretrain")


def recorded():
    """For each kind and dotted key, the versions that have it. The parts of an rl config are kinds too."""
    keys = defaultdict(dict)
    for line in RECORD.read_text(encoding="utf-8").splitlines():
        kind, key, *versions = line.split()
        keys[kind][key] = versions
        part, _, rest = key.partition(".")
        if kind == "rl" and part in PARTS and rest:
            keys[part][rest] = versions
    return keys


def declared(shape, path=()):
    """Every key below a shape, in any variant. Of a source's `env`, which is verifiers', only the top is kept."""
    if shape.item:
        yield from declared(shape.item, (*path, "*"))
    for section in shape.sections:
        for name, key in fields_of(section).keys.items():
            yield dotted((*path, name))
            if path[-2:] != ("env", "taskset") and (path[-1:] != ("env",) or name == "taskset"):
                yield from declared(key.shape, (*path, name))


def record(version, release):
    keys = recorded()
    lines = {(kind, key): set(keys[kind][key]) - {version} for kind in WHOLE_KINDS for key in keys[kind]}
    for kind in WHOLE_KINDS if version == VERSIONS[-1] else WHOLE_KINDS[:2]:
        for key in declared(Shape(prime_configs.schema_for(kind, release))):
            lines.setdefault((kind, key), set()).add(version)
    rows = (" ".join((*name, *sorted(found, key=VERSIONS.index))) for name, found in sorted(lines.items()) if found)
    RECORD.write_text("\n".join(rows) + "\n", encoding="utf-8")


def facts_of(part):
    return {name: fact for name, fact in vars(part).items() if isinstance(fact, At)}


def places(kind):
    """Each fact of a kind, as its class, its name and the dotted keys that it is looked for at."""
    trainer, orchestrator, server = PARTS[kind]
    starts = [(Job, ""), (Trainer, trainer), (Orchestrator, orchestrator), (Server, server)]
    if orchestrator is not None:
        lists = (*facts_of(Orchestrator)["training"].keys, *facts_of(Orchestrator)["evaluation"].keys)
        starts += [(EnvSource, f"{orchestrator}.{key}.0".lstrip(".")) for key in lists]
    for part, start in starts:
        for name, fact in facts_of(part).items() if start is not None else ():
            yield part, name, [dotted(pattern_of((*as_path(start), *as_path(key)))) for key in fact.keys]


def text():
    keys, table = recorded(), {}
    for kind in PARTS:
        groups = defaultdict(list)
        for key in sorted({key for _, _, found in places(kind) for key in found} & keys[kind].keys()):
            groups[" ".join(keys[kind][key])].append(key)
        table[kind] = {versions: " ".join(found) for versions, found in sorted(groups.items())}
    return json.dumps(table, indent=1) + "\n"


if __name__ == "__main__":
    if sys.argv[1:]:
        record(*sys.argv[1:])
    VERIFIED.write_text(text(), encoding="utf-8")
