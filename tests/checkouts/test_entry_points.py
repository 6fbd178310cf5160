"""Whole launches against a checkout, which may have entry points of its own."""

from pathlib import Path

import pytest

LATER_INFERENCE = """\
class Vllm(BaseConfig):
    tensor_parallel_size: int = 1
class Server(BaseConfig):
    vllm: Vllm = Vllm()
"""


@pytest.fixture(autouse=True)
def with_a_program_of_its_own(clone):
    clone.edit("evals = ", "score-all = ", "pyproject.toml")


@pytest.mark.parametrize(
    "launch",
    ["uv run score-all --nope 1", "'A=1 uv run score-all --nope 1'", "job.sh", "--changed job.sh"],
    ids=["pasted", "quoted", "in a script", "in the hook"],
)
def test_it_settles_the_kind(launch, run, write):
    write("pyproject.toml", "[tool.prime-configs]\nrelease = './prime-rl'\n")
    write("job.sh", "srun uv run score-all --nope 1\n")
    (result,) = run(f"validate --json {launch}").json["results"]
    assert result["kind"] == "score-all"
    assert "nope" in [item["path"] for item in result["diagnostics"]]


def test_a_built_in_release_does_not_know_it(run):
    assert "runs none of prime-rl's entry points" in run("validate --release 0.8 uv run score-all --nope 1").err


def test_a_flag_is_checked_by_name_when_only_the_shell_knows_its_value(run, write):
    write("job.sh", "uv run rl @ rl.toml --trainer.optim.lrr $RATE --orchestrator.batch-size $SIZE\n")
    (result,) = run("validate job.sh --release ./prime-rl --json").json["results"]
    assert [item["path"] for item in result["diagnostics"] if item["severity"] == "error"] == ["trainer.optim.lrr"]


def test_a_flag_below_a_table_that_was_rewritten_is_respelt(clone, run):
    clone.edit("class RLConfig", LATER_INFERENCE + "class RLConfig")
    clone.edit("inference: InferenceConfig", "inference: Server")
    told = run("validate --release ./prime-rl @ rl.toml --inference.parallel.tp 2").out
    assert "write --inference.vllm.tensor-parallel-size in its place" in told


def test_the_loader_lists_the_flags_of_a_class_only_once(clone, run, write):
    listing = "listed = []\ndef _find_flag_paths(cls, above=None):\n    listed.append(cls)\n    return len(listed)\n"
    calls = "    assert _find_flag_paths(cls) == 1 < _find_flag_paths(cls, above=[])\n"
    header = "def cli(cls, *, args):\n"
    clone.edit(header, listing + header + calls, "deps/pydantic-config/src/pydantic_config/__init__.py")
    write("other.toml", "max_steps = 3\n" + Path("rl.toml").read_text())
    assert run("validate rl.toml other.toml --release ./prime-rl").status == 0
