"""What validation says about old keys, and that the docs say the same."""

import subprocess
import sys

import pytest
import tomli
from migrations import doc_tables
from migrations.corpus import EXAMPLES

from prime_configs import check, schema_for
from prime_configs.core.schema.fields import fields_of
from prime_configs.releases.history.revisions import revision_of
from prime_configs.releases.history.versions import steps_to


def errors(kind, release, table):
    return [item for item in check(schema_for(kind, release), table).diagnostics if item.severity == "error"]


@pytest.mark.parametrize(
    ("kind", "release", "text", "words"),
    [
        (
            "orchestrator",
            "0.5.1",
            "use_renderer = false",
            'replaced in 0.5.1: delete it; for false, write renderer = "None"',
        ),
        ("orchestrator", "0.5.1", "renderer.settings.name = 'qwen3'", "replaced in 0.5.1: it is now renderer"),
        ("orchestrator", "0.5.1", "renderer.name = 'glm5'", '= "glm5" was removed in 0.5.1: write "glm-5"'),
        ("orchestrator", "0.5.1", "train.sampling.temperature = 'None'", "delete it"),
        ("orchestrator", "0.8", "env = []", "it is now train.source"),
        ("orchestrator", "0.8", "renderer_pool_size = 2", "removed in 0.8.0: delete it; the renderer pool"),
        ("orchestrator", "0.8", "eval = { source = [{ legacy.id = 'a', max_turns = 1 }] }", "eval.source.0.env.agent"),
        ("sft", "0.8", "renderer = 'None'", "always does the tokenizing"),
        ("rl", "0.8", "trainer.model.attn = 'fa4'\n[orchestrator]", 'write "flash_attention_4"'),
        ("env-server", "0.5.1", "toml_files = ['a']", "its own @"),
    ],
)
def test_says_what_replaced_it_since_when_and_how_to_migrate(kind, release, text, words):
    (error,) = errors(kind, release, tomli.loads(text))
    assert error.code == "old-key"
    assert words in error.message
    assert error.fix.migrate_to == release


def test_no_old_key_is_called_merely_unknown():
    found = [error for example in EXAMPLES for error in errors(example.kind, example.target, example.old)]
    unknown = [error for error in found if "not a known key" in error.message or error.code == "other-release"]
    # A hyphen is answered with the key that was meant.
    assert [error.message for error in unknown if "-" not in error.path] == []


def test_a_key_that_is_old_elsewhere_is_just_unknown():
    assert [error.code for error in errors("inference", "0.8", {"use_renderer": True})] == ["unknown-key"]


def test_the_backends_on_offer_are_those_of_the_schema():
    advice = next(step.outcome("pplx") for step in steps_to(revision_of("0.5.1")) if "pplx" in step.old_values)
    choices = fields_of(schema_for("inference")).keys["all2all_backend"].shape.choices
    assert advice.split('"')[1::2] == list(choices)


def test_a_valid_config_loads_no_table_of_old_keys(tmp_path):
    (tmp_path / "orch.toml").write_text("group_size = 2\n[model]\nname = 'Qwen/Qwen3-4B'\n")
    script = (
        "import sys; from prime_configs.commands.main import main; assert main(['validate', 'orch.toml']) == 0;"
        "print([name for name in sys.modules if {'old_keys', 'upgrading', 'migrations'} & {*name.split('.')}])"
    )
    run = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert run.stdout.splitlines()[-1] == "[]"


def test_the_docs_have_the_current_tables():
    assert doc_tables.PAGE.read_text(encoding="utf-8") == doc_tables.page(), "run tests/migrations/doc_tables.py"
