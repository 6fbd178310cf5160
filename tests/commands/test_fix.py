"""`validate --fix` and `--diff`, and the edits behind them."""

import codecs
import io
import os
from pathlib import Path

import pytest

from prime_configs import Checker
from prime_configs.checking.fixing import fix_all
from prime_configs.core.errors.spelling import is_slip

RL = '[trainer]\n[[orchestrator.train.source]]\nenv.taskset.id = "a"\n[inference]\n'
SCHEMA = """
from dataclasses import dataclass, field
from typing import Literal

@dataclass
class Optim:
    lr: float = 0.1
    kind: Literal["adamw", "cosine"] = "adamw"

@dataclass
class Config:
    epochs: int = 1
    fix: bool = False
    optim: Optim = field(default_factory=Optim)
"""


def text_of(name):
    return Path(name).read_bytes().decode()


def edits_in(outcome):
    found = (item for result in outcome.json["results"] for item in result["diagnostics"])
    return [(edit["title"], edit["safe"]) for item in found for edit in item["edits"]]


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.toml", "max_step = 5  # é 😀\n", "max_steps = 5  # é 😀\n"),
        ("a.toml", "'max_step' = 5", "'max_steps' = 5"),
        ("a.toml", "[optm]\r\nlrr = 1e-5\r\ntype = 'adamww'\r\n", "[optim]\r\nlr = 1e-5\r\ntype = 'adamw'\r\n"),
        ("a.toml", "optm.lr = 1e-5\noptm . max_nrom = 1\n", "optim.lr = 1e-5\noptim . max_norm = 1\n"),
        ("a.toml", "[modle]\n[optim]\n[modle.ac]\n", "[model]\n[optim]\n[model.ac]\n"),
        ("a.toml", "[model]\ncp = 1\n[modle.ac]\n", "[model]\ncp = 1\n[model.ac]\n"),
        ("a.toml", "model = { name = '😀', seqLen = 8 }\n", "model = { name = '😀', seq_len = 8 }\n"),
        ("a.yaml", "# c\noptm:\n  lrr: 0.001  # d\n  type: adamww\n", "# c\noptim:\n  lr: 0.001  # d\n  type: adamw\n"),
        ("a.json", '{"optm": {"lrr": 1e-5,  "type":"adamww"}}', '{"optim": {"lr": 1e-5,  "type":"adamw"}}'),
    ],
)
def test_typos_are_mended_and_all_else_stays(run, write, name, before, after):
    outcome = run(f"validate {write(name, before)} --kind trainer --release 0.8 --fix")
    assert (outcome.status, text_of(name)) == (0, after)
    assert f"{name}:" in outcome.out.partition("fixed: Change")[0]


@pytest.mark.parametrize(
    "text",
    [
        "max_step = 5\nmax_steps = 7\n",
        "[optm]\nlr = 1e-5\n[optim]\nmax_norm = 1\n",
        "lr = 1e-5\n",
        "optim.learning_rate = 1e-5\n",
        "optim.type = 'adam'\n",
        "model.attn = 'flash_attention_9'\n",
        "max_steps = '1,000'\n",
    ],
)
def test_what_needs_a_person_is_left(run, write, text):
    outcome = run(f"validate {write('a.toml', text)} --kind trainer --release 0.8 --fix")
    assert (outcome.status, text_of("a.toml")) == (1, text)


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        *[("grad_offload", "param_offload"), ("qwen3-9b", "qwen3-8b"), ("qwen3-17b", "qwen3-1.7b"), ("top_k", "top_p")],
        *[("min_tokens", "max_tokens"), ("float16", "bfloat16"), ("sync", "async"), ("gspo", "grpo"), ("dp", "ddp")],
        *[("rl", "lr"), ("beta", "beta1"), ("tp_size", "etp_size"), ("use_kl", "use_kl_loss")],
    ],
)
def test_a_near_name_with_its_own_meaning_is_no_slip(typed, name):
    for is_key in (True, False):
        assert not is_slip(typed, name, is_key=is_key)
        assert not is_slip(name, typed, is_key=is_key)


