"""`keys`, `schema`, `list`, `init` and `--config`."""

from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

import prime_configs as pc


@pytest.fixture(autouse=True)
def narrow_terminal(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")


def test_keys_describes_a_shared_section_once(run):
    out = run("keys lr").out
    assert out.startswith("trainer.optim.lr (rl)\noptim.lr (sft)\n      The peak learning rate.\n")
    assert out.endswith("in release 0.8: the newest, as none is pinned\n")


def test_keys_as_json(run):
    found = run("keys add_vision_id --kind orchestrator --release 0.5.1 --json").json
    (key,) = found["keys"]
    assert (found["release"], key["kind"], key["path"]) == ("0.5.1", "orchestrator", "renderer.add_vision_id")
    assert "qwen3-vl" in key["variants"]["renderer.name"]


def test_keys_fits_the_terminal(run):
    assert max(map(len, run("keys --kind orchestrator").out.splitlines())) <= 80


@pytest.mark.parametrize(("query", "advice"), [("wieght_decay", "weight_decay?"), ("training_mode", "--release 0.5.1")])
def test_keys_without_a_match_gives_advice(run, query, advice):
    outcome = run(f"keys {query}")
    assert (outcome.status, outcome.out[:6]) == (0, "0 keys")
    assert advice in outcome.err


def test_keys_and_schema_follow_the_pinned_release(run, write):
    write("pyproject.toml", '[tool.prime-configs]\nrelease = "0.5.1"\n')
    assert run("keys lr --json").json["release"] == "0.5.1"
    outcome = run("schema sft")
    assert outcome.json["title"] == "prime-rl 0.5.1: sft"
    assert outcome.err == "sft, release 0.5.1: set by pyproject.toml\n"
    assert run("schema sft --release 0.8 --json").json["title"] == "prime-rl 0.8: sft"


@pytest.mark.parametrize("line", ["schema", "schema trainr", "schema rl --release 9", "keys --kind x", "init"])
def test_bad_usage(run, line):
    assert run(line)[:2] == (2, "")


def test_list_has_a_line_for_each_example(run):
    lines = run("list").out.splitlines()
    assert len(lines) == len(run("list --json").json["configs"]) + 1
    assert max(map(len, lines)) <= 80


def test_list_with_a_folder(run, write):
    write("team/typo.toml", "# Mine.\n[trainer]\nlrr = 1\n")
    assert run("list mine --search-dir team").out.splitlines()[1].split() == ["typo", "rl", "invalid", "Mine."]
    assert run("list mine --search-dir team --json").json["configs"][0]["release"] is None
    assert run("list mine") == (0, "", 'no named config matches "mine"\n')


def test_named_configs_are_the_weakest_layers(run, write):
    write("team/long.toml", "max_steps = 7\nseq_len = 64\n")
    merged = run("show --config rl --config long --search-dir team --seq-len 4096 --json").out
    assert '"max_steps": 7' in merged
    assert '"seq_len": 4096' in merged


def test_an_example_of_an_older_release_points_to_the_newer_one(run):
    assert "hint: use --config 0.8/rl\n" in run("validate --config rl --release 0.8").out


@pytest.mark.parametrize("function", [pc.find_keys, pc.json_schema])
def test_the_functions_take_a_class_and_not_a_kind(function):
    with pytest.raises(TypeError, match="schema_for"):
        function("rl")


def test_init_writes_once(run):
    assert run("init 0.8/lora") == (0, "wrote lora.toml\n", "")
    first = Path("lora.toml").read_text()
    again = run("init lora --json")
    assert (again.status, again.json["results"][0]["diagnostics"][0]["code"]) == (1, "exists")
    assert Path("lora.toml").read_text() == first
    assert run("init lora old/run.toml --json").json["file"] == str(Path("old/run.toml"))


@pytest.mark.parametrize(("pin", "name"), [(None, "0.8/rl"), ("0.8", "0.8/rl"), ("0.5.1", "rl")])
def test_init_and_list_lead_to_the_pinned_or_newest_release(run, write, pin, name):
    if pin:
        write("pyproject.toml", f"[tool.prime-configs]\nrelease = '{pin}'\n")
    assert run("init rl --json").json["name"] == name
    assert run("validate rl.toml").status == 0
    assert run("list --json").json["configs"][0]["release"] == (pin or "0.8")
    assert run("validate --config rl --isolated --json").json["results"][0]["release"] == "0.5.1"


def test_init_says_when_an_example_is_for_another_release(run):
    assert "migrate server-tokenizing.toml --to 0.8" in run("init server-tokenizing").err
    assert run("init 0.8/rl --release 0.5.1").err == "it is written for release 0.8, not 0.5.1\n"


def test_one_schema_covers_a_folder_of_every_kind(run):
    validator = Draft202012Validator(run("schema any").json)
    assert all(map(validator.is_valid, ({"trainer": {}}, {"data": {"name": "a"}}, {"parallel": {"tp": 2}})))
    assert not any(map(validator.is_valid, ({"trainer": {}, "data": {}}, {"data": {"nmae": "a"}})))


def test_a_later_key_is_not_mistaken_for_a_typo_or_for_another_tools(run, write):
    write("runs/serve.toml", "[vllm]\nmodel = 'a'\n")
    assert "--release ../prime-rl" in run("keys monitors.wandb").err
    assert "did you mean" in run("keys inference.seeed").err
    assert "newer than 0.8" in run("validate runs").out
