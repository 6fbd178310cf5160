"""Entries that name each other, and validating before a run. The schema is shaped like NeMo Gym's."""

from typing import Literal

import pytest

from prime_configs import BaseConfig, Names, check, cli


class Reference(BaseConfig):
    type: Literal["resources_servers", "models"]
    name: str


class Agent(BaseConfig):
    resources_server: Reference


class Server(BaseConfig):
    port: int = 0


class Model(BaseConfig):
    base_url: str
    api_key: str
    model: str


class Gym(BaseConfig):
    config_paths: list[str] = []
    policy_base_url: str = ""
    policy_api_key: str = ""
    policy_model_name: str = ""
    agents: dict[str, Agent] = {}
    resources_servers: dict[str, Server] = {}
    models: dict[str, Model] = {}

    __rules__ = [Names("agents.*.resources_server.name", among="{type}")]


POLICY = """
models:
  policy:
    base_url: ${policy_base_url}
    api_key: ${policy_api_key}
    model: ${policy_model_name}
"""


def test_validating_catches_everything_at_once_without_a_traceback(write, capsys):
    text = "config_paths: a.yaml\nresources_servers: {a: {port: x}, b: {port: '???'}}\npolicy_base_url: ???\n"
    with pytest.raises(SystemExit) as exited:
        cli(Gym, ["@", write("bad.yaml", text)])
    assert exited.value.code == 1
    printed = capsys.readouterr().err
    keys = ("config_paths", "resources_servers.a.port", "resources_servers.b.port", "policy_base_url")
    assert all(key in printed for key in keys) and "Traceback" not in printed


def test_every_absent_file_is_named(write):
    assert [item.file for item in check(Gym, "a.yaml", "b.yaml").diagnostics] == ["a.yaml", "b.yaml"]


def test_placeholders_stand_in_for_what_only_a_run_knows(write):
    placeholders = dict.fromkeys(["policy_base_url", "policy_api_key", "policy_model_name"], "unset")
    report = check(Gym, placeholders, write("policy.yaml", POLICY), args=["policy_model_name=qwen"])
    assert report.config.models["policy"] == Model(base_url="unset", api_key="unset", model="qwen")


@pytest.mark.parametrize(
    ("kind", "name", "hints"),
    [
        ("resources_servers", "mcqa", []),
        ("resources_servers", "mcqaa", ['did you mean "mcqa"?']),
        ("resources_servers", "chess", ['the entries are "mcqa" and "math"']),
        ("models", "mcqa", ["it has no entries"]),
    ],
)
def test_a_reference_must_name_an_entry_of_its_type(kind, name, hints):
    agents = {"simple": {"resources_server": {"type": kind, "name": name}}}
    found = check(Gym, {"agents": agents, "resources_servers": {"mcqa": {}, "math": {}}}).diagnostics
    assert [(item.path, item.hint) for item in found] == [("agents.simple.resources_server.name", h) for h in hints]