def test_a_slip_for_two_names_is_a_choice(run, write):
    write("s.py", "from pydantic import BaseModel\nclass C(BaseModel, extra='forbid'):\n  rate: int=1\n  rank: int=1\n")
    write("s.py", text_of("s.py") + "  rant: int=1\n")
    ((_, safe),) = edits_in(run(f"validate {write('a.toml', 'ran = 1')} --schema s.py:C --json"))
    assert not safe


def test_two_typos_do_not_become_one_key(run, write):
    write("a.json", '{\n"max_step": 5,\n"max_stepss": 6\n}')
    assert run("validate a.json --kind trainer --release 0.8 --fix").status == 1
    assert text_of("a.json").count('"max_steps"') == 1


def test_an_old_key_moves_with_its_comment(run, write):
    write("b.toml", "rollouts_per_example = 8  # per problem\n\n[sampling]\n# hot\ntemperature = 1.5\n")
    run("validate b.toml --kind orchestrator --release 0.8 --fix")
    assert text_of("b.toml") == "group_size = 8  # per problem\n\n[train.sampling]\n# hot\ntemperature = 1.5\n"


def test_a_misplaced_key_has_a_choice_for_each_place(write):
    write("a.toml", f"lr = 1e-5  # slow\n{RL}")
    with Checker(release="0.8") as checker:
        edits = checker.check("a.toml")[0].diagnostics[0].edits
    assert [edit.title for edit in edits] == [f"Change lr to {part}.optim.lr" for part in ("trainer", "orchestrator")]
    lines = text_of("a.toml").splitlines(keepends=True)
    for change in reversed(edits[0].changes):
        lines[change.line - 1 : change.end_line - 1] = [change.text]
    assert "".join(lines) == RL.replace("[trainer]\n", "[trainer]\n[trainer.optim]\nlr = 1e-5  # slow\n")


