"""Each release's package has the class of every section, for typed construction."""

import importlib
import subprocess
import sys

import pytest

import prime_configs as pc
from prime_configs.core.schema.fields import walk_keys
from prime_configs.releases import KINDS, RELEASES, v0_8


@pytest.mark.parametrize("release", RELEASES)
def test_the_class_of_every_section_is_exported(release):
    package = importlib.import_module(f"prime_configs.releases.{RELEASES[release].package}")
    exported = [getattr(package, name) for name in package.__all__]
    used = {classes[-1] for kind in KINDS for _, _, classes in walk_keys(pc.schema_for(kind, release))}
    assert [cls for cls in used if cls not in exported] == [], "add them to the release's section_classes.py"
    assert dir(package) == package.__all__


def test_a_config_is_built_from_section_objects():
    optim = v0_8.AdamWConfig(lr=1e-5)
    config = v0_8.SFTConfig(optim=optim, deployment=v0_8.SFTSingleNodeDeploymentConfig(num_gpus=2))
    assert (config.optim, config.deployment.num_gpus) == (optim, 2)
    assert pc.loads(v0_8.SFTConfig, pc.dumps(config)) == config


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match=r"releases\.v0_8' has no attribute 'AdamConfig'"):
        _ = v0_8.AdamConfig


def test_a_root_class_does_not_import_the_other_kinds():
    code = "import sys; from prime_configs.releases.v0_8 import TrainerConfig; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "prime_configs.releases.v0_8.trainer" in modules and "prime_configs.releases.v0_8.rl" not in modules
