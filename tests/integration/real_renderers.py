"""Our renderer configs against the real `renderers` package and a real tokenizer.

`.ci/renderers` runs this once for each release. The file's name keeps a plain `pytest` from collecting it.
"""

import importlib.metadata
import subprocess
import sys
from typing import Literal, get_args

import pytest
import renderers
from pydantic import TypeAdapter
from renderers import base
from transformers import AutoTokenizer

from prime_configs import ConfigError, check, create_renderer, schema_for
from prime_configs.releases import RELEASES

RELEASE, OTHER_RELEASE = {"0.1.8.dev28": ("0.5.1", "0.8"), "0.1.9": ("0.8", "0.5.1")}[
    importlib.metadata.version("renderers")
]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
CHAT = [{"role": "user", "content": "What is 2 + 2?"}]

ours = RELEASES[RELEASE].module("renderers")
VARIANTS = ours.AutoRendererConfig.variants()
REAL = TypeAdapter(renderers.RendererConfig)


@pytest.fixture(scope="module")
def tokenizer():
    return AutoTokenizer.from_pretrained(MODEL)


def variations(cls):
    """The default, and each key with each value of its type that is worth a try."""
    yield cls()
    for key, field in cls.model_fields.items():
        alternatives = get_args(field.annotation) or [field.annotation]
        for kind in alternatives:
            examples = {bool: [True, False], int: [7], str: ["text"], type(None): [None]}
            for value in [kind] if isinstance(kind, str) else examples.get(kind, get_args(kind)):
                yield cls(**{key: value})


def test_both_have_the_same_variants_and_models():
    union = get_args(get_args(renderers.RendererConfig)[0])
    assert VARIANTS.keys() == {cls.model_fields["name"].default for cls in union}
    assert dict(ours.AutoRendererConfig.__models__) == base.MODEL_RENDERER_MAP


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_validates_with_equal_values(name):
    for config in variations(VARIANTS[name]):
        real = REAL.validate_python(config.model_dump(exclude_unset=True) | {"name": name})
        assert real.model_dump() == config.model_dump()


@pytest.mark.parametrize("name", VARIANTS)
def test_the_same_keys_go_to_the_chat_template(name):
    passed = {key for config in variations(VARIANTS[name]) for key in config.chat_template_kwargs()}
    assert passed == REAL.validate_python({"name": name}).template_field_names()


@pytest.mark.parametrize("name", ["default", "auto"])
def test_a_chat_renders(name, tokenizer):
    rendered = create_renderer(VARIANTS[name](), tokenizer).render_ids(CHAT, add_generation_prompt=True)
    assert tokenizer.decode(rendered) == tokenizer.apply_chat_template(CHAT, tokenize=False, add_generation_prompt=True)


def test_a_loaded_run_gives_its_renderer(tokenizer):
    orchestrator = {"renderer": {"name": "default", "greeting": "hello"}}
    report = check(schema_for("rl", RELEASE), {"model": {"name": MODEL}, "trainer": {}, "orchestrator": orchestrator})
    renderer = create_renderer(report.config, tokenizer)
    assert renderer.config.model_extra == {"greeting": "hello"}
    assert "2 + 2" in tokenizer.decode(renderer.render_ids(CHAT))


def test_an_option_of_another_release_is_refused_only_if_it_is_used(tokenizer):
    other = RELEASES[OTHER_RELEASE].module("renderers")
    assert create_renderer(other.DefaultRendererConfig(), tokenizer).render_ids(CHAT)
    option = {"thinking_retention": "all"} if OTHER_RELEASE == "0.8" else {"preserve_all_thinking": True}
    with pytest.raises(ConfigError, match=f"refuses {next(iter(option))}"):
        create_renderer(other.Qwen3RendererConfig(**option), tokenizer)


def test_a_custom_variant_goes_to_the_class_registered_for_it(tokenizer, monkeypatch):
    class Mine(ours.BaseRendererConfig):
        name: Literal["mine"] = "mine"

    with pytest.raises(ConfigError, match='cannot make the renderer "mine"'):
        create_renderer(Mine(), tokenizer)
    monkeypatch.setitem(base.RENDERER_REGISTRY, "mine", lambda tokenizer, config: config)
    assert create_renderer(Mine(), tokenizer) == Mine()


VALIDATE = """
import sys
from prime_configs import create_renderer
from prime_configs.commands.main import main

try:
    status = main(["validate", *sys.argv[1:]])
finally:
    assert not {"transformers", "renderers", "numpy"} & sys.modules.keys()
sys.exit(status)
"""


def test_validating_imports_none_of_it(tmp_path):
    (tmp_path / "rl.toml").write_text('[trainer]\n[orchestrator.renderer]\nname = "qwen3"\n')
    subprocess.run([sys.executable, "-c", VALIDATE, tmp_path / "rl.toml", "--release", RELEASE], check=True)
