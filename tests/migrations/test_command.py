"""`prime-configs migrate`."""

import codecs
import json
import os
import stat
from pathlib import Path

import pytest

from prime_configs.commands.main import main

OLD, NEW = "rollouts_per_example = 8  # per problem\n", "group_size = 8  # per problem\n"
MANUAL = OLD + "advantage = 'None'\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, text in {"old.toml": OLD, "new.toml": NEW, "manual.toml": MANUAL, "broken.toml": "a = = 1"}.items():
        Path(name).write_bytes(text.encode())

    def run(*words):
        status = main(["migrate", "--to", "0.8", *words])
        output = capsys.readouterr()
        return status, output.out + output.err

    return run


def test_prints_a_diff_and_writes_nothing(run):
    status, output = run("old.toml")
    assert status == 0
    assert output.startswith(f"--- old.toml\n+++ old.toml\n@@ -1 +1 @@\n-{OLD}+{NEW}")
    assert "old.toml:1:1: note[rewritten]: rollouts_per_example is now group_size" in output
    assert output.endswith("old.toml: would change; --write applies it (orchestrator, to release 0.8)\n")
    assert Path("old.toml").read_text() == OLD


def test_the_diff_marks_a_missing_line_end_and_masks_secrets(run):
    Path("old.toml").write_text("[client]\nheaders = { Authorization = 'hunter2' }")
    _, output = run("old.toml")
    assert "hunter2" not in output
    assert "\n\\ No newline at end of file\n" in output


@pytest.mark.parametrize(
    "secret", ["api_key = '''\nhunter2\n'''", "passwords = [\n'hunter2',\n]", "[env.args.credentials]\nme = 'hunter2'"]
)
def test_the_diff_masks_a_secret_whose_key_is_on_another_line(run, secret):
    Path("old.toml").write_text(f"[[env]]\nid = 'a'\n[env.args]\n{secret}\n")
    _, output = run("old.toml")
    assert '"***"' in output
    assert "hunter2" not in output


def test_a_newer_file_gets_advice_that_fits_this_command(run):
    Path("orch.toml").write_text("[[train.source]]\nlegacy.id = 'a'\n")
    assert "pass --to 0.8" in run("orch.toml", "--to", "0.5.1")[1]


def test_files_may_stand_on_both_sides_of_an_option(run):
    assert "2 files" in run("old.toml", "--check", "new.toml")[1]


def test_from_takes_the_tag_of_a_release(run):
    assert run("old.toml", "--from", "v0.5.1.dev247") == run("old.toml", "--from", "0.5.1")


def test_from_narrows_the_defaults(run):
    assert "hint: --from" in run("old.toml")[1]
    assert "hint: --from" not in run("old.toml", "--from", "0.5.0")[1]
    assert "log.vf_level" in run("old.toml")[1]
    assert "log.vf_level" not in run("old.toml", "--from", "0.5.1")[1]


@pytest.mark.parametrize(("file", "status"), [("old.toml", 1), ("new.toml", 0), ("manual.toml", 1)])
def test_check(run, file, status):
    before = Path(file).read_text()
    assert run(file, "--check")[0] == status
    assert Path(file).read_text() == before


def test_one_bad_file_does_not_stop_the_others(run):
    status, output = run("broken.toml", "missing.toml", "manual.toml", "old.toml", "new.toml", "--write")
    assert status == 1
    assert output.endswith("5 files: 2 failed, 1 manual, 1 migrated, 1 unchanged\n")
    assert "manual.toml:2:1: error[manual]" in output
    assert (Path("manual.toml").read_text(), Path("old.toml").read_text()) == (MANUAL, NEW)


def test_a_current_file_is_not_rewritten(run):
    before = os.stat("new.toml")
    assert run("new.toml", "--write")[0] == 0
    assert os.path.samestat(before, os.stat("new.toml"))


def test_writes_through_a_symlink_and_keeps_the_mode(run):
    os.symlink("old.toml", "link.toml")
    os.chmod("old.toml", 0o640)
    assert run("link.toml", "--write")[0] == 0
    assert Path("link.toml").is_symlink()
    assert (Path("old.toml").read_text(), stat.S_IMODE(os.stat("old.toml").st_mode)) == (NEW, 0o640)


@pytest.mark.parametrize(("mark", "encoding"), [(codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")])
def test_keeps_the_encoding_and_line_ends(run, mark, encoding):
    old, new = (mark + f"# Größe\n{text}".replace("\n", "\r\n").encode(encoding) for text in (OLD, NEW))
    Path("old.toml").write_bytes(old)
    assert run("old.toml", "--write")[0] == 0
    assert Path("old.toml").read_bytes() == new


def test_a_failed_write_loses_nothing(run, monkeypatch):
    def refuse(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "replace", refuse)
    before = sorted(os.listdir())
    status, output = run("old.toml", "--write")
    assert (status, Path("old.toml").read_text(), sorted(os.listdir())) == (1, OLD, before)
    assert "error[unwritable-file]: the file cannot be replaced: no space left" in output


def test_an_overlay(run):
    Path("gpus.toml").write_text("trainer_gpu_ids = [0, 1]\n")
    status, output = run("gpus.toml")
    assert status == 1
    assert "--partial" in output
    assert run("gpus.toml", "--partial", "--write")[0] == 0
    assert Path("gpus.toml").read_text() == "[deployment]\nnum_train_gpus = 2\n"


def test_a_folder(run):
    os.mkdir("runs")
    Path("runs/a.toml").write_text(f"max_steps = 1\n{OLD}")
    Path("runs/ruff.toml").write_text("seed = 42\n")
    assert run("runs", "--write")[0] == 0
    assert (Path("runs/a.toml").read_text(), Path("runs/ruff.toml").read_text()) == (
        f"max_steps = 1\n{NEW}",
        "seed = 42\n",
    )


def test_other_formats_are_refused(run):
    Path("old.json").write_text("{}")
    status, output = run("old.json")
    assert status == 1
    assert "only a TOML file" in output


def test_json(run):
    status, output = run("old.toml", "manual.toml", "broken.toml", "--json", "--write")
    report = json.loads(output)
    old, manual, broken = report["results"]
    assert (status, report["ok"]) == (1, False)
    assert (old["outcome"], old["written"], old["changes"][0]["line"]) == ("migrated", True, 1)
    assert f"+{NEW}" in old["diff"]
    assert (manual["outcome"], manual["written"], manual["manual"][0]["path"]) == ("manual", False, "advantage")
    assert (broken["outcome"], broken["errors"][0]["code"]) == ("failed", "syntax")


@pytest.mark.parametrize(
    "words", [(), ("old.toml", "--write", "--check"), ("old.toml", "--from", "0.3"), ("old.toml", "--to", "0.6")]
)
def test_bad_usage(run, words):
    assert run(*words)[0] == 2
