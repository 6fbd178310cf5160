"""A run's folder as a config, for `explain` and `diff`."""

import os

import pytest


@pytest.mark.parametrize(("file", "release"), [("old.toml", "0.5.1"), ("new.toml", "0.8")])
def test_a_run_is_explained_from_its_saved_files(run, file, release):
    run(f"show {file} --trainer.optim.lr 2e-5 --split first/configs")
    found = run("explain first --key trainer.optim.lr --json").json
    assert (found["kind"], found["release"], found["value"]) == ("rl", release, 2e-5)
    assert found["origin"]["file"] == os.path.join("first", "configs", "trainer.toml")


def test_what_a_launcher_does_not_save_is_not_assumed(run):
    run("show new.toml --deployment.num-train-gpus 4 --split first/configs")
    summary = run("explain first --json").json["run"]
    assert (summary["environments"], summary["nodes"], summary["memory"]["trainer_gib"]) == ({"a": 1.0}, [], None)