def test_the_sizes_that_work_are_choices(run, write):
    write("a.toml", f"deployment.num_train_gpus = 4\n{RL}[trainer.model]\nname = 'Qwen/Qwen3-30B-A3B'\nep = 3\n")
    edits = edits_in(run("validate a.toml --release 0.8 --json"))
    assert edits[:2] == [("Change 3 to 2", False), ("Change 3 to 4", False)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_the_encoding_the_mode_and_a_link_stay(run, write, encoding):
    write("real.toml", "\ufeffmax_step = 5\n".encode(encoding))
    os.chmod("real.toml", 0o640)
    os.symlink("real.toml", "a.toml")
    run("validate a.toml real.toml --kind trainer --release 0.8 --fix")
    assert codecs.decode(Path("real.toml").read_bytes(), encoding) == "\ufeffmax_steps = 5\n"
    assert (os.path.islink("a.toml"), os.stat("real.toml").st_mode & 0o777) == (True, 0o640)


def test_no_file_changes_if_one_cannot(run, write):
    for name in ("a.toml", "b.toml"):
        write(name, "max_step = 5\n")
    os.chmod("b.toml", 0o444)
    outcome = run("validate a.toml b.toml --kind trainer --release 0.8 --fix")
    assert (outcome.status, text_of("a.toml")) == (1, "max_step = 5\n")
    assert "b.toml: error[unwritable-file]" in outcome.out + outcome.err


def test_diff_writes_nothing_and_masks_secrets(run, write):
    script = "export HF_TOKEN=hf_abcdefghijklmnopqrstuvwx\nuv run rl @ new.toml --max-step 5\n"
    outcome = run(f"validate {write('job.sh', script)} --release 0.8 --diff")
    assert (outcome.status, text_of("job.sh")) == (1, script)
    assert "+uv run rl @ new.toml --max-steps 5" in outcome.out
    assert "abcdefgh" not in outcome.out
    data = run("validate job.sh --release 0.8 --diff --json").json
    assert data["fixed"] == [{"file": "job.sh", "line": 2, "title": "Change max_step to max_steps"}]
    assert run("validate new.toml --release 0.8 --diff").status == 0


def test_standard_input_cannot_be_fixed(run, write, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("max_step = 5"))
    assert run("validate - --fix").status == 2
    assert run(f"validate --stdin-filename {write('a.toml', 'max_step = 6')} --fix").status == 2
    assert text_of("a.toml") == "max_step = 6"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "rl @ new.toml --trainer.optm.lr $A --trainer.optm.max-nrom 2",
            "--trainer.optim.lr $A --trainer.optim.max-norm 2",
        ),
        ("rl @ new.toml --max_step=5", "--max_steps=5"),
        ("rl @ new.toml --no-wandbb", "--no-wandb"),
        ('rl @ new.toml --trainer.optim.type "adamww"', '--trainer.optim.type "adamw"'),
        ('A=(--max-step 5)\nrl @ new.toml "${A[@]}"', "A=(--max-steps 5)"),
        ("P=trainer.optm\nrl @ new.toml --$P.lr 1e-5", "P=trainer.optim\nrl @ new.toml --$P.lr"),
        ("T=${T:-adamww}\nrl @ new.toml --trainer.optim.type $T", "T=${T:-adamw}"),
        ("W=step\nrl @ new.toml --max-$W 5", "W=step\nrl @ new.toml --max-$W 5"),
        ("rl @ new.toml --max-step 5 --max-steps 6", "--max-step 5 --max-steps 6"),
        ("rl @ new.toml --max-step 5 --wandb.name max-step", "--max-steps 5 --wandb.name max-step"),
    ],
)
def test_a_flag_is_edited_where_it_is_written_or_not_at_all(run, write, before, after):
    script = write("job.sh", before.replace("rl @", "uv run rl @") + "\n")
    run(f"validate {script} --release 0.8 --fix")
    assert after.replace("rl @", "uv run rl @") in text_of(script)


def test_an_edit_that_harms_another_launch_is_dropped(run, write):
    write("a/pyproject.toml", "[tool.prime-configs]\nschema = 'a.py:C'\n")
    write("b/pyproject.toml", "[tool.prime-configs]\nschema = 'b.py:C'\n")
    for name, key in (("a", "epochs"), ("b", "epoch")):
        fields = f"class C(BaseModel, extra='forbid'):\n  {key}: int = 1\n  seed: int = 1\n"
        write(f"{name}/{name}.py", f"from pydantic import BaseModel\n{fields}")
        write(f"{name}/run.toml", "# prime-configs: base ../base.toml\n")
    write("base.toml", "epoch = 2\nseeed = 3\n")
    assert run("validate a/run.toml b/run.toml --fix").status == 1
    assert text_of("base.toml") == "epoch = 2\nseed = 3\n"


def test_a_key_of_an_open_table_is_mended_only_if_the_launch_stays_sound(run, write):
    write("s.py", "from pydantic import BaseModel\nclass C(BaseModel, extra='allow'):\n  temperature: float = 1\n")
    for value, key in (("0.5", "temperature"), ("'hot'", "temperatur")):
        assert run(f"validate {write('a.toml', f'temperatur = {value}')} --schema s.py:C --fix").status == 0
        assert text_of("a.toml") == f"{key} = {value}"


def test_a_schema_gets_edits_and_keeps_a_key_named_fix(run, write):
    write("a.yaml", "epoch: 2\noptim: {lrr: 0.5, kind: cosin}\n")
    assert run(f"validate a.yaml --schema {write('s.py', SCHEMA)}:Config --fix").status == 1
    assert text_of("a.yaml").startswith("epoch: 2")
    assert run(f"validate a.yaml --schema {write('t.py', SCHEMA.replace('fix', 'other'))}:Config --fix").status == 0
    assert text_of("a.yaml") == "epochs: 2\noptim: {lr: 0.5, kind: cosine}\n"


