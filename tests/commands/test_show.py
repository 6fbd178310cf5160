"""`prime-configs show`."""

import os
import subprocess
import sys

import tomli

import prime_configs as pc


def test_stdout_is_the_merged_config_and_nothing_else(run):
    status, out, err = run("show old.toml --max-steps 5")
    assert (status, "release 0.5.1" in err) == (0, True)
    assert tomli.loads(out) == run("show old.toml --max-steps 5 --json").json
    assert pc.loads(pc.RLConfig, out) == pc.load(pc.RLConfig, "old.toml", {"max_steps": 5})


def test_resolved_has_every_value(run):
    assert tomli.loads(run("show new.toml --resolved").out)["orchestrator"]["batch_size"] == 128
    resolved = run("show new.toml --resolved --json --trainer.optim.lr inf").json
    assert (resolved["output_dir"], resolved["max_steps"], resolved["trainer"]["optim"]["lr"]) == (
        "outputs",
        None,
        "inf",
    )


def test_piped_toml_is_utf8_under_any_locale(run):
    command = [sys.executable, "-m", "prime_configs", "show", "new.toml", "--wandb", '{"name": "caf\\u00e9"}']
    out = subprocess.run(command, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert tomli.loads(out.decode())["wandb"]["name"] == "caf\u00e9"


def test_a_bad_config_is_not_shown(run):
    status, out, err = run("show new.toml --max-steps x")
    assert (status, out, "error[bad-value]" in err) == (1, "", True)
    assert run("show new.toml --max-steps x --json").json["ok"] is False
