"""The server as an editor sees it. Each test starts one, so each goes through several steps."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from checkouts.conftest import RL
from server.conftest import applied, uri_of
from stacks.conftest import MINIATURES, SKYRL, VERL

pytestmark = [pytest.mark.asyncio, pytest.mark.slow]

PINNED = '[tool.prime-configs]\nrelease = "./prime-rl"\n'
PARTIAL = "# prime-configs: partial\n"
WIDE = PARTIAL + 'wandb = { name = "😀é\u2028", projct = "a" }\r\nmax_stpes = 5'


async def test_diagnostics_and_fixes_on_unsaved_text(editor, write):
    write("pyproject.toml", '[tool.prime-configs]\nrelease = "0.8"\n')
    await editor.start(trusted=False)
    first, _ = await editor.shows("a b.toml", "unknown-key", "unknown-key", text=WIDE)
    assert (str(first.range), "did you mean project" in first.message) == ("1:25-1:31", True)
    assert list((await editor.actions("a b.toml", 1, ["quickfix"])).values()) == [WIDE.replace("projct", "project")]
    assert list((await editor.actions("a b.toml", 0, ["source.fixAll"])).values()) == [
        WIDE.replace("projct", "project").replace("stpes", "steps")
    ]
    text = WIDE.replace("projct", "proj|ct")
    assert applied(WIDE, (await editor.completions("a b.toml", text))["project"].text_edit) == WIDE.replace(
        "projct", "project"
    )

    write("base.toml", PARTIAL + "[trainer]\n")
    await editor.shows("over.toml", text="# A comment\n# prime-configs: base base.toml\nmax_steps = 5\n")
    await editor.shows("base.toml", "bad-value", text=PARTIAL + "trainer.optim.lr = []\n")
    (item,) = await editor.shows("over.toml", "bad-value")
    assert (item.range.start.line, item.related_information[0].location.uri) == (1, uri_of("base.toml"))
    editor.close("base.toml")
    await editor.shows("over.toml")
    await editor.shows("base.toml")
    write("base.toml", "[oops\n")
    await editor.shows("over.toml", "syntax")

    script = "echo 😀; uv run rl @ $BASE --max-stpes 5\n"
    (item,) = await editor.shows("run.sh", "unknown-key", text=script)
    assert item.range.start.character == script.index("--") + 1
    assert script.replace("stpes", "steps") in (await editor.actions("run.sh", 0)).values()

    others = {"Cargo.toml": "[package\n", "site.toml": "[build]\nx =\n", "compose.yaml": "services: [\n"}
    others["values.yaml"] = "trainer: {}\norchestrator: {}\nstorage: {}\n"
    for name, text in (others | {"new.toml": "", "a.json": '{"a": 1}', "b.sh": "ls\n", "a.py": "x"}).items():
        await editor.shows(name, text=text)
    await editor.shows("rl.yaml", "syntax", text="trainer: {}\nmax_stpes: 1\nckpt: [\n")
    await editor.shows("broken.toml", "syntax", text="[trainer]\nx =\n")
    assert not editor.client.messages


async def test_the_editor_may_count_bytes(editor):
    await editor.start("--release", "0.8", encoding="utf-8")
    first, _ = await editor.shows("a.toml", "unknown-key", "unknown-key", text=WIDE)
    assert str(first.range) == "1:30-1:36"


async def test_a_warning_can_be_ignored_on_its_line(editor, write):
    await editor.start("--release", "0.8")
    for name, text, line in (
        ("a.toml", PARTIAL + "[trainer.optim]\nbetas1 = 7.0 # why\n", 2),
        ("b.toml", PARTIAL + "[trainer.optim]\nbetas1 = 7.0 # prime-configs: ignore dropped\n", 2),
        ("c.sh", "uv run rl @ $BASE \\\n  --trainer.optim.betas1 7 \\\n  --max-steps 5\n", 1),
    ):
        await editor.shows(name, "out-of-range", text=text)
        await editor.shows(name, text=(await editor.actions(name, line))["Ignore out-of-range on this line"])


async def test_a_checkout_gives_completions_hover_and_definitions(editor, clone, write):
    write("pyproject.toml", PINNED)
    await editor.start()

    async def offered(text, name="new.toml"):
        return set(await editor.completions(name, text))

    assert await offered(RL + "[trainer.optim]\n|") == {"type", "lr", "max_norm"}
    assert await offered(RL + 'oops\n[trainer.optim]\nmo|\ntype = "sgd"') == {"type", "lr", "momentum"}
    assert await offered(RL + "[trainer.optim]\ntype = |") == {'"adamw"', '"sgd"'}
    assert "highest" in await offered(RL + "env.taskset.|")
    assert await offered(RL.replace('counting"', "|")) == {"counting"}
    assert await offered(RL + "env.agent.harness.id = '|'") == {"null"}
    write("sgd.toml", RL + "[trainer.optim]\ntype = 'sgd'\n")
    assert "momentum" in await offered("# prime-configs: base sgd.toml\ntrainer.optim.|")
    assert await offered("uv run rl @ rl.toml --trainer.optim.|", "run.sh") == {"type", "lr", "max-norm"}
    assert await offered("uv run rl @ rl.toml \\\n --trainer.optim.type |", "run.sh") == {"adamw", "sgd"}
    assert await offered("[build]\n|", "site.toml") == set()

    shown = await editor.hover("rl.toml", RL + "[trainer.optim]\nl|r = 0.5\n")
    assert all(part in shown for part in ("The peak learning rate.", "above 0; default 1e-06", "= 0.5", "rl.toml:6"))
    assert "= 0.5" in await editor.hover("rl.toml", RL + "[trainer.optim]\nl|r = 0.5\noops = 1\n")
    shown = await editor.hover("rl.toml", RL + "[deployment]\nnum_infer_gpus = 3\n[inference]\nrep|licas = 2\n")
    assert "inference.replicas = 3" in shown and "deployment.num_infer_gpus" in shown

    assert await editor.definition("rl.toml", RL + "env.taskset.high|est = 1") == ("counting.py", "highest: int = 10")
    assert await editor.definition("new.toml", "# prime-configs: base s|gd.toml\n") == ("sgd.toml", "[trainer]")
    assert await editor.definition("run.sh", "uv run rl @ s|gd.toml\n") == ("sgd.toml", "[trainer]")


async def test_a_built_in_release_knows_its_plugins(editor):
    await editor.start("--release", "0.8", trusted=False)
    source = "[[orchestrator.train.source]]\n"
    assert "textarena" in await editor.completions("a.toml", source + 'env.taskset.id = "|"')
    assert "Wordle-v0" in await editor.completions("a.toml", source + 'env.taskset = {id = "textarena", game = "|')
    assert "hunter2" not in await editor.hover("a.toml", '[trainer]\n[env_vars]\nHF_TO|KEN = "hunter2hunter2"')


async def test_it_follows_the_settings_and_the_checkout(editor, clone, write):
    write("pyproject.toml", PINNED)
    await editor.start()
    await editor.shows("rl.toml", "unknown-key", text="brand_new = 1\n" + RL)
    clone.edit("    name: str | None = None", "    name: str | None = None\n    brand_new: int = 0")
    await editor.shows("rl.toml")
    write("pyproject.toml", PINNED + "relaese = 1\n")
    await editor.shows("rl.toml", "bad-usage")
    await editor.shows("pyproject.toml", "bad-checkout", text=PINNED.replace("prime-rl", "gone"))
    editor.type("pyproject.toml", PINNED)
    await editor.shows("rl.toml")


async def test_code_that_crashes_or_hangs_does_not_stop_it(editor, clone, write):
    write("pyproject.toml", PINNED)
    clone.on_validation("import os, time; self.max_steps == 1 and os._exit(3); self.max_steps == 2 and time.sleep(999)")
    write("own/pyproject.toml", '[tool.prime-configs]\nschema = "mine.py:Mine"\n')
    rule = "    def model_post_init(self, context):\n        print('noise'); self.steps == 1 and os._exit(3)\n"
    write("own/mine.py", f"import os, prime_configs\nclass Mine(prime_configs.BaseConfig):\n    steps: int = 0\n{rule}")
    await editor.start()
    await editor.shows("own/a.toml", "schema-failed", text="steps = 1\n")
    await editor.shows("own/a.toml", text="steps = 2\n")
    await editor.shows("rl.toml", "schema-failed", text="max_steps = 1\n" + RL)
    await editor.shows("rl.toml", text=RL)
    editor.type("rl.toml", "max_steps = 2\n" + RL)
    assert await editor.hover("../elsewhere.toml", "[trainer]\n[orchestrator]\n|") is None
    assert uri_of("rl.toml") not in editor.client.diagnostics  # It hangs, and the shutdown still has to end it.


async def test_without_trust_it_runs_nothing_of_the_workspace(editor, clone, write, tmp_path):
    ran = tmp_path / "ran"
    code = f"open({str(ran)!r}, 'w')\n"
    clone.edit("import uuid", code + "import uuid")
    clone.commit()
    clone.git("config", "core.fsmonitor", f"touch {ran}")
    for name in ("argparse", "pygls", "pydantic", "pickle", "mine", "lib/plugin", "verl/verl/trainer/main_ppo"):
        write(f"{name}.py", code)
    write("prime-rl/.venv/lib/python3/site-packages/pydantic/__init__.py", code)
    os.chmod(write("prime-rl/.venv/bin/python", f"#!/bin/sh\ntouch {ran}\n"), 0o755)
    write("pyproject.toml", PINNED + 'real-imports = true\nimport-path = ["lib"]\n')
    settings = [
        'release = "../prime-rl@HEAD"',
        'schema = "../mine.py:Mine"',
        'schema = "mine:Mine"',
        'release = "../verl"',
    ]
    for number, line in enumerate(settings):
        write(f"{number}/pyproject.toml", f"[tool.prime-configs]\n{line}\n")
    await editor.start(trusted=False)
    for folder in (".", *range(len(settings))):
        await editor.shows(f"{folder}/rl.toml", text="oops = 1\n" + RL)
        await editor.shows(f"{folder}/rl.toml", "syntax", text=RL + "oops\n")
        await editor.shows(f"{folder}/run.sh", text="uv run rl @ rl.toml --oops\n")
        assert not await editor.completions(f"{folder}/rl.toml", RL + "|")
    await editor.shows("3/a.yaml", "syntax", text="trainer: [\n")
    await editor.shows("1/own.toml", "syntax", text="lr = 1\noops\n")
    assert not ran.exists()
    assert ["--trust" in message.message for message in editor.client.messages] == [True]


@pytest.mark.parametrize(("options", "codes"), [((), ()), (("--trust",), ("unknown-key",))])
async def test_only_the_option_trusts_what_is_outside_the_workspace(editor, clone, write, monkeypatch, options, codes):
    write("pyproject.toml", PINNED)
    monkeypatch.chdir(Path(write("workspace/empty.txt", "")).parent)
    await editor.start(*options)
    await editor.shows("../rl.toml", *codes, text="oops = 1\n" + RL)


async def test_hydra_options_are_checked_through_their_config(editor, write):
    write("pyproject.toml", '[tool.prime-configs]\ndialect = "hydra"\n')
    write("conf/main.yaml", "defaults:\n  - optim: adam\n  - _self_\nsteps: 5\n")
    write("conf/optim/adam.yaml", "lr: 1\n")
    write("train.py", "import hydra\n@hydra.main(config_path='conf', config_name='main')\ndef main(config): ...\n")
    await editor.start(trusted=False)
    await editor.shows("conf/optim/adam.yaml", text="warmup: ${steps}\n")
    await editor.shows("conf/optim/adam.yaml", "bad-reference", text="warmup: ${stepz}\n")
    await editor.shows("compose.yaml", text="services:\n  a: ${HOME}\n")
    editor.close("conf/optim/adam.yaml")
    assert set(await editor.completions("run.sh", "python train.py optim.|\n")) == {"lr"}
    assert await editor.definition("run.sh", "python train.py optim.l|r=2\n") == ("adam.yaml", "lr: 1")
    assert await editor.definition("conf/main.yaml", "defaults:\n  - optim: ad|am\n") == ("adam.yaml", "lr: 1")


@pytest.mark.parametrize(
    ("stack", "name", "text", "key", "file"),
    [
        ("verl", "job.sh", f"{VERL} algorithm.adv_est|imator=grpo\n", "adv_estimator", ".yaml"),
        ("skyrl", "job.sh", f"ARGS=(\n  trainer.ep|ochs=2\n)\n{SKYRL} ${{ARGS[@]}}\n", "epochs", ".py"),
        ("maxtext", "mine.yml", "base_config: base.yml\nlearning|_rate: 0.1\n", "learning_rate", ".py"),
        ("gym", "a.yaml", "config_paths: []\na:\n  servers:\n    b:\n      entry|point: a.py\n", "entrypoint", ".py"),
    ],
    ids=["verl", "skyrl", "maxtext", "gym"],
)
async def test_each_stack_is_served(editor, stack, name, text, key, file):
    await editor.start("--release", str(MINIATURES / stack))
    await editor.shows(name, text=text.replace("|", ""))
    assert key in await editor.completions(name, text)
    assert f"{key} = " in await editor.hover(name, text)
    found, line = await editor.definition(name, text)
    assert found.endswith(file) and line.startswith(f"{key}:")
    await editor.shows(name, *["missing-key"] * 2 if stack == "gym" else ["unknown-key"], text=text.replace("|", "x"))
    await editor.shows("compose.yaml", text="services:\n  a: ${HOME}\n")


async def test_without_the_extra_it_says_what_to_install():
    program = "import sys; sys.modules['pygls'] = None; from prime_configs.commands.main import program; program()"
    done = subprocess.run([sys.executable, "-c", program, "server"], capture_output=True, text=True)
    assert (done.returncode, done.stdout, "prime-configs[server]" in done.stderr) == (1, "", True)
