"""Every example in configs/ is a clean run of the release that its folder stands for."""

from pathlib import Path

import pytest

import prime_configs as pc
from prime_configs.commands.main import main
from prime_configs.releases import RELEASES

FOLDER = Path(__file__).parents[1] / "configs"
EXAMPLES = pc.list_configs()
WHOLE = [config for config in EXAMPLES if not config.partial]


def release_of(config):
    return config.name.rpartition("/")[0] or "0.5.1"


def name_of(config):
    return config.name


def test_every_file_is_listed():
    files = {path.relative_to(FOLDER).with_suffix("").as_posix() for path in FOLDER.rglob("*.*") if path.is_file()}
    assert {config.name for config in EXAMPLES} == files
    assert {release_of(config) for config in WHOLE} == set(RELEASES)


def test_the_folder_passes_strictly():
    assert main(["validate", str(FOLDER), "--strict"]) == 0


@pytest.mark.parametrize("config", EXAMPLES, ids=name_of)
def test_it_says_what_it_is_for_and_fits_its_release(config):
    assert config.summary.endswith(".")
    assert release_of(config) in config.releases


@pytest.mark.parametrize("config", WHOLE, ids=name_of)
def test_it_loads_without_warnings_and_saves_without_loss(config):
    cls = pc.schema_for(config.kind, release_of(config))
    report = pc.check(cls, config)
    assert [str(item) for item in report.diagnostics if item.severity != "note"] == []
    assert pc.loads(cls, pc.dumps(report.config)) == report.config


@pytest.mark.parametrize("overlay", [config for config in EXAMPLES if config.partial], ids=name_of)
def test_an_overlay_fits_the_small_run(overlay):
    report = pc.check(pc.schema_for("rl", release_of(overlay)), overlay.path.with_name("rl.toml"), overlay)
    assert report.diagnostics == ()
    assert report.config.deployment.type == "multi_node"
