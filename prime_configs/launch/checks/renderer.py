"""Checks that the renderer suits the model, and can do what it is asked to."""

from typing import Any

from prime_configs.core.errors.formatting import listed, shown
from prime_configs.core.schema.fields import fields_of, variant_of
from prime_configs.launch.checks.messages import FAILS, Warnings, on_keys, warning
from prime_configs.launch.facts import Fact, MissingFact, Part
from prime_configs.launch.parts import Orchestrator, Trainer
from prime_configs.launch.run import Run

PARSERS = {"tool_parser": ("qwen3", "qwen3.5", "glm", "deepseek-v3"), "reasoning_parser": ("think",)}
"""Those of the default renderer."""


def _rendering(run: Run) -> Orchestrator | Trainer:
    """The part that renders prompts."""
    return run.trainer if run.is_supervised else run.orchestrator


def _model(part: Orchestrator | Trainer) -> Fact[str]:
    """The name by which `auto` picks a renderer."""
    return part.tokenizer or part.model


def resolved_renderer(run: Run) -> str:
    """The name of the renderer that the run will use. Raises MissingFact if prompts are not rendered."""
    part = _rendering(run)
    if part.renderer.value != "auto":
        return part.renderer.value
    if not (models := run.config.__model_renderers__()):
        raise MissingFact("the models that auto knows")
    return str(models.get(_model(part).value, "default"))


def renderer_suits_the_model(run: Run) -> Warnings:
    part = _rendering(run)
    if (name := part.renderer.value) in ("auto", "default"):
        return
    models = run.config.__model_renderers__()
    usual = models.get(_model(part).value)
    # prime-rl's own examples pair Qwen3 models with the variant of their format that starts with "prime-".
    is_foreign = usual and name.removeprefix("prime-") != usual.removeprefix("prime-")
    if is_foreign and name in models.values():  # Whoever added another one knows what it suits.
        message = f"this model's renderer is {shown(usual)}, and another one gives it prompts in a foreign format"
        hint = f'set renderer.name = {shown(usual)} or "auto"'
        yield warning("mismatch", message, part.renderer, _model(part), hint=hint)


def renderer_handles_images(run: Run) -> Warnings:
    part = _rendering(run)
    if part.vlm.get() is None:
        return
    name = resolved_renderer(run)
    holder: Any = type(part.section)
    cls = variant_of(fields_of(holder).keys["renderer"].shape, {"name": name})
    if cls and "image_cache_max" not in cls.model_fields and run.until("0.9"):
        hint = 'use "qwen3-vl", "qwen3.5", "qwen3.6" or "kimi-k2.5"'
        yield warning(
            "mismatch", f"the renderer {shown(name)} cannot handle images", part.vlm, part.renderer, hint=hint
        )


def chat_template_is_rendered(run: Run) -> Warnings:
    part = _rendering(run)
    if part.chat_template.get() is not None and (name := resolved_renderer(run)) != "default":
        message = f"training prompts ignore chat_template: the renderer {shown(name)} has its format built in"
        hint = 'only renderer.name = "default" applies a template'
        yield warning("no-effect", message, part.chat_template, part.renderer, hint=hint)


@on_keys("renderer.tool_parser renderer.reasoning_parser")
def parsers_exist(parser: Fact[str], renderer: Part, run: Run) -> Warnings:
    known = PARSERS[parser.name]
    if renderer.at("name").value == "default" and parser.value not in known and run.until("0.9"):
        hint = f"use {listed(map(shown, known))}; vLLM's names for its parsers do not work here"
        yield warning(FAILS, f"the default renderer has no such {parser.name}", parser, hint=hint)


@on_keys("renderer.thinking_retention renderer.preserve_all_thinking renderer.preserve_thinking_between_tool_calls")
def template_cannot_keep_thinking(option: Fact[Any], renderer: Part, run: Run) -> Warnings:
    if option and (name := renderer.at("name")).value == "default":
        hint = "delete it, or name the model's own renderer"
        yield warning(FAILS, f"the default renderer cannot honour {option.name}", option, name, hint=hint)


CAUTIONS = (
    renderer_suits_the_model,
    renderer_handles_images,
    chat_template_is_rendered,
    parsers_exist,
    template_cannot_keep_thinking,
)
