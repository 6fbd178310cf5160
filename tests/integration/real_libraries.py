"""The miniature checkout on the published verifiers, renderers and prime-pydantic-config, in place of its own.

`.ci/libraries` installs them, without their dependencies, into the folder that LIBRARIES names.
"""

import os
import shlex
import shutil
from pathlib import Path

import pytest

import prime_configs as pc
from prime_configs.commands.main import COMMANDS, main

# Since 0.4, a source selects its tasks with a section that has fields named `keys`.
SELECTION = """\
    ratio: float = 1.0
    if hasattr(vf, "SelectConfig"):
        select: vf.SelectConfig = vf.SelectConfig()
"""
RUN = """\
[trainer.optim]
lr = 1e6
[[orchestrator.train.source]]
env.taskset = { id = "textarena", game = "Wordle-v0" }
"""
LINES = {
    "validate rl.toml --release TREE": "warning[wasted-run]",
    "validate rl.toml --fix --release TREE": "warning[wasted-run]",
    "dry-run rl.toml --release TREE": "would write outputs/configs/trainer.toml",
    "show rl.toml --resolved --release TREE": 'game = "Wordle-v0"',
    "explain rl.toml --release TREE": "textarena",
    "explain rl.toml --key orchestrator.train --release TREE": "Wordle-v0",
    "diff rl.toml --release TREE -- --max-steps 5": "trainer.max_steps",
    "sweep rl.toml --vary trainer.optim.lr=1e-5,2e-5 --out lr --release TREE": "2 points",
    "migrate rl.toml --to TREE": "nothing to change",
    "releases rl.toml --release TREE": "accepts it",
    "keys textarena --release TREE": "taskset.game",
    "schema rl --release TREE": '"max_turns"',
    "list --release TREE": "0.8/rl",
    "init sft --release TREE": "wrote sft.toml",
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("checkout") / "prime-rl"
    shutil.copytree(Path(__file__).parents[1] / "checkouts" / "miniature", root, ignore=shutil.ignore_patterns("deps"))
    shutil.copytree(os.environ["LIBRARIES"], root / ".venv/lib/python3.12/site-packages")
    sources = root / "packages/prime-rl-configs/src/prime_rl/configs/sources.py"
    sources.write_text(sources.read_text().replace(SELECTION.splitlines(keepends=True)[0], SELECTION))
    return root


@pytest.fixture(scope="module")
def schema(root):
    return pc.schema_for("rl", root)


def check(schema, env, **orchestrator):
    return pc.check(schema, {"trainer": {}, "orchestrator": {"train": {"source": [{"env": env}]}, **orchestrator}})


@pytest.mark.parametrize(("line", "expected"), LINES.items(), ids=list(LINES))
def test_a_command_works(root, line, expected, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("rl.toml").write_text(RUN)
    status = main(["--verbose", *(str(root) if word == "TREE" else word for word in shlex.split(line))])
    printed = "".join(capsys.readouterr())
    assert (status, expected in printed) == (0, True), printed


def test_every_command_is_tried():
    assert {line.split()[0] for line in LINES} == set(COMMANDS) - {"server"}  # That one has .ci/neovim.


def test_a_plugin_chooses_the_class_of_its_env(schema):
    report = check(schema, {"taskset": {"id": "textarena", "game": "Wordle-v0"}, "player": {"max_turns": "6"}})
    assert report.diagnostics == ()
    assert report.config.orchestrator.train.source[0].env.player.max_turns == 6


def test_mistakes_in_several_plugins_come_out_together(schema):
    env = {"taskset": {"id": "textarena", "game": "Wordle"}, "player": {"harness": {"id": "bash", "skils": []}}}
    report = check(schema, env, renderer={"name": "qwen3", "enable_thinkng": False})
    hints = {item.path.rpartition(".")[2]: item.hint for item in report.diagnostics}
    assert hints.keys() == {"game", "skils", "enable_thinkng"}
    assert hints["enable_thinkng"] == "did you mean enable_thinking?"


def test_a_plugins_key_is_suggested(schema):
    (item,) = check(schema, {"taskset": {"id": "harbor", "datset": "a"}}).diagnostics
    assert item.hint == "did you mean dataset?"


@pytest.mark.parametrize("plugin_id", ["textarenna", "someone/textarenna@1"], ids=["local", "from a hub"])
def test_a_missing_plugin_leaves_the_rest_to_be_judged(schema, plugin_id):
    report = check(schema, {"taskset": {"id": plugin_id, "own": 1}}, batch_size=6)
    assert sorted(item.code for item in report.diagnostics) == ["conflict", "unknown-plugin"]
    assert any('"textarena"' in item.hint for item in report.diagnostics)


def test_the_keys_have_their_descriptions(schema):
    assert all(key.description for key in pc.find_keys(schema, "orchestrator.train.source.*.env.agent.max_turns"))
    assert pc.find_keys(schema, "enable_thinking")
