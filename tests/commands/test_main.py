"""What every command has in common."""

import subprocess
import sys

import pytest

import prime_configs as pc
from prime_configs.commands import validation
from prime_configs.commands.main import COMMANDS


def test_help_and_version(run):
    assert run("--version") == (0, f"prime-configs {pc.__version__}\n", "")
    assert all(command in run("--help").out for command in COMMANDS)
    assert run("")[:2] == (2, "")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help_that_fits_a_terminal(run, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "80")
    status, out, _ = run(f"{command} --help")
    assert (status, f"prime-configs {command}" in out) == (0, True)
    assert max(map(len, (out + run("--help").out).splitlines())) <= 80


@pytest.mark.parametrize("words", [["--help"], ["--version"], ["validate", "--help"]])
def test_help_does_without_pydantic(words):
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "prime_configs", *words], capture_output=True, text=True
    )
    assert result.returncode == 0
    assert "prime_configs.commands.main" in result.stderr
    assert "pydantic" not in result.stderr


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("valdiate", "did you mean validate?"),
        ("old.toml", "prime-configs validate old.toml"),
        ("validate", "name a config"),
        ("validate --no-such-thing", "is not an option"),
        ("validate old.toml --strcit", "did you mean --strict?"),
        ("validate old.toml -v", "two dashes"),
        ("validate old.toml --kind trian", "did you mean trainer?"),
        ("validate old.toml --release 0.7", "0.5.1 (v0.5.1.dev247) and 0.8 (v0.8.0)"),
        ("validate old.toml --release", "expected one argument"),
        ("validate old.toml --ignore no-efect", "did you mean no-effect?"),
        ("show old.toml new.toml", "write @ before each"),
        ("schema rl --relaese 0.8", "did you mean --release?"),
    ],
)
def test_bad_usage_exits_with_2_and_advice(run, line, advice):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert advice in err


def test_a_bug_shows_its_traceback_only_on_request(run, monkeypatch):
    monkeypatch.setattr(validation, "split_paths", lambda words: 1 / 0)
    assert run("validate old.toml") == (
        1,
        "",
        "prime-configs: this is a bug (ZeroDivisionError); --verbose shows where\n",
    )
    with pytest.raises(ZeroDivisionError):
        run("--verbose validate old.toml")


def test_ctrl_c_ends_quietly(run, monkeypatch):
    def interrupt(words):
        raise KeyboardInterrupt

    monkeypatch.setattr(validation, "split_paths", interrupt)
    assert run("validate old.toml") == (130, "", "")


def test_a_closed_pipe_ends_quietly(run):
    command = [sys.executable, "-m", "prime_configs", "validate", "old.toml"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_colour_and_progress_are_for_terminals(run, write, monkeypatch):
    for number in range(12):
        write(f"many/sft{number}.toml", "")
    _, out, err = run("validate many")
    assert ("\x1b" in out, err) == (False, "")

    monkeypatch.setenv("TERM", "xterm")
    for stream in (sys.stdout, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    _, out, err = run("validate many")
    assert "\x1b[1;32mok" in out
    assert "checking 12/12" in err
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in run("validate many").out


def test_cli_returns_the_config_and_prints_what_is_wrong(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["train.py", "--max-steps", "9", "--bench"])
    assert pc.cli(pc.TrainerConfig).max_steps == 4
    assert "warning[overwritten]" in capsys.readouterr().err

    with pytest.raises(SystemExit) as stop:
        pc.cli(pc.TrainerConfig, ["--max-step", "9"])
    assert (stop.value.code, "did you mean max_steps?" in capsys.readouterr().err) == (1, True)

    with pytest.raises(SystemExit) as stop:
        pc.cli(pc.TrainerConfig, ["--max-step", "9", "--help"])
    assert (stop.value.code, "--max-steps" in capsys.readouterr().out) == (0, True)