def test_hydras_overrides_and_options_are_mended(run, write):
    write("main.py", "import hydra\n@hydra.main(config_path='conf', config_name='main')\ndef main(cfg): ...\n")
    write(
        "conf/main.yaml",
        "defaults:\n  - engine: megatrn  # big\n  - _self_\ntrainer: {epochs: 1, param_offload: true}\n",
    )
    for name in ("megatron", "torchtitan"):
        write(f"conf/engine/{name}.yaml", "size: 1\n")
    assert run("validate conf/main.yaml --dialect hydra --fix").status == 0
    assert "- engine: megatron  # big" in text_of("conf/main.yaml")

    write("job.sh", "python main.py engine=torchtitna traner.epoch=$E trainer.grad_offload=true\n")
    assert run("validate job.sh --dialect hydra --fix").status == 1
    assert text_of("job.sh") == "python main.py engine=torchtitan trainer.epochs=$E trainer.grad_offload=true\n"


def test_gyms_source_is_mended(run, write):
    write("a.yaml", "policy: {size: 1}\njudge:\n  _copy: polcy\n")
    assert run("validate a.yaml --dialect gym --fix").status == 0
    assert "_copy: policy\n" in text_of("a.yaml")


@pytest.mark.parametrize("base", ["vendor/base.toml", "venv/site-packages/tool/base.toml"])
def test_a_file_that_is_not_the_users_is_not_edited(run, write, base):
    write(base, "max_step = 5\n")
    write("a.toml", f"# prime-configs: base {base}\noptim.lrr = 1e-5\n")
    assert run("validate a.toml --kind trainer --release 0.8 --exclude vendor --fix").status == 1
    assert (text_of(base), "optim.lr =" in text_of("a.toml")) == ("max_step = 5\n", True)


def test_fix_all_gives_texts_and_writes_nothing(write):
    texts = {"unsaved.toml": "max_step = 5\n"}
    with Checker(release="0.8", kind="trainer") as checker:
        fixed = fix_all(lambda edited: checker.check("unsaved.toml", texts=texts | edited), texts.__getitem__)
    assert (fixed.texts, fixed.results[0].ok) == ({"unsaved.toml": "max_steps = 5\n"}, True)
    assert not os.listdir()


def test_migrate_rewrites_a_scripts_old_flags_with_its_config(run, write):
    script = 'F=(--orchestrator.rollouts-per-example "$N")\nuv run rl @ old.toml "${F[@]}"  # go\n'
    write("job.sh", script)
    assert run("migrate job.sh --to 0.8 --check").status == 1
    assert run("migrate job.sh --to 0.8 --write").status == 0
    assert text_of("job.sh") == script.replace("rollouts-per-example", "group-size")
    assert run("validate job.sh --release 0.8").status == 0
    assert run("migrate job.sh --to 0.8 --check").status == 0


@pytest.mark.parametrize("flag", ["--trainer.model.fp8", "--max-step 5"])
def test_a_flag_that_needs_a_decision_holds_back_its_script_and_config(run, write, flag):
    write("job.sh", f"uv run rl @ old.toml --orchestrator.rollouts-per-example 8 {flag}\n")
    before = text_of("job.sh"), text_of("old.toml")
    assert run("migrate job.sh --to 0.8 --write").status == 1
    assert (text_of("job.sh"), text_of("old.toml")) == before


def test_a_folders_script_counts_only_with_old_flags(run, write):
    write("job.sh", "uv run rl @ new.toml --orchestrator.rollouts-per-example 8\n")
    write("other.sh", "echo 'open\n")
    write("typo.sh", "uv run rl @ new.toml --max-step 8\n")
    results = run("migrate . --to 0.8 --write --json").json["results"]
    assert [Path(result["file"]).name for result in results if result["file"].endswith(".sh")] == ["job.sh"]
    assert "group-size" in text_of("job.sh")
