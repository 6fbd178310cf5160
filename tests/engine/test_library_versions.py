"""Keywords that the installed version of a library lacks, as MaxText passed to Tunix."""

import inspect
import sys

import pytest

from prime_configs import ConfigError, ConfigWarning, instantiate

ADDED = ["rollout_vllm_hf_config_path", "rollout_vllm_additional_config", "expert_parallel_size"]
SWAP, RULE = "rollout_vllm_swap_space_size_gb", "role_to_logical_axis_rule"
OPTIONS = {"0.1.5": ([SWAP], []), "0.1.6": ([SWAP, *ADDED], [RULE]), "0.1.7": (ADDED, [RULE])}

SOURCE = """
from dataclasses import dataclass
built = []

@dataclass
class RolloutConfig:
    temperature: float = 0.9
    {}
    def __post_init__(self): built.append(self)

@dataclass(frozen=True, kw_only=True)
class ClusterConfig:
    role_to_mesh: dict
    training_config: object
    rollout_config: RolloutConfig
    {}

def lenient(**options): return options
"""

ROLLOUT = {"_target_": "tunix.RolloutConfig", "temperature": 0.5, SWAP: 2} | dict.fromkeys(ADDED, 8)
CLUSTER = {"_target_": "tunix.ClusterConfig", "training_config": {}, RULE: [], "rollout_config": ROLLOUT}


@pytest.fixture
def tunix(install):
    def tunix(version):
        fields = ("; ".join(f"{name}: object = None" for name in names) for names in OPTIONS[version])
        install("tunix", SOURCE.format(*fields), "google-tunix", version)

    return tunix


def refusals(config, *target, **extra):
    with pytest.raises(ConfigError) as raised:
        instantiate(config, *target, **extra)
    return {item.path: item.message for item in raised.value.diagnostics}


def test_one_error_lists_everything_before_anything_is_built(tunix):
    tunix("0.1.5")
    found = refusals(CLUSTER)
    assert found.keys() == {RULE, "role_to_mesh", *(f"rollout_config.{name}" for name in ADDED)}
    for path, message in found.items():
        cls = "RolloutConfig" if "." in path else "ClusterConfig"
        assert f"tunix.{cls} (tunix, from google-tunix 0.1.5)" in message
    assert sys.modules["tunix"].built == []


def test_the_matching_version_builds(tunix):
    tunix("0.1.6")
    cluster = instantiate(CLUSTER, role_to_mesh={"actor": 1})
    assert (cluster.role_to_mesh, cluster.rollout_config.expert_parallel_size) == ({"actor": 1}, 8)


def test_a_keyword_that_a_newer_version_dropped_is_refused_too(tunix):
    tunix("0.1.7")
    assert refusals(CLUSTER, role_to_mesh={}).keys() == {f"rollout_config.{SWAP}"}


def test_dropping_is_opt_in_and_names_every_keyword(tunix):
    tunix("0.1.5")
    with pytest.warns(ConfigWarning) as caught:
        cluster = instantiate(CLUSTER, drop_unknown=True, role_to_mesh={})
    assert {warning.message.diagnostic.path.rpartition(".")[2] for warning in caught} == {RULE, *ADDED}
    assert {warning.filename for warning in caught} == {__file__}
    assert list(inspect.signature(type(cluster.rollout_config)).parameters) == ["temperature", SWAP]
    assert "role_to_mesh" in refusals(CLUSTER, drop_unknown=True)


def test_kwargs_accept_everything(tunix):
    tunix("0.1.5")
    assert instantiate({"anything": 1}, "tunix.lenient", more=2) == {"anything": 1, "more": 2}
