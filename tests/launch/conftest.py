import shlex

import pytest
from commands.conftest import run  # noqa: F401

from prime_configs import check, check_launch, schema_for

RL = {
    "0.5.1": {"orchestrator": {"train": {"env": [{"id": "math"}]}}},
    "0.8": {"orchestrator": {"train": {"source": [{"env": {"taskset": {"id": "math"}}}]}}},
}
SOUND_RL = {
    "max_steps": 200,
    "seq_len": 8192,
    "model": {"name": "Qwen/Qwen3-4B"},
    "trainer": {},
    "orchestrator": {"group_size": 8, "renderer": {"name": "default"}},
    "inference": {},
}
SOUND = {
    "sft": {"model": {"name": "Qwen/Qwen3-4B"}, "max_steps": 200},
    "inference": {"model": {"name": "Qwen/Qwen3-4B"}},
}


@pytest.fixture(autouse=True)
def empty_model_cache(write, tmp_path, monkeypatch):
    for name in ("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HF_HOME", str(tmp_path / "huggingface"))


@pytest.fixture
def config():
    """Loads a sound config with these flags on top."""

    def config(flags="", release="0.8", kind="rl"):
        layers = (SOUND_RL, RL[release]) if kind == "rl" else (SOUND[kind],)
        report = check(schema_for(kind, release), *layers, args=shlex.split(flags))
        assert report.ok, report.diagnostics
        return report.config

    return config


@pytest.fixture
def warnings(config):
    """The start-up warnings for that config, each as one line: code, key, message and hint."""

    def warnings(flags="", release="0.8", kind="rl", **options):
        found = check_launch(config(flags, release, kind), **options)
        return [f"{item.code} {item.path}: {item.message}; {item.hint}" for item in found]

    return warnings
