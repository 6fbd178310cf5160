"""`prime-configs migrate`."""

import codecs
import json
import os
import re
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from prime_configs.commands.main import main
from prime_configs.migrations.patches import unified_diff

OLD, NEW = "rollouts_per_example = 8  # per problem\n", "group_size = 8  # per problem\n"
MODEL = "[model]\nname = 'Qwen/Qwen3-4B'\n[trainer.model]\nfp8 = true\n[inference]\n"
BASE = MODEL + "[orchestrator]\nseed = 7\ntrain.env = [{ id = 'a' }]\n"
OVERLAY = "# prime-configs: base rl.toml\ntrainer.model.fp8 = false\n"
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
    assert f"--- old.toml\n+++ old.toml\n@@ -1 +1 @@\n-{OLD}+{NEW}" in output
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
    assert "***" in output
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
    assert "5 files: 2 failed, 1 manual, 1 migrated, 1 unchanged\n" in output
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


def write(**texts):
    for name, text in texts.items():
        Path(f"{name}.toml").write_text(text)


@pytest.mark.parametrize("named", [["rl.toml"], ["over.toml"], ["over.toml", "./rl.toml"]])
def test_a_base_and_its_overlays_are_migrated_together_whichever_is_named(run, named):
    write(rl=BASE, over=OVERLAY, top="# prime-configs: base over.toml\ntrainer.model.fp8 = true\n")
    status, output = run(*named, "--write")
    assert (status, output.splitlines()[-1]) == (0, "3 files: 3 migrated")
    assert 'quantization = "None"' in Path("over.toml").read_text()
    assert 'quantization.type = "fp8"' in Path("top.toml").read_text()
    assert run(*named, "--check")[0] == 0


@pytest.mark.parametrize("obstacle", ["a decision", "a read-only file"])
def test_no_file_of_a_family_is_written_unless_all_can_be(run, obstacle):
    write(rl=BASE, over=OVERLAY + "orchestrator.advantage = 'None'\n" * (obstacle == "a decision"))
    os.chmod("over.toml", 0o444)
    status, output = run("rl.toml", "old.toml", "--write")
    assert (status, Path("rl.toml").read_text(), Path("old.toml").read_text()) == (1, BASE, NEW)
    assert "rl.toml: not written, as it goes together with over.toml" in output


def test_an_overlay_on_a_partial_base_keeps_the_defaults_of_its_run(run):
    base = "# prime-configs: partial\norchestrator.train.sampling.min_tokens = 0\n" + MODEL
    write(rl=base, over="# prime-configs: base rl.toml\norchestrator.train.env = [{ id = 'a' }]\n")
    assert "model.attn" not in run("over.toml", "--from", "0.7", "--partial")[1]
    assert "model.attn" in run("over.toml", "--from", "0.7")[1]
    assert run("over.toml", "--from", "0.7", "--keep-defaults", "--write")[0] == 0
    base, overlay = Path("rl.toml").read_text(), Path("over.toml").read_text()
    assert ("min_tokens" in base, "attn" in base, "min_tokens" in overlay, "attn" in overlay) == (
        True,
        False,
        False,
        True,
    )


@pytest.mark.slow
def test_a_file_of_a_kind_that_the_target_lacks_fails_alone(run):
    os.mkdir("runs")
    tuning = "data.type = 'fake'\nmax_steps = 5\n"
    write(
        **{"runs/sft": tuning, "runs/more": "# prime-configs: base sft.toml\nmax_steps = 6\n", "runs/infer": "seed = 1"}
    )
    write(**{"runs/rl": "[trainer]\n[[orchestrator.train.env]]\ntaskset.id = 'counting'\n"})
    status, output = run("runs", "--write", "--to", str(Path(__file__).parents[1] / "checkouts/miniature"))
    assert (status, "4 files: 3 failed, 1 migrated" in output) == (1, True)
    assert 'runs/more.toml: error[unknown-kind]: the kind must be rl or evals, not "sft"' in output
    assert "source" in Path("runs/rl.toml").read_text()


def test_a_base_that_is_not_there(run):
    write(over=OVERLAY)
    status, output = run("over.toml", "--write")
    assert (status, Path("over.toml").read_text()) == (1, OVERLAY)
    assert "the base rl.toml is not a file" in output


@pytest.mark.parametrize("command", [[], ["uv", "run", "rl"]])
def test_a_launch_line_with_a_section_file_and_flags(run, command):
    write(rl=BASE, off="trainer.model.fp8 = false\n", orch=OLD)
    line = [
        "@",
        "rl.toml",
        "@",
        "off.toml",
        "--orchestrator",
        "@",
        "orch.toml",
        "--orchestrator.max-inflight-rollouts",
        "256",
    ]
    status, output = run(*command, *line, "--wandb.name", "007", "--write")
    assert (status, Path("off.toml").read_text(), Path("orch.toml").read_text()) == (
        0,
        'trainer.model.quantization = "None"\n',
        NEW,
    )
    assert "flags: replace them with --orchestrator.max-inflight-episodes 256 --wandb.name 007\n" in output


def test_a_section_file_cannot_take_a_key_from_outside_its_section(run):
    write(rl=BASE, broadcast="weight_broadcast.type = 'nccl'\n")
    status, output = run("@", "rl.toml", "--trainer", "@", "broadcast.toml", "--write")
    assert (status, Path("rl.toml").read_text()) == (1, BASE)
    assert "this file is the section trainer, and the migration needs weight_broadcast.type" in output


