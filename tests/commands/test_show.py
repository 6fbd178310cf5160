"""`prime-configs show`."""

import os
import subprocess
import sys

import pytest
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


@pytest.mark.parametrize(("file", "release"), [("old.toml", "0.5.1"), ("new.toml", "0.8")])
@pytest.mark.parametrize("option", ["", "--resolved"])
@pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")
def test_split_writes_files_that_load_as_the_parts(run, file, release, option):
    flags = ["--max-steps", "5", "--trainer.optim.max-norm", "None"]
    status, out, err = run(f"show {file} {' '.join(flags)} --split out {option}")
    assert (status, "reloads-differently" in err) == (0, False)
    whole = pc.load(pc.schema_for("rl", release), file, args=flags)
    for kind, path in zip(("trainer", "orchestrator", "inference"), out.split(), strict=True):
        assert pc.load(pc.schema_for(kind, release), path) == getattr(whole, kind)


def test_split_says_where_a_part_reloads_differently(run):
    assert "max_lora_rank = 12 becomes 16" in run("show old.toml --trainer.model.lora.rank 12 --split out").err
    (warning,) = run("show old.toml --trainer.model.lora.rank 600 --split out --json").json["diagnostics"]
    assert (warning["file"], warning["message"]) == (
        os.path.join("out", "inference.toml"),
        "the inference will refuse this file",
    )


def test_split_overwrites_only_its_own_files(run, write, tmp_path):
    write("out/orchestrator.toml", "# mine")
    assert run("show old.toml --split out").status == 1
    assert [(path.name, path.read_text()) for path in (tmp_path / "out").iterdir()] == [("orchestrator.toml", "# mine")]
    assert run(f"show {write('sft.toml', '')} --split elsewhere").status == 2
    assert run("show old.toml --split sft.toml/out").status == 1
