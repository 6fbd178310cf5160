"""A point's launch line, read back, gives that point; and no file holds a secret of the surroundings."""

import shlex
from pathlib import Path

import pytest
import yaml

import prime_configs as pc

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")

SECRET = "q7Zx9Lm2Pw4Rt8Vb"


def swept(run, line):
    """Each point's launch, as words."""
    outcome = run(f"sweep {line} --out out --json")
    assert outcome.status == 0, outcome.out
    assert SECRET not in outcome.out + "".join(file.read_text() for file in Path("out").iterdir())
    return [shlex.split(point["launch"]) for point in outcome.json["points"]]


def gym(*words):
    return {key: value for key, value in pc.compose(args=words, dialect="gym").items() if key != "config_paths"}


@pytest.mark.parametrize(
    ("local", "key", "values"),
    [
        pytest.param("model: local", "model", ["a", "local"], id="the varied key"),
        pytest.param("model: local", "mine.steps", ["2", "3"], id="another key"),
        pytest.param(f"agent: {{steps: 9, pin: {SECRET}}}", "agent.steps", ["2", "3"], id="a table that moves"),
        pytest.param("mine: {steps: 9}", "mine.steps", ["1e-5", "true", "null", "[1,{a:b}]"], id="types"),
        pytest.param("model: local", "model", ["'1'", "'a,\"b'", r"'c\\'", "${oc.env:HOME}"], id="texts"),
        pytest.param("limits: {low: 5}", "alias.high", ["7"], id="under a reference"),
        pytest.param("config_paths: [absent.yaml]", "model", ["a"], id="its own list"),
    ],
)
def test_under_gym(run, write, local, key, values):
    write("base.yaml", "agent: {steps: 1, tools: [], key: '${api_key}'}\nlimits: {low: 1}\nalias: ${limits}\nmodel: m")
    write("bench.yaml", "config_paths: [base.yaml]\nmine: {_inherit_from: agent, _delete_key: tools}")
    write("env.yaml", f"api_key: {SECRET}\nport: 1\n{local}")
    wanted = [gym("bench.yaml", "++port=2", f"++{key}={value}") for value in values]
    launches = swept(run, f"--dialect gym bench.yaml ++port=2 --vary {shlex.quote(f'++{key}=' + ','.join(values))}")
    Path("base.yaml").unlink()
    assert [gym(*words) for words in launches] == wanted


def test_a_secret_is_not_put_on_a_launch_line(run, write):
    write("env.yaml", "api_key: local")
    outcome = run(f"sweep --dialect gym {write('a.yaml', 'n: 1')} ++api_key={SECRET} --vary ++n=2,3 --out out")
    assert (outcome.status, SECRET in outcome.out + outcome.err) == (1, False)
    assert "api_key is a secret" in outcome.err


def test_a_gym_config_from_python_may_vary_what_a_directive_made(write):
    class Open(pc.BaseConfig, extra="allow"):
        pass

    write("env.yaml", f"api_key: {SECRET}\nn: 1")
    config = pc.load(Open, write("a.yaml", "agent: {steps: 1}\nmine: ${copy:agent}"), dialect="gym")
    result = pc.sweep(config, {"agent.steps": [2], "n": [5]})
    assert SECRET not in result.write("out")[0].read_text()
    assert pc.load(Open, args=shlex.split(result.launch_lines("out")[0]), dialect="gym") == result.points[0].config
    assert "data: a/b\n" in pc.sweep(config, {"data": [Path("a/b")]}).points[0].text


def test_under_hydra_its_own_settings_stay(run, write):
    defaults = "defaults: [{hydra: usual}, {hydra/callbacks: mine}, _self_, {override hydra/job_logging: disabled}]"
    write("conf/main.yaml", f"{defaults}\nlr: 1\nhydra: {{run: {{dir: 'runs/${{now:%H}}'}}, job: {{name: a}}}}")
    write("conf/hydra/usual.yaml", "output_subdir: null")
    write("conf/hydra/callbacks/mine.yaml", "")
    line = "--dialect hydra conf/main.yaml hydra.job.chdir=true hydra/launcher=basic --vary hydra.job.name=x,y"
    launches = swept(run, line)
    assert launches[1][2:] == [f"--config-dir={Path('conf').absolute()}", "hydra/launcher=basic"]
    assert pc.compose(args=launches[1], dialect="hydra") == {"lr": 1}
    assert yaml.safe_load(Path("out/job.name-y.yaml").read_text()) == {
        "defaults": [{"hydra/callbacks": "mine"}, "_self_", {"override hydra/job_logging": "disabled"}],
        "hydra": {"output_subdir": None, "run": {"dir": "runs/${now:%H}"}, "job": {"name": "y", "chdir": True}},
        "lr": 1,
    }


@pytest.mark.parametrize("dialect", [None, "hydra"])
def test_variables_neither_beat_a_point_nor_leave_their_secrets(write, monkeypatch, dialect):
    class Job(pc.BaseConfig):
        rate: float = 1.0
        api_key: str = ""
        hub_token: str = ""
        output_dir: str = "runs"

    for name, value in {"APP_RATE": "9", "APP_API_KEY": SECRET, "APP_OUTPUT_DIR": "big", "HUB": SECRET}.items():
        monkeypatch.setenv(name, value)
    options = {"env_prefix": "APP_", "dialect": dialect}
    result = pc.sweep(pc.load(Job, write("a.yaml", "hub_token: ${oc.env:HUB}"), **options), {"rate": [2e-5, 3]})
    assert not any(SECRET in file.read_text() for file in result.write("out"))
    launched = [pc.load(Job, args=shlex.split(line), **options) for line in result.launch_lines("out")]
    assert launched == [point.config for point in result.points]
    assert (launched[1].rate, launched[1].api_key, launched[1].output_dir) == (3, SECRET, "big/sweep/rate-3")


@pytest.mark.parametrize("words", ["--references --env-vars.HF_TOKEN '${oc.env:HUB}'", "--env-prefix APP_"])
def test_prime_rl_reads_no_variables_so_their_secrets_are_refused(run, monkeypatch, words):
    monkeypatch.setenv("HUB", SECRET)
    monkeypatch.setenv("APP_ENV_VARS__HF_TOKEN", SECRET)
    outcome = run(f"sweep new.toml {words} --vary max_steps=1,2 --out out")
    assert (outcome.status, Path("out").exists(), SECRET in outcome.err) == (1, False, False)
    assert "has a secret from the environment" in outcome.err


def test_prime_rl_gets_the_other_variables_in_the_file(run, monkeypatch):
    monkeypatch.setenv("APP_MAX_STEPS", "9")
    monkeypatch.setenv("APP_SEQ_LEN", "64")
    (words,) = swept(run, "new.toml --env-prefix APP_ --vary max_steps=1")
    config = pc.load(pc.schema_for("rl", "0.8"), args=words[3:])
    assert (len(words), config.max_steps, config.seq_len) == (5, 1, 64)
