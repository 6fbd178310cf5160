"""`--schema` takes the place of a release in every command."""

import sys

import pytest

STACK = '''\
import dataclasses
from typing import TypedDict

import pydantic
import ray
import yaml
from torch import nn


class Message(TypedDict):
    role: str


class Request(pydantic.BaseModel):
    messages: list[Message]


@ray.remote(num_gpus=1)
class Policy(nn.Module):
    pass


@dataclasses.dataclass
class Trainer:
    epochs: int = 1
    """Passes over the data."""
    dtype: nn.dtype = None


@dataclasses.dataclass
class Config:
    trainer: Trainer = dataclasses.field(default_factory=Trainer)
    steps: int | None = None

    def __post_init__(self):
        self.steps = self.steps or self.trainer.epochs * yaml.safe_load("10")
'''
OURS = """\
from prime_configs import BaseConfig, Follows
class Job(BaseConfig):
    size: int = 1
    other: int = 0
    __rules__ = [Follows("other", "size")]
"""
SCHEMA = "--schema stack.config:Config --import-path code"


@pytest.fixture(autouse=True)
def stack(write, monkeypatch):
    write("code/stack/config.py", STACK)
    write("code/ray/logs.txt", "A folder without code is no package.")
    write("runs/a.yaml", "trainer:\n  epochs: 3\n")
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_only_missing_packages_become_placeholders(run):
    assert run(f"show runs/a.yaml --resolved --json {SCHEMA}").json["steps"] == 30
    assert "stack" not in sys.modules and "ray" not in sys.modules


def test_overrides_need_no_file_and_no_word_of_prime_rl(run):
    assert run(f"validate {SCHEMA} trainer.epochs=20 --strict").out.startswith("command line: ok (Config, schema stack")
    status, out, _ = run(f"validate {SCHEMA} trainer.epochs=ten trainer.epoch=1")
    assert (status, "must be an integer" in out, "did you mean epochs?" in out, "prime-rl" in out) == (
        1,
        True,
        True,
        False,
    )


def test_a_folder_is_searched_for_files_with_its_keys(run, write):
    write("runs/b.toml", "stepz = 1")
    write("runs/other.yaml", "services: {}")
    out = run(f"validate runs {SCHEMA}").out
    assert "2 configs checked: 1 ok, 1 failed" in out and "other.yaml: note[skipped]" in out


def test_explain_diff_keys_and_schema_work(run):
    assert "from trainer.epochs = 3" in run(f"explain runs/a.yaml --key steps {SCHEMA}").out
    (change,) = run(f"diff {SCHEMA} --json -- trainer.epochs=2").json["changes"]
    assert (change["path"], change["effects"][0]["path"]) == ("trainer.epochs", "steps")
    assert [key["path"] for key in run(f"keys passes --json {SCHEMA}").json["keys"]] == ["trainer.epochs"]
    assert run(f"schema {SCHEMA}").json["title"] == "Config"


def test_a_project_can_name_it(run, write):
    write("pyproject.toml", "[tool.prime-configs]\nschema = 'code/stack/config.py:Config'\n")
    assert run("validate --changed runs/a.yaml").status == 0


def test_a_base_config_is_run_by_our_own_engine(run, write):
    write("job_of_ours.py", OURS)
    assert "because it follows size" in run("explain --schema job_of_ours:Job size=4 --key other").out


def test_a_base_config_that_needs_a_placeholder_stays_in_the_worker(run, write):
    write("job_with_torch.py", f"import torch\n{OURS}")
    assert run("show --schema job_with_torch.py:Job size=4 --resolved --json").json == {"size": 4, "other": 4}
    assert "must be an integer" in run("validate --schema job_with_torch.py:Job size=x").out
    assert "torch" not in sys.modules


