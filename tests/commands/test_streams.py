"""Pipes as input, closed or missing surroundings, and output that a CI runner cannot mistake for a command."""

import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import tomli
import yaml

import prime_configs as pc
from prime_configs.commands.printing.streams import inert

PROGRAM = f"'{sys.executable}' -m prime_configs"


@pytest.fixture
def piped():
    """Puts text in a pipe and gives its path, as the shell's <(...) does."""
    ends = []

    def piped(text):
        reading, writing = os.pipe()
        os.write(writing, text.encode())
        os.close(writing)
        ends.append(reading)
        return f"/dev/fd/{reading}"

    yield piped
    for end in ends:
        os.close(end)


def in_shell(line):
    return subprocess.run(line, shell=True, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("command", ["releases {}", "diff {} -- --max-steps 3", "explain {} --release 0.8", "show {}"])
def test_a_pipe_gives_the_answer_of_a_file(run, piped, command):
    pipe = piped(Path("new.toml").read_text())
    from_pipe, from_file = (run(command.format(f"--json {path}")) for path in (pipe, "new.toml"))
    assert from_pipe.status == from_file.status == 0
    assert from_pipe.out.replace(pipe, "new.toml").split() == from_file.out.split()


@pytest.mark.parametrize("text", ["max_steps = 3", '{"max_steps": 3}', "# a run\nmax_steps: 3", "---\nmax_steps: 3"])
def test_a_pipe_may_hold_any_format(piped, text):
    assert pc.load(pc.TrainerConfig, piped(text)).max_steps == 3


def test_a_named_pipe_is_opened_once(run):
    os.mkfifo("named.toml")
    writer = threading.Thread(target=Path("named.toml").write_text, args=[Path("new.toml").read_text()], daemon=True)
    writer.start()
    assert "0.8 (v0.8.0), as rl: accepts it" in in_shell(f"exec {PROGRAM} releases named.toml").stdout


def test_an_overlay_in_a_pipe_finds_its_base_in_the_working_folder(run, piped):
    overlay = piped("# prime-configs: base new.toml\nmax_steps = 3\n")
    assert run(f"validate {overlay} --json").json["results"][0]["files"] == ["new.toml", overlay]


def test_a_load_reads_a_pipe_once_and_the_next_load_reads_it_anew(piped):
    pipe = piped("max_steps = 3")
    assert pc.load(pc.TrainerConfig, pipe, {"max_steps": 4}, pipe).max_steps == 3
    assert pc.load(pc.TrainerConfig, pipe).max_steps is None


def test_variables_can_come_from_a_pipe(run, piped):
    assert run(f"show new.toml --json --env-prefix RL_ --env-file {piped('RL_MAX_STEPS=7')}").json["max_steps"] == 7


def test_a_closed_stdout_leaves_the_exit_status(run):
    done = in_shell(f"{PROGRAM} validate new.toml >&-")
    assert (done.returncode, done.stderr) == (0, "")


def test_a_closed_stderr_leaves_the_json_alone(run):
    assert json.loads(in_shell(f"{PROGRAM} show new.toml --json 2>&-").stdout) == run("show new.toml --json").json


def test_a_deleted_working_folder_is_named(run, tmp_path, monkeypatch):
    os.mkdir("gone")
    monkeypatch.chdir("gone")
    os.rmdir(tmp_path / "gone")
    outcome = run(f"validate {tmp_path}/new.toml")
    assert (outcome.status, "the working folder has been deleted" in outcome.err) == (1, True)


@pytest.mark.parametrize("value", ["inf", "[-inf]", "nan", "2026-01-02", "07:30:00"])
@pytest.mark.parametrize("option", ["", "--resolved"])
def test_json_warns_of_a_value_that_would_load_back_as_text(run, write, value, option):
    write("inference.toml", f"vllm_extra.limit = {value}")
    outcome = run(f"show inference.toml --json --release 0.8 {option}")
    assert "warning[reloads-differently]: JSON cannot hold vllm_extra.limit" in outcome.err
    assert "limit" in outcome.json["vllm_extra"]


def test_json_is_silent_on_a_number_that_its_key_reads_back(run, write):
    write("trainer.toml", "optim.max_norm = inf")
    outcome = run("show trainer.toml --json")
    write("trainer.json", outcome.out)
    assert "reloads-differently" not in outcome.err
    assert run("show trainer.json --resolved").out == run("show trainer.toml --resolved").out


@pytest.mark.parametrize("name", ["::error::x.toml", "  ::error::x.toml", "a##[error]x.toml"])
@pytest.mark.parametrize(
    "command", ["validate", "explain", "releases", "migrate --to 0.8", "migrate --to 0.8 --write", "validate --json"]
)
def test_no_line_is_a_workflow_command(run, write, name, command):
    script = 'slurm.pre_run_command = """\n::error::a\n ::add-mask::b ##[error]c"""\n'
    write(name, script + Path("old.toml").read_text())
    _, out, err = run(f"{command} '{name}'")
    assert out
    assert not [line for line in (out + err).splitlines() if line.lstrip().startswith("::") or "##[" in line]


def test_escaped_data_loads_back(run, write):
    write("sft.toml", 'output_dir = "##[error]a\\n::error::b ###[c"')
    for text, parse in ((run("show sft.toml").out, tomli.loads), (run("show sft.toml --json").out, json.loads)):
        assert "##[" not in text
        assert parse(text)["output_dir"] == "##[error]a\n::error::b ###[c"


def test_escaped_yaml_loads_back():
    table = {"::error::a": "##[error]b"}
    text = pc.dumps(pc.InferenceConfig(vllm_extra=table), format="yaml")
    assert yaml.safe_load(inert(text))["vllm_extra"] == table


def test_a_split_hard_link_is_reported(run):
    os.link("old.toml", "twin.toml")
    outcome = run("migrate old.toml --to 0.8 --write --json")
    assert outcome.json["results"][0]["written"]
    assert "old.toml: warning[split-link]" in outcome.err
