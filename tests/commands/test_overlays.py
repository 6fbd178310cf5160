"""Overlays that declare their base."""

import pytest

BASE = "[trainer]\n[orchestrator]\nbatch_size = 128\ngroup_size = {}\ntrain.source = [{{ env.taskset.id = 'a' }}]\n"
SMALL = "# prime-configs: base ../rl.toml\n[orchestrator]\nbatch_size = 96\n"


@pytest.fixture(autouse=True)
def files(write):
    write("rl.toml", BASE.format(8) + "[inference]\n")
    write("runs/small.toml", SMALL)


def test_a_change_to_the_base_fails_the_overlay(run, write):
    assert run("validate runs --release 0.8").status == 0
    write("rl.toml", BASE.format(64))
    outcome = run("validate runs --release 0.8")
    assert outcome.status == 1
    assert "runs/small.toml:3:1: error[conflict]" in outcome.out
    assert "rl.toml + runs/small.toml: failed" in outcome.out


@pytest.mark.parametrize("line", ["runs/small.toml", "@ ./rl.toml @ runs/small.toml", "@ runs/small.toml --dry-run"])
def test_every_command_takes_the_base_once(run, line):
    assert len(run(f"validate {line} --json").json["results"][0]["files"]) == 2
    assert run(f"show {line} --json").json["orchestrator"]["group_size"] == 8
    assert run(f"explain {line} --key orchestrator.batch_size --json").json["value"] == 96


def test_a_missing_base_goes_below_the_other_files_and_above_its_own_base(run, write):
    write("runs/tiny.toml", "# prime-configs: base small.toml\nmax_steps = 1\n")
    write("wide.toml", "[orchestrator]\nbatch_size = 256\n")
    assert run("show @ rl.toml @ runs/tiny.toml --json").json["orchestrator"]["batch_size"] == 96
    assert run("show @ wide.toml @ runs/tiny.toml --json").json["orchestrator"]["batch_size"] == 256


def test_a_section_file_may_have_a_base(run, write):
    write("optim.toml", "lr = 0.5\n")
    write("decay.toml", "# prime-configs: base optim.toml\nweight_decay = 0.25\n")
    shown = run("show @ rl.toml --trainer.optim @ decay.toml --json").json
    assert shown["trainer"]["optim"] == {"lr": 0.5, "weight_decay": 0.25}


def test_on_a_partial_base_it_is_partial(run, write):
    write("rl.toml", "# prime-configs: partial\n[orchestrator]\ngroup_size = 8\n")
    assert "ok (partial rl" in run("validate runs").out


def test_a_circle_is_an_error(run, write):
    write("rl.toml", "# prime-configs: base runs/small.toml\n")
    outcome = run("validate runs")
    assert outcome.status == 1
    assert "runs/small.toml -> rl.toml -> runs/small.toml" in outcome.out


def test_a_mistake_in_a_base_is_printed_once(run, write):
    write("rl.toml", "max_stepz = 1\n" + BASE.format(8))
    out = run("validate rl.toml runs").out
    assert (out.count("error[unknown-key]"), out.count(": failed")) == (1, 2)


def test_prime_rl_itself_gets_no_base_that_the_line_leaves_out(run):
    outcome = run("validate uv run rl @ runs/small.toml")
    assert outcome.status == 1
    assert "hint: write @ rl.toml @ runs/small.toml" in outcome.out
    assert run("validate --strict uv run rl @ rl.toml @ runs/small.toml").status == 0


def test_an_unmarked_overlay_is_told_so_first(run, write):
    write("alone.toml", "max_stepz = 1\n[orchestrator]\nbatch_size = 96\n")
    out = run("validate alone.toml").out
    assert "looks like an overlay" in out.splitlines()[0]
    assert "# prime-configs: base" in out
    assert "add [trainer]" not in out


def test_a_whole_config_that_lacks_a_section_is_not_called_an_overlay(run, write):
    write("rl.toml", BASE.format(8).replace("[trainer]", "[model]\nname = 'Qwen/Qwen3-4B'"))
    out = run("validate rl.toml").out
    assert "[trainer] is required" in out
    assert "looks like an overlay" not in out


def checked(run, line):
    return [result.get("script") or result["files"][-1] for result in run(f"validate --json {line}").json["results"]]


def test_changed_adds_what_stands_on_a_file(run, write):
    write("runs/tiny.toml", "# prime-configs: base small.toml\n")
    write("runs/other.toml", "# prime-configs: base ../new.toml\n")
    write("job.sh", "uv run rl @ rl.toml\nuv run rl @ new.toml\n")
    assert checked(run, "--changed rl.toml") == ["rl.toml", "job.sh", "runs/small.toml", "runs/tiny.toml"]
    assert checked(run, "--changed runs/tiny.toml runs/small.toml") == ["runs/tiny.toml", "runs/small.toml"]


def test_changed_finds_the_overlays_of_a_renamed_base(run, tmp_path):
    (tmp_path / "rl.toml").rename("base.toml")
    outcome = run("validate --changed base.toml")
    assert outcome.status == 1
    assert "runs/small.toml:1:1: error[bad-marker]" in outcome.out


def test_an_unmarked_overlay_is_not_told_to_add_what_its_base_has(run, write):
    write("alone.toml", "[orchestrator]\nbatch_size = 96\n")
    assert [item["code"] for item in run("validate alone.toml --json").json["results"][0]["diagnostics"]] == [
        "missing-section"
    ]
