import os
import pickle
from pathlib import Path
from typing import Any

import pytest
from pydantic import BaseModel
from pydantic_settings import BaseSettings

from prime_configs import BaseConfig, LayeredSettingsSource, check, load


class Model(BaseConfig):
    name: str = "small"
    top_K: int = 1
    layers: list[int] = []


class Job(BaseConfig):
    steps: int = 1
    seed: int | None = 0
    api_key: str = ""
    model: Model = Model()
    extra: dict[str, Any] = {}


@pytest.fixture(autouse=True)
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.upper().startswith("JOB_")]:
        monkeypatch.delenv(name)
    return lambda **variables: [monkeypatch.setenv(name, text) for name, text in variables.items()]


def test_the_environment_is_read_only_when_asked(export):
    export(JOB_STEPS="5", STEPS="6")
    Path(".env").write_text("JOB_SEED=7\n")
    assert load(Job) == Job()
    assert load(Job, env_prefix="JOB_") == Job(steps=5)


def test_variables_are_read_by_their_keys_type(export):
    export(
        JOB_MODEL__NAME="007", job_model__top_k="3", JOB_MODEL__LAYERS="[1,2]", JOB_SEED="null", JOB_EXTRA__ON="true"
    )
    expected = Job(seed=None, model=Model(name="007", top_K=3, layers=[1, 2]), extra={"on": True})
    assert load(Job, env_prefix="JOB_") == expected


def test_a_table_comes_before_its_keys_and_entries_in_order(export):
    export(**{f"JOB_MODEL__LAYERS__{n}": str(n) for n in reversed(range(12))})
    export(JOB_MODEL__NAME="key", JOB_MODEL='{"name": "table", "top_K": 2}')
    assert load(Job, env_prefix="JOB_").model == Model(name="key", top_K=2, layers=list(range(12)))


def test_files_then_env_file_then_environment_then_flags(export):
    Path("model.toml").write_text('name = "section file"')
    Path(".env").write_text("JOB_MODEL__NAME='env file'\n")

    def name(*args, **options):
        layer = {"model": {"name": "file"}}
        return load(Job, layer, args=[*args, "--model", "@model.toml"], env_prefix="JOB_", **options).model.name

    assert name() == "section file"
    assert name(env_file=".env") == "env file"
    export(JOB_MODEL__NAME="environment")
    assert name(env_file=".env") == "environment"
    assert name("--model.name", "flag", env_file=".env") == "flag"


def test_errors_name_the_variable(export):
    export(JOB_STEPS="many", JOB_MODEL__LAYERS="[1")
    Path(".env").write_text("# why\n\nexport JOB_SEED=any\n")
    report = check(Job, env_prefix="JOB_", env_file=".env")
    assert {error.place for error in report.diagnostics} == {"JOB_STEPS", "JOB_MODEL__LAYERS", ".env:3: JOB_SEED"}


@pytest.mark.parametrize(
    ("name", "hint"),
    [("JOB_STEP", "JOB_STEPS?"), ("JOB_MODEL_NAME", "JOB_MODEL__NAME?"), ("JOB_", "unset"), ("JOB_STEPS__X", "unset")],
)
def test_a_variable_without_a_key_gets_a_warning_without_its_value(name, hint, export):
    export(**{name: "private"})
    report = check(Job, env_prefix="JOB_")
    (warning,) = report.diagnostics
    assert (report.ok, warning.code, warning.origin) == (True, "unknown-variable", name)
    assert hint in warning.hint
    assert "private" not in str(warning)


def test_without_a_prefix_only_the_file_sets_keys(export):
    export(SEED="9")
    Path(".env").write_text("STEPS=5\nEDITOR=ed\n", encoding="utf-8-sig")
    report = check(Job, env_file=Path(".env"))
    assert (report.config, report.diagnostics) == (Job(steps=5), ())


def test_references_see_the_file_and_the_config_keeps_no_more_of_it(export):
    export(JOB_SEED="${steps}")
    Path(".env").write_text("PRIME_CONFIGS_KEY=used\nPRIME_CONFIGS_OTHER=unrelated\n")
    config = load(Job, {"api_key": "${oc.env:PRIME_CONFIGS_KEY}"}, env_prefix="JOB_", env_file=".env")
    assert (config.api_key, config.seed) == ("used", 1)
    assert b"unrelated" not in pickle.dumps(config)


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (None, "unreadable-file"),
        (b"A=\xff\n", "encoding"),
        (b"A=1\nnot a setting\n", "syntax"),
        (b"A=x\n" + b"A=${A}${A}\n" * 60, "too-large"),
    ],
    ids=["absent", "encoding", "syntax", "doubling"],
)
def test_a_bad_env_file_is_an_error(content, code):
    if content is not None:
        Path(".env").write_bytes(content)
    (error,) = check(Job, env_file=".env").diagnostics
    assert (error.code, error.file) == (code, ".env")


def test_layered_files_as_a_source_of_settings(export):
    class Server(BaseModel):
        port: int = 0
        timeout: int | None = 30

    class Service(BaseSettings, env_prefix="JOB_", env_nested_delimiter="__"):
        url: str
        server: Server
        job: Job

        @classmethod
        def settings_customise_sources(cls, settings_cls, env_settings, **others):
            return env_settings, LayeredSettingsSource(settings_cls, "base.toml", {"server": {"port": 80}})

    Path("base.toml").write_text('url = "h:${server.port}"\nserver.timeout = "None"\njob.seed = "None"\njob.steps = 2')
    export(JOB_JOB__STEPS="3")
    service = Service()
    assert (service.url, service.server, service.job) == (
        "h:80",
        Server(port=80, timeout=None),
        Job(seed=None, steps=3),
    )
