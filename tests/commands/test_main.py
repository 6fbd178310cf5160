"""What every command has in common."""

import re
import subprocess
import sys

import pytest

import prime_configs as pc
from prime_configs.commands import validate
from prime_configs.commands.main import COMMANDS
from prime_configs.commands.printing import failures


def test_help_and_version(run):
    assert run("--version") == (0, f"prime-configs {pc.__version__}\n", "")
    assert all(command in run("--help").out for command in COMMANDS)
    assert run("help diff") == run("diff --help")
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
        ("show", "name a config"),
        ("validate --no-such-thing", "is not an option"),
        ("validate old.toml --strcit", "did you mean --strict?"),
        ("validate old.toml -v", "two dashes"),
        ("validate old.toml --kind trian", "did you mean trainer?"),
        ("validate old.toml --release 0.7", "0.5.1 (v0.5.1.dev247) and 0.8 (v0.8.0)"),
        ("validate old.toml --release", "expected one argument"),
        ("validate old.toml --ignore no-efect", "did you mean no-effect?"),
        ("show old.toml new.toml", "write @ before each"),
        ("--strict validate old.toml", "prime-configs validate --strict"),
        ("validate uv run score @ old.toml", "none of prime-rl's entry points"),
        ("validate ''", "a path is empty"),
        ("show old.toml --partial", "--partial is an option of validate"),
        ("explain old.toml trainer.optim.lr", "--key trainer.optim.lr"),
        ("diff old.toml -- --max-steps 3 --all", "write --all before --"),
        ("keys --api-key=hunter2", '"--api-key" is not understood'),
        ("schema rl --relaese 0.8", "did you mean --release?"),
    ],
)
def test_bad_usage_exits_with_2_and_advice(run, line, advice):
    status, out, err = run(line)
    assert (status, out) == (2, "")
    assert advice in err


@pytest.mark.parametrize(
    ("line", "status", "code"),
    [
        ("validate --config nope", 1, "unknown-config"),
        ("validate empty", 1, "nothing-to-check"),
        ("validate old.toml --release 0.7", 2, "bad-usage"),
        ("show broken.toml --verbose", 1, "syntax"),
        ("show old.toml --split new.toml", 1, "system"),
        ("explain old.toml --key nope", 1, "unknown-key"),
        ("diff old.toml nope.toml", 1, "unreadable-file"),
        ("releases broken.toml", 1, "syntax"),
        ("list --search-dir nope", 1, "unreadable-file"),
        ("init nope", 1, "unknown-config"),
        ("migrate old.toml", 2, "bad-usage"),
    ],
)
def test_a_failure_is_json_of_one_shape(run, write, line, status, code):
    write("broken.toml", "[trainer")
    write("empty/notes.txt", "")
    outcome = run(f"{line} --json")
    (result,) = outcome.json["results"]
    assert (outcome.status, outcome.json["ok"], result["ok"]) == (status, False, False)
    assert result.keys() == run("validate old.toml --json").json["results"][0].keys()
    assert [item["code"] for item in result["diagnostics"]] == [code]


def test_a_refusal_names_the_kind_and_release(run):
    assert run("show old.toml --release 0.8").err.endswith("(rl, release 0.8: set by --release)\n")


@pytest.mark.parametrize("config", ["overlay.toml", "--config slurm"])
def test_an_overlay_is_shown_on_a_base(run, write, config):
    write("overlay.toml", "[trainer]")
    assert "name its base first" in run(f"show {config}").err


def test_a_bug_shows_its_traceback_only_on_request(run, monkeypatch):
    monkeypatch.setattr(validate, "Validation", lambda *words: 1 / 0)
    assert run("validate old.toml") == (
        1,
        "",
        "prime-configs: this is a bug (ZeroDivisionError); --verbose shows where\n",
    )
    with pytest.raises(ZeroDivisionError):
        run("--verbose validate old.toml")


def test_a_full_disk_gives_no_traceback(run, monkeypatch):
    def refuse(data):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(failures, "print_json", refuse)
    assert run("show nope.toml --json").status == 1


def test_ctrl_c_ends_quietly(run, monkeypatch):
    def interrupt(*words):
        raise KeyboardInterrupt

    monkeypatch.setattr(validate, "Validation", interrupt)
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


@pytest.mark.parametrize("command", COMMANDS)
def test_help_leads_with_a_few_options_and_groups_the_rest(run, command):
    sections = run(f"{command} --help").out.split("\n\n")
    first, *others = (re.findall(r"(?m)^  (?:-h, )?(--[\w-]+)", text) for text in sections if "\n  -" in text)
    assert 0 < len(first) <= 8
    assert {"--release", "--to"} & set(first)
    assert {"--isolated", "--verbose", "--real-imports"} <= {option for group in others for option in group}