def test_a_file_that_may_be_an_overlay_gains_nothing_that_would_override_a_base(run):
    text = "model.name = '/models/tuned'\n[trainer]\n[orchestrator]\n"
    write(tuned=text)
    status, output = run("tuned.toml", "--write")
    assert (status, Path("tuned.toml").read_text()) == (1, text)
    assert "may be an overlay, as it lacks training envs" in output
    assert run("tuned.toml", "--write", "--no-partial")[0] == 0
    assert "default" in Path("tuned.toml").read_text()


def test_a_file_with_every_part_but_training_envs_is_whole(run):
    write(rl=BASE.replace("Qwen/Qwen3-4B", "/models/tuned").replace("train.env", "eval.env"))
    assert run("rl.toml", "--write")[0] == 0
    assert "default" in Path("rl.toml").read_text()


def test_a_file_that_may_be_an_overlay_keeps_its_neutral_values(run):
    write(off="[trainer.model]\nfp8 = false\n[orchestrator]\n")
    assert run("off.toml", "--write")[0] == 0
    assert 'quantization = "None"' in Path("off.toml").read_text()


def test_a_batch_says_each_thing_once_and_the_most_pressing_first(run):
    write(**{f"run{n}": BASE.replace("= 7", f"= {n}") for n in range(8)})
    files = [f"run{n}.toml" for n in range(8)]
    _, output = run(*files, "manual.toml", "--from", "0.6")
    assert output.index("error[manual]") < output.index("warning[changes-run]") < output.index("note[changed-default]")
    assert (output.count("cannot be seeded"), output.count("moe_router_dtype"), output.count("note[rewritten]")) == (
        1,
        1,
        0,
    )
    assert "also: run1.toml:7, run2.toml:7, run3.toml:7 and 4 more" in output
    assert "--- run0.toml" not in output
    detailed = run(*files, "--details")[1]
    assert "--- run0.toml" in detailed
    assert "run6.toml:7 and run7.toml:7" in detailed


def test_keep_defaults_is_a_setting_too(run):
    write(rl=BASE, pyproject="[tool.prime-configs]\nkeep-defaults = true\n")
    assert "+attn = " in run("rl.toml", "--from", "0.7")[1]
    assert "+attn = " not in run("rl.toml", "--from", "0.7", "--no-keep-defaults")[1]


def test_a_closed_pipe_does_not_stop_a_batch(run):
    write(second=OLD)
    reader, writer = os.pipe()
    os.close(reader)
    words = ["migrate", "old.toml", "second.toml", "--to", "0.8", "--write"]
    subprocess.run([sys.executable, "-u", "-m", "prime_configs", *words], stdout=writer, check=False)
    os.close(writer)
    assert Path("old.toml").read_text() == Path("second.toml").read_text() == NEW


@pytest.mark.parametrize("entries", [0, 3, 500])
def test_the_diff_of_a_file_of_any_length_turns_the_old_text_into_the_new(entries):
    old = "".join(f"[[env]]\nid = 'e{n}'\nname = 'n{n}'\n\n" for n in range(entries)) + "# same\n" * entries * 2
    new = "a = 1\n" + old.replace("id =", "legacy.id =").replace("name = 'n2'\n", "") + "[last]\n"
    lines, shift = old.splitlines(), 0
    for start, count, body in re.findall(r"(?m)^@@ -(\d+),(\d+) .*\n((?:[-+ ].*\n)*)", unified_diff(old, new, "f")):
        before, after = ([line[1:] for line in body.splitlines() if line[0] != sign] for sign in "+-")
        at = max(int(start) - 1, 0) + shift
        assert (lines[at : at + int(count)], before.count("# same") <= 6) == (before, True)
        lines[at : at + int(count)], shift = after, shift + len(after) - len(before)
    assert lines == new.splitlines()


def test_a_file_that_looks_whole_says_what_would_differ_for_an_overlay(run):
    write(rl=BASE.replace("true", "false"))
    assert "taken to be a whole config" in run("rl.toml")[1]
    assert "taken to be a whole config" not in run("rl.toml", "--no-partial")[1]


def test_new_flags_are_printed_without_the_details_too(run):
    write(rl=BASE)
    assert "--trainer.model.quantization None" in run("@", "rl.toml", "--no-trainer.model.fp8", "--no-details")[1]


@pytest.mark.parametrize(
    ("name", "body"),
    [("over.toml", "trainer.model.fp8 = fals"), ("over.yaml", "trainer: {model: {fp8: false}}")],
    ids=["broken", "yaml"],
)
def test_an_overlay_that_cannot_be_rewritten_holds_its_base_back(run, name, body):
    write(rl=BASE)
    Path(name).write_text(f"# prime-configs: base rl.toml\n{body}\n")
    status, output = run("rl.toml", "--write")
    assert (status, Path("rl.toml").read_text()) == (1, BASE)
    assert f"goes together with {name}" in output


def test_a_reference_to_a_key_that_moves_needs_a_decision(run):
    write(named=OLD + "wandb.name = 'g${rollouts_per_example}'\n")
    status, output = run("named.toml", "--write")
    assert (status, "write ${group_size}" in output) == (1, True)


def test_a_launch_line_brings_in_the_overlays_that_declare_its_files(run):
    write(rl=BASE, over=OVERLAY)
    assert run("@", "rl.toml", "--max-steps", "5", "--write")[0] == 0
    assert 'quantization = "None"' in Path("over.toml").read_text()


def test_a_second_base_brings_in_its_own_overlays(run):
    both = "# prime-configs: base rl.toml\n# prime-configs: base short.toml\n"
    write(rl=BASE, short="max_steps = 5\n", both=both, a_over=OVERLAY)
    assert run("short.toml", "--write")[0] == 0
    assert 'quantization = "None"' in Path("a_over.toml").read_text()
