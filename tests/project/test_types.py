"""What a type checker makes of the public functions."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import prime_configs
from prime_configs.releases import KINDS, RELEASES

PROGRAM = """\
from pathlib import Path
from typing import Any

from typing_extensions import assert_type

from prime_configs import BaseConfig, Checker, Result, load, override, schema_for
from prime_configs.releases import v0_5_1, v0_8

config = load(schema_for("rl", "0.8"), "rl.toml")
assert_type(override(config, {}).trainer.optim.lr, float)
config.trainr  # type: ignore[attr-defined]
assert_type(schema_for("sft"), type[v0_5_1.SFTConfig])


def of_a_checkout(path: str) -> BaseConfig:
    config = load(schema_for("rl", path, real_imports=True), "rl.toml")
    assert_type(config.trainer.anything, Any)
    assert_type(load(schema_for("evals", Path(path))).model_dump(), dict[str, Any])
    return config


with Checker(release=Path("../prime-rl"), ignore=["no-effect"], strict=True) as checker:
    assert_type(checker.check("rl.toml", Path("runs"), texts={"rl.toml": ""}), list[Result])
    checker.check(texts={Path("rl.toml"): ""})
Checker(strict="yes")  # type: ignore[arg-type]
"""


@pytest.mark.slow
def test_a_built_in_release_has_its_own_types_and_a_checkout_allows_any_attribute(write):
    each = [
        f'assert_type(schema_for("{kind}", "{name}"), type[{release.package}.{cls}])\n'
        for release in RELEASES.values()
        for name in (release.name, release.tag)
        for kind, cls in KINDS.items()
    ]
    program = write("program.py", PROGRAM + "".join(each))
    # mypy does not follow an editable install, and refuses to be pointed at one that is installed for good.
    folder = Path(prime_configs.__file__).parents[1]
    variables = os.environ | ({} if folder.name == "site-packages" else {"MYPYPATH": str(folder)})
    command = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", program]
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
