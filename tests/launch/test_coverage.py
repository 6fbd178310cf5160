"""Whatever can be checked is, and the rest is named."""

import pytest

from prime_configs import Checker, check, schema_for
from prime_configs.releases.v0_8.renderers import DefaultRendererConfig

BASE = """\
model.name = "Qwen/Qwen3-30B-A3B"
[trainer]
[orchestrator]
group_size = 8
[[orchestrator.train.source]]
env.taskset.id = "gsm8k-v1"
[inference]
parallel.tp = 4
"""
NODES = '[deployment]\ntype = "multi_node"\nnum_train_nodes = 2\nnum_infer_nodes = 1\n[slurm]\n'
SFT = '[model]\nname = "Qwen/Qwen3-0.6B"\n[data]\ntype = "fake"\n'


@pytest.fixture(autouse=True)
def files(write):
    write("rl.toml", BASE + NODES)
    write("sft.toml", SFT)


def result_of(*words, **settings):
    [result] = Checker(**{"release": "0.8", "gpu": "H200"} | settings).check(*words)
    return result


def warned(result):
    return [item.path for item in result.diagnostics if item.severity == "warning"]


def left_out(result):
    return [item.what for item in result.not_checked]


def test_a_known_model_on_a_named_card_leaves_nothing_out(run):
    status, out, _ = run("validate rl.toml sft.toml --gpu H200 --complete")
    assert (status, "not checked" in out) == (0, False)


@pytest.mark.parametrize(
    ("flags", "what", "remedy"),
    [
        ("", "memory", "--gpu"),
        ("--gpu H100 --model.name example/unheard-of", "the model's shape", "--model-config"),
        ("--gpu 80 --model.quantization.type mxfp8", "mxfp8 on the card", "--gpu"),
        ("--gpu H100 --slurm.template-path mine.j2", "the job script", "template"),
        ("--gpu H100 --partial", "the run", "base"),
    ],
)
def test_what_is_left_out_is_on_the_line_in_json_and_fails_complete(run, flags, what, remedy):
    line = f"validate --kind sft @ sft.toml {flags}"
    status, out, _ = run(line)
    assert (status, out.rpartition("; ")[2]) == (0, f"not checked: {what}\n")
    [entry] = run(f"{line} --json").json["results"][0]["not_checked"]
    assert (entry["what"], remedy in entry["why"]) == (what, True)
    status, out, _ = run(f"{line} --complete")
    assert (status, "failed under --complete" in out, entry["why"] in out) == (1, True, True)


def test_complete_is_a_setting_and_a_keyword(run, write):
    assert not result_of("sft.toml", gpu=None, complete=True).ok
    write("pyproject.toml", "[tool.prime-configs]\ncomplete = true\n")
    assert (run("validate sft.toml").status, run("validate sft.toml --no-complete").status) == (1, 0)


def test_a_schema_with_a_key_named_complete_keeps_its_flag(run, write):
    write("mine.py", "from pydantic import BaseModel\nclass Job(BaseModel):\n    complete: int = 0\n")
    assert run("validate --schema mine.py:Job --complete 3").status == 0
    assert "complete" in run("validate --schema mine.py:Job --complete soon").out


def test_silencing_a_note_does_not_make_it_checked(write):
    write("rl.toml", BASE.replace('"gsm8k-v1"', '"mine"\nenv.taskset.level = 1') + NODES)
    result = result_of("rl.toml", ignore="unchecked")
    assert (result.diagnostics, left_out(result)) == ((), ["plugins' keys"])


def test_an_unknown_model_leaves_the_other_checks_on():
    flags = ("--model.name", "example/unheard-of", "--orchestrator.renderer.name", "default", "--trainer.model.cp", "3")
    result = result_of("@", "rl.toml", *flags)
    assert (warned(result), left_out(result)) == (["trainer.model.cp"], ["the model's shape"])


def test_an_overlay_on_a_partial_base_is_a_run_if_the_merge_is_whole(write):
    write("base.toml", "# prime-configs: partial\n" + BASE)
    overlay = f"# prime-configs: base base.toml\n{NODES}[trainer.model]\nep = 3\n"
    write("run.toml", overlay)
    assert (warned(result_of("run.toml")), left_out(result_of("run.toml"))) == (["trainer.model.ep"], [])
    assert left_out(result_of("base.toml")) == ["the run"]

    write("run.toml", "# prime-configs: partial\n" + overlay)
    assert (warned(result_of("run.toml")), left_out(result_of("run.toml"))) == ([], ["the run"])
    write("run.toml", overlay)
    write("base.toml", "# prime-configs: partial\n[inference]\n")
    assert (result_of("run.toml").ok, left_out(result_of("run.toml"))) == (True, ["the run"])


@pytest.mark.parametrize(
    ("flags", "keys"),
    [
        ('--wandb.name "$1" --trainer.model.ep 3', ["trainer.model.ep"]),
        ('--trainer.optim.lr "$LR" --trainer.model.ep 3', ["trainer.model.ep"]),
        ('--deployment.num-train-nodes "$N" --trainer.model.ep 3', []),
        ('--deployment.num-train-nodes "$N" --trainer.optim.lr 5', ["trainer.optim.lr"]),
        ('--orchestrator.group-size 7 --orchestrator.batch-size "$B" --trainer.optim.lr 5', ["trainer.optim.lr"]),
        # These reach the checks only through keys that prime-rl derives from them.
        ('--seq-len "$L" --orchestrator.train.sampling.max-completion-tokens 4096', []),
        (
            "--seq-len 2048 --orchestrator.train.sampling.max-completion-tokens 4096",
            ["orchestrator.train.sampling.max_completion_tokens"],
        ),
        ('--model.name "$M" --inference.enable-expert-parallel --inference.parallel.dp 2', []),
        ('--trainer.optim.type "$O" --trainer.optim.lr 5', []),
        ('--orchestrator.train.source.0.env.taskset.id "$T" --trainer.model.ep 3', ["trainer.model.ep"]),
    ],
)
def test_a_value_that_only_the_shell_knows_switches_off_the_checks_that_read_it(write, flags, keys):
    write("job.sh", f"uv run rl @ rl.toml {flags}\n")
    result = result_of("job.sh")
    assert (result.ok, warned(result)) == (True, keys)
    assert bool(result.not_checked) == ("$" in flags)


def test_check_gives_the_cautions_of_an_overlay_and_of_a_section_by_itself():
    overlay = check(schema_for("rl", "0.8"), {"inference": {"gpu_memory_utilization": 90}}, partial=True)
    assert [item.path for item in overlay.diagnostics] == ["inference.gpu_memory_utilization"]
    assert [item.path for item in check(DefaultRendererConfig, {"tool_parser": "hermes"}).diagnostics] == [
        "tool_parser"
    ]
