"""Compares `dialect="hydra"` with Hydra itself, on seeded random config trees and overrides.

    python tests/integration/real_hydra.py [TREES]

Both have to refuse a launch, or to give the same values with the same types. `.ci/hydra` installs Hydra and runs this.
"""

import json
import os
import random
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import hydra
import yaml
from omegaconf import OmegaConf

from prime_configs import ConfigError, compose

KEYS = ["a", "b", "c"]
OPTIONS = ["x", "y"]
# A file includes only groups that come later here, so that no file includes itself.
GROUPS = ["model", "model/size", "optim", "data"]
PACKAGES = ["a", "b.c", "optim", "_global_", "_global_.a", "_here_"]
SCALARS = [1, 2, 0.5, True, None, "text", "???", "${oc.select:a.b,7}", "${oc.select:optim.a}", "${shared}", "${table}"]
WORDS = ["1", "-2", "1e-5", "007", "1_000", "True", "null", "None", "a b", "x/y.z", "s3://b", "'q,r'", "", "???"]
WORDS += ["[]", "[1, a]", "['a','b']", "{}", "{a:1}", "{b: {c: [2]}}", "${shared}", "${table}", "a,b", "a=b", "[1"]
PIECES = [*"ab1.e-_ :,[]{}'\"\\=#/$", "${shared}", "true", "null", "inf", "\\,", "\\ ", "0"]
LAUNCHES_PER_TREE = 8


def table(rng, depth=0):
    def value():
        kind = rng.random()
        return (
            table(rng, depth + 1) if kind < 0.35 and depth < 2 else [1, {"a": 2}] if kind < 0.4 else rng.choice(SCALARS)
        )

    return {key: value() for key in rng.sample(KEYS, rng.randint(0, 3))}


def reference(rng, groups):
    """To the choice of one of `groups`."""
    return rng.choice(["${%s}", "${oc.select:%s,x}", "${oc.select:%s,y}"]) % rng.choice(groups)


def entry(rng, own_group, group, beside):
    """An entry of a defaults list in `own_group`, in any of the ways that lead to `group`, `beside` other groups."""
    package = f"@{rng.choice(PACKAGES)}" * (rng.random() < 0.4)
    options = [reference(rng, beside or GROUPS)] * 2 if rng.random() < (0.3 if beside else 0.05) else OPTIONS
    spellings = [f"/{group}", os.path.relpath(group, own_group or ".")]
    name = rng.choice(spellings if package or ".." not in spellings[1] else spellings[:1])
    if rng.random() < 0.2:
        return f"{name}/{rng.choice(options)}{package}"
    option = rng.choice(options * 12 + [None, "???", "absent", options])
    return {f"{'optional ' * (rng.random() < 0.2)}{name}{package}": option}


def file_text(rng, group, extra):
    later = GROUPS[GROUPS.index(group) + 1 :] if group else GROUPS
    count = min(len(later), rng.choice([0, 0, 1] if group else [0, 1, 2, 3]))
    groups = rng.sample(later, count)
    defaults = [entry(rng, group, other, [one for one in groups if one != other]) for other in groups]
    if rng.random() < 0.5:
        defaults.insert(rng.randint(0, len(defaults)), "_self_")
    if later and rng.random() < 0.06:
        defaults.append({f"override /{rng.choice(later)}": rng.choice(OPTIONS)})
    header = f"# @package {rng.choice(PACKAGES[:-1])}\n" * (bool(group) and rng.random() < 0.2)
    return header + yaml.safe_dump({"defaults": defaults} | extra | table(rng), sort_keys=False)


def write_tree(rng, root):
    """Some of the files are in a second folder, which `hydra.searchpath` names."""
    primary = {"hydra": {"searchpath": [f"file://{root}/more"]}, "shared": 3, "table": {"a": 4}}
    files = {"conf/main.yaml": file_text(rng, "", primary), "more/unused.yaml": ""}
    for group in GROUPS:
        for option in OPTIONS:
            for folder in rng.choice([["conf"], ["conf"], ["more"], ["conf", "more"]]):
                files[f"{folder}/{group}/{option}.yaml"] = file_text(rng, group, {})
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def keys_in(value, above=""):
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield f"{above}{key}"
        yield from keys_in(inner, f"{above}{key}.")


def override(rng, keys):
    action = rng.choice(["", "", "", "+", "++", "~"])
    if rng.random() < 0.3:
        key = rng.choice(GROUPS) + f"@{rng.choice(PACKAGES[:-1])}" * (rng.random() < 0.3)
        value = rng.choice(OPTIONS * 4 + ["[x,y]", "absent", "null", reference(rng, GROUPS)])
    else:
        key = rng.choice(keys) + f".{rng.choice(KEYS)}" * (rng.random() < 0.25)
        value = rng.choice(WORDS) if rng.random() < 0.8 else "".join(rng.choices(PIECES, k=rng.randint(1, 5)))
    return action + key + f"={value}" * (action != "~" or rng.random() < 0.2)


def by_hydra(root, args):
    try:
        with hydra.initialize_config_dir(str(root / "conf"), version_base=None):
            return OmegaConf.to_container(hydra.compose("main", args), resolve=True)
    except Exception:  # It refuses with errors of many types.
        return None


def by_us(root, args):
    try:
        return compose(root / "conf/main.yaml", args=args, dialect="hydra")
    except ConfigError:
        return None


def canonical(value):
    """As text, in which 1, 1.0 and true differ. Keys are text here, and their order does not count."""
    return json.dumps(json.loads(json.dumps(value)), sort_keys=True)


def main(trees):
    outcomes = Counter()
    for seed in range(trees):
        rng = random.Random(seed)
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            write_tree(rng, root)
            base = by_hydra(root, [])
            keys = [*keys_in(base), "shared"]
            # A tree that Hydra refuses tells little about overrides.
            for count in range(LAUNCHES_PER_TREE if base else 2):
                args = [override(rng, keys) for _ in range(min(count, rng.randint(1, 2)))]
                theirs, ours = by_hydra(root, args) if args else base, by_us(root, args)
                if canonical(theirs) != canonical(ours):
                    outcomes["different"] += 1
                    print(f"seed {seed}, {args}\n  Hydra: {theirs}\n  ours:  {ours}")
                else:
                    outcomes["refused by both" if ours is None else "equal"] += 1
    print(dict(outcomes))
    is_balanced = min(outcomes["equal"], outcomes["refused by both"]) > outcomes.total() / 5
    return 0 if is_balanced and not outcomes["different"] else 1


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 300))
