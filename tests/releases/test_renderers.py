"""The renderer union, `auto`, and what a loaded config says about its renderer."""

import pytest
from pydantic import TypeAdapter, ValidationError
from releases.cases import BOTH, NEW, OLD, VLM, bad, cases, ok, report_on, warns

from prime_configs import Qwen3RendererConfig, Qwen3VLRendererConfig, RendererConfig, resolve_renderer
from prime_configs.releases import RELEASES

DEFAULT = 'renderer.name = "default"'


@cases(
    BOTH,
    "a renderer is a table with a known name, and only its own keys",
    bad("renderer = {}", "renderer"),
    bad('renderer = "qwen3"', "renderer"),
    bad('renderer.name = "glm5"', "renderer.name"),
    bad('renderer = {name = "qwen3", add_vision_id = true}', "renderer.add_vision_id"),
    bad('renderer = {name = "auto", colour = 1}; tokenizer.chat_template = "t"', "renderer.colour"),
    "auto needs a known model or tokenizer",
    ok('model.name = "Qwen/Qwen3-8B"', {"renderer.name": "auto"}),
    bad('model.name = "qwen/qwen3-8b"', "model.name"),
    bad('model.name = "x"', "model.name"),
    ok('model.name = "x"; tokenizer.name = "Qwen/Qwen3-8B"'),
    bad('model.name = "x"; tokenizer.name = ""', "model.name"),
    "a named renderer should be the model's",
    ok('model.name = "x"; renderer.name = "glm-5"'),
    warns('renderer.name = "glm-5"', "mismatch renderer.name"),
    "a vision model needs a vision renderer",
    warns(f"model.vlm = {VLM}", "mismatch model.vlm"),
    ok(f'model.vlm = {VLM}; model.name = "Qwen/Qwen3-VL-4B-Instruct"'),
    "only the default renderer uses a chat template",
    warns('tokenizer.chat_template = "t"', "no-effect tokenizer.chat_template"),
    ok(f'tokenizer.chat_template = "t"; {DEFAULT}'),
    "the default renderer takes any key, and warns of slips",
    ok(f'{DEFAULT}; renderer.n = "1"; renderer.off = "None"', {"renderer.n": "1", "renderer.off": None}),
    warns(f'{DEFAULT}; renderer.tool_praser = "glm"', "near-miss renderer.tool_praser"),
    warns(f'{DEFAULT}; renderer.tool_parser = "hermes"', "fails-at-launch renderer.tool_parser"),
    ok(f'{DEFAULT}; renderer.tool_parser = "glm"; renderer.reasoning_parser = "think"'),
    "an option that the template ignores gives a warning",
    warns(
        'model.name = "x"; renderer = {name = "kimi-k2", enable_thinking = false}',
        "no-effect renderer.enable_thinking",
    ),
)
def test_a_renderer_has_to_fit_the_model(case):
    case.verify("orchestrator")


@cases(
    OLD,
    "None has a capital, and newer models are unknown",
    bad('renderer = "none"', "renderer"),
    bad('model.name = "tencent/Hy3"', "model.name"),
    "not every renderer can preserve thinking",
    warns(f"{DEFAULT}; renderer.preserve_all_thinking = true", "fails-at-launch renderer.preserve_all_thinking"),
    warns(
        'model.name = "x"; renderer = {name = "kimi-k2", preserve_all_thinking = true}',
        "no-effect renderer.preserve_all_thinking",
    ),
)
def test_renderers_in_the_old_release(case):
    case.verify("orchestrator")


@cases(
    NEW,
    "a renderer is required, and more models are known",
    bad('renderer = "None"', "renderer"),
    ok('model.name = "tencent/Hy3"'),
    ok('renderer.name = "prime-qwen3"'),
    "thinking_retention replaces preserve_all_thinking",
    bad(f"{DEFAULT}; renderer.preserve_all_thinking = false", "renderer.preserve_all_thinking"),
    warns(f'{DEFAULT}; renderer.thinking_retention = "all"', "fails-at-launch renderer.thinking_retention"),
    ok('model.name = "x"; renderer = {name = "kimi-k2", thinking_retention = "tool_cycle"}'),
    ok('model.name = "x"; renderer = {name = "hy3", thinking_retention = "all", preserved_thinking = "None"}'),
)
def test_renderers_in_the_new_release(case):
    case.verify("orchestrator")


@pytest.mark.parametrize(
    ("name", "switch", "keeps_all"),
    [
        ("qwen3.6", "preserve_thinking", True),
        ("hy3", "preserved_thinking", True),
        ("glm-5", "clear_thinking", False),
        ("glm-5.1", "clear_thinking", False),
        ("gpt-oss", "auto_drop_analysis", False),
        ("nemotron-3", "truncate_history_thinking", False),
        ("nemotron-3-ultra", "truncate_history_thinking", False),
    ],
)
def test_a_written_switch_agrees_with_thinking_retention(name, switch, keeps_all):
    validate = TypeAdapter(RELEASES["0.8"].module("renderers").RendererConfig).validate_python
    for retention, agreeing in (("all", keeps_all), ("tool_cycle", not keeps_all)):
        table = {"name": name, "thinking_retention": retention}
        assert validate(table).thinking_retention == retention
        assert getattr(validate(table | {switch: agreeing}), switch) is agreeing
        with pytest.raises(ValidationError, match="contradicts"):
            validate(table | {switch: not agreeing})