@pytest.mark.parametrize(
    ("options", "says"),
    [
        pytest.param("--schema stack.config:Config", "with --import-path", id="module not found"),
        pytest.param("--schema stack.config:Confg --import-path code", "did you mean Config?", id="class not found"),
        pytest.param("--schema stack.config:Policy --import-path code", "is not a BaseConfig", id="no fields"),
        pytest.param("--schema stack.config", "write package.module:Class", id="no class"),
        pytest.param("--schema none.py:Config", "there is no such file", id="no file"),
        pytest.param("--schema a:B --import-path none", "no such folder to import from", id="no folder"),
        pytest.param(f"{SCHEMA} --release 0.8", "only one of the two", id="with a release"),
    ],
)
def test_a_schema_that_cannot_be_had_says_why(run, options, says):
    status, _, err = run(f"validate runs/a.yaml {options}")
    assert status != 0 and says in err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("imports", "word", "is_warned"),
    [
        pytest.param("omegaconf", "name=", True, id="empty"),
        pytest.param("omegaconf", "--name b", True, id="a flag"),
        pytest.param("omegaconf", "max-steps=1", True, id="a dash in a key"),
        pytest.param("omegaconf", "options.X-Team=a", False, id="a dash in an open table"),
        pytest.param("omegaconf", "max_steps=None", True, id="None"),
        pytest.param("omegaconf", "max_steps=null", False, id="null"),
        pytest.param("omegaconf", "name=None", False, id="None as text"),
        pytest.param("omegaconf", "options.thinks=no", True, id="a boolean of YAML's"),
        pytest.param("omegaconf", """ "name='no'" """, False, id="in quotes"),
        pytest.param("omegaconf", "name=2024_01", True, id="digits in groups"),
        pytest.param("omegaconf", "max_steps=010", True, id="octal"),
        pytest.param("omegaconf", "options={a:1}", True, id="no blank"),
        pytest.param("omegaconf", "'options={a: 1,b:2}'", True, id="no blank later on"),
        pytest.param("omegaconf", "'options={a: http://host:80}'", False, id="a colon in a value"),
        pytest.param("omegaconf", """'options={"a":"{b:1}"}'""", False, id="JSON"),
        pytest.param("omegaconf", "name={a:1}", False, id="text"),
        pytest.param("omegaconf, hydra", "name=", False, id="Hydra reads it as we do"),
        pytest.param("ray", "name=", False, id="without OmegaConf"),
    ],
)
def test_an_override_that_its_omegaconf_reads_differently_gets_a_warning(run, write, imports, word, is_warned):
    fields = "name: str = 'a'; options: dict = {}; max_steps: int | None = 1"
    write("job.py", f"import pydantic, {imports}\nclass Job(pydantic.BaseModel): {fields}")
    status, out, _ = run(f"validate --schema job.py:Job {word}")
    assert (status, "warning[launch-line]" in out) == (0, is_warned)


@pytest.mark.parametrize(
    ("program", "command", "paths"),
    [
        pytest.param("Config.from_cli_overrides(words)", "uv run --extra a -m main", ["trainer.epoch"], id="a module"),
        pytest.param("cli(Config)", "srun python3 main.py", ["trainer.epoch"], id="a script"),
        pytest.param(
            "Config.from_words(parse_known_args())", "python main.py --mode a", ["trainer.epoch"], id="own options"
        ),
        pytest.param("class Other(Config): pass", "python main.py", [], id="a program with another class"),
    ],
)
def test_a_script_has_the_launches_of_programs_that_load_the_class(run, write, program, command, paths):
    write("main.py", program)
    write("job.sh", f'{command} \\\n  steps=$STEPS trainer.epoch=2 "$@"\n')
    diagnostics = run(f"validate --json {SCHEMA} job.sh").json["results"][0]["diagnostics"]
    assert [item["path"] for item in diagnostics if item["severity"] == "error"] == paths


@pytest.mark.parametrize("quote", ["", "'"], ids=["as words", "in quotes"])
def test_a_pasted_command_is_a_launch(run, write, quote):
    write("main.py", "cli(Config)")
    assert run(f"show --json {SCHEMA} {quote}uv run --isolated -m main steps=2{quote}").json == {"steps": 2}