@pytest.mark.parametrize("release", BOTH)
def test_the_default_renderer_is_seen_to_swallow_a_key_of_the_section_above(release):
    snippet = 'orchestrator.renderer = {name = "default", group_size = 8, enable_thinking = false}'
    (warning,) = (item for item in report_on("rl", release, snippet).diagnostics if item.code == "near-miss")
    assert warning.path == "orchestrator.renderer.group_size"
    assert "does not set orchestrator.group_size" in warning.message


@pytest.mark.parametrize(
    ("model", "renderer"),
    [
        ("Qwen/Qwen3.5-7B-Instruct", "qwen3.5"),
        ("Qwen/Qwen3-8B-Instruct", "qwen3"),
        ("Qwen/Qwen3-VL-2B-Instruct", "qwen3-vl"),
        ("/models/Qwen3.5-4B-sft/step_100", "qwen3.5"),
        ("primeintellect/qwen3-0.6b", "prime-qwen3"),
        ("meta-llama/Llama-3.1-8B-Instruct", "llama-3"),
        ("Qwen/Qwen2.5-7B-Instruct", None),
    ],
)
def test_an_unknown_model_is_offered_the_renderer_of_its_family(model, renderer):
    (error,) = (
        d for d in report_on("orchestrator", "0.8", f'model.name = "{model}"').diagnostics if d.severity == "error"
    )
    assert f'renderer.name = "{renderer}"' in error.hint if renderer else "nearest" not in error.hint


def test_a_template_variable_from_a_flag_stays_text():
    report = report_on("orchestrator", "0.5.1", DEFAULT, "--renderer.enable-thinking", "false")
    assert report.config.renderer.enable_thinking == "false"
    assert [diagnostic.code for diagnostic in report.diagnostics] == ["stays-text"]


def test_a_key_of_another_variant_is_a_validation_error():
    adapter = TypeAdapter(RendererConfig)
    assert adapter.validate_python({"name": "qwen3-vl", "add_vision_id": True}) == Qwen3VLRendererConfig(
        add_vision_id=True
    )
    with pytest.raises(ValidationError, match="add_vision_id"):
        adapter.validate_python({"name": "qwen3", "add_vision_id": True})
    with pytest.raises(ValidationError, match="add_vision_id"):
        Qwen3RendererConfig(add_vision_id=True)


@pytest.mark.parametrize("release", BOTH)
def test_auto_has_a_renderer_for_every_known_model(release):
    models = RELEASES[release].module("model_families").MODEL_RENDERERS
    assert {model: resolve_renderer(model, release).name for model in models} == models
    assert resolve_renderer("Qwen/Qwen3-8B-tuned", release).name == "default"


def test_resolve_renderer_gives_the_old_releases_class_by_default():
    assert resolve_renderer("Qwen/Qwen3-8B") == Qwen3RendererConfig()


@pytest.mark.parametrize(
    ("kind", "release", "snippet", "expected"),
    [
        ("orchestrator", "0.5.1", 'model.name = "zai-org/GLM-5"', {"name": "glm-5"}),
        ("orchestrator", "0.5.1", 'tokenizer.name = "zai-org/GLM-5.1"', {"name": "glm-5.1"}),
        ("orchestrator", "0.5.1", 'renderer = {name = "auto", preserve_all_thinking = true}', {"name": "qwen3"}),
        ("orchestrator", "0.8", 'renderer = {name = "auto", thinking_retention = "all"}', {"name": "qwen3"}),
        ("sft", "0.8", 'renderer = {name = "qwen3", enable_thinking = false}', {}),
        ("sft", "0.5.1", 'renderer.name = "auto"; model.name = "x"', {"name": "default"}),
    ],
)
def test_the_resolved_renderer_keeps_what_was_written(kind, release, snippet, expected):
    config = report_on(kind, release, snippet).config
    written = config.renderer.model_dump(exclude_unset=True)
    assert config.resolved_renderer().model_dump(exclude_unset=True) == written | expected


def test_there_is_no_resolved_renderer_if_the_server_tokenizes():
    assert report_on("orchestrator", "0.5.1", 'renderer = "None"').config.resolved_renderer() is None


@pytest.mark.parametrize(
    ("release", "table", "kwargs"),
    [
        ("0.5.1", {"name": "qwen3", "preserve_all_thinking": True}, {"enable_thinking": True}),
        ("0.5.1", {"name": "qwen3.5", "image_cache_max": 1}, {"add_vision_id": False}),
        ("0.5.1", {"name": "default", "tool_parser": "glm", "style": "terse"}, {"style": "terse"}),
        ("0.5.1", {"name": "kimi-k2"}, {}),
        ("0.8", {"name": "gpt-oss", "thinking_retention": "all"}, {"reasoning_effort": "medium"}),
    ],
)
def test_chat_template_kwargs_hold_only_what_the_template_reads(release, table, kwargs):
    renderer = TypeAdapter(RELEASES[release].module("renderers").RendererConfig).validate_python(table)
    assert renderer.chat_template_kwargs() == kwargs
